"""A computed structure as the corrections to FEFF see it: Cu sites, each of one or two kinds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuvalence.lab.calibration.parameters import Calibration
from cuvalence.lab.corpus import bonding, spectra
from cuvalence.lab.corpus.entries import Entry, Neighbours, Site
from cuvalence.lab.corpus.labels import CUPRIC_BOND_SUM
from cuvalence.lab.training import theory
from cuvalence.lab.training.phases import Phases, site_kinds
from cuvalence.physics.line_shapes import bands

# The number and length (angstrom) of Cu's bonds in fcc Cu, cuprite and tenorite. These three have
# corrections of their own, which other structures of the same formula must not borrow.
STANDARD_BONDS = {"Cu": (12, 2.556), "Cu2O": (2, 1.849), "CuO": (4, 1.956)}
BOND_TOLERANCE = 0.03  # as a share; takes in cells relaxed by DFT
FROM_CORPUS = "corpus"  # the source of an entry that stands in for the user's cell of Cu metal


@dataclass(frozen=True)
class Compound:
    entry: Entry  # after the quality gate, with at least one good site
    state: float  # the mean over Cu
    state_origin: str  # in words
    parts: Phases  # a row for each kind of Cu on each good site; the shares sum to 1
    site_of_part: np.ndarray  # counts the good sites

    @property
    def name(self) -> str:
        return self.entry.material.material_id

    @property
    def title(self) -> str:
        formula = self.entry.material.formula
        return self.name if formula in self.name else f"{self.name} ({formula})"

    @property
    def kinds(self) -> np.ndarray:
        return np.unique(self.parts.kind)

    def absorption(
        self, calibration: Calibration, errors: np.ndarray, polarisation: np.ndarray | float = 1.0
    ) -> np.ndarray:
        """Each site's part of the absorption per Cu atom, as (draws, sites, instrument.ENERGY).

        `errors` is (draws, kinds, parameters): sites of one kind share an error of the corrections.
        """
        draws, count = len(errors), len(self.parts)
        by_part = errors[:, np.searchsorted(self.kinds, self.parts.kind)]
        curves = theory.corrected(
            self.parts[np.tile(np.arange(count), draws)],
            calibration,
            by_part.reshape(draws * count, -1),
            np.repeat(np.broadcast_to(polarisation, draws), count)[:, None],
        )
        on_site = self.site_of_part == np.unique(self.site_of_part)[:, None]
        return (on_site * self.parts.share).astype(np.float32) @ curves.reshape(draws, count, -1)


def make_compound(entry: Entry, state: float | None = None) -> Compound:
    """From an entry that kept a good site in `spectra.checked`. `state` overrides its label."""
    material, sites = entry.material, entry.good_sites
    state, origin = (state, "as given") if state is not None else _labelled_or_guessed(entry)
    shares = np.array([site.multiplicity for site in sites]) / sum(s.multiplicity for s in sites)
    by_site = spectra.averaged([replace(entry, sites=[site]) for site in sites])
    rows, site_of_part = [], []
    for number, site_state in enumerate(_site_states(entry, state, shares)):
        has_holes = material.ligand_holes
        is_cuprate = material.is_cuprate and site_state >= 1
        kinds = site_kinds(site_state, material.bonding, has_holes, is_cuprate)
        if _has_own_corrections(entry) and state == material.label:
            kinds = {material.formula: 1.0}
        has_d_hole = has_holes or is_cuprate or site_state > 1
        l3 = bands(by_site.above_fermi, by_site.l3[number], has_d_hole)
        for kind, share in kinds.items():
            if share:
                identity = material.material_id, material.formula, material.elements
                rows.append((*identity, kind, share * shares[number], 0.0, l3))
                site_of_part.append(number)
    parts = Phases(*map(np.array, zip(*rows, strict=True)))
    return Compound(entry, state, origin, parts, np.array(site_of_part))


def neighbours_of_site(entry: Entry, site: Site) -> Neighbours | None:
    return next((row for row in entry.neighbours if row.index == site.index), None)


def _labelled_or_guessed(entry: Entry) -> tuple[float, str]:
    material = entry.material
    if not np.isnan(material.label):
        return material.label, f"by rule ({material.label_rule})"
    if material.bonding != "ionic":
        guess = 0.0 if material.bonding == "metal" else 1.0
    elif entry.neighbours and all(map(_is_cuprous, entry.neighbours)):
        guess = 1.0
    else:
        guess = 2.0
    return guess, f"GUESSED from the bonds, as no rule gives one ({material.label_rule})"


def _is_cuprous(site: Neighbours | None) -> bool:
    """Whether the bonds alone show Cu(I). They can tell only for O, F and I."""
    if site is None:
        return False
    ligands = set(bonding.bonded_atoms(site))
    is_measurable = ligands <= set(bonding.BOND_RADII)
    return "I" in ligands or (is_measurable and bonding.bond_valence_sum([site]) < CUPRIC_BOND_SUM)


def _site_states(entry: Entry, state: float, shares: np.ndarray) -> np.ndarray:
    """Sites whose bonds show Cu(I), as in Cu4O3, are that; the others share the rest."""
    is_cuprous = np.array([_is_cuprous(neighbours_of_site(entry, s)) for s in entry.good_sites])
    if not 1 < state <= 2 or is_cuprous.all():
        return np.full(len(shares), state)
    rest = (state - shares[is_cuprous].sum()) / shares[~is_cuprous].sum()
    return np.where(is_cuprous, 1.0, min(round(rest, 2), 3.0))


def _has_own_corrections(entry: Entry) -> bool:
    """Cu metal's corrections assume its three L3 peaks, which a small cluster does not give."""
    material = entry.material
    is_coarse_metal = material.formula == "Cu" and material.preset in ("fast", "fine")
    return is_standard(material.formula, entry.neighbours) and not is_coarse_metal


def is_standard(
    formula: str, sites: Sequence[Neighbours], tolerance: float = BOND_TOLERANCE
) -> bool:
    if formula not in STANDARD_BONDS or not sites:
        return False
    count, length = STANDARD_BONDS[formula]
    return all(
        np.count_nonzero(site.distances < length * (1 + tolerance)) == count
        and site.distances[0] > length * (1 - tolerance)
        for site in sites
    )
