"""Follow the energy axis as it drifts from scan to scan, or from row to row of an image."""

import numpy as np

from cuvalence.datasets import curves
from cuvalence.datasets.bounds import bounded
from cuvalence.datasets.projection import DRIFT_STEP, Basis, Projection
from cuvalence.datasets.stack import Stack

NARROWEST_IMAGE = 8  # pixels in a row; narrower images are followed like lines
MOST_PERIODS = 2048  # along a line
WIDTHS = (1, 2.5, 6, 15, 40)  # periods over which the drift may be smoothed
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
    remaining = ITERATIONS
    while True:
        drift = np.repeat(current.astype(np.float32), length)[: stack.count]
        found = basis.project(drift)
        # Noise alone gives small amounts of either sign, which pull at random.
        by_chance = 4 * len(basis.shapes) * variance
        weights = (1 - by_chance / np.maximum(found.explained, by_chance)) / variance
        pull, precision = (
            np.add.reduceat(weights * values, starts, dtype=float)
            for values in (found.pull, found.stiffness)
        )
        step = np.clip(pull / (precision + 1 / LARGEST_STEP**2), -LARGEST_STEP, LARGEST_STEP)
        moved = _smoothed(current + step, precision) if is_ordered else current + step
        # What each spectrum would still gain, in variances of its noise.
        gain = (
            np.square(np.maximum(np.abs(moved - current) - DRIFT_STEP / 2, 0)) * precision / length
        )
        if (remaining := remaining - 1) == 0 or (gain.mean() < 0.1 and gain.max() < 3):
            return drift, found
        current = moved
        del found  # a large map has no room for two


def _smoothed(values: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Each period's drift, drawn towards what its neighbours predict as far as they predict well.

    The prediction is a local straight line, of the width that predicts best.
    """
    mean = values @ (precision + 1e-9) / (precision + 1e-9).sum()
    values, variance = values - mean, 1 / (precision + 1e-9)
    weights = 1 / (variance + SETTLED**2)
    trials = [_predicted(values, precision, width) for width in WIDTHS]
    # A jump of the monochromator must not decide the width.
    squares = [np.minimum(np.square(values - trial), 9 / weights) for trial in trials]
    best = int(np.argmin([weights @ square for square in squares]))
    wander = max(weights**2 @ (squares[best] - variance) / (weights @ weights), 0)
    surprise = values - trials[best]
    wander = np.maximum(wander, np.square(surprise) - 9 * variance)
    return mean + trials[best] + surprise * wander / (wander + variance)


def _predicted(values: np.ndarray, precision: np.ndarray, width: float) -> np.ndarray:
    """From the other periods, weighted by a Gaussian; 0 where they know nothing."""
    reach = int(3 * width) + 1
    distance = np.arange(-reach, reach + 1) / width
    kernel = np.exp(-np.square(distance) / 2) * (distance != 0)

    def moment(terms: np.ndarray, order: int) -> np.ndarray:
        return np.correlate(np.pad(terms, reach), kernel * distance**order)

    total, lever, inertia = (moment(precision, order) for order in range(3))
    level, tilt = (moment(precision * values, order) for order in range(2))
    inertia += 0.05 * total + 1e-9
    return (level - lever * tilt / inertia) / (total - lever**2 / inertia + LARGEST_STEP**-2)


def search(basis: Basis, rows: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best drift on a coarse grid, and the sum of squares explained there.

    Negative amounts are barred, or a difference of two curves could pass for a shift.
    """
    trials = np.arange(-round(reach / SEARCH_STEP), round(reach / SEARCH_STEP) + 1) * SEARCH_STEP
    edges = basis.edges_at(trials)
    covariance = np.linalg.pinv(edges @ edges.swapaxes(1, 2), 1e-10, hermitian=True)
    products = rows @ edges.swapaxes(1, 2)
    amounts = products @ covariance
    unbounded = np.einsum("trk,trk->tr", amounts, products)
    best, most = np.zeros(len(rows)), np.zeros(len(rows))
    for index in np.argsort(-unbounded.sum(axis=1)):
        if (hopeful := np.flatnonzero(unbounded[index] > most)).size:
            found = bounded(amounts[index, hopeful], covariance[index], np.eye(edges.shape[1]))
            explained = np.einsum("rk,rk->r", found, products[index, hopeful])
            best[hopeful[explained > most[hopeful]]] = trials[index]
            most[hopeful] = np.maximum(most[hopeful], explained)
    return best, most


def stretch_means(stack: Stack, most: int, usable: np.ndarray) -> tuple[np.ndarray, Stack]:
    """The middles and mean spectra of consecutive stretches, led by their strongest edges."""
    strength = curves.squared_norms(stack.survey.bumps) / (stack.survey.roughness + 1e-30) * usable
    middles, means = [], []
    for stretch in np.array_split(np.arange(stack.count), min(most, stack.count)):
        strongest = np.sort(stretch[np.argsort(-strength[stretch])[:128]])
        strongest = strongest[strength[strongest] >= strength[strongest].max() / 10]
        middles.append(strongest.mean())
        means.append(usable[strongest] @ stack.spectra(strongest) / len(strongest))
    return np.array(middles), stack.like(np.array(means))


def between(count: int, middles: np.ndarray, drifts: np.ndarray) -> np.ndarray:
    """A drift for every spectrum, from those at a few places."""
    if not len(middles):
        return np.zeros(count, np.float32)
    return np.interp(np.arange(count), middles, drifts).astype(np.float32)
