"""What the training data are, and how they were made."""

import numpy as np
from matplotlib.figure import Figure

from cuvalence.core.states import STANDARDS
from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.evaluation.census import FAILED, SITES, Census
from cuvalence.lab.paper.alignment import FIRST_POINT, Aligned, Alignment, l3_peaks
from cuvalence.lab.paper.mixtures import PURE, Mixed, standards
from cuvalence.lab.report.figures.colours import DEFAULT, FOREST, GUIDE, STANDARD_COLOURS
from cuvalence.plots.palette import ENERGY_LABEL, STATE_LABEL, STATE_NAMES
from cuvalence.plots.style import panels

ABSORPTION = "Absorption (edge steps)"


def make_up(aligned: Aligned, mixed: Mixed) -> Figure:
    figure, (before, after) = panels(1, 2, (3.4, 2.5))
    bins, families = np.arange(-0.05, 3, 0.1), np.unique(aligned.family)
    by_family = [aligned.label[aligned.family == name] for name in families]
    before.hist(by_family, bins, stacked=True, label=families)
    before.set(title=f"{len(aligned.label):,} materials", xlabel=STATE_LABEL, ylabel="Spectra")
    before.margins(y=0.45)
    before.legend(ncols=3, loc="upper center", columnspacing=0.8, handlelength=1)
    parts = [mixed.label[mixed.set == PURE], mixed.label[mixed.set != PURE]]
    after.hist(parts, bins, stacked=True, label=["materials", "mixtures"], color=[FOREST, GUIDE])
    after.set(title=f"{len(mixed.label):,} spectra after mixing", xlabel=STATE_LABEL)
    after.legend()
    return figure


def edge_sum(spectra: MaterialSpectra) -> Figure:
    figure, axes = panels(1, 3)
    for panel, row, name in zip(axes, standards(spectra), STANDARDS, strict=True):
        for curves, label, colour in (
            (spectra.total, "sum", FOREST),
            (spectra.l3, "L3", STANDARD_COLOURS[0]),
            (spectra.l2, "L2", STANDARD_COLOURS[2]),
        ):
            panel.plot(spectra.above_fermi, curves[row], color=colour, label=label)
        panel.set(title=name, xlabel="Energy above the Fermi level (eV)")
    axes[0].set_ylabel(ABSORPTION)
    axes[-1].legend()
    return figure


def baseline(aligned: Aligned, alignment: Alignment) -> Figure:
    figure, axes = panels(1, 3)
    energy, joins = aligned.energy, alignment.fermi_levels(np.arange(3)) + FIRST_POINT
    for panel, row, name, join in zip(axes, standards(aligned), STANDARDS, joins, strict=True):
        for part, label, colour in (
            (energy <= join + 0.1, "sixth-power baseline", DEFAULT),
            (energy >= join, "FEFF", FOREST),
        ):
            panel.plot(energy[part], aligned.spectra[row, part], color=colour, label=label)
        panel.set(title=name, xlabel=ENERGY_LABEL, xlim=(925, 933), ylim=(-0.01, 0.3))
    axes[0].set_ylabel("Absorption (1 at 970 eV)")
    axes[0].legend(loc="upper left")
    return figure


def energy_alignment(aligned: Aligned, spectra: MaterialSpectra) -> Figure:
    figure, (before, after) = panels(1, 2, (3.4, 2.5))
    for row, colour in zip(standards(spectra), STANDARD_COLOURS, strict=True):
        before.plot(spectra.above_fermi + spectra.fermi[row], spectra.total[row], color=colour)
    for row, name, colour in zip(standards(aligned), STANDARDS, STANDARD_COLOURS, strict=True):
        edge = aligned.spectra[row]
        peak = l3_peaks(edge)
        after.plot(aligned.energy, edge, color=colour, label=f"{name}, L3 at {peak:.1f} eV")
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


def corpus_quality(census: Census) -> Figure:
    figure, (failures, lines) = panels(1, 2, (3.4, 2.5))
    failed, total = (census.by_family.column(name).astype(int) for name in (FAILED, SITES))
    bars = failures.barh(census.by_family.rows, 100 * failed / total, color=FOREST)
    failures.bar_label(bars, [f"{a} of {b}" for a, b in zip(failed, total, strict=True)], padding=2)
    failures.set(xlabel="Sites failed or rejected (%)")
    failures.margins(x=0.3)
    for state, (name, colour) in enumerate(zip(STATE_NAMES, STANDARD_COLOURS, strict=False)):
        heights = census.white_line[census.state == str(state)]
        label = f"{name}, median {np.median(heights):.1f}"
        lines.hist(heights, np.geomspace(0.1, 40, 45), histtype="step", color=colour, label=label)
    lines.set(xscale="log", xlabel="FEFF's L3 white line (L3 edge steps)", ylabel="Materials")
    lines.xaxis.set_major_formatter("{x:g}")
    lines.margins(y=0.35)
    lines.legend(loc="upper left")
    return figure
