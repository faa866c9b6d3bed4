"""Linear least squares of many spectra on a few curves, each spectrum at its own drift."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cuvalence.datasets import curves
from cuvalence.datasets.parts import in_parts
from cuvalence.datasets.stack import Stack

DRIFT_STEP = 0.01  # eV; spectra whose drifts round alike share their filters
SLOPE_STEP = 0.05  # eV
ROWS_AT_A_TIME = 4096


@dataclass(frozen=True)
class Projection:
    amounts: np.ndarray  # (spectra, curves)
    leftovers: np.ndarray  # the residual on `curves.bumps`: noise, unless a phase is missing
    explained: np.ndarray  # the sum of squares that the curves account for
    pull: np.ndarray  # pull / stiffness is the further drift, in eV, that would fit best
    stiffness: np.ndarray


@dataclass(frozen=True)
class Filters:
    """Rows that give a projection's numbers from a spectrum, at one drift."""

    edges: np.ndarray  # the curves on the stack's channels, less the background
    amounts: np.ndarray
    leftovers: np.ndarray
    slopes: np.ndarray  # the edges' change for 1 eV of drift, less what the fit can mimic

    @cached_property
    def stacked(self) -> np.ndarray:
        return np.vstack([self.amounts, self.slopes, self.leftovers]).T

    @cached_property
    def overlaps(self) -> np.ndarray:
        """Of the edges with each other, and beside them those of the slopes."""
        return np.hstack([rows @ rows.T for rows in (self.edges, self.slopes)])


class Basis:
    """Curves to be fitted to a stack's spectra."""

    def __init__(self, stack: Stack, energy: np.ndarray, shapes: np.ndarray) -> None:
        self.stack, self.energy, self.shapes = stack, energy, np.ascontiguousarray(shapes, float)
        self._by_level: dict[int, Filters] = {}
        self._bumps = curves.without(curves.bumps(stack.energy), stack.backgrounds)
        self.freedom = max(len(stack.energy) - len(stack.backgrounds) - len(shapes), 1)

    def at(self, drift: float) -> Filters:
        if (level := round(drift / DRIFT_STEP)) not in self._by_level:
            self._by_level[level] = self._filters(level)
        return self._by_level[level]

    def project(self, drift: np.ndarray) -> Projection:
        def project_part(part: slice) -> Projection:
            return self.project_rows(self.stack.store.read(part.start, part.stop), drift[part])

        return in_parts(project_part, self.stack.count, ROWS_AT_A_TIME, "fitting")

    def project_rows(self, rows: np.ndarray, drift: np.ndarray) -> Projection:
        count = len(self.shapes)
        found = np.empty((len(rows), 4 * count + len(self._bumps)), np.float32)
        for run, level in runs_of(drift):
            filters = self.at(level)
            found[run, 2 * count :] = rows[run] @ filters.stacked
            found[run, : 2 * count] = found[run, 2 * count : 3 * count] @ filters.overlaps
        *first, amounts, slopes, leftovers = np.split(found, count * np.arange(1, 5), axis=1)
        explained, stiffness, pull = (np.einsum("ij,ij->i", amounts, x) for x in (*first, slopes))
        return Projection(amounts, leftovers, explained, pull, stiffness)

    def residuals(self, rows: np.ndarray, drift: np.ndarray) -> np.ndarray:
        rest = rows.copy()
        for run, level in runs_of(drift):
            filters = self.at(level)
            rest[run] -= (rows[run] @ filters.amounts.T) @ filters.edges
        return rest

    def edges_at(self, drifts: np.ndarray) -> np.ndarray:
        """(drifts, curves, channels), less the background."""
        at = self.stack.energy - drifts[:, None]
        moved = curves.interpolated(self.energy, self.shapes, at.ravel())
        return curves.without(moved.reshape(-1, *at.shape).swapaxes(0, 1), self.stack.backgrounds)

    def _filters(self, level: int) -> Filters:
        edges, above, below = self.edges_at(level * DRIFT_STEP + np.array([0, 1, -1]) * SLOPE_STEP)
        amounts = np.linalg.pinv(edges @ edges.T, 1e-10, hermitian=True) @ edges
        slopes = (above - below) / (2 * SLOPE_STEP)
        slopes, bumps = (rows - (rows @ amounts.T) @ edges for rows in (slopes, self._bumps))
        found = (edges, amounts, curves.orthonormal(bumps), slopes)
        return Filters(*(rows.astype(np.float32) for rows in found))


def runs_of(drift: np.ndarray) -> list[tuple[slice, float]]:
    """Neighbouring spectra that share their filters, and their drift."""
    starts = np.flatnonzero(np.diff(np.round(drift / DRIFT_STEP), prepend=np.inf)).tolist()
    return [
        (slice(start, stop), float(drift[start]))
        for start, stop in zip(starts, [*starts[1:], len(drift)], strict=True)
    ]
