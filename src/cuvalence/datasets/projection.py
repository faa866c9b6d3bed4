"""Linear least squares of many spectra on a few curves, each spectrum at its own drift."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from cuvalence.core.progress import with_progress
from cuvalence.core.records import concatenated
from cuvalence.core.threads import chunks, map_in_threads
from cuvalence.datasets import curves
from cuvalence.datasets.stack import Stack

DRIFT_STEP = 0.01  # eV; spectra whose drifts round alike share their filters
SLOPE_STEP = 0.05  # eV
CHUNKS_AT_A_TIME = 64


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


class Basis:
    """Curves to be fitted to a stack's spectra."""

    def __init__(self, stack: Stack, energy: np.ndarray, shapes: np.ndarray) -> None:
        self.stack, self.energy, self.shapes = stack, energy, np.ascontiguousarray(shapes, float)
        self._at_level = cache(self._filters)
        self._bumps = curves.bumps(stack.energy)

    def at(self, drift: float) -> Filters:
        return self._at_level(round(drift / DRIFT_STEP))

    def project(self, drift: np.ndarray) -> Projection:
        def project_part(part: slice) -> Projection:
            return self.project_rows(self.stack.store.read(part.start, part.stop), drift[part])

        parts, found = chunks(self.stack.count), []
        for start in with_progress(range(0, len(parts), CHUNKS_AT_A_TIME), "fitting"):
            found += map_in_threads(project_part, parts[start : start + CHUNKS_AT_A_TIME])
        return concatenated(found)

    def project_rows(self, rows: np.ndarray, drift: np.ndarray) -> Projection:
        count = len(self.shapes)
        found = np.empty((len(rows), 2 * count + len(self._bumps)), np.float32)
        explained, stiffness = np.empty((2, len(rows)), np.float32)
        for run, level in runs_of(drift):
            filters = self.at(level)
            stacked = np.vstack([filters.amounts, filters.slopes, filters.leftovers])
            found[run] = rows[run] @ stacked.T
            amounts = found[run, :count]
            explained[run] = _quadratic(amounts, filters.edges)
            stiffness[run] = _quadratic(amounts, filters.slopes)
        amounts, slopes, leftovers = np.split(found, [count, 2 * count], axis=1)
        pull = np.einsum("ij,ij->i", amounts, slopes)
        return Projection(amounts, leftovers, explained, pull, stiffness)

    def residuals(self, rows: np.ndarray, drift: np.ndarray) -> np.ndarray:
        rest = rows.copy()
        for run, level in runs_of(drift):
            filters = self.at(level)
            rest[run] -= (rows[run] @ filters.amounts.T) @ filters.edges
        return rest

    def _filters(self, level: int) -> Filters:
        backgrounds = self.stack.backgrounds
        drifts = level * DRIFT_STEP + np.array([[0], [SLOPE_STEP], [-SLOPE_STEP]])
        moved = curves.interpolated(self.energy, self.shapes, (self.stack.energy - drifts).ravel())
        moved = moved.reshape(len(self.shapes), 3, -1).swapaxes(0, 1)
        edges, above, below = curves.without(moved, backgrounds)
        amounts = np.linalg.pinv(edges @ edges.T, 1e-10, hermitian=True) @ edges
        slopes, bumps = (above - below) / (2 * SLOPE_STEP), curves.without(self._bumps, backgrounds)
        slopes, bumps = (rows - (rows @ amounts.T) @ edges for rows in (slopes, bumps))
        found = (edges, amounts, curves.orthonormal(bumps), slopes)
        return Filters(*(rows.astype(np.float32) for rows in found))


def runs_of(drift: np.ndarray) -> list[tuple[slice, float]]:
    """Neighbouring spectra that share their filters, and their drift."""
    starts = np.flatnonzero(np.diff(np.round(drift / DRIFT_STEP), prepend=np.inf)).tolist()
    return [
        (slice(start, stop), float(drift[start]))
        for start, stop in zip(starts, [*starts[1:], len(drift)], strict=True)
    ]


def _quadratic(amounts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The sum of squares of `amounts @ rows`."""
    return np.einsum("ij,ij->i", amounts @ (rows @ rows.T), amounts)
