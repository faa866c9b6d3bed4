"""Whether a curve is a Cu edge, to tell signal from monitor and transmission from absorption."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.lazy import sampled_rows
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.models.protocol import Request
from cuvalence.prepare.axis import UnusableAxis, bin_weights
from cuvalence.prepare.source import make_source
from cuvalence.readers.scans import Channel

STEEPEST_ENERGY = 931.7  # eV; L3 rises or falls most steeply within about 1 eV of this
SEARCH = np.arange(-24.0, 25.0)  # eV about that, for an edge on a misplaced axis
ABRUPT = 6.0  # times the usual change from one eV to the next; a beam's slow waves have less
TOLERATED_ERROR = 3.0  # eV; the model finds an edge this far off by itself


def copper_height(energy: np.ndarray, rows: np.ndarray, options: Options) -> np.ndarray:
    """Each row's mean edge height, or 0 where it shows no Cu.

    The axis may be misplaced, so the rows are first tried where their sharpest step would be L3.
    The file is then still read rightly, and its answer can name the shift.
    """
    energy = energy + options.shift
    error = _sharpest_step(energy, rows)
    if abs(error) > TOLERATED_ERROR and (found := _heights(energy - error, rows, options)).any():
        return found
    return _heights(energy, rows, options)


def shows_copper(energy: np.ndarray, rows: np.ndarray, options: Options) -> np.ndarray:
    return copper_height(energy, rows, options) != 0


def channels_with_copper(
    channels: Sequence[Channel], energy: np.ndarray, options: Options, either_way_up: bool
) -> set[Channel]:
    if not channels:
        return set()
    rows = np.array([curve_of(channel) for channel in channels])
    rows[is_negative(rows)] *= -1
    readings = [rows, -np.log(rows)] if either_way_up else [rows]
    found = shows_copper(energy, np.concatenate(readings), options)
    return set(compress(channels, found.reshape(len(readings), -1).max(axis=0)))


def curve_of(channel: Channel) -> np.ndarray:
    """Its values, or the mean of a few of its spectra."""
    values = channel.values
    return values if values.ndim == 1 else sampled_rows(values, 16).mean(axis=0, dtype=float)


def is_negative(rows: np.ndarray) -> np.ndarray:
    """Throughout, but for a few spikes."""
    return (rows < 0).sum(axis=-1) > 20 * (rows > 0).sum(axis=-1)


def binned(energy: np.ndarray, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Averages between the `edges`, of the points that every row has. Empty bins are left out."""
    measured = np.isfinite(rows).all(axis=0) & np.isfinite(energy)
    distinct, first = np.unique(energy[measured], return_index=True)
    near = slice(*np.searchsorted(distinct, edges[[0, -1]]))
    if len(distinct[near]) < 2:
        return np.empty((len(rows), 0))
    weights = bin_weights(distinct[near], edges)
    return (rows[:, measured][:, first[near]] @ weights)[:, weights.any(axis=0)]


def _heights(energy: np.ndarray, rows: np.ndarray, options: Options) -> np.ndarray:
    model = options.fitting_model
    # Channels differ in scale by many decades, and the preparation shares one scale among rows.
    scales = np.abs(np.where(np.isfinite(rows), rows, 0)).mean(axis=1)
    try:
        source = make_source(Spectrum(energy, rows / scales[:, None]), model.grid)
    except UnusableAxis:
        return np.zeros(len(rows))
    channels, edge = source.prepared()
    code = model.assess(edge, Request(options.elements)).estimate.code
    return np.where((code == Status.OK) & ~channels.no_data, edge.signal * scales, 0)


def _sharpest_step(energy: np.ndarray, rows: np.ndarray) -> float:
    """How many eV above its usual place the most abrupt change in any row lies, if any is."""
    edges = STEEPEST_ENERGY + SEARCH
    edges = edges[(edges >= np.fmin.reduce(energy)) & (edges <= np.fmax.reduce(energy))]
    rows = rows[np.isfinite(rows).mean(axis=1) > 0.9]
    if len(edges) < 8 or not len(rows):
        return 0.0
    slopes = np.diff(binned(energy, rows, edges))
    if not slopes.size:
        return 0.0
    abrupt = np.abs(slopes - np.median(slopes, axis=1, keepdims=True))
    abrupt = np.nan_to_num(abrupt / np.median(abrupt, axis=1, keepdims=True), posinf=0)
    if abrupt.max() < ABRUPT:
        return 0.0
    return float(edges[1 + abrupt.max(axis=0).argmax()] - STEEPEST_ENERGY)
