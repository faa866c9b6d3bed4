"""Follow the energy axis as it drifts from scan to scan, or from row to row of an image."""

import numpy as np

from cuvalence.datasets import curves
from cuvalence.datasets.bounds import bounded
from cuvalence.datasets.projection import Basis, Projection
from cuvalence.datasets.stack import Stack, stack_of

NARROWEST_IMAGE = 8  # pixels in a row; narrower images are followed like lines
MOST_PERIODS = 2048  # along a line
PRECISION = 0.02  # eV; noisier periods are averaged with their neighbours
LARGEST_STEP = 0.5  # eV in one iteration
SETTLED = 0.03  # eV
ITERATIONS = 5
SEARCH_STEP = 0.2  # eV
CLEAR_EDGE = 50.0  # the explained sum of squares, in variances of the noise


def period_length(shape: tuple[int, int]) -> int:
    """How many consecutive spectra share one drift."""
    rows, columns = shape
    is_image = rows > 1 and columns >= NARROWEST_IMAGE
    return columns if is_image else -(-rows * columns // MOST_PERIODS)


def track(basis: Basis, drift: np.ndarray, is_ordered: bool) -> tuple[np.ndarray, Projection]:
    """Refine each spectrum's drift by Gauss-Newton steps. Also returns the projection at it."""
    stack = basis.stack
    length = period_length(stack.shape) if is_ordered else 1
    starts, variance = np.arange(0, stack.count, length), stack.survey.roughness + 1e-30
    current = drift[starts].astype(float)
    for remaining in reversed(range(ITERATIONS)):
        drift = np.repeat(current, length)[: stack.count].astype(np.float32)
        found = basis.project(drift)
        # Noise alone gives small amounts of either sign, which pull at random.
        by_chance = 4 * len(basis.shapes) * variance
        weights = (1 - by_chance / np.maximum(found.explained, by_chance)) / variance
        pull, precision = (
            np.add.reduceat(weights * values, starts, dtype=float)
            for values in (found.pull, found.stiffness)
        )
        step = np.clip(pull / (precision + 1 / LARGEST_STEP**2), -LARGEST_STEP, LARGEST_STEP)
        moved = _averaged(current + step, precision) if is_ordered else current + step
        change = np.square(moved - current) @ precision / (precision.sum() + 1e-30)
        worst = np.abs(moved - current)[precision > PRECISION**-2].max(initial=0)
        if not remaining or max(change**0.5, worst / 2) < SETTLED / 2:
            break
        current = moved
    return drift, found


def _averaged(values: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The mean over the fewest neighbours either side that reach the wanted precision."""
    precision = precision + 1e-6
    totals, sums = (np.append(0, np.cumsum(a)) for a in (precision, precision * values))
    index, result = np.arange(len(values)), np.full(len(values), sums[-1] / totals[-1])
    for reach in [*np.geomspace(len(values), 1, 24).astype(int), 0]:
        low, high = (index - reach).clip(min=0), (index + reach + 1).clip(max=len(values))
        total = totals[high] - totals[low]
        # Drift wanders, so ever more distant periods gain ever less.
        is_enough = total * (1 + reach / 2) >= PRECISION**-2
        result[is_enough] = (sums[high] - sums[low])[is_enough] / total[is_enough]
    return result


def search(basis: Basis, rows: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best drift on a coarse grid, and the sum of squares explained there.

    Negative amounts are barred, or a difference of two curves could pass for a shift.
    """
    trials = np.arange(-round(reach / SEARCH_STEP), round(reach / SEARCH_STEP) + 1) * SEARCH_STEP
    explained = np.empty((len(trials), len(rows)))
    for index, trial in enumerate(trials):
        filters = basis.at(trial)
        covariance = (filters.amounts @ filters.amounts.T).astype(float)
        amounts = bounded(rows @ filters.amounts.T, covariance, np.eye(len(covariance)))
        explained[index] = curves.squared_norms(amounts @ filters.edges)
    return trials[explained.argmax(axis=0)], explained.max(axis=0)


def stretch_means(stack: Stack, most: int, usable: np.ndarray) -> tuple[np.ndarray, Stack]:
    """The middles and mean spectra of consecutive stretches, led by their strongest edges."""
    strength = curves.squared_norms(stack.survey.bumps) / (stack.survey.roughness + 1e-30) * usable
    middles, means = [], []
    for stretch in np.array_split(np.arange(stack.count), min(most, stack.count)):
        strongest = np.sort(stretch[np.argsort(-strength[stretch])[:128]])
        strongest = strongest[strength[strongest] >= strength[strongest].max() / 10]
        middles.append(strongest.mean())
        means.append(usable[strongest] @ stack.spectra(strongest) / len(strongest))
    return np.array(middles), stack_of(stack.energy, np.array(means), stack.scale)


def between(count: int, middles: np.ndarray, drifts: np.ndarray) -> np.ndarray:
    """A drift for every spectrum, from those at a few places."""
    if not len(middles):
        return np.zeros(count, np.float32)
    return np.interp(np.arange(count), middles, drifts).astype(np.float32)
