"""The paper's empirical correction of the forest, fitted to mixtures of three standards."""

from dataclasses import dataclass

import numpy as np

from cuvalence.models.forest import GRID, Forest
from cuvalence.storage import Arrays

CONTINUUM = (962.0, 966.0)  # eV; equal height here means equal numbers of atoms
MIXTURE_STEPS = 12


def per_atom(spectra: np.ndarray) -> np.ndarray:
    inside = (GRID.centres >= CONTINUUM[0]) & (GRID.centres <= CONTINUUM[1])
    return spectra / spectra[..., inside].mean(axis=-1, keepdims=True)


def ternary_fractions(steps: int) -> np.ndarray:
    """Every (Cu(0), Cu(I), Cu(II)) mixture in steps of 1 / `steps`."""
    counts = [(a, b, steps - a - b) for a in range(steps + 1) for b in range(steps + 1 - a)]
    return np.array(counts) / steps


@dataclass(frozen=True)
class Correction:
    coefficients: np.ndarray  # of the trees' mean, median and spread, and a constant

    @classmethod
    def fit(cls, forest: Forest, standards: np.ndarray) -> "Correction":
        """`standards` holds background-free Cu(0), Cu(I) and Cu(II) on the forest's grid."""
        fractions = ternary_fractions(MIXTURE_STEPS)
        terms = _terms(forest.estimate(fractions @ per_atom(standards)))
        return cls(np.linalg.lstsq(terms, fractions @ np.arange(3), rcond=None)[0])

    def __call__(self, estimate: Arrays) -> np.ndarray:
        return np.clip(_terms(estimate) @ self.coefficients, 0, 2)


def _terms(estimate: Arrays) -> np.ndarray:
    mean = estimate["oxidation_state"]
    return np.stack([mean, estimate["median"], estimate["std"], np.ones_like(mean)], axis=-1)
