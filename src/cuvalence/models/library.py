"""Simulated materials as they would typically be measured, for naming the closest ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.result import Estimate
from cuvalence.physics import instrument
from cuvalence.prepare.edge import Edge, without_line
from cuvalence.prepare.low_loss import shift_rows

COMMON_PHASE_BONUS = 0.02  # correlation per log popularity; of like matches, name the familiar
MIXTURE_BONUS = 8.0
LEAST_FRACTION = 0.15  # of a state, for its materials to be named
UNLISTED_ELEMENTS = {"H", "C", "O"}  # too common to rule a material out


@dataclass(frozen=True)
class Library:
    """One row for each formula, the most common first."""

    name: np.ndarray  # the formula, and the material's id in brackets
    elements: np.ndarray  # comma-separated
    state: np.ndarray  # the one that most of its Cu is in
    common: np.ndarray  # the logarithm of one more than its popularity
    spectra: np.ndarray  # on instrument.ENERGY, per atom

    def typical_edge(self, formula: str, energy: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(np.char.startswith(self.name, f"{formula} ("))
        if not rows.size:
            raise InputError(f"the model has no simulated {formula}; give a reduced formula")
        unchanged = instrument.transfer(np.zeros(1), np.zeros(1))
        coefficients = instrument.transformed(self.spectra[rows[0]].astype(float), unchanged)
        return coefficients @ instrument.sampling(np.asarray(energy, float))

    def closest(
        self, edge: Edge, found: Estimate, elements: frozenset[str] | None, count: int
    ) -> np.ndarray:
        """Names of the materials that correlate best, once the offset is undone."""
        energy = edge.layout.grid.centres[edge.layout.covered]
        first = round(float(energy[0] - instrument.ENERGY[0]) / instrument.STEP)
        aligned = shift_rows(energy, edge.values[:, edge.layout.covered], found.offset)
        simulated = self._spectra[:, first : first + len(energy)]
        similarity = _unit_structure(energy, aligned) @ _unit_structure(energy, simulated).T
        # An exotic phase can mimic a mixture of common ones, so a mixture favours those more.
        mixedness = 1 - found.fractions.max(axis=1, keepdims=True)
        similarity += COMMON_PHASE_BONUS * (1 + MIXTURE_BONUS * mixedness) * self.common
        similarity[found.fractions[:, self.state] < LEAST_FRACTION] = -np.inf
        if elements is not None:
            allowed = elements | UNLISTED_ELEMENTS
            similarity[:, [not needed <= allowed for needed in self._element_sets]] = -np.inf
        count = min(count, len(self.name))
        best = np.argpartition(-similarity, np.arange(count), axis=1)[:, :count]
        return np.where(np.take_along_axis(similarity, best, 1) > -np.inf, self.name[best], "")

    @cached_property
    def _spectra(self) -> np.ndarray:
        return self.spectra.astype(np.float32)

    @cached_property
    def _element_sets(self) -> list[set[str]]:
        return [set(text.split(",")) for text in self.elements.tolist()]


def _unit_structure(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    structure = without_line(energy, rows)[0]
    return structure / np.sqrt(np.einsum("ij,ij->i", structure, structure) + 1e-36)[:, None]
