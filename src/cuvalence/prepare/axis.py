"""Energy axes: units, order, coverage, and the weights that average channels into bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cuvalence.core.status import Status

L3_ENERGY = 933.0  # eV, like all energies here
L3_REGION = (929.0, 938.0)
REQUIRED_RANGE = (930.5, 957.0)  # the foot of L3 to beyond L2
USED_RANGE = (886.0, 972.0)
COARSEST_STEP = 1.5
WIDEST_GAP_IN_L3 = 2.1
WIDEST_GAP = 6.0
FINEST_STEP = 0.02  # closer samples count as repeats of one energy


@dataclass(frozen=True)
class Grid:
    """Equal bins, given by the first and last centre."""

    first: float
    last: float
    step: float
    shortest_reach: float = REQUIRED_RANGE[1]  # the data must run at least this far

    @cached_property
    def centres(self) -> np.ndarray:
        return np.linspace(self.first, self.last, round((self.last - self.first) / self.step) + 1)

    @cached_property
    def edges(self) -> np.ndarray:
        return np.append(self.centres, self.last + self.step) - self.step / 2


class UnusableAxis(Exception):
    def __init__(self, status: Status, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def in_ev(energy: np.ndarray) -> np.ndarray:
    """A finely stepped axis that lies below 10 and passes 0.93 can only be in keV."""
    finite = energy[np.isfinite(energy)]
    is_kev = finite.size and finite.min() < 0.97 and 0.92 < finite.max() < 10
    is_kev = is_kev and np.ptp(finite) / finite.size < 0.01
    return energy * 1000 if is_kev else energy


def covers_edge(energy: np.ndarray) -> bool:
    finite = energy[np.isfinite(energy)]
    return bool(finite.size > 1 and finite.min() < L3_ENERGY < finite.max())


@dataclass(frozen=True)
class Axis:
    """The channels near the Cu edge, ascending and distinct."""

    energy: np.ndarray
    channels: slice | np.ndarray  # which of the original channels, in order
    group_starts: np.ndarray | None  # where each run of repeats begins, if there are any
    step: float  # in the L3 region
    has_repeats: bool
    stops_at_gap: bool

    def take(self, rows: np.ndarray) -> np.ndarray:
        """A float32 copy of `rows` on this axis."""
        values = rows[:, self.channels]
        if self.group_starts is not None:
            finite = np.isfinite(values)
            total = np.add.reduceat(np.where(finite, values, 0), self.group_starts, 1, np.float64)
            with np.errstate(invalid="ignore"):
                values = total / np.add.reduceat(finite, self.group_starts, 1, np.int32)
        return np.array(values, np.float32, order="C")


def make_axis(energy: np.ndarray, shortest_reach: float = REQUIRED_RANGE[1]) -> Axis:
    """Raises `UnusableAxis` if the channels cannot show a Cu edge."""
    order = np.argsort(energy, kind="stable")[: np.isfinite(energy).sum()]
    ascending = energy[order]
    _check_range(ascending, shortest_reach)
    kept = slice(*np.searchsorted(ascending, USED_RANGE))
    order, ascending = order[kept], ascending[kept]
    _check_range(ascending, shortest_reach)
    # Beamlines often skip from L3 to L2. What lies before such a gap may be enough.
    gaps = np.flatnonzero(too_wide(ascending[:-1], ascending[1:]))
    if stops_at_gap := bool(gaps.size and ascending[gaps[0]] >= shortest_reach):
        order, ascending = order[: gaps[0] + 1], ascending[: gaps[0] + 1]
    starts, has_repeats = None, bool((np.diff(ascending) == 0).any())
    if (np.diff(ascending) < FINEST_STEP * 0.99).any():
        starts = np.flatnonzero(np.diff(np.floor(ascending / FINEST_STEP + 0.25), prepend=-1))
        ascending = np.add.reduceat(ascending, starts) / np.diff(starts, append=len(ascending))
    in_place = (np.diff(order) == 1).all()
    channels = slice(order[0], order[-1] + 1) if in_place else order
    return Axis(ascending, channels, starts, _checked_step(ascending), has_repeats, stops_at_gap)


def too_wide(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Whether interpolating between these energies could lose a feature of the edge."""
    width = above - below
    in_l3 = (above > L3_REGION[0] + 0.5) & (below < L3_REGION[1])
    in_edge = (above > REQUIRED_RANGE[0]) & (below < REQUIRED_RANGE[1])
    return (in_l3 & (width > WIDEST_GAP_IN_L3)) | (in_edge & (width > WIDEST_GAP))


def _check_range(energy: np.ndarray, high: float) -> None:
    low = REQUIRED_RANGE[0]
    if energy.size == 0:
        raise UnusableAxis(Status.NO_DATA, "there are no energies near the Cu edge")
    if energy[0] > low or energy[-1] < high:
        outside = energy[0] > REQUIRED_RANGE[1] or energy[-1] < low
        raise UnusableAxis(
            Status.NO_EDGE if outside else Status.SHORT_RANGE,
            f"the data cover {energy[0]:g} to {energy[-1]:g} eV; {low:g} to {high:g} eV is needed",
        )


def _checked_step(energy: np.ndarray) -> float:
    below, above = energy[:-1], energy[1:]
    step = float(np.median((above - below)[(above > L3_REGION[0]) & (below < L3_REGION[1])]))
    if step > COARSEST_STEP + 1e-6:
        detail = f"{step:.2g} eV per channel; {COARSEST_STEP:g} eV or finer is needed"
        raise UnusableAxis(Status.COARSE, detail)
    if (gaps := np.flatnonzero(too_wide(below, above))).size:
        detail = f"no data from {below[gaps[0]]:g} to {above[gaps[0]]:g} eV; measure that range"
        raise UnusableAxis(Status.GAP, detail)
    return step


def bin_weights(energy: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The (channels, bins) matrix that averages the linear interpolant over each bin.

    A bin is averaged over the part that the data cover; one wholly outside them gets zeros.
    """
    bins = len(edges) - 1
    knots = np.union1d(energy, edges)
    knots = knots[(knots >= max(energy[0], edges[0])) & (knots <= min(energy[-1], edges[-1]))]
    middle, width = (knots[1:] + knots[:-1]) / 2, np.diff(knots)
    column = np.clip(np.searchsorted(edges, middle) - 1, 0, bins - 1)
    left = np.clip(np.searchsorted(energy, middle) - 1, 0, len(energy) - 2)
    share = (middle - energy[left]) / (energy[left + 1] - energy[left])
    width = width / np.bincount(column, width, bins)[column]
    weights = np.zeros((len(energy), bins), np.float32)
    np.add.at(weights, (left, column), (width * (1 - share)).astype(np.float32))
    np.add.at(weights, (left + 1, column), (width * share).astype(np.float32))
    return weights
