"""The paper's empirical correction of the forest, fitted to mixtures of three standards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuvalence.core.result import Estimate
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import CONTINUUM
from cuvalence.models.forest import GRID, SMOOTHING, Forest, details_of, prepared

MIXTURE_STEPS = 12
STANDARD_STATES = np.arange(3)
# A corrected state further than this from the standards' own linear combination is withheld.
LARGEST_DISAGREEMENT = 0.25


def per_atom(edges: np.ndarray) -> np.ndarray:
    """Background-free spectra on the forest's grid, scaled to a continuum of 1."""
    inside = (GRID.centres >= CONTINUUM[0]) & (GRID.centres <= CONTINUUM[1])
    return edges / edges[..., inside].mean(axis=-1, keepdims=True)


def ternary_fractions(steps: int) -> np.ndarray:
    """Every (Cu(0), Cu(I), Cu(II)) mixture in steps of 1 / `steps`."""
    counts = [(a, b, steps - a - b) for a in range(steps + 1) for b in range(steps + 1 - a)]
    return np.array(counts) / steps


@dataclass(frozen=True)
class Correction:
    standards: np.ndarray  # Cu(0), Cu(I) and Cu(II), per atom
    coefficients: np.ndarray  # of the trees' mean, median and spread, and a constant

    @classmethod
    def fit(cls, forest: Forest, standards: np.ndarray) -> "Correction":
        """`standards` holds background-free Cu(0), Cu(I) and Cu(II) on the forest's grid."""
        standards, fractions = per_atom(standards), ternary_fractions(MIXTURE_STEPS)
        terms = _terms(forest.estimate(fractions @ standards))
        return cls(standards, np.linalg.lstsq(terms, fractions @ STANDARD_STATES, rcond=None)[0])

    def as_published(self, estimate: Estimate) -> np.ndarray:
        return np.clip(_terms(estimate) @ self.coefficients, 0, 2)

    def checked(self, estimate: Estimate, edges: np.ndarray) -> np.ndarray:
        """The corrected state, or NaN where a fit of `edges` to the standards contradicts it.

        The correction sees only the trees' statistics. Where those are alike for Cu and Cu2O, it
        puts both halfway between them.
        """
        states = self.as_published(estimate)
        agrees = np.abs(states - self._fitted_states(edges)) <= LARGEST_DISAGREEMENT
        return np.where(agrees, states, np.nan)

    def _fitted_states(self, edges: np.ndarray) -> np.ndarray:
        """From a linear combination of the standards, on a straight background."""
        line = np.vander(np.linspace(-1, 1, edges.shape[1]), 2).T
        amounts = (edges @ np.linalg.pinv(np.vstack([self.standards, line])))[:, :3]
        total = amounts.sum(axis=1)
        return np.clip(amounts @ STANDARD_STATES / np.where(total > 0, total, np.nan), 0, 2)


@dataclass(frozen=True, kw_only=True)
class CorrectedForest(Forest):
    """A forest whose estimates also hold `forest.corrected`."""

    correction: Correction

    def estimate(
        self, edges: np.ndarray, smoothing: float = SMOOTHING, threads: int | None = 1
    ) -> Estimate:
        found = super().estimate(edges, smoothing, threads)
        corrected = self.correction.checked(found, edges)
        return replace(found, forest=replace(details_of(found), corrected=corrected))


def corrected(forest: Forest, standards: Sequence[Spectrum], shift: float = 0.0) -> CorrectedForest:
    """`standards` are single spectra of Cu(0), Cu(I) and Cu(II), as they were measured."""
    edges = np.concatenate([prepared(standard, shift) for standard in standards])
    return CorrectedForest(forest.trees, forest.label, correction=Correction.fit(forest, edges))


def _terms(estimate: Estimate) -> np.ndarray:
    mean, trees = estimate.oxidation_state, details_of(estimate)
    return np.stack([mean, trees.median, trees.std, np.ones_like(mean)], axis=-1)
