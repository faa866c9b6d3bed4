"""First half of the preparation: repair raw channels and average them into bins."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from cuvalence.prepare import low_loss, repair
from cuvalence.prepare.axis import Axis, Grid, bin_weights, make_axis
from cuvalence.prepare.noise import noise_matrix

PRE_EDGE = (888.0, 925.0)  # eV; its end allows for a blurred Cu(II) line on a low axis
SHORTEST_PRE_EDGE = 0.6  # eV; taken from the first channels of scans that start late
PRE_EDGE_BIN = 1.0  # eV
BINS_AT_ONCE = 48
SAFE_MAGNITUDES = (1e-12, 1e12)  # float32 can square and sum these
LARGEST_VALUE = 1e5 * SAFE_MAGNITUDES[1]


@dataclass(frozen=True, eq=False)  # hashed by identity, so that models can cache their matrices
class Layout:
    """How one energy axis maps to the bins: first the pre-edge's, then the grid's."""

    axis: Axis
    grid: Grid
    pre_edge: np.ndarray  # bin edges
    weights: np.ndarray
    zero_loss: float  # eV of zero-loss offset that the axis already allows for

    @cached_property
    def pre_edge_centres(self) -> np.ndarray:
        return (self.pre_edge[1:] + self.pre_edge[:-1]) / 2

    @cached_property
    def covered(self) -> slice:
        """The bins of the grid that hold data."""
        inside = np.flatnonzero(self.weights[:, len(self.pre_edge) - 1 :].any(axis=0))
        return slice(inside[0], inside[-1] + 1)

    @cached_property
    def fitted_channels(self) -> slice:
        """The channels of `axis` that lie on the grid."""
        return slice(*np.searchsorted(self.axis.energy, self.grid.edges[[0, -1]]))

    @property
    def fitted_energy(self) -> np.ndarray:
        return self.axis.energy[self.fitted_channels]

    def binned(self, channels: np.ndarray) -> np.ndarray:
        """`channels @ weights`, skipping the zeros: each bin draws on only a few channels."""
        result = np.zeros((len(channels), self.weights.shape[1]), np.float32)
        for used, bins in self._blocks:
            np.matmul(channels[:, used], self.weights[used, bins], out=result[:, bins])
        return result

    @cached_property
    def _blocks(self) -> list[tuple[slice, slice]]:
        columns = [
            slice(n, n + BINS_AT_ONCE) for n in range(0, self.weights.shape[1], BINS_AT_ONCE)
        ]
        used = (np.flatnonzero(self.weights[:, bins].any(axis=1)) for bins in columns)
        return [
            (slice(u[0], u[-1] + 1), bins) for u, bins in zip(used, columns, strict=True) if u.size
        ]

    @cached_property
    def noise_matrix(self) -> np.ndarray:
        weights = self.weights[:, len(self.pre_edge) - 1 :][:, self.covered]
        return noise_matrix(self.grid.centres[self.covered], weights, self.axis.step)


@dataclass(frozen=True)
class Repaired:
    channels: np.ndarray  # on the layout's axis
    no_data: np.ndarray
    filled: int  # missing channels that were interpolated
    spikes: np.ndarray
    scattering: low_loss.Scattering | None


@dataclass(frozen=True)
class Binned(Repaired):
    values: np.ndarray  # (rows, pre-edge bins + grid bins)


def make_layout(energy: np.ndarray, grid: Grid, zero_loss: float = 0.0) -> Layout:
    return _layout(np.asarray(energy, float).tobytes(), grid, zero_loss)


@lru_cache(maxsize=4)  # a live acquisition sends the same axis again and again
def _layout(energy: bytes, grid: Grid, zero_loss: float) -> Layout:
    axis = make_axis(np.frombuffer(energy), grid.shortest_reach)
    start = max(axis.energy[0], PRE_EDGE[0])
    stop = max(PRE_EDGE[1], start + SHORTEST_PRE_EDGE)
    pre_edge = np.linspace(start, stop, max(1, int((stop - start) / PRE_EDGE_BIN)) + 1)
    weights = np.hstack([bin_weights(axis.energy, edges) for edges in (pre_edge, grid.edges)])
    return Layout(axis, grid, pre_edge, weights, zero_loss)


def safe_scale(rows: np.ndarray) -> float:
    """A divisor that brings data of extreme scale into float32's range; usually 1."""
    sample = np.abs(rows[:: max(1, len(rows) // 16)], dtype=float)
    sample = sample[np.isfinite(sample) & (sample > 0)]
    typical = float(np.median(sample[:: max(1, sample.size // 256)])) if sample.size else 1.0
    return 1.0 if SAFE_MAGNITUDES[0] < typical < SAFE_MAGNITUDES[1] else typical


def repaired(layout: Layout, rows: np.ndarray, scattering: low_loss.Scattering | None) -> Repaired:
    energy = layout.axis.energy
    with np.errstate(over="ignore"):
        values = layout.axis.take(rows)
    filled, no_data = repair.fill_missing(energy, values)
    with np.errstate(over="ignore", invalid="ignore"):
        spikes = repair.remove_spikes(energy, values)
        if scattering is not None:
            remainder = (scattering.offset - layout.zero_loss) * scattering.has_peak
            values = low_loss.shift_rows(energy, values, remainder)
    return Repaired(values, no_data, filled, spikes, scattering)


def to_bins(
    layout: Layout, rows: np.ndarray, scattering: low_loss.Scattering | None = None
) -> Binned:
    done = repaired(layout, rows, scattering)
    with np.errstate(over="ignore", invalid="ignore"):
        binned = layout.binned(done.channels)
        no_data = done.no_data | ~(np.abs(binned).max(axis=1) < LARGEST_VALUE)
    binned[no_data] = 0
    return Binned(done.channels, no_data, done.filled, done.spikes, scattering, binned)
