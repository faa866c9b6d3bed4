"""Curves on a data set's own channels: backgrounds, test shapes and shifted copies."""

import numpy as np

BACKGROUND_TERMS = 3
BACKGROUND_EXPONENT = 3.0  # of a typical EELS power law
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


def background_basis(energy: np.ndarray) -> np.ndarray:
    """Orthonormal rows for a power law times a parabola, which also spans plain parabolas."""
    power_law = (energy / energy.mean()) ** -BACKGROUND_EXPONENT
    terms = np.vander(energy - energy.mean(), BACKGROUND_TERMS, increasing=True)
    return orthonormal(terms.T * power_law)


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


def roughness_filters(energy: np.ndarray) -> np.ndarray:
    """Second differences away from the white lines; their mean square is a channel's variance."""
    lag = int(np.ceil(NOISE_LAG / np.median(np.diff(energy)) - 0.01))
    is_quiet = ~np.any([(energy > low) & (energy < high) for low, high in WHITE_LINES], axis=0)
    middles = lag + np.flatnonzero(is_quiet[: -2 * lag] & is_quiet[2 * lag :])
    if len(middles) < 8:  # a short scan is all white line, whose curvature is least close up
        lag, middles = 1, np.arange(1, len(energy) - 1)
    middles = middles[spread_over(len(middles), MOST_ROUGHNESS_TERMS)]
    filters = np.zeros((len(middles), len(energy)))
    for offset, weight in ((-lag, 1), (0, -2), (lag, 1)):
        filters[np.arange(len(middles)), middles + offset] = weight / 6**0.5
    return filters


def spread_over(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` indices, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", rows, rows)
