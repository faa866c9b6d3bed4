"""Many spectra: their answers along the series' axis, over a heat map of their edges."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from bokeh.layouts import row
from bokeh.models import Button, ColumnDataSource, LinearColorMapper, Range1d

from cuvalence.analysis.batch import Batch, Row
from cuvalence.core.result import Fit, Prediction
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.status import Status
from cuvalence.plots import palette
from cuvalence.viewer import parts
from cuvalence.viewer.tracks import Tracks

HEAT_ENERGIES = np.arange(926, 960, 0.25)  # eV
HEAT_COLUMNS = 600  # about one for each pixel on the screen


class SeriesPanel:
    """It follows the last spectrum of a watched folder until the user chooses another."""

    def __init__(self, on_choice: Callable[[], None]) -> None:
        self._on_choice = on_choice
        self._batch: Batch | None = None
        self._chosen: tuple[Path, int] | None = None
        self._number = 0
        self._latest: int | None = None
        self._tracks = Tracks(self._choose, "tracks")
        self._heat = ColumnDataSource({"image": [], "x": [], "dw": []}, name="heat")
        low, high = HEAT_ENERGIES[[0, -1]]
        heat = self._tracks.add_plot(y_range=Range1d(low, high), y_axis_label=palette.ENERGY_LABEL)
        ramp = palette.shaded(np.arange(256), palette.NEUTRAL_RAMP, (0, 255))
        colours = LinearColorMapper(["#" + rgb.tobytes().hex() for rgb in ramp], low=0, high=1)
        colours.nan_color = palette.REFUSED
        heat.image("image", "x", low, "dw", high - low, source=self._heat, color_mapper=colours)
        self._summary = parts.html(name="summary", css_classes=["summary"], align="center")
        buttons = [Button(label=label, margin=2) for label in ("Previous", "Next")]
        for button, step in zip(buttons, (-1, 1), strict=True):
            button.on_click(lambda _, step=step: self._step(step))
        for plot, share in ((self._tracks.fractions, 5), (self._tracks.state, 4), (heat, 6)):
            plot.styles = {"flex": f"{share} 1 0"}
        self.layout = parts.card(
            "series",
            "overview",
            row(self._summary, *buttons, sizing_mode="stretch_width"),
            self._tracks.fractions,
            self._tracks.state,
            heat,
        )

    def chosen(self) -> tuple[str, Prediction]:
        """A title and a result."""
        return f"{self._row.file.name} {self._row.label}".strip(), self._row.result

    @property
    def _row(self) -> Row:
        assert self._batch is not None
        return self._batch.rows[self._number]

    def show(self, batch: Batch, is_growing: bool) -> None:
        if batch is self._batch:
            return
        self._batch = batch
        axis, order = _in_order(batch)
        self._tracks.show(axis, order, batch.column)
        self._heat.data = _heat_map(batch, self._tracks.rows, self._tracks.positions)
        self._latest = int(order[-1]) if is_growing else None
        kept = (i for i, r in enumerate(batch.rows) if (r.file, r.index) == self._chosen)
        default = int(order[-1 if is_growing else 0])
        self._number = next(kept, default) if self._chosen else default
        self._tracks.mark(self._number)
        refused = np.count_nonzero(batch.column("code") != Status.OK)
        count = f"<b>{len(batch.rows):,} spectra</b>" + f", {refused:,} unanswered" * bool(refused)
        keys = map(parts.swatch, palette.STATE_COLOURS, palette.STATE_NAMES)
        self._summary.text = parts.legend([f"<span>{count}</span>", *keys, "bands: 90% intervals"])

    def forget(self) -> None:
        self._chosen = None
        self._tracks.unzoom()

    def _step(self, step: int) -> None:
        rows = self._tracks.rows
        self._choose(int(rows[np.clip(np.argmax(rows == self._number) + step, 0, len(rows) - 1)]))

    def _choose(self, number: int) -> None:
        self._number = number
        self._chosen = None if number == self._latest else (self._row.file, self._row.index)
        self._tracks.mark(number)
        self._on_choice()


def _in_order(batch: Batch) -> tuple[SeriesAxis, np.ndarray]:
    """The axis, and the rows that have a place on it in the order of their acquisition."""
    count, placement = len(batch.rows), batch.placement
    readable = np.array([row.answer.error is None for row in batch.rows])
    if placement is None or np.isnan(placement.axis.values[readable]).any():
        return SeriesAxis("spectrum", np.arange(count) + 1.0), np.arange(count)
    order = np.arange(count) if placement.rank is None else placement.rank.argsort(kind="stable")
    return placement.axis, order[readable[order]]


def _heat_map(batch: Batch, rows: np.ndarray, positions: np.ndarray) -> dict[str, list]:
    """Each column shows the nearest spectrum, so uneven steps keep their true widths."""
    half_step = np.ptp(positions) / (len(rows) - 1) / 2 if len(rows) > 1 else 0.5
    left, width = positions[0] - half_step, np.ptp(positions) + 2 * half_step
    centres = left + (np.arange(HEAT_COLUMNS) + 0.5) * width / HEAT_COLUMNS
    nearest = rows[np.searchsorted((positions[1:] + positions[:-1]) / 2, centres)]
    drawn, column_of = np.unique(nearest, return_inverse=True)
    edges = np.array([_edge(batch.rows[number]) for number in drawn], np.float32)
    if np.isfinite(edges).any():
        edges /= np.nanpercentile(edges, 99.5)
    return {"image": [np.ascontiguousarray(edges[column_of].T)], "x": [left], "dw": [width]}


def _edge(row: Row) -> np.ndarray:
    fit, index = row.answer.result, row.index
    if not isinstance(fit, Fit) or fit.code[index] != Status.OK:
        return np.full(len(HEAT_ENERGIES), np.nan)
    edge = (fit.data[index] - fit.background[index]) / fit.signal[index]
    return np.interp(HEAT_ENERGIES, fit.energy, edge, np.nan, np.nan)
