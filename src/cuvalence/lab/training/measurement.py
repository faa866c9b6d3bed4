"""Random instruments, and the raw spectra that they give."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import correlate1d
from scipy.signal import savgol_coeffs

from cuvalence.core.spectrum import FWHM_PER_SIGMA
from cuvalence.lab.training.draws import Random, chance, log_uniform, normal, ripples, uniform
from cuvalence.lab.training.recipe import Instrument
from cuvalence.physics import instrument
from cuvalence.physics.curves import gaussian, ramp

FULL_RANGE = (886.0, 970.0)  # eV, like the next three
LATEST_START, LATEST_L3_START = 930.4, 928.0
L3_STOPS, L2_STOPS = (939.1, 950.0), (950.0, 970.0)
L2_PEAKS = ramp(instrument.ENERGY - 947, 4) * (1 - 0.6 * ramp(instrument.ENERGY - 954, 8))
CHANNEL_BLUR = 0.68  # the FWHM of a Gaussian as wide as one channel, in channels
WIDEST_CORRELATION = 1.3  # eV; smoothing beyond this deviation would spoil an edge


@dataclass(frozen=True)
class Setup:
    """What all spectra of one acquisition share."""

    energy: np.ndarray
    is_eels: bool
    plasmon: np.ndarray
    noise_kernel: np.ndarray  # how one channel's noise spreads over its neighbours
    jitter: float  # eV

    @property
    def step(self) -> float:
        return float(np.diff(self.energy).min())


def draw_setup(settings: Instrument, rng: Random, may_smooth: bool = False) -> Setup:
    """With `may_smooth`, the noise may be smoothed so far that it looks like structure."""
    is_eels = rng.random() < 0.5
    energy = _draw_axis(is_eels, settings, rng)
    kernel = np.ones(1)
    if may_smooth and rng.random() < 0.3:
        kernel = savgol_coeffs(2 * rng.integers(2, 13) + 1, 2)
    elif rng.random() < settings.correlated_share:
        spread = rng.uniform(*settings.correlation)
        spread = spread if may_smooth else min(spread, WIDEST_CORRELATION / np.diff(energy).min())
        kernel = gaussian(np.arange(-7.0, 8.0), spread * FWHM_PER_SIGMA)
    plasmon = rng.uniform(*settings.plasmon_energy), rng.uniform(*settings.plasmon_width)
    jitter = max(rng.uniform(-2, 1), 0) * settings.energy_jitter
    return Setup(
        energy, is_eels, instrument.plasmon_matrix(*plasmon), kernel / kernel.sum(), jitter
    )


def _draw_axis(is_eels: bool, settings: Instrument, rng: Random) -> np.ndarray:
    start, stop = FULL_RANGE
    step = log_uniform(rng, settings.channel, 1).item()
    if rng.random() < settings.l3_only_share:
        stop, step = rng.uniform(*L3_STOPS), min(step, log_uniform(rng, settings.channel, 1).item())
        latest = LATEST_L3_START if rng.random() < 0.92 else LATEST_START
        start = latest - (latest - start) * rng.random() ** 2.5
    else:
        start = (
            LATEST_START - (LATEST_START - 900) * rng.random() ** 1.5
            if rng.random() < 0.7
            else start
        )
        stop = rng.uniform(*L2_STOPS) if rng.random() < 0.25 else stop
    energy = np.arange(start - step * rng.random() * (start < 925), stop + step, step)
    if is_eels or step > 0.5 or rng.random() > settings.uneven_share:
        return energy
    # Beamlines save time between and beyond the two edges.
    dense = ((energy > rng.uniform(925, 929)) & (energy < 939)) | ((energy > 948) & (energy < 958))
    kept = dense | (np.arange(len(energy)) % round(rng.uniform(0.5, 2) / step) == 0)
    return energy[kept | (energy == energy[-1])]


def draw_conditions(
    setup: Setup, calibrated: np.ndarray, settings: Instrument, rng: Random
) -> np.ndarray:
    """Offset, resolution, saturation and thickness, as columns."""
    count = len(calibrated)
    offset = np.select(
        [
            calibrated,
            chance(rng, settings.stray_share, count),
            chance(rng, settings.careful_share, count),
        ],
        [
            settings.calibration_error * uniform(rng, (-1, 1), count),
            settings.stray_offset * uniform(rng, (-1, 1), count),
            normal(rng, settings.careful_offset, count),
        ],
        normal(rng, settings.offset, count).clip(-settings.stray_offset, settings.stray_offset),
    )
    resolution = (uniform if setup.is_eels else log_uniform)(rng, settings.resolution, count)
    resolution = np.hypot(resolution, CHANNEL_BLUR * setup.step * setup.is_eels)
    saturation = log_uniform(rng, settings.saturation, count)
    saturation *= chance(rng, settings.saturated_share * (not setup.is_eels), count)
    thickness = uniform(rng, settings.thickness, count)
    thickness *= chance(rng, settings.thick_share * setup.is_eels, count)
    return np.hstack([offset, resolution, saturation, thickness])


def edges(
    mu: np.ndarray, conditions: np.ndarray, setup: Setup, settings: Instrument, rng: Random
) -> np.ndarray:
    """Absorption as the channels record it, without background or noise."""
    offset, resolution, saturation, thickness = conditions.T[..., None]
    count = len(mu)
    if saturation.any():
        own = np.minimum(uniform(rng, settings.disorder, count), resolution)
        mu = instrument.saturated(instrument.blurred(mu, own), saturation)
        resolution = np.sqrt(resolution**2 - own**2)
    mu = instrument.scattered(mu, thickness, setup.plasmon)
    response = instrument.transfer(offset, resolution)
    mu *= 1 + normal(rng, settings.l2_gain, count) * np.exp(normal(rng, 0.5, count)) * L2_PEAKS
    if setup.is_eels and rng.random() < settings.tails_share:
        widths = (
            uniform(rng, bounds, count)
            for bounds in (settings.tail_counts, settings.tail_width, settings.emission_tail)
        )
        response = response * instrument.tails(*widths)
    energy = 933 + (setup.energy - 933) * (1 + rng.normal(0, settings.dispersion_error))
    energy = energy + rng.normal(0, setup.jitter, len(energy))
    return instrument.transformed(mu, response) @ instrument.sampling(energy)


def raw_spectra(
    signal: np.ndarray, noise: np.ndarray, setup: Setup, settings: Instrument, rng: Random
) -> np.ndarray:
    """With background, and `noise` per eV above the edge. Some users removed the background."""
    count, energy = len(signal), setup.energy.astype(np.float32)
    level = log_uniform(rng, settings.background, count)
    background = level + 0 * energy
    if setup.is_eels:
        background = level * np.exp(-uniform(rng, (2, 5), count) * np.log(energy / 925))
    counted = np.abs(signal) + background + uniform(rng, (0.1, 5), count)
    deviation = np.sqrt(counted / counted[:, -1:]) * (noise / setup.step**0.5)
    scatter = rng.standard_normal(signal.shape, np.float32) * deviation
    if len(setup.noise_kernel) > 1:
        scatter = correlate1d(scatter, setup.noise_kernel)
    kept = chance(rng, 0.6, count)
    return signal + kept * background + _background_error(energy, count, settings, rng) + scatter


def _background_error(
    energy: np.ndarray, count: int, settings: Instrument, rng: Random
) -> np.ndarray:
    """A poor I0 or a cell's window bends all of it; a poor subtraction, only what is above."""
    whole, above = (energy - 945) / 22, np.maximum(energy - 925, 0) / 40
    terms = np.array([whole, whole**2, above, above**2, 0.05 * whole.clip(-1.5) ** 3])
    weights = rng.normal(0, [0.7, 0.5, 0.4, 0.3, 1], (count, len(terms))).astype(np.float32)
    weights[:, :2] *= chance(rng, 0.7, count)
    weights[:, 2:4] *= chance(rng, 0.5, count)
    bend = weights @ terms + 0.03 * ripples(rng, energy, 4.0, count)
    return log_uniform(rng, settings.background_error, count) * bend
