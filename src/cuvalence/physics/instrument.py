"""What a thick specimen and a spectrometer do to an absorption spectrum.

Spectra are rows on ENERGY, in edge steps, and parameters are columns. The order is: `scattered` or
`saturated`, then `transformed`, then a product with `sampling`, which gives the channels.
"""

import numpy as np

from cuvalence.core.spectrum import FWHM_PER_SIGMA
from cuvalence.physics.curves import ramp

STEP = 0.3  # eV
ENERGY = 912 + STEP * np.arange(256, dtype=np.float32)  # eV, with CuO's white line at 931.2
CONTINUUM = (ENERGY >= 962) & (ENERGY <= 966)  # equal height here means equal numbers of atoms
FREQUENCY = (2 * np.pi * np.fft.rfftfreq(len(ENERGY), STEP)).astype(np.float32)  # per eV
# The Fourier transform joins the ends, so they are faded out. Channels are read in between.
WINDOW = ramp(ENERGY - ENERGY[0], 4) * ramp(ENERGY[-1] - ENERGY, 10)
READABLE = (918.0, 972.0)  # eV
POOLED = 8  # samples; a plasmon is far wider than these


def per_atom(spectra: np.ndarray) -> np.ndarray:
    return spectra / spectra[..., CONTINUUM].mean(axis=-1, keepdims=True)


def saturation_factor(mu: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Fluorescence yield over absorption, (1 + s) / (1 + s mu).

    s is Cu's edge step over all other attenuation of the incoming and outgoing light (Troger et
    al., Phys. Rev. B 46, 3283, 1992).
    """
    return (1 + strength) / (1 + strength * np.abs(mu))


def saturated(mu: np.ndarray, strength: np.ndarray) -> np.ndarray:
    return mu * saturation_factor(mu, strength)


def plasmon_matrix(energy: float, width: float) -> np.ndarray:
    """From pooled samples to the same spectrum after one plasmon loss.

    The loss follows the Drude model, E W Ep / ((E^2 - Ep^2)^2 + (E W)^2), scaled to unit area.
    """

    def drude(loss: np.ndarray) -> np.ndarray:
        return loss * width * energy / ((loss**2 - energy**2) ** 2 + (loss * width) ** 2)

    loss = np.maximum(ENERGY - ENERGY.reshape(-1, POOLED).mean(axis=1, keepdims=True), 0)
    return drude(loss) / drude(ENERGY - ENERGY[0]).sum()


def scattered(mu: np.ndarray, thickness: np.ndarray, plasmon: np.ndarray) -> np.ndarray:
    """mu + t P mu + t^2 P^2 mu / 2, at t mean free paths, with P from `plasmon_matrix`.

    The weights are Poisson's (Egerton, Electron Energy-Loss Spectroscopy in the Electron
    Microscope, 3rd edition, chapter 3). A third plasmon would lie beyond ENERGY.
    """
    pooling = np.repeat(np.eye(len(plasmon), dtype=np.float32), POOLED, axis=0)
    once = thickness * product(mu, pooling)
    return mu + product(once + thickness / 2 * product(once, plasmon @ pooling), plasmon)


def product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """One large product is much faster than a stack of small ones."""
    return (rows.reshape(-1, len(matrix)) @ matrix).reshape(*rows.shape[:-1], -1)


def with_losses(mu: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Convolve with a measured low-loss spectrum: elastic counts, then those in each STEP of loss.

    A kernel without elastic counts changes nothing.
    """
    elastic = kernel[..., :1]
    kernel = kernel / np.where(elastic > 0, elastic, np.inf)
    kernel[..., 0], size = 1, 2 * len(ENERGY)
    return np.fft.irfft(np.fft.rfft(mu, size) * np.fft.rfft(kernel, size))[..., : len(ENERGY)]


def transfer(offset: np.ndarray, resolution: np.ndarray) -> np.ndarray:
    """exp(-i w d - (w sigma)^2 / 2): a move up by d eV, and a Gaussian blur of this FWHM."""
    blur = np.exp(-np.minimum(np.square(FREQUENCY * (resolution / FWHM_PER_SIGMA)) / 2, 20))
    phase = FREQUENCY * -offset
    result = np.empty(np.broadcast(blur, phase).shape, np.result_type(blur, phase, np.complex64))
    result.real, result.imag = blur * np.cos(phase), blur * np.sin(phase)
    return result


def tails(share: np.ndarray, width: np.ndarray, emission: np.ndarray) -> np.ndarray:
    """A factor on `transfer`, for a response that is not Gaussian.

    A scintillator spreads a `share` of the counts into a Lorentzian of this FWHM. A field emitter's
    electrons have an exponential tail, `emission` eV long, towards higher loss.
    """
    spread = 1 - share + share * np.exp(-np.minimum(FREQUENCY * width / 2, 20))
    return spread / (1 + 1j * FREQUENCY * emission) * transfer(-emission / 2, 0 * emission)


def transformed(mu: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Fourier coefficients after a `transfer`, as pairs of real and imaginary parts."""
    coefficients = np.fft.rfft(mu * WINDOW) * response
    return coefficients.view(coefficients.real.dtype)


def blurred(mu: np.ndarray, resolution: np.ndarray) -> np.ndarray:
    """By a Gaussian of this FWHM, and still on ENERGY."""
    return np.fft.irfft(np.fft.rfft(mu * WINDOW) * transfer(0 * resolution, resolution))


def sampling(energy: np.ndarray) -> np.ndarray:
    """The matrix from `transformed` to channels at these energies."""
    phase = FREQUENCY[:, None] * (np.clip(energy, *READABLE) - ENERGY[0]).astype(np.float32)
    matrix = np.stack([np.cos(phase), -np.sin(phase)], axis=1) * np.float32(2 / len(ENERGY))
    matrix[[0, -1]] /= 2
    # Further below the edge, its lifetime tail goes on falling.
    tail = (932 - READABLE[0]) / (932 - np.minimum(energy, READABLE[0]))
    return matrix.reshape(-1, len(energy)) * tail.astype(np.float32)
