"""Simulated data with known answers, for a first result and for the manual's examples.

The edges are the shipped model's FEFF-based spectra. None of this is a measurement.
"""

import numpy as np

from cuvalence.core.spectrum import FWHM_PER_SIGMA, SeriesAxis, Spectrum
from cuvalence.core.states import CHARGES, STANDARDS
from cuvalence.models import shipped_model

STATE_OF = CHARGES[: len(STANDARDS)]
RADII = np.array([0.52, 0.72, 0.86])  # of the Cu core and the two shells, in half-heights
DENSITIES = np.array([1.0, 0.59, 0.56])  # Cu atoms in a volume, relative to the metal
PIXEL = 0.5  # nm
EELS_RANGE = (820.0, 1076.0)  # eV
EELS_RESOLUTION = 0.6  # eV FWHM, beyond the edges' own
EXPONENT = 3.0  # of the background's power law
FILM, MATRIX = 0.5, 2.0  # backgrounds of the support and of the particle's centre, in edge steps
DRIFT = 0.6  # eV from the first row to the last
DETECTOR_BLUR = (0.2, 0.6, 0.2)  # how one channel's counts are spread
XAS_ENERGY = np.arange(9200, 9701) / 10  # eV
SCANS, SCAN_SECONDS = 120, 30


def simulate_particle(
    shape: tuple[int, int] = (96, 128), channels: int = 1024, counts: float = 80.0, seed: int = 0
) -> tuple[Spectrum, np.ndarray]:
    """Raw EELS of a Cu/Cu2O/CuO particle on a film, and its true state (NaN outside).

    It is seen in projection, so only the outer shell appears pure. `counts` is the edge step in
    one channel at the centre.
    """
    rng, energy = np.random.default_rng(seed), np.linspace(*EELS_RANGE, channels, endpoint=False)
    y, x = ((np.arange(size) - (size - 1) / 2) / (min(shape) / 2) for size in shape)
    angle = np.arctan2(y[:, None], x)[..., None]
    outline = RADII * (1 + 0.05 * np.cos(3 * angle + np.arange(3)) + 0.02 * np.sin(5 * angle))
    radius = np.hypot(y[:, None], x / 1.15)[..., None]
    chords = np.sqrt((outline**2 - radius**2).clip(min=0))
    amounts = np.diff(chords, axis=2, prepend=0).clip(min=0) * DENSITIES
    amounts /= amounts.sum(axis=2).max()
    drift = np.linspace(0, DRIFT, shape[0]) + np.cumsum(rng.normal(0, 0.01, shape[0]))

    cube, power_law = np.empty((*shape, channels), np.float32), (energy / 930) ** -EXPONENT
    for row, row_amounts, row_drift in zip(cube, amounts, drift, strict=True):
        background = (FILM + MATRIX * row_amounts.sum(axis=1, keepdims=True)) * power_law
        clean = counts * (row_amounts @ _edges(energy - row_drift, EELS_RESOLUTION) + background)
        padded = np.pad(rng.poisson(clean), ((0, 0), (1, 1)), "edge")
        row[:] = sum(share * padded[:, i : i + channels] for i, share in enumerate(DETECTOR_BLUR))
    with np.errstate(invalid="ignore"):
        truth = amounts @ STATE_OF / amounts.sum(axis=2)
    axes = tuple(
        SeriesAxis(name, np.arange(size) * PIXEL, "nm")
        for name, size in zip("yx", shape, strict=True)
    )
    return Spectrum(energy, cube, "simulated Cu / Cu2O / CuO particle", axes=axes), truth


def simulate_spectrum(seed: int = 0) -> tuple[Spectrum, float]:
    """XAS of a partly reduced oxide, and its true state."""
    fractions = np.array([0.0, 0.65, 0.35])
    clean = fractions @ _edges(XAS_ENERGY) + _cell(0.0)
    noisy = np.random.default_rng(seed).normal(clean, 0.015)
    return Spectrum(XAS_ENERGY, noisy, "simulated Cu2O / CuO"), float(fractions @ STATE_OF)


def simulate_series(seed: int = 0) -> tuple[Spectrum, np.ndarray]:
    """XAS of CuO that is reduced through Cu2O to the metal, with drift; and its true states."""
    time = np.linspace(0, 1, SCANS)
    cupric = np.exp(-np.square(time / 0.22))
    metal = 0.8 * (1 - cupric) / (1 + np.exp((0.62 - time) / 0.06))
    fractions = np.column_stack([metal, 1 - metal - cupric, cupric])
    clean = [
        row @ _edges(XAS_ENERGY - 0.2 * np.sin(4 * moment)) + _cell(moment)
        for row, moment in zip(fractions, time, strict=True)
    ]
    noisy = np.random.default_rng(seed).normal(clean, 0.04)
    labels = tuple(f"{SCAN_SECONDS * scan} s" for scan in range(SCANS))
    return Spectrum(XAS_ENERGY, noisy, "simulated reduction", labels), fractions @ STATE_OF


def simulate_standards(seed: int = 0) -> list[Spectrum]:
    """XAS of Cu, Cu2O and CuO."""
    noisy = np.random.default_rng(seed).normal(_edges(XAS_ENERGY) + 0.5, 0.003)
    return [
        Spectrum(XAS_ENERGY, values, f"simulated {name}")
        for name, values in zip(STANDARDS, noisy, strict=True)
    ]


def _edges(energy: np.ndarray, blur: float = 0.0) -> np.ndarray:
    """Of Cu, Cu2O and CuO, per atom, under a Gaussian blur of this FWHM in eV."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(7)
    at = energy + nodes[:, None] * blur / FWHM_PER_SIGMA
    edges = [shipped_model().typical_edge(name, at.ravel()) for name in STANDARDS]
    return (weights / weights.sum() @ np.reshape(edges, (-1, *at.shape))).clip(min=0)


def _cell(moment: float) -> np.ndarray:
    """The sloping background of a liquid cell, which grows as time runs from 0 to 1."""
    return 2 + 0.3 * moment - 0.008 * (XAS_ENERGY - XAS_ENERGY[0])
