"""Random columns and curves, ready to broadcast over rows of spectra."""

from collections.abc import Sequence

import numpy as np

Random = np.random.Generator


def uniform(rng: Random, bounds: Sequence[float], count: int) -> np.ndarray:
    return rng.uniform(bounds[0], bounds[1], (count, 1)).astype(np.float32)


def log_uniform(rng: Random, bounds: Sequence[float], count: int) -> np.ndarray:
    return np.exp(uniform(rng, np.log(bounds).tolist(), count))


def normal(rng: Random, deviation: float, count: int) -> np.ndarray:
    return deviation * rng.standard_normal((count, 1), np.float32)


def chance(rng: Random, probability: float, count: int) -> np.ndarray:
    return rng.random((count, 1)) < probability


def ripples(rng: Random, energy: np.ndarray, length: float, count: int) -> np.ndarray:
    """Smooth random curves of unit deviation that change over `length` eV."""
    centres = np.arange(energy[0] - length, energy[-1] + 2 * length, length, dtype=np.float32)
    bumps = np.exp(-np.square((energy.astype(np.float32) - centres[:, None]) / length).clip(max=40))
    bumps /= np.sqrt(np.square(bumps).sum(axis=0))
    return rng.standard_normal((count, len(centres)), np.float32) @ bumps
