"""Small array tools that the simulators share."""

from collections.abc import Sequence

import numpy as np
from scipy.fft import dct, idct

from cuvalence.core.spectrum import FWHM_PER_SIGMA


def uniform(rng: np.random.Generator, bounds: Sequence[float], count: int) -> np.ndarray:
    """A column of draws, ready to broadcast over spectra."""
    return rng.uniform(bounds[0], bounds[1], (count, 1)).astype(np.float32)


def log_uniform(rng: np.random.Generator, bounds: Sequence[float], count: int) -> np.ndarray:
    return np.exp(uniform(rng, np.log(bounds).tolist(), count))


def normal(rng: np.random.Generator, deviation: float, count: int) -> np.ndarray:
    return deviation * rng.standard_normal((count, 1), np.float32)


def chance(rng: np.random.Generator, probability: float, count: int) -> np.ndarray:
    return rng.random((count, 1)) < probability


def sample_rows(grid: np.ndarray, rows: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Interpolate each row, given on an even grid, at its own energies; ends are held."""
    position = (at - np.float32(grid[0])) / np.float32(grid[1] - grid[0])
    position = np.clip(position, 0, len(grid) - 1.001, dtype=np.float32)
    left = position.astype(np.int32)
    share = position - left.astype(np.float32)
    left = left + np.arange(0, rows.size, len(grid), dtype=np.int32)[:, None]
    low = rows.take(left)
    return low + (rows.take(left + 1) - low) * share


def ripples(rng: np.random.Generator, energy: np.ndarray, length: float, count: int) -> np.ndarray:
    """Smooth random curves of unit deviation that change over `length` eV."""
    centres = np.arange(energy[0] - length, energy[-1] + 2 * length, length)
    bumps = np.exp(-np.square((energy - centres[:, None]) / length).clip(max=50))
    bumps /= np.sqrt(np.square(bumps).sum(axis=0))
    return rng.standard_normal((count, len(centres)), np.float32) @ bumps.astype(np.float32)


def rebroadened(rows: np.ndarray, added: np.ndarray, removed: np.ndarray | float = 0) -> np.ndarray:
    """Add a Gaussian to each row and remove a Lorentzian: FWHM in samples; mirrored at the ends."""
    frequency = np.arange(rows.shape[1], dtype=np.float32) * (np.pi / rows.shape[1])
    blur = gaussian(frequency * added / FWHM_PER_SIGMA, FWHM_PER_SIGMA)
    return idct(dct(rows) * blur * np.exp(frequency * removed / 2))


def lorentzian(offset: np.ndarray, fwhm: np.ndarray | float) -> np.ndarray:
    """Of unit height."""
    return 1 / (1 + np.square(2 * offset / fwhm))


def gaussian(offset: np.ndarray, fwhm: np.ndarray | float) -> np.ndarray:
    """Of unit height. The far tail is cut, because subnormal numbers slow the processor."""
    exponent = np.square(offset * (FWHM_PER_SIGMA / fwhm)) / 2
    return np.exp(-np.minimum(exponent, 20)) * (exponent < 20)


def soft_step(offset: np.ndarray, fwhm: np.ndarray | float) -> np.ndarray:
    return 0.5 + np.arctan(2 * offset / fwhm) / np.pi


def ramp(offset: np.ndarray, width: np.ndarray | float) -> np.ndarray:
    """Rises smoothly from 0 at zero to 1 at `width`."""
    share = np.clip(offset / width, 0, 1)
    return share * share * (3 - 2 * share)
