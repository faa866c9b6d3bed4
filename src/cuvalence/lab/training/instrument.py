"""What a spectrometer and a thick, untidy specimen do to a true spectrum."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.lab.training.rows import (
    chance,
    gaussian,
    log_uniform,
    lorentzian,
    normal,
    ripples,
    sample_rows,
    soft_step,
    uniform,
)
from cuvalence.lab.training.theory import ENERGY, STEP

EDGE_STEP = 1.5  # of L3 and L2 together, in the units of the simulated spectra
FULL_RANGE = (886.0, 970.0)  # eV
NEIGHBOURS = ((833.0, 850.0), (853.0, 871.0), (883.0, 901.0))  # eV: La M5,4, Ni L3,2 and Ce M5,4


def draw_offsets(settings: Mapping[str, Any], count: int, rng: np.random.Generator) -> np.ndarray:
    """Some laboratories calibrate on a standard. Of the rest, a few lie just outside the range."""
    middle, half = np.mean(settings["offset"]), np.ptp(settings["offset"]) / 2
    loose = middle + 1.3 * half * (2 * rng.beta(2.5, 2.5, (count, 1)) - 1)
    loose = np.where(
        chance(rng, settings["stray_share"], count),
        uniform(rng, settings["stray_offset"], count),
        loose,
    )
    calibrated = uniform(rng, settings["calibrated_offset"], count)
    return np.where(
        chance(rng, settings["calibrated_share"], count), calibrated, loose.astype(np.float32)
    )


def measure(
    spectra: np.ndarray, offsets: np.ndarray, settings: Mapping[str, Any], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Raw spectra on one random energy axis. Technique and resolution are shared by the rows."""
    count, is_eels = len(spectra), rng.random() < 0.5
    energy = _draw_axis(is_eels, settings, rng)
    scale = 1 + normal(rng, settings["dispersion_error"], count)
    spectra = sample_rows(ENERGY, spectra, 933 + (ENERGY - 933) * scale - offsets)
    if is_eels and rng.random() < settings["thick_share"]:
        spectra = _scattered(spectra, uniform(rng, settings["thickness"], count), rng)
    if not is_eels:
        saturation = log_uniform(rng, settings["saturation"], count)
        saturation *= chance(rng, settings["saturated_share"], count)
        spectra = spectra * (1 + saturation * EDGE_STEP) / (1 + saturation * np.abs(spectra))
    resolution = (
        log_uniform(rng, settings["resolution"], 1).item()
        if not is_eels
        else rng.uniform(*settings["resolution"])
    )
    edge = spectra @ response(energy, resolution) / EDGE_STEP

    axis = energy.astype(np.float32)
    background = _background(axis, count, is_eels, settings, rng)
    counted = np.maximum(edge + np.abs(background) + uniform(rng, (0.1, 5), count), 0.05)
    deviation = log_uniform(rng, settings["noise"], count) / np.sqrt(np.diff(axis).min())
    noise = rng.standard_normal(edge.shape, np.float32) * np.sqrt(counted / counted[:, -1:])
    if rng.random() < settings["correlated_share"]:
        spread = rng.uniform(0.1, 0.3)
        noise[:, 1:-1] += spread * np.diff(noise, n=2, axis=1)
    return energy, edge + background + _background_error(
        axis, count, settings, rng
    ) + deviation * noise


def response(energy: np.ndarray, resolution: float) -> np.ndarray:
    """The matrix from theory.ENERGY to channels: Gaussian blur and the channels' own width."""
    width = np.sqrt(resolution**2 + (0.68 * np.diff(energy).min()) ** 2 + STEP**2)
    centres = np.clip(energy, ENERGY[0], ENERGY[-1]).astype(np.float32)
    weights = gaussian(ENERGY[:, None] - centres, float(width))
    # Below the simulated range, the lifetime tail goes on falling.
    fading = np.minimum((933 - ENERGY[0]) / (933 - np.minimum(energy, 932)), 1).astype(np.float32)
    return weights * (fading / weights.sum(axis=0))


def _draw_axis(is_eels: bool, settings: Mapping[str, Any], rng: np.random.Generator) -> np.ndarray:
    step = log_uniform(rng, settings["channel"], 1).item()
    start, stop = FULL_RANGE
    if rng.random() < 0.65:
        start = settings["latest_start"] - (settings["latest_start"] - 900) * rng.random() ** 1.5
    if rng.random() < 0.25:
        stop = rng.uniform(settings["earliest_stop"], stop)
    energy = np.arange(start - step * rng.random() * (start < 925), stop + step, step)
    if is_eels or step > 0.5 or rng.random() > settings["uneven_share"]:
        return energy
    # Beamlines save time between and beyond the two edges.
    dense = ((energy > 927) & (energy < 939)) | ((energy > 948) & (energy < 958))
    kept = dense | (np.arange(len(energy)) % round(rng.uniform(0.5, 1.5) / step) == 0)
    return energy[kept | (energy == energy[-1])]


def _scattered(spectra: np.ndarray, thickness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add edges that also lost one or two plasmons."""
    loss, centre, width = ENERGY - ENERGY[0], rng.uniform(15, 28), rng.uniform(5, 22)
    plasmon = loss * width * centre / ((loss**2 - centre**2) ** 2 + (loss * width) ** 2)
    transform = np.fft.rfft((plasmon / plasmon.sum()).astype(np.float32), 1024)
    losses = thickness * transform
    scattered = np.fft.irfft(np.fft.rfft(spectra, 1024) * (1 + losses + losses**2 / 2))
    return scattered[:, : len(ENERGY)] / (1 + 0.7 * thickness)


def _background(
    energy: np.ndarray,
    count: int,
    is_eels: bool,
    settings: Mapping[str, Any],
    rng: np.random.Generator,
) -> np.ndarray:
    """In edge steps. Some users have removed it already."""
    level = log_uniform(rng, settings["background"], count)
    if is_eels:
        curve = level * np.exp(-uniform(rng, (2, 5), count) * np.log(energy / 925))
    else:
        curve = level + normal(rng, 0.01, count) * (energy - 925)
    rows = np.flatnonzero(chance(rng, settings["neighbour_share"], count))
    first, second = np.array(NEIGHBOURS, np.float32)[rng.integers(3, size=len(rows))].T[..., None]
    width = uniform(rng, (1.5, 4), len(rows))
    lines = lorentzian(energy - first, width) + lorentzian(energy - second, width)
    lines += 0.1 * (soft_step(energy - second, width) + lorentzian(energy - second - 22, 18.0))
    curve[rows] += lines * log_uniform(rng, (1, 40), len(rows))
    return curve * chance(rng, 0.6, count)


def _background_error(
    energy: np.ndarray, count: int, settings: Mapping[str, Any], rng: np.random.Generator
) -> np.ndarray:
    """What no extrapolation foresees: drift, fine structure of lower edges, a poor subtraction."""
    size = settings["background_error"] * log_uniform(rng, (0.2, 2), count)
    past = np.maximum(energy - 925, 0) / 40
    bend = normal(rng, 1, count) * past + normal(rng, 0.7, count) * past**2
    return size * (bend + 0.08 * ripples(rng, energy, 4.0, count))
