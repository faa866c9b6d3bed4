"""A pair of axes within a drawing: data in, marks out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cuvalence.plots.drawing import NO_POINTS, SMALL_TEXT, Area, Box, Dots, Drawing, Line, Text
from cuvalence.plots.lettering import shortened, width_of
from cuvalence.plots.palette import FAINT, INK

Limits = tuple[float, float]
TICK, THINNEST_BAR = 2.5, 0.3  # points
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Panel:
    """Each method adds to the drawing. Those for data return a sample mark, for a legend.

    Values beyond the limits are drawn at the limits, and NaN leaves a gap.
    """

    drawing: Drawing
    box: Box
    x_limits: Limits
    y_limits: Limits

    def points(self, x: Any, y: Any) -> np.ndarray:
        across, up = np.broadcast_arrays(_share(x, self.x_limits), _share(y, self.y_limits))
        box = self.box
        return np.column_stack([box.left + box.width * across, box.bottom - box.height * up])

    def line(self, x: Any, y: Any, colour: str = INK, width: float = 1.0) -> Line:
        points = self.points(x, y)
        runs = (points[run] for run in finite_runs(points))
        self.drawing.add(*(Line(run, colour, width) for run in runs if len(run) > 1))
        return Line(NO_POINTS, colour, width)

    def band(self, x: Any, low: Any, high: Any, colour: str, opacity: float = 0.2) -> Area:
        """`x` must rise or fall throughout, or the band would cross itself."""
        lower, upper = self.points(x, low), self.points(x, high)
        for run in finite_runs(lower + upper):
            self.drawing.add(Area(np.vstack([lower[run], upper[run][::-1]]), colour, opacity))
        return Area(NO_POINTS, colour, opacity)

    def dots(
        self, x: Any, y: Any, colour: str = INK, diameter: float = 3.0, is_hollow: bool = False
    ) -> Dots:
        points = self.points(x, y)
        self.drawing.add(Dots(points[np.isfinite(points).all(axis=1)], colour, diameter, is_hollow))
        return Dots(NO_POINTS, colour, diameter, is_hollow)

    def bar(self, x: Sequence[float], y: Sequence[float], colour: str) -> None:
        """Nothing is drawn for one too thin to see, which would still fill a line of pixels."""
        if np.ptp(self.points(x, y), axis=0).min() > THINNEST_BAR:
            self.band(x, y[0], y[1], colour, opacity=1)

    def x_axis(
        self, label: str = "", ticks: Any = None, labelled: bool = True, whole: bool = False
    ) -> None:
        """`whole` is for things that are counted."""
        box, add = self.box, self.drawing.add
        if ticks is None:
            ticks = round_ticks(self.x_limits, box.width / 30, whole)
        add(Line(np.array([(box.left, box.bottom), (box.right, box.bottom)])))
        names, factor = tick_names(ticks)
        for (x, _), name in zip(self.points(ticks, self.y_limits[0]), names, strict=True):
            add(Line(np.array([(x, box.bottom), (x, box.bottom + TICK)])))
            if labelled:
                add(Text(x, box.bottom + TICK + 5, name, SMALL_TEXT, "center"))
        if label and labelled:
            label = shortened(label, box.width + 20) + factor
            add(Text(box.left + box.width / 2, box.bottom + 18, label, align="center"))

    def y_axis(self, label: str, ticks: Any = None, has_grid: bool = False) -> None:
        box, add = self.box, self.drawing.add
        if ticks is None:
            ticks = round_ticks(self.y_limits, max(box.height / 24, 3))
        names, factor = tick_names(ticks)
        for (_, y), name in zip(self.points(self.x_limits[0], ticks), names, strict=True):
            if has_grid:
                self.drawing.marks.insert(0, Line(np.array([(box.left, y), (box.right, y)]), FAINT))
            add(Line(np.array([(box.left - TICK, y), (box.left, y)])))
            add(Text(box.left - TICK - 2, y, name, SMALL_TEXT, "right"))
        add(Line(np.array([(box.left, box.top), (box.left, box.bottom)])))
        reach = max(19.0, *(width_of(name, SMALL_TEXT) for name in names)) + TICK + 9
        add(Text(box.left - reach, box.top + box.height / 2, label + factor, is_upright=True))


def limits_of(*arrays: Any, margin: float = 0.04) -> Limits:
    """Around all the finite values, and never of zero width."""
    values = np.concatenate([np.ravel(array) for array in arrays]).astype(float)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    is_flat = high - low <= 1e-12 * abs(high)
    room = (0.1 * abs(high) or 1.0) if is_flat else margin * (high - low)
    return float(low - room), float(high + room)


def round_ticks(limits: Limits, most: float, whole: bool = False) -> np.ndarray:
    """Multiples of 1, 2 or 5 times a power of ten; at most `most` steps, and two ticks or more."""
    low, high = sorted(limits)
    decade = 10.0 ** np.floor(np.log10((high - low) / max(most, 1)))
    ticks = np.empty(0)
    for factor in (10, 5, 2, 1, 0.5):
        step = max(factor * decade, 1) if whole else factor * decade
        if len(ticks) > 1 and (high - low) / step > most:
            break
        ticks = step * np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1)
    return ticks


def tick_names(ticks: Any) -> tuple[list[str], str]:
    """Short numbers, and the power of ten that the axis label must then carry."""
    values = np.asarray(ticks, float)
    largest = np.abs(values).max(initial=0)
    power = 0 if largest == 0 or 0.01 <= largest < 1e4 else 3 * int(np.floor(np.log10(largest) / 3))
    values = values / 10.0**power
    error = 1e-6 * (np.ptp(values) if len(values) > 1 else 1)
    decimals = next((d for d in range(12) if np.all(abs(values.round(d) - values) <= error)), 12)
    names = [f"{value:z.{decimals}f}".replace("-", "−") for value in values]
    return names, f" / 10{str(power).translate(SUPERSCRIPTS)}" if power else ""


def finite_runs(points: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.isfinite(points).all(axis=1), prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]


def _share(values: Any, limits: Limits) -> np.ndarray:
    return np.clip(
        (np.atleast_1d(values).astype(float) - limits[0]) / (limits[1] - limits[0]), 0, 1
    )
