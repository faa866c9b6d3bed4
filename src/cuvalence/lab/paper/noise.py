"""The paper's model of counting noise."""

import numpy as np

from cuvalence.models.forest import GRID

CHANNEL = 0.03  # eV, as in the paper's EELS
MEAN_COUNT = 100  # in one such channel


def with_noise(spectra: np.ndarray, level: float, rng: np.random.Generator) -> np.ndarray:
    """Add Poisson noise whose standard deviation in a 0.03 eV channel is `level`.

    The spectra are on the forest's grid, and each of its bins averages several channels.
    """
    mean = MEAN_COUNT * GRID.step / CHANNEL
    return spectra + level * MEAN_COUNT**0.5 * (rng.poisson(mean, spectra.shape) / mean - 1)
