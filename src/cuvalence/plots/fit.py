"""One spectrum: its data, fit, components and residual, beside the answer."""

import numpy as np

from cuvalence.core.result import Fit, ForestDetails
from cuvalence.core.states import CHARGES
from cuvalence.core.status import Status
from cuvalence.plots import lettering, wording
from cuvalence.plots.drawing import SMALL_TEXT, Area, Box, Dots, Drawing, Line, Text
from cuvalence.plots.palette import (
    DATA,
    ENERGY_LABEL,
    FAINT,
    GUIDE,
    INK,
    STATE_COLOURS,
    STATE_LABEL,
    STATE_NAMES,
)
from cuvalence.plots.panel import Panel, limits_of

WIDTH = 504.0  # points: two columns of a journal
LEGEND, CURVES, RESIDUAL = Box(8, 22, 336, 20), Box(48, 40, 280, 142), Box(48, 190, 280, 38)
ANSWER = Box(350, 22, 144, 230)
CAPTION_TOP = 254.0
MOST_DOTS = 3000  # denser data are drawn as a line
MOST_CHANNELS = 20_000  # only an axis that could not be used has more
FAINTEST_COMPONENT = 0.015  # of the whole edge's height


def fit_figure(fit: Fit, title: str = "") -> Drawing:
    """`fit` is of one spectrum. If it was refused, its best fit is shown with the cause."""
    drawing = Drawing(WIDTH, CAPTION_TOP)
    lettering.add_title(drawing, title)
    _draw_curves(drawing, fit)
    notes = wording.notes_in_words(fit.notes)
    if fit.code == Status.OK:
        _draw_answer(drawing, fit)
    else:
        drawing.add(Text(ANSWER.left, ANSWER.top + 6, "No answer", 10, is_bold=True))
        box = ANSWER._replace(top=ANSWER.top + 16, height=60)
        end = lettering.add_paragraph(drawing, box, wording.as_sentence(str(fit.status)), 8.5)
        lettering.add_paragraph(drawing, box._replace(top=end + 6, height=150), notes)
        notes = ""
    if fit.forest:
        notes = f"The numbers are the forest's, and the curves the default model's. {notes}"
    lettering.add_caption(drawing, CAPTION_TOP, notes)
    return drawing


def _draw_curves(drawing: Drawing, fit: Fit) -> None:
    order = np.argsort(fit.energy)[:: 1 + len(fit.energy) // MOST_CHANNELS]
    energy, data, background = fit.energy[order], fit.data[order], fit.background[order]
    components = fit.components[:, order]
    edge = components.sum(axis=0)
    is_fitted = np.isfinite(edge).any()
    box = CURVES if is_fitted else CURVES._replace(height=RESIDUAL.bottom - CURVES.top)
    span = limits_of(energy, margin=0)
    panel = Panel(drawing, box, span, limits_of(data, background + components, background + edge))

    parts: list[tuple[str, Line | Area | Dots]] = []
    for name, colour, component in zip(STATE_NAMES, STATE_COLOURS, components, strict=True):
        if is_fitted and np.nanmax(component) > FAINTEST_COMPONENT * np.nanmax(edge):
            panel.band(energy, background, background + component, colour, 0.16)
            parts.append((name, panel.line(energy, background + component, colour)))
    if is_fitted:
        parts.append(("background", panel.line(energy, background, GUIDE, 0.7)))
    if is_fitted and len(energy) <= MOST_DOTS:
        diameter = float(np.interp(len(energy), (150, 600), (2.6, 1.8)))
        parts.insert(0, ("data", panel.dots(energy, data, GUIDE, diameter)))
    else:
        parts.insert(0, ("data", panel.line(energy, data, DATA, 0.8)))
    if is_fitted:
        name = "fit" if fit.code == Status.OK else "best fit"
        parts.insert(1, (name, panel.line(energy, background + edge, INK, 0.7)))
        _draw_residual(drawing, energy, fit.residual[order])
    panel.x_axis(ENERGY_LABEL, labelled=not is_fitted)
    panel.y_axis("Cu L₂,₃ intensity" if span[1] > 952 else "Cu L₃ intensity")
    lettering.add_legend(drawing, LEGEND, parts)


def _draw_residual(drawing: Drawing, energy: np.ndarray, residual: np.ndarray) -> None:
    panel = Panel(drawing, RESIDUAL, limits_of(energy, margin=0), limits_of(residual, -residual))
    panel.line(panel.x_limits, 0, GUIDE, 0.5)
    panel.line(energy, residual, DATA, 0.7)
    panel.x_axis(ENERGY_LABEL)
    panel.y_axis("Residual")


def _draw_answer(drawing: Drawing, fit: Fit) -> None:
    left, top, width, _ = ANSWER
    drawing.add(
        Text(left, top + 6, f"{STATE_LABEL} {fit.oxidation_state:z.2f}", 10, is_bold=True),
        Text(left, top + 19, wording.interval_in_words(fit)),
    )
    if fit.forest:
        _draw_trees(drawing, fit.forest)
    else:
        _draw_fractions(drawing, fit)
    scale = Panel(drawing, Box(left, top + 27, width, 12), (0, CHARGES[-1]), (-1, 1))
    scale.bar((fit.low.item(), fit.high.item()), (-0.45, 0.45), GUIDE)
    scale.dots(fit.oxidation_state, 0, INK, 4.5)
    scale.x_axis(ticks=CHARGES)
    words = wording.as_sentence(wording.quality_in_words(fit)).replace("-", "−")
    if fit.closest is not None and (closest := [n.split()[0] for n in fit.closest if n]):
        words += f" Similar in shape: {wording.with_subscripts(', '.join(dict.fromkeys(closest)))}."
    lettering.add_paragraph(drawing, Box(left, top + 184, width, 46), words, SMALL_TEXT)


def _draw_fractions(drawing: Drawing, fit: Fit) -> None:
    for state, (name, colour) in enumerate(zip(STATE_NAMES, STATE_COLOURS, strict=True)):
        top = ANSWER.top + 70 + 25 * state
        drawing.add(
            Text(ANSWER.left, top - 6, name, is_bold=True),
            Text(ANSWER.right, top - 6, wording.fraction_in_words(fit, state), align="right"),
        )
        panel = Panel(drawing, Box(ANSWER.left, top, ANSWER.width, 8), (0, 100), (-1, 1))
        panel.bar((0, 100), (-1, 1), FAINT)
        panel.bar((0, 100 * fit.fractions[state]), (-1, 1), colour)
        low, high = 100 * fit.fractions_low[state], 100 * fit.fractions_high[state]
        panel.line((low, low, low, high, high, high), (-0.6, 0.6, 0, 0, 0.6, -0.6), INK, 0.7)
    panel.x_axis("Cu atoms (%), with 90% intervals", ticks=(0, 25, 50, 75, 100))


def _draw_trees(drawing: Drawing, forest: ForestDetails) -> None:
    counts, edges = np.histogram(forest.trees, np.linspace(-0.1, 2.1, 12))
    shares, box = counts / len(forest.trees), Box(ANSWER.left + 32, ANSWER.top + 62, 112, 90)
    panel = Panel(drawing, box, (edges[0], edges[-1]), (0, 1.05 * shares.max()))
    for left, right, share in zip(edges[:-1], edges[1:], shares, strict=True):
        panel.bar((left, right), (0, share), GUIDE)
    panel.x_axis(STATE_LABEL, ticks=CHARGES[:-1])
    panel.y_axis("Share of trees")
