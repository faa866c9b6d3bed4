"""The noise of fitted amounts, however it is correlated between channels or pixels."""

from typing import NamedTuple

import numpy as np

from cuvalence.datasets import curves
from cuvalence.datasets.projection import Filters

FEWEST_FOR_STATISTICS = 64  # spectra
FEWEST_NOISE_DIMENSIONS = 10  # a residual with fewer has been through PCA or the like
LEVELS = 8  # of brightness, within each of which noise is taken to be alike
CHI_SQUARE_MEDIAN = 0.455  # for one degree of freedom


class NoiseShape(NamedTuple):
    """What all spectra's noise has in common; each has a variance that scales it."""

    amounts: np.ndarray  # covariance
    leftovers: np.ndarray  # covariance
    area: float  # how many neighbouring spectra share their noise, after smoothing
    is_denoised: bool  # the residuals have been removed, so they say nothing of the noise

    @property
    def whitening(self) -> np.ndarray:
        """`amounts @ whitening` has the same noise in every direction."""
        return whitening(self.amounts)


def whitening(covariance: np.ndarray) -> np.ndarray:
    variances, directions = np.linalg.eigh(covariance)
    return directions / np.sqrt(np.maximum(variances, 1e-9 * variances[-1] + 1e-30))


def filtered_covariances(
    residuals: np.ndarray, filters: Filters, backgrounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the amounts and of the leftovers, for residuals of unit variance like these.

    The fit removes the very noise that matters. Its neighbours in frequency stand in for it, since
    the noise is stationary but for a variance that differs between channels.
    """
    count, channels = residuals.shape
    profile = _smoothed(np.square(residuals).mean(axis=0), 1 + 100 // count)
    profile = np.sqrt(profile / (profile.mean() + 1e-30) + 0.05)
    fitted = curves.orthonormal(np.vstack([backgrounds, filters.edges]))
    surviving = channels - _power(fitted).sum(axis=0)
    width = 2 + channels // (60 if count > 8 else 15)
    power = _smoothed(_power(residuals / profile).mean(axis=0), width) / _smoothed(surviving, width)
    response = np.fft.fft(np.vstack([filters.amounts, filters.leftovers]) * profile)
    covariance = ((response * np.maximum(power, 0.05)) @ response.conj().T).real / channels
    edges = len(filters.edges)
    return covariance[:edges, :edges], covariance[edges:, edges:]


def is_denoised(residuals: np.ndarray) -> bool:
    """Whether residuals, each over its supposed noise, vanish or are sums of a few curves."""
    if len(residuals) < FEWEST_FOR_STATISTICS:
        return False
    if np.median(curves.squared_norms(residuals)) < residuals.shape[1] / 4:
        return True
    sample = residuals[curves.spread_over(len(residuals), 2 * FEWEST_FOR_STATISTICS)]
    products = sample @ sample.T
    dimensions = np.trace(products) ** 2 / (np.square(products).sum() + 1e-30)
    return bool(dimensions < min(FEWEST_NOISE_DIMENSIONS, residuals.shape[1] / 8))


def neighbour_correlations(leftovers: np.ndarray, shape: tuple[int, int]) -> list[float]:
    """Of the noise, between neighbours along each axis: what smoothing an image leaves."""
    image = leftovers.reshape(*shape, -1)
    found = []
    for lines in (image[:, :: 1 + shape[1] // 32].swapaxes(0, 1), image[:: 1 + shape[0] // 32]):
        lines = lines[:, :2048]
        # Differences are blind to misfit, which neighbours share too. For a Gaussian blur with a
        # correlation r, the variance of those over two steps is (1 - r^4) / (1 - r) times as large.
        near, far = (curves.squared_norms(lines[:, lag:] - lines[:, :-lag]) for lag in (1, 2))
        if far.size < FEWEST_FOR_STATISTICS:
            found.append(0.0)
            continue
        ratio = np.median(far) / (np.median(near) + 1e-30)
        trials = np.linspace(0, 0.95, 20)
        found.append(float(np.interp(ratio, 1 + trials + trials**2 + trials**3, trials)))
    return found


def shared_area(correlations: list[float]) -> float:
    steps = np.arange(-12, 13)
    return float(np.prod([np.sum(r ** (steps**2)) for r in correlations]))


def noise_from_neighbours(
    amounts: np.ndarray, level: np.ndarray, valid: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Each spectrum's variance and the amounts' covariance, where no residual is left to tell.

    None if the differences between neighbours may be real, as in data that never had noise.
    """
    middles = 1 + np.flatnonzero(valid[2:] & valid[1:-1] & valid[:-2])
    middles = middles[curves.spread_over(len(middles), 20_000)]
    own = amounts[middles].astype(float)
    bends = (2 * own - amounts[middles - 1] - amounts[middles + 1]) / 6**0.5
    if len(own) < FEWEST_FOR_STATISTICS / 2:
        return None
    # Edges all lie to one side of zero; the noise of a vacuum lies on every side.
    unit = own / np.sqrt(curves.squared_norms(own) + 1e-30)[:, None]
    has_vacuum = np.mean(unit @ np.linalg.lstsq(unit, np.ones(len(unit)))[0] < 0) > 0.01
    if not has_vacuum and np.square(bends).mean() > own.var(axis=0).mean() / 2:
        return None
    # Boundaries give a few large bends, so the covariance's shape comes from their directions.
    covariance = np.eye(own.shape[1])
    for _ in range(4):
        sizes = curves.squared_norms(bends @ whitening(covariance)) + 1e-30
        covariance = (bends.T / sizes) @ bends + 1e-4 * covariance
        covariance *= len(covariance) / np.trace(covariance)
    squares = np.square(bends @ whitening(covariance))
    groups = np.array_split(np.argsort(level[middles]), np.clip(len(own) // 64, 1, LEVELS))
    levels = [np.median(level[middles[group]]) for group in groups]
    by_level = [np.median(squares[group]) / CHI_SQUARE_MEDIAN for group in groups]
    return np.interp(level, levels, by_level).astype(np.float32), covariance


def _power(rows: np.ndarray) -> np.ndarray:
    return np.square(np.abs(np.fft.fft(rows)))


def _smoothed(values: np.ndarray, reach: int) -> np.ndarray:
    kernel = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(np.pad(values, reach, "wrap"), kernel / kernel.sum(), "valid")
