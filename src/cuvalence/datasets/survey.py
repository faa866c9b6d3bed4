"""A few numbers for each spectrum of a data set, which save reading it again."""

from dataclasses import dataclass

import numpy as np

from cuvalence.datasets import curves
from cuvalence.prepare.channels import LARGEST_VALUE
from cuvalence.prepare.edge import CONTINUUM_START

ROUNDING = 1e-3  # of a spectrum's structure: less is not told from float32's rounding


@dataclass(frozen=True)
class Survey:
    valid: np.ndarray
    background: np.ndarray  # on `Surveyor.backgrounds`
    bumps: np.ndarray  # on `curves.bumps`, made orthonormal
    power: np.ndarray  # the sum of squares left by the background
    roughness: np.ndarray  # a rough variance of one channel's noise
    least_variance: np.ndarray  # from rounding, or from the size of single counts
    zero_loss: np.ndarray  # eV


class Surveyor:
    """For spectra like those of a `sample`."""

    def __init__(self, energy: np.ndarray, sample: np.ndarray) -> None:
        shapes = sample / (np.abs(sample).mean(axis=1, keepdims=True) + 1e-30)
        self.backgrounds = curves.background_basis(energy, shapes.mean(axis=0))
        self.smoothing = curves.smoothing_factor(energy, shapes)
        bumps = curves.orthonormal(curves.without(curves.bumps(energy), self.backgrounds))
        filters = np.vstack([bumps, curves.roughness_filters(energy, self.smoothing)])
        self._filters, self._bumps = filters.T.astype(np.float32), len(bumps)
        continuum = np.flatnonzero(energy >= min(CONTINUUM_START, energy[-1]))
        self._continuum = continuum[curves.spread_over(len(continuum), 8)]

    def __call__(self, spectra: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, Survey]:
        """The spectra less their background, and their survey. Invalid ones are zeroed in place."""
        with np.errstate(over="ignore", invalid="ignore"):
            size = curves.squared_norms(spectra)
        valid = valid & (size < LARGEST_VALUE**2)
        spectra[~valid] = 0
        backgrounds = self.backgrounds.astype(np.float32)
        background = spectra @ backgrounds.T
        rest = background @ backgrounds
        np.subtract(spectra, rest, out=rest)
        bumps, bends = np.split(rest @ self._filters, [self._bumps], axis=1)
        power = curves.squared_norms(rest)

        least = (
            ROUNDING**2 * (power + ROUNDING**2 * np.where(valid, size, 0)) / rest.shape[1] + 1e-30
        )
        # Stray counts in vacuum are too few to show their noise, and each would pass for a peak.
        is_sparse = (
            np.count_nonzero(spectra[:, self._continuum], axis=1) <= len(self._continuum) / 3
        )
        least[is_sparse] += np.square(spectra[is_sparse].max(axis=1)) / 4
        roughness = np.maximum(curves.squared_norms(bends) / bends.shape[1], least)
        zero_loss = np.zeros(len(rest), np.float32)
        return rest, Survey(valid, background, bumps.copy(), power, roughness, least, zero_loss)
