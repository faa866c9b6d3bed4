"""Simulated series and maps with known answers."""

import numpy as np
from simulated import ENERGY, mixture, power_law

from cuvalence import Spectrum

PURE = np.eye(3)
XAS = np.arange(922, 967, 0.1)


def states(fractions):
    """NaN where there is no Cu."""
    total = fractions.sum(axis=-1)
    return np.where(total > 0, fractions @ np.arange(3) / np.maximum(total, 1e-9), np.nan)


def rmse(result, fractions):
    truth = states(fractions)
    return np.sqrt(np.mean(np.square(result.oxidation_state - truth)[np.isfinite(truth)]))


def coverage(result, fractions):
    truth = states(fractions)
    return np.mean(((result.low <= truth + 0.005) & (truth - 0.005 <= result.high))[truth >= 0])


def stripes(rows=24, columns=32):
    """Amounts for a support, Cu, Cu2O and CuO, from left to right."""
    return np.vstack([np.zeros(3), PURE])[np.tile(np.arange(columns) * 4 // columns, (rows, 1))]


def image(amounts, counts, drift=0.0, seed=0):
    """Raw EELS; `drift` is in eV for each row."""
    drift = np.broadcast_to(drift, len(amounts))
    edges = np.array([mixture(row, ENERGY - d) for row, d in zip(amounts, drift, strict=True)])
    return Spectrum(
        ENERGY, np.random.default_rng(seed).poisson(counts * (edges + power_law(level=2)))
    )


def reduction(scans=60, left=0.15):
    """CuO turns into Cu2O and then Cu, but for a share that is `left`."""
    time = np.linspace(0, 1, scans)
    cupric = np.exp(-np.square(time / 0.2))
    metal = (1 - left) * (1 - cupric) / (1 + np.exp((0.6 - time) / 0.05))
    return np.column_stack([metal, 1 - metal - cupric, cupric])


def scans(fractions, drift=0.0, noise=0.02, energy=XAS, seed=0):
    """XAS on a curved background."""
    drift = np.broadcast_to(drift, len(fractions))
    edges = np.array([mixture(row, energy - d) for row, d in zip(fractions, drift, strict=True)])
    return np.random.default_rng(seed).normal(
        edges + 4 + 0.3 * np.square((energy - 950) / 20), noise
    )
