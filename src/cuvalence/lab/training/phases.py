"""The Cu sites that training draws from: one for each state of each material."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.records import rows_of
from cuvalence.core.states import STANDARDS, binary_fractions
from cuvalence.lab.corpus.common_phases import CommonPhase, read_common_phases
from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.training.recipe import Training
from cuvalence.physics.kinds import STATE_OF_KIND
from cuvalence.physics.line_shapes import bands
from cuvalence.storage import PathLike

CUPRATE_KINDS = ("cuprate Cu(I)", "cuprate Cu(II)", "cuprate hole")
FEWEST_TO_SPLIT = 3  # formulas of a kind


@dataclass(frozen=True)
class Phases:
    material_id: np.ndarray
    formula: np.ndarray
    elements: np.ndarray  # comma-separated
    kind: np.ndarray
    share: np.ndarray  # of the material's Cu; 0 for a kind that only doping would give it
    popularity: np.ndarray  # the weight in the table of common phases, or 0
    bands: np.ndarray  # FEFF's L3, from `line_shapes.bands`

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, chosen: np.ndarray) -> "Phases":
        return rows_of(self, chosen)


def site_kinds(label: float, bonding: str, has_holes: bool, is_cuprate: bool) -> dict[str, float]:
    """The kinds of Cu site in a material of this mean state, with their shares."""
    fractions = binary_fractions(label).tolist()
    if is_cuprate:
        return dict(zip(CUPRATE_KINDS, fractions[1:], strict=True))
    cuprous = "ionic Cu(I)" if bonding == "ionic" else "covalent Cu(I)"
    kinds = ("alloy", "Cu(I) with holes" if has_holes else cuprous, "Cu(II)", "Cu(III)")
    return {kind: share for kind, share in zip(kinds, fractions, strict=True) if share}


def from_spectra(spectra: MaterialSpectra, common: Mapping[str, CommonPhase]) -> Phases:
    """Materials without a label are left out."""
    rows = []
    weights = np.array([common[n].weight if n in common else 0.0 for n in spectra.material_id])
    by_weight = np.argsort(-weights, kind="stable")
    # The calibration belongs to one cell of each standard; other polymorphs are ordinary phases.
    standards = {
        row for name in STANDARDS for row in by_weight[spectra.formula[by_weight] == name][:1]
    }
    for row in np.flatnonzero(np.isfinite(spectra.label)):
        name, formula = spectra.material_id[row], spectra.formula[row]
        has_holes, is_cuprate = spectra.ligand_holes[row], spectra.is_cuprate[row]
        kinds = site_kinds(spectra.label[row], spectra.bonding[row], has_holes, is_cuprate)
        kinds = {formula: 1.0} if row in standards else kinds
        has_d_hole = has_holes or max(STATE_OF_KIND[kind] for kind in kinds) >= 2
        l3 = bands(spectra.above_fermi, spectra.l3[row], has_d_hole)
        rows += [
            (name, formula, spectra.elements[row], *kind, weights[row], l3)
            for kind in kinds.items()
        ]
    return Phases(*map(np.array, zip(*rows, strict=True)))


def read_phases(spectra: PathLike, common_phases: PathLike) -> Phases:
    return from_spectra(MaterialSpectra.load(spectra), read_common_phases(common_phases))


def split(phases: Phases, settings: Training, seed: int) -> tuple[Phases, Phases, Phases]:
    """Phases for training, for calibrating the intervals, and for testing.

    Polymorphs stay together, and common phases train. A kind with too few uncommon formulas to
    divide, such as a standard, is in all three parts.
    """
    rng = np.random.default_rng(seed)
    phases = phases[~np.isin(phases.formula, settings.leave_out)]
    part, undivided = np.zeros(len(phases), int), np.zeros(len(phases), bool)
    assigned = set(phases.formula[phases.popularity > 0].tolist())
    for kind in STATE_OF_KIND:
        members = phases.kind == kind
        formulas = rng.permutation(sorted(set(phases.formula[members].tolist()) - assigned))
        assigned.update(formulas.tolist())
        if len(formulas) >= FEWEST_TO_SPLIT:
            size = max(1, round(settings.held_out * len(formulas) / 2))
            part[np.isin(phases.formula, formulas[:size])] = 1
            part[np.isin(phases.formula, formulas[size : 2 * size])] = 2
        if len(set(part[members])) < 3:
            undivided |= members
    if not len(phases):
        raise InputError("training has no materials; add some, or shorten training.leave_out")
    return (
        phases[(part == 0) | undivided],
        phases[(part == 1) | undivided],
        phases[(part == 2) | undivided],
    )


def draw_weights(phases: Phases, common_share: float) -> np.ndarray:
    """Weights that sum to 1: `common_share` by popularity, the rest evenly."""
    total = phases.popularity.sum()
    share = common_share if total else 0
    return share * phases.popularity / (total or 1) + (1 - share) / len(phases)
