"""Fractions and state along an axis, with their bands: for a series and for a line's profile."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.events import Tap
from bokeh.models import (
    BasicTickFormatter,
    BoxZoomTool,
    ColumnDataSource,
    CustomJSTickFormatter,
    DataRange1d,
    PlainText,
    Range1d,
    Span,
    WheelZoomTool,
)
from bokeh.plotting import figure

from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.states import FRACTIONS
from cuvalence.plots import palette, wording
from cuvalence.viewer import parts

AXIS_ROOM = 52  # pixels
MOST_DOTS = 150  # spectra; more get a hairline, which is also much quicker to paint
MOST_BAND_POINTS = 600  # about one for each pixel on the screen
STATE = ("oxidation_state", "low", "high")
ENDS = ("", "_low", "_high")
TRACKS = (*(tuple(name + end for end in ENDS) for name in FRACTIONS), STATE)
COLUMNS = ("x", *(line for line, *_ in TRACKS))


class Tracks:
    """Plots that share their x axis. A click on one calls `choose` with a row."""

    def __init__(self, choose: Callable[[int], None], name: str, is_stacked: bool = True) -> None:
        self._choose, self._is_stacked = choose, is_stacked
        self._x_range = DataRange1d(range_padding=0.02)
        self._cursor = Span(dimension="height", line_color=palette.INK, line_dash="dotted")
        self._numbers = ColumnDataSource({key: [] for key in COLUMNS}, name=name)
        self._bands = ColumnDataSource({key: [] for key in COLUMNS})
        self._label, self._plain_ticks = "", BasicTickFormatter(use_scientific=False)
        self._named_ticks = CustomJSTickFormatter(code='return labels.split(" ")[tick] ?? ""')
        self.plots: list[figure] = []
        self._dots = ColumnDataSource({key: [] for key in COLUMNS})
        self._lines: list[Any] = []
        self.rows = np.zeros(0, int)  # from left to right
        self.positions = np.zeros(0)  # rising
        self.fractions = self.add_plot(y_range=Range1d(-0.03, 1.03), name=f"{name}-fractions")
        self.state = self.add_plot(y_range=DataRange1d(min_interval=0.5))
        for column, colour in zip(FRACTIONS, palette.STATE_COLOURS, strict=True):
            self._draw(self.fractions, column, colour)
        self._draw(self.state, STATE[0], palette.INK)
        self.fractions.yaxis.axis_label = palette.FRACTION_LABEL
        self.state.yaxis.axis_label = palette.STATE_LABEL

    def add_plot(self, **properties: Any) -> figure:
        for above in self.plots if self._is_stacked else ():
            above.xaxis.major_label_text_font_size = "0px"
        plot = parts.plot(x_range=self._x_range, min_border_left=AXIS_ROOM, **properties)
        wheel = WheelZoomTool(dimensions="width")
        plot.add_tools(BoxZoomTool(dimensions="width"), wheel)
        plot.toolbar.active_scroll = wheel
        plot.yaxis.ticker.desired_num_ticks = 3
        plot.add_layout(self._cursor)
        plot.on_event(Tap, self._tapped)
        self.plots.append(plot)
        return plot

    def show(self, axis: SeriesAxis, rows: np.ndarray, column: Callable[[str], np.ndarray]) -> None:
        """`rows` says which to draw, in the order of their acquisition."""
        values, label = axis.values[rows], wording.axis_label(axis)
        steps, ticks = np.diff(values), self._plain_ticks
        if (steps > 0).all() or (steps < 0).all():
            self.rows, self.positions = rows[np.argsort(values)], np.sort(values)
        else:  # a cyclic sweep would double back over itself
            self.rows, self.positions = rows, np.arange(len(rows), dtype=float)
            self._named_ticks.args = {"labels": " ".join(f"{value:g}" for value in values)}
            ticks = self._named_ticks
            label += ", in the order of acquisition"
        if label != self._label:  # each new model makes Bokeh go through the whole page
            self._label = label
            for plot in self.plots[-1:] if self._is_stacked else self.plots:
                plot.xaxis[0].update(axis_label=PlainText(label), formatter=ticks)
        numbers = {name: column(name)[self.rows].astype(np.float32) for name in STATE}
        for end in ENDS:
            by_state = column(f"fractions{end}")[self.rows].T.astype(np.float32, order="C")
            numbers |= {f"{name}{end}": row for name, row in zip(FRACTIONS, by_state, strict=True)}
        points = {"x": self.positions} | {line: numbers[line] for line, *_ in TRACKS}
        is_long = len(rows) > MOST_DOTS
        self._numbers.data = points
        self._dots.data = {key: [] for key in points} if is_long else points
        self._bands.data = _outlines(self.positions, numbers)
        for line in self._lines:
            line.line_width = 1 if is_long else 1.6

    def mark(self, row: int) -> None:
        self._cursor.location = float(self.positions[np.argmax(self.rows == row)])

    def unzoom(self) -> None:
        parts.unzoom(self.state)

    def _draw(self, plot: figure, column: str, colour: str) -> None:
        plot.patch("x", column, source=self._bands, color=colour, alpha=0.2, line_color=None)
        self._lines.append(plot.line("x", column, source=self._numbers, color=colour).glyph)
        plot.scatter("x", column, source=self._dots, color=colour, size=3.5)

    def _tapped(self, event: Tap) -> None:
        if len(self.rows) and event.x is not None:
            self._choose(int(self.rows[np.abs(self.positions - event.x).argmin()]))


def _outlines(x: np.ndarray, numbers: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Out along the lower bound and back along the upper, for each run of answered spectra.

    In a long series, a few neighbours share one point, with the widest of their bounds.
    """
    starts = np.arange(0, len(x), math.ceil(len(x) / MOST_BAND_POINTS))
    x = np.add.reduceat(x, starts) / np.diff(starts, append=len(x))
    bounds = {
        name: (np.fmin.reduceat(numbers[low], starts), np.fmax.reduceat(numbers[high], starts))
        for name, low, high in TRACKS
    }
    answered = np.flatnonzero(np.isfinite(bounds[STATE[0]][0]))
    runs = np.split(answered, np.flatnonzero(np.diff(answered) > 1) + 1)
    gap = 2 * len(x)
    path = np.concatenate([np.r_[run, len(x) + run[::-1], gap] for run in runs])

    def outline(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        return np.concatenate([lower, upper, np.full(1, np.nan, lower.dtype)])[path]

    return {"x": outline(x, x)} | {name: outline(*pair) for name, pair in bounds.items()}
