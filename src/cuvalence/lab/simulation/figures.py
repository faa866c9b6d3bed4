"""Pictures of simulated spectra, alone and against a measurement."""

import io
import textwrap
from collections.abc import Iterable

from matplotlib.figure import Figure

from cuvalence.lab.corpus.entries import Entry
from cuvalence.lab.simulation.comparison import Ranking
from cuvalence.lab.simulation.compound import make_compound
from cuvalence.lab.simulation.spectrum import ENERGY, Conditions, Simulation, simulate
from cuvalence.lab.training.theory import Assumptions
from cuvalence.plots import palette
from cuvalence.plots.style import SAVING, panels, styled
from cuvalence.plots.wording import notes_in_words

SHOWN = (925, 965)  # eV
NAMED_SITES = 6  # more would crowd the legend
SHOWN_MATCHES = 6
LINE = "#7B3FA8"
SITE_COLOURS = ("#E69F00", "#009E73", "#56B4E9", "#D55E00", "#CC79A7", "#0072B2")
CHARACTERS_PER_LINE = 125


@styled()
def spectrum_figure(simulation: Simulation) -> Figure:
    figure, (corrected, raw) = panels(1, 2, (3.6, 3.1), sharex=True, sharey=True)
    corrected.fill_between(
        ENERGY, simulation.low, simulation.high, color=LINE, alpha=0.2, lw=0, label="90% band"
    )
    corrected.plot(ENERGY, simulation.absorption, color=LINE, label="simulated", zorder=3)
    if len(simulation.site_parts) > 1:
        for number, (part, name) in enumerate(
            zip(simulation.site_parts, simulation.site_names, strict=True)
        ):
            is_named = number < NAMED_SITES
            colour = SITE_COLOURS[number] if is_named else palette.GUIDE
            corrected.plot(ENERGY, part, color=colour, lw=0.8, label=name if is_named else None)
    corrected.set(title="With corrections and the instrument", ylabel="Absorption (edge steps)")
    corrected.set(xlim=SHOWN, xlabel=palette.ENERGY_LABEL)
    corrected.legend(loc="best")
    raw.plot(ENERGY, simulation.raw_feff, color=palette.DATA)
    raw.set(title="Raw FEFF, on its own energy scale", xlabel=palette.ENERGY_LABEL)
    figure.suptitle(simulation.compound.title)
    _footnote(figure, notes_in_words(tuple(simulation.notes)))
    return figure


def own_structure_figures(entries: Iterable[Entry], assumptions: Assumptions) -> dict[str, Figure]:
    """For the report, by id, from checked entries. Those without a good site have none."""
    compounds = [make_compound(entry) for entry in entries if entry.good_sites]
    return {c.name: spectrum_figure(simulate(c, assumptions, Conditions())) for c in compounds}


@styled()
def ranking_figure(ranking: Ranking, measured_name: str) -> Figure:
    matches, data = ranking.matches[:SHOWN_MATCHES], ranking.measurement
    figure, axes = panels(len(matches), 1, (7.2, 1.5 + 1.2 / len(matches)), sharex=True)
    below = data.values.min() - 0.15 * data.values.max()
    for place, (match, panel) in enumerate(zip(matches, axes, strict=True), 1):
        panel.plot(data.energy, data.values, ".", color=palette.DATA, label="data")
        typical = match.typical_curve
        panel.plot(data.energy, typical, "--", color=SITE_COLOURS[0], label="usual corrections")
        panel.plot(data.energy, match.curve, color=LINE, label="fitted corrections")
        panel.axhline(below, color=palette.FAINT, lw=0.8)
        residual = below + data.values - match.curve
        panel.plot(data.energy, residual, color=palette.INK, lw=0.7, label="residual")
        panel.set(yticks=[], ylabel="Absorption")
        panel.set_title(
            f"{place}. {match.compound.name}: {ranking.verdict_on(match)} "
            f"({ranking.behind_best(match):.0f} behind, misfit {match.misfit:.1%}, "
            f"strain {match.strain:.1f}, offset {match.conditions.offset:+z.2f} eV)",
            loc="left",
        )
    axes[0].legend(loc="upper right", ncols=2)
    axes[-1].set_xlabel(palette.ENERGY_LABEL)
    figure.suptitle(measured_name)
    _footnote(figure, ranking.verdict)
    return figure


def _footnote(figure: Figure, text: str) -> None:
    figure.supxlabel(textwrap.fill(text, CHARACTERS_PER_LINE), fontsize=7)


@styled()
def encoded(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, **SAVING[f".{kind}"])
    return content.getvalue()
