"""Peak shapes, steps and resampling, for many rows at once."""

import numpy as np

from cuvalence.core.spectrum import FWHM_PER_SIGMA

Width = np.ndarray | float  # a full width at half maximum


def gaussian(offset: np.ndarray, fwhm: Width) -> np.ndarray:
    """Of unit height. The far tail is cut, because subnormal numbers slow the processor."""
    exponent = np.square(offset * (FWHM_PER_SIGMA / fwhm)) / 2
    return np.exp(-np.minimum(exponent, 20)) * (exponent < 20)


def lorentzian(offset: np.ndarray, fwhm: Width) -> np.ndarray:
    """Of unit height."""
    return 1 / (1 + np.square(2 * offset / fwhm))


def pseudo_voigt(
    offset: np.ndarray, fwhm: Width, lorentzian_share: Width, skew: Width = 0.0
) -> np.ndarray:
    """Of unit area. The half above the peak is (1 + skew) times as wide as the half below."""
    width = fwhm * (1 + skew * (offset > 0)) / (1 + skew / 2)
    tails = lorentzian(offset, width) * (2 / np.pi)
    core = gaussian(offset, width) * (FWHM_PER_SIGMA / (2 * np.pi) ** 0.5)
    return (lorentzian_share * tails + (1 - lorentzian_share) * core) / fwhm


def soft_step(offset: np.ndarray, fwhm: Width) -> np.ndarray:
    """A unit step under lifetime broadening."""
    return 0.5 + np.arctan(2 * offset / fwhm) / np.pi


def ramp(offset: np.ndarray, width: Width) -> np.ndarray:
    """Rises smoothly from 0 at zero to 1 at `width`."""
    share = np.clip(offset / width, 0, 1)
    return share * share * (3 - 2 * share)


def sample_rows(grid: np.ndarray, rows: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Interpolate each row, given on an even grid, at its own energies; ends are held."""
    position = np.clip((at - grid[0]) * ((len(grid) - 1) / np.ptp(grid)), 0, len(grid) - 1.001)
    left = position.astype(np.int32)
    share = position - left.astype(position.dtype)
    left = left + np.arange(0, rows.size, len(grid), dtype=np.int32)[:, None]
    low = rows.take(left)
    return low + (rows.take(left + 1) - low) * share
