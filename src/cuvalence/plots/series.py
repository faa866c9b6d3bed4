"""Many spectra in one picture: along a time, potential or position, or side by side."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cuvalence.analysis.batch import Batch
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.states import CHARGES
from cuvalence.core.status import Status
from cuvalence.datasets.results import References
from cuvalence.plots import lettering, wording
from cuvalence.plots.drawing import NO_POINTS, Area, Box, Dots, Drawing, Line, Text
from cuvalence.plots.palette import (
    DATA,
    FAINT,
    FRACTION_LABEL,
    GUIDE,
    INK,
    STATE_COLOURS,
    STATE_LABEL,
    STATE_NAMES,
    highest_state,
)
from cuvalence.plots.panel import Panel, limits_of
from cuvalence.plots.references import draw_references
from cuvalence.plots.wording import NOT_DETECTED

WIDTH = 504.0  # points
MOST_NAMED, MOST_DOTS, MOST_POINTS, MOST_SWEEPS = 50, 80, 5000, 40
ROW_HEIGHT = 11.0
LEAST_RANGES = {"drift": (-0.1, 0.1), "misfit": (0.0, 0.05)}  # or a trifle would fill its panel
NO_ANSWER = "#F5C9B0"
Column = Callable[[str], np.ndarray]  # a field of the results, with a row for each spectrum
Entry = tuple[str, Line | Area | Dots]


@dataclass(frozen=True)
class Track:
    """Spectra along an axis, in the order of their acquisition."""

    axis: SeriesAxis
    column: Column
    is_joined: bool = True  # they are of one specimen, so that a line between them means something
    references: References | None = None
    notes: tuple[str, ...] = ()


def series_figure(batch: Batch, title: str = "") -> Drawing:
    """Along the batch's axis. Spectra that nothing relates are listed by name, and not joined."""
    placement, count = batch.placement, len(batch.rows)
    has_quantity = placement is not None and placement.axis.name != "number"
    is_one_scan = placement is not None and len({answer.file for answer in batch.answers}) == 1
    is_joined = batch.settings.series or has_quantity or is_one_scan
    if not is_joined and count <= MOST_NAMED:
        return _list_figure(batch, title)
    axis = placement.axis if placement else SeriesAxis("", np.arange(count) + 1.0)
    order = np.arange(count)
    if placement and placement.rank is not None:
        order = np.argsort(placement.rank, kind="stable")
    order = order[np.isfinite(axis.values[order])]
    notes = batch.common_notes
    if len(order) < count:
        notes += (f"{count - len(order)} of {count} rows have no place on this axis",)
    axis = SeriesAxis(axis.name, axis.values[order], axis.units)
    track = Track(axis, lambda name: batch.column(name)[order], is_joined, batch.references, notes)
    return track_figure(track, title)


def track_figure(track: Track, title: str = "") -> Drawing:
    drawing, track = Drawing(WIDTH, 0), _thinned(track)
    lettering.add_title(drawing, title)
    has_side = track.references is not None
    box = Box(48, 36, 270 if has_side else 440, 100)
    x_limits, label = limits_of(track.axis.values, margin=0.02), wording.axis_label(track.axis)
    is_counted = not track.axis.units and bool(np.all(track.axis.values % 1 == 0))
    highest = highest_state(track.column("oxidation_state"))

    panels = [Panel(drawing, box, x_limits, (-0.08, highest + 0.2))]
    _draw_state(panels[0], track)
    notes = track.notes
    if np.isfinite(track.column("fractions")).any():
        panels.append(Panel(drawing, box._replace(top=162), x_limits, (-0.03, 1.03)))
        notes = (*_draw_fractions(panels[1], track), *notes)
    for panel in panels:
        panel.x_axis(label, labelled=panel is panels[-1], whole=is_counted)
    bottom = panels[-1].box.bottom
    if track.references is not None:
        top = draw_references(drawing, Box(334, 22, 160, 130), track.references) + 32
        for name, meaning, below in (("drift", "Drift (eV)", 0), ("misfit", "Misfit", 44)):
            values = track.column(name)
            y_limits = limits_of(values, LEAST_RANGES[name])
            panel = Panel(drawing, Box(368, top + below, 126, 34), x_limits, y_limits)
            _draw_trace(panel, track, values, DATA, most_dots=0)
            panel.x_axis(label, labelled=name == "misfit", whole=is_counted)
            panel.y_axis(meaning)
        bottom = max(bottom, panel.box.bottom)
    lettering.add_caption(drawing, bottom + 28, wording.notes_in_words(notes))
    return drawing


def sweeps(values: np.ndarray) -> list[slice]:
    """The stretches over which the values only rise or only fall. Neighbours share their turn."""
    steps = np.sign(np.diff(values))
    moving = np.flatnonzero(steps)
    turns = moving[1:][np.diff(steps[moving]) != 0].tolist()
    return [slice(a, b + 1) for a, b in zip([0, *turns], [*turns, len(values) - 1], strict=True)]


def _thinned(track: Track) -> Track:
    """More points than the page can show would only cost time."""
    if (stride := 1 + (len(track.axis.values) - 1) // MOST_POINTS) <= 1:
        return track
    return replace(
        track,
        axis=replace(track.axis, values=track.axis.values[::stride]),
        column=lambda name: track.column(name)[::stride],
        notes=(f"one spectrum in {stride} is drawn", *track.notes),
    )


def _joined_parts(track: Track) -> list[slice]:
    """None where the axis wanders to and fro, and lines would only make a tangle."""
    parts = sweeps(track.axis.values) if track.is_joined else []
    return parts if len(parts) <= MOST_SWEEPS else []


def _draw_state(panel: Panel, track: Track) -> None:
    state, noise = track.column("oxidation_state"), track.column("random_error")
    has_fractions = np.isfinite(track.column("fractions")).any() or np.isnan(state).all()
    meaning = "90% interval" if has_fractions else "5 to 95% of the trees"
    entries = [
        (meaning, _draw_bounds(panel, track, track.column("low"), track.column("high"), INK))
    ]
    if np.isfinite(noise).any():
        low, high = np.clip([state - noise, state + noise], 0, CHARGES[-1])
        entries.append(("random part", _draw_bounds(panel, track, low, high, INK, 0.35)))
    entries[:0] = _draw_trace(panel, track, state, INK)
    if (refused := track.column("code") != Status.OK).any():
        places = np.unique(panel.points(track.axis.values[refused], 0)[:, 0].round())
        strips = (Box(x - 1, panel.box.top, 2, panel.box.height).corners for x in places)
        panel.drawing.marks[:0] = [Area(strip, NO_ANSWER) for strip in strips]
        entries.append(("no answer", Area(NO_POINTS, NO_ANSWER)))
    panel.y_axis(STATE_LABEL, CHARGES[panel.y_limits[1] > CHARGES], has_grid=True)
    room = Box(lettering.MARGIN, panel.box.top - 14, panel.box.right + 8, 10)
    lettering.add_legend(panel.drawing, room, entries)


def _draw_fractions(panel: Panel, track: Track) -> tuple[str, ...]:
    """Returns a note for each state that is left out."""
    shares, low, high = (track.column(f"fractions{end}").T for end in ("", "_low", "_high"))
    shown = [state for state in range(len(shares)) if np.nanmax(shares[state]) >= NOT_DETECTED]
    for state in shown:
        _draw_bounds(panel, track, low[state], high[state], STATE_COLOURS[state])
    for state in shown:
        _draw_trace(panel, track, shares[state], STATE_COLOURS[state])
    panel.y_axis(FRACTION_LABEL, (0, 0.5, 1), has_grid=True)
    _add_state_legend(panel.drawing, Box(lettering.MARGIN, panel.box.top - 14, 300, 10), shown)
    return tuple(
        f"{name} is not detected (below {max(np.nanmax(high[state]), 0.01):.0%} throughout)"
        for state, name in enumerate(STATE_NAMES)
        if state not in shown
    )


def _draw_bounds(
    panel: Panel,
    track: Track,
    low: np.ndarray,
    high: np.ndarray,
    colour: str,
    opacity: float = 0.15,
) -> Line | Area | Dots:
    """A band for each sweep, and a narrow bar for each spectrum that no line reaches."""
    x, is_known = track.axis.values, np.isfinite(low)
    parts = _joined_parts(track)
    for part in parts:
        panel.band(x[part], low[part], high[part], colour, opacity)
    half = 1.2 * np.ptp(panel.x_limits) / panel.box.width
    for row in np.flatnonzero(_isolated(is_known) if parts else is_known):
        panel.band((x[row] - half, x[row] + half), low[row], high[row], colour, 1.5 * opacity)
    return Area(NO_POINTS, colour, opacity)


def _draw_trace(
    panel: Panel, track: Track, values: np.ndarray, colour: str, most_dots: int = MOST_DOTS
) -> list[Entry]:
    """On a cycle, the way back has a thinner line and hollow dots."""
    x, parts = track.axis.values, _joined_parts(track)
    if not parts:
        return [("state", panel.dots(x, values, colour, 3 if len(x) <= most_dots else 2))]
    entries: dict[str, Line | Area | Dots] = {}
    for number, part in enumerate(parts):
        is_return = number % 2 == 1
        direction = "rising" if x[part][-1] > x[part][0] else "falling"
        name = "state" if len(parts) == 1 else direction
        entries[name] = panel.line(x[part], values[part], colour, 0.5 if is_return else 1.1)
        if len(x) <= most_dots:
            entries[name] = panel.dots(x[part], values[part], colour, is_hollow=is_return)
    alone = _isolated(np.isfinite(values)) & (len(x) > most_dots)
    panel.dots(x[alone], values[alone], colour, 2)
    return list(entries.items())


def _isolated(is_known: np.ndarray) -> np.ndarray:
    padded = np.pad(is_known, 1)
    return is_known & ~padded[:-2] & ~padded[2:]


def _list_figure(batch: Batch, title: str) -> Drawing:
    drawing, names = Drawing(WIDTH, 0), _row_names(batch)
    lettering.add_title(drawing, title)
    left = min(max(map(lettering.width_of, names)), 170) + 2 * lettering.MARGIN
    box = Box(left, 38, (WIDTH - left - 30) / 2, ROW_HEIGHT * len(names))
    state, low, high, fractions = map(batch.column, ("oxidation_state", "low", "high", "fractions"))
    rows = (len(names) - 0.5, -0.5)
    states = Panel(drawing, box, (-0.08, highest_state(state) + 0.2), rows)
    shares = Panel(drawing, box._replace(left=box.right + 16), (0, 1), rows)
    for charge in CHARGES[states.x_limits[1] > CHARGES]:
        states.line(charge, rows, FAINT, 0.6)
    for row, (name, status) in enumerate(zip(names, batch.column("status"), strict=True)):
        y = box.top + ROW_HEIGHT * (row + 0.5)
        drawing.add(Text(left - 6, y, lettering.shortened(name, 170), align="right"))
        if np.isnan(state[row]):
            cause = lettering.shortened(str(status), 2 * box.width)
            drawing.add(Text(left + 8, y, cause, colour=DATA))
        states.bar((low[row], high[row]), (row - 0.2, row + 0.2), GUIDE)
        ends = np.cumsum([0, *fractions[row]])
        for index, colour in enumerate(STATE_COLOURS):
            shares.bar(ends[index : index + 2].tolist(), (row - 0.38, row + 0.38), colour)
    entries: Sequence[Entry] = [
        ("state", states.dots(state, np.arange(len(names)), INK, 4)),
        ("90% interval" if np.isfinite(fractions).any() else "interval", Area(NO_POINTS, GUIDE)),
    ]
    lettering.add_legend(drawing, box._replace(top=24), entries)
    states.x_axis(STATE_LABEL, CHARGES[states.x_limits[1] > CHARGES])
    if np.isfinite(fractions).any():
        _add_state_legend(drawing, Box(WIDTH - 190, 24, 190, 10), range(len(STATE_NAMES)))
        shares.x_axis(FRACTION_LABEL, (0, 0.5, 1))
    lettering.add_caption(drawing, box.bottom + 28, wording.notes_in_words(batch.common_notes))
    return drawing


def _add_state_legend(drawing: Drawing, box: Box, states: Iterable[int]) -> None:
    entries = [(STATE_NAMES[state], Area(NO_POINTS, STATE_COLOURS[state])) for state in states]
    lettering.add_legend(drawing, box, entries)


def _row_names(batch: Batch) -> list[str]:
    """No longer than it takes to tell the rows apart."""
    files = {answer.file for answer in batch.answers}
    stems_differ = len({file.stem for file in files}) == len(files)

    def name(file: Path, label: str) -> str:
        stem = file.stem if stems_differ else f"{file.parent.name}/{file.name}"
        return label if label and len(files) == 1 else f"{stem} {label}".strip()

    return [wording.with_subscripts(name(row.file, row.label)) for row in batch.rows]
