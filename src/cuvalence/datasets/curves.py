"""Curves on a data set's own channels: backgrounds, test shapes and shifted copies."""

import numpy as np

from cuvalence.prepare.background import EXPONENTS
from cuvalence.prepare.channels import PRE_EDGE

BACKGROUND_TERMS = 3
SHORTEST_PRE_EDGE = 15.0  # eV
BUMP_RANGE, BUMP_SPACING = (928.5, 939.0), 1.1  # eV; where Cu phases differ most
WHITE_LINES = ((927.0, 938.5), (948.0, 957.0))  # eV
NOISE_LAG = 0.6  # eV; a detector's blur correlates closer channels
MOST_ROUGHNESS_TERMS = 32


def interpolated(energy: np.ndarray, curves: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Cubic (Catmull-Rom) interpolation, which blurs a white line far less than a linear one.

    `at` is one list of energies, or one for each curve. The ends are held.
    """
    position = np.interp(at, energy, np.arange(len(energy)))
    left = position.astype(np.intp)
    t = (position - left).astype(curves.dtype)
    starts = np.arange(0, curves.size, len(energy))[:, None]
    a, b, c, d = (curves.take(starts + (left + i).clip(0, len(energy) - 1)) for i in range(-1, 3))
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))


def background_basis(energy: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Orthonormal rows for parabolas, times any power law that the `typical` spectrum shows."""
    exponent, before = 0.0, long_pre_edge(energy)
    if before.any() and typical[before].min() > 0:
        slope = -np.polyfit(np.log(energy[before] / PRE_EDGE[1]), np.log(typical[before]), 1)[0]
        exponent = slope if EXPONENTS[0] < slope < EXPONENTS[1] else 0.0
    terms = np.vander(energy - energy.mean(), BACKGROUND_TERMS, increasing=True)
    return orthonormal(terms.T * (energy / energy.mean()) ** -exponent)


def orthonormal(rows: np.ndarray) -> np.ndarray:
    """Gram-Schmidt in the rows' order, keeping their signs."""
    basis, triangle = np.linalg.qr(rows.T)
    return (basis * np.where(np.diag(triangle) < 0, -1, 1)).T


def without(rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What is left of the rows once these orthonormal ones are projected out."""
    return rows - (rows @ basis.T) @ basis


def bumps(energy: np.ndarray) -> np.ndarray:
    """Overlapping peaks across L3. Any Cu phase shows in these few, and little noise does."""
    count = min(round(np.ptp(BUMP_RANGE) / BUMP_SPACING) + 1, max(len(energy) // 5, 2))
    centres, spacing = np.linspace(*BUMP_RANGE, count, retstep=True)
    return np.exp(-np.minimum(2 * np.square((energy - centres[:, None]) / spacing), 30))


def long_pre_edge(energy: np.ndarray) -> np.ndarray:
    """The channels before the edge; none, if they are too few to learn from."""
    before = energy < PRE_EDGE[1]
    return before & (before.sum() > 8 and energy[before][-1] - energy[0] > SHORTEST_PRE_EDGE)


def smoothing_factor(energy: np.ndarray, sample: np.ndarray) -> int:
    """How many times further than usual the noise of these spectra is correlated."""
    rows, lag, factor = sample[:, long_pre_edge(energy)], _usual_lag(energy), 1

    def bend(step: int) -> float:
        return np.median(
            np.abs(2 * rows[:, step:-step] - rows[:, 2 * step :] - rows[:, : -2 * step])
        )

    while (
        6 * lag * factor < rows.shape[1] and bend(2 * lag * factor) > 1.4 * bend(lag * factor) > 0
    ):
        factor *= 2
    # What goes on growing is the curvature of a background, not noise.
    return factor if 6 * lag * factor < rows.shape[1] else 1


def roughness_filters(energy: np.ndarray, smoothing: int) -> np.ndarray:
    """Second differences away from the white lines; their mean square is a channel's variance."""
    lag = _usual_lag(energy) * smoothing
    is_quiet = ~np.any([(energy > low) & (energy < high) for low, high in WHITE_LINES], axis=0)
    is_quiet = long_pre_edge(energy) if smoothing > 1 else is_quiet
    middles = lag + np.flatnonzero(is_quiet[: -2 * lag] & is_quiet[2 * lag :])
    if len(middles) < 8:  # a short scan is all white line, whose curvature is least close up
        lag, middles = 1, np.arange(1, len(energy) - 1)
    middles = middles[spread_over(len(middles), MOST_ROUGHNESS_TERMS)]
    filters = np.zeros((len(middles), len(energy)))
    for offset, weight in ((-lag, 1), (0, -2), (lag, 1)):
        filters[np.arange(len(middles)), middles + offset] = weight / 6**0.5
    return filters


def _usual_lag(energy: np.ndarray) -> int:
    return max(1, int(np.ceil(NOISE_LAG / np.median(np.diff(energy)) - 0.01)))


def spread_over(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` indices, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def thinned(values: np.ndarray) -> np.ndarray:
    """Enough rows for a quantile."""
    return values[:: 1 + len(values) // 10_000]


def squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", rows, rows)
