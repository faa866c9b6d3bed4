"""What the training data are, and how they were made."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cuvalence.core.states import STANDARDS
from cuvalence.lab.paper.alignment import FIRST_POINT, fermi_levels, l3_peaks
from cuvalence.lab.paper.mixtures import standards
from cuvalence.plots.style import (
    DEFAULT,
    ENERGY_LABEL,
    FOREST,
    GUIDE,
    STATE_COLOURS,
    STATE_LABEL,
    STATE_NAMES,
    panels,
)
from cuvalence.storage import Arrays

ABSORPTION = "Absorption (edge steps)"


def make_up(aligned: Arrays, mixed: Arrays) -> Figure:
    """The data set by oxidation state: the materials by chemistry (left), and with the simulated
    mixtures added (right). Cu, Cu2O and CuO are held out of the right-hand set.
    """
    figure, (before, after) = panels(1, 2, (3.4, 2.5))
    bins, families = np.arange(-0.05, 2.5, 0.1), np.unique(aligned["family"])
    by_family = [aligned["label"][aligned["family"] == name] for name in families]
    before.hist(by_family, bins, stacked=True, label=families)
    before.set(title=f"{len(aligned['label']):,} materials", xlabel=STATE_LABEL, ylabel="Spectra")
    before.margins(y=0.45)
    before.legend(ncols=3, loc="upper center", columnspacing=0.8, handlelength=1)
    parts = [mixed["label"][mixed["set"] < 0], mixed["label"][mixed["set"] >= 0]]
    after.hist(parts, bins, stacked=True, label=["materials", "mixtures"], color=[FOREST, GUIDE])
    after.set(title=f"{len(mixed['label']):,} spectra after mixing", xlabel=STATE_LABEL)
    after.legend()
    return figure


def edge_sum(spectra: Arrays) -> Figure:
    """L3, L2 and their sum for the three standards. As in the paper, each edge is scaled to its own
    step.
    """
    figure, axes = panels(1, 3)
    for panel, row, name in zip(axes, standards(spectra), STANDARDS, strict=True):
        for key, label, colour in (
            ("total", "sum", FOREST),
            ("l3", "L3", STATE_COLOURS[0]),
            ("l2", "L2", STATE_COLOURS[2]),
        ):
            panel.plot(spectra["above_fermi"], spectra[key][row], color=colour, label=label)
        panel.set(title=name, xlabel="Energy above the Fermi level (eV)")
    axes[0].set_ylabel(ABSORPTION)
    axes[-1].legend()
    return figure


def baseline(aligned: Arrays, alignment: Mapping[str, Any]) -> Figure:
    """The sixth-power baseline that joins the first computed point to zero at the anchor energy."""
    figure, axes = panels(1, 3)
    energy, joins = aligned["energy"], fermi_levels(np.arange(3), alignment) + FIRST_POINT
    for panel, row, name, join in zip(axes, standards(aligned), STANDARDS, joins, strict=True):
        for part, label, colour in (
            (energy <= join + 0.1, "sixth-power baseline", DEFAULT),
            (energy >= join, "FEFF", FOREST),
        ):
            panel.plot(energy[part], aligned["spectra"][row, part], color=colour, label=label)
        panel.set(title=name, xlabel=ENERGY_LABEL, xlim=(925, 933), ylim=(-0.01, 0.3))
    axes[0].set_ylabel("Absorption (1 at 970 eV)")
    axes[0].legend(loc="upper left")
    return figure


def energy_alignment(aligned: Arrays, spectra: Arrays) -> Figure:
    """The simulated standards before and after equation 2 of the paper, which moves the Fermi level
    to an energy that depends on the oxidation state.
    """
    figure, (before, after) = panels(1, 2, (3.4, 2.5))
    for row, name, colour in zip(standards(aligned), STANDARDS, STATE_COLOURS, strict=True):
        before.plot(
            spectra["above_fermi"] + spectra["fermi"][row], spectra["total"][row], color=colour
        )
        edge = aligned["spectra"][row]
        peak = l3_peaks(edge)
        after.plot(aligned["energy"], edge, color=colour, label=f"{name}, L3 at {peak:.1f} eV")
    before.set(title="As FEFF gives them", xlabel=ENERGY_LABEL, ylabel=ABSORPTION, xlim=(925, 970))
    after.set(
        title="Aligned, and scaled to 1 at 970 eV",
        xlabel=ENERGY_LABEL,
        ymargin=0.2,
        xlim=(925, 970),
    )
    after.set_ylim(bottom=0)
    after.legend()
    return figure


def corpus_quality(census: Arrays) -> Figure:
    """Left: Cu sites that FEFF could not converge or that the quality gate rejected, by chemistry.
    Right: the height of FEFF's white line by state. A real Cu(II) line is always strong, so the
    default model replaces FEFF's.
    """
    figure, (failures, lines) = panels(1, 2, (3.4, 2.5))
    failed, total = census["failed_by_family"], census["sites_by_family"]
    bars = failures.barh(census["families"], 100 * failed / total, color=FOREST)
    failures.bar_label(bars, [f"{a} of {b}" for a, b in zip(failed, total, strict=True)], padding=2)
    failures.set(xlabel="Sites failed or rejected (%)")
    failures.margins(x=0.3)
    for state, (name, colour) in enumerate(zip(STATE_NAMES, STATE_COLOURS, strict=True)):
        heights = census["white_line"][census["state"] == str(state)]
        label = f"{name}, median {np.median(heights):.1f}"
        lines.hist(heights, np.geomspace(0.1, 40, 45), histtype="step", color=colour, label=label)
    lines.set(xscale="log", xlabel="FEFF's L3 white line (L3 edge steps)", ylabel="Materials")
    lines.xaxis.set_major_formatter("{x:g}")
    lines.margins(y=0.35)
    lines.legend(loc="upper left")
    return figure
