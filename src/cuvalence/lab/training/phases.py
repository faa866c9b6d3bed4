"""The pure phases that training draws from, and how often each is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from cuvalence.core.elements import group_flags
from cuvalence.core.errors import InputError
from cuvalence.core.states import STANDARDS
from cuvalence.lab.corpus.common_phases import CommonPhase
from cuvalence.lab.corpus.edges import ABOVE_FERMI
from cuvalence.storage import Arrays


@dataclass(frozen=True)
class Phases:
    material_id: np.ndarray
    formula: np.ndarray
    elements: np.ndarray
    family: np.ndarray
    state: np.ndarray
    ligand_holes: np.ndarray
    popularity: np.ndarray  # the weight in the table of common phases, or 0
    groups: np.ndarray  # which element groups it contains
    l3: np.ndarray  # on ABOVE_FERMI

    def __len__(self) -> int:
        return len(self.state)

    def __getitem__(self, chosen: np.ndarray) -> "Phases":
        return Phases(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def is_standard(self) -> np.ndarray:
        return np.isin(self.formula, STANDARDS)


def from_spectra(spectra: Arrays, common: Mapping[str, CommonPhase]) -> Phases:
    """The materials of one integer state; mixtures of them stand in for the mixed-valent ones."""
    l3 = np.array([_with_tail(row) for row in spectra["l3"]], np.float32)
    phases = Phases(
        **{name: spectra[name] for name in ("material_id", "formula", "elements", "family")},
        state=np.round(spectra["label"]).astype(int),
        ligand_holes=spectra["ligand_holes"],
        popularity=np.array(
            [common[i].weight if i in common else 0 for i in spectra["material_id"]]
        ),
        groups=np.array([group_flags(text.split(",")) for text in spectra["elements"]]),
        l3=l3,
    )
    return phases[np.isin(spectra["label"], (0, 1, 2))]


def _with_tail(l3: np.ndarray) -> np.ndarray:
    """Continue the lifetime tail below the first computed energy."""
    known = np.isfinite(l3)
    tail = ABOVE_FERMI[known][0] / np.minimum(ABOVE_FERMI, ABOVE_FERMI[known][0])
    return np.interp(ABOVE_FERMI, ABOVE_FERMI[known], l3[known]) * tail


def split(phases: Phases, settings: Mapping[str, Any], seed: int) -> tuple[Phases, Phases, Phases]:
    """Training, calibration and test phases. Polymorphs stay together; common phases train."""
    rng = np.random.default_rng(seed)
    part = np.zeros(len(phases), int)
    common = phases.formula[(phases.popularity > 0) | phases.is_standard]
    for state in range(3):
        formulas = rng.permutation(np.setdiff1d(phases.formula[phases.state == state], common))
        if len(formulas) < 3:
            raise InputError(
                f"training needs 3 or more uncommon Cu({state}) formulas; add materials"
            )
        size = max(1, round(settings["held_out"] * len(formulas) / 2))
        part[np.isin(phases.formula, formulas[:size])] = 1
        part[np.isin(phases.formula, formulas[size : 2 * size])] = 2
    part[np.isin(phases.formula, settings["leave_out"])] = -1
    return phases[part == 0], phases[part == 1], phases[part == 2]


def draw_weights(phases: Phases, common_share: float) -> np.ndarray:
    """Weights that sum to 1: `common_share` by popularity, the rest evenly."""
    total = phases.popularity.sum()
    share = common_share if total else 0
    return share * phases.popularity / (total or 1) + (1 - share) / len(phases)
