"""The oxidation state of Cu in a material: the Materials Project's rule, and a vetted one.

The vetted rules need only the formula and each site's neighbours, which shards store. Editing
them therefore relabels the whole corpus at the next run, with no structures and no FEFF.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from pymatgen.core import Composition, Element, Structure

from cuvalence.lab.corpus import bonding
from cuvalence.lab.corpus.bonding import CHALCOGENS, HALOGENS
from cuvalence.lab.corpus.entries import Entry, Neighbours

SALT_ANIONS = {"O", "N"} | HALOGENS
CUPROUS_LIGANDS = CHALCOGENS | {"I", "P", "As", "C"}  # these reduce Cu(II)
HIGHEST_STATE = 3.0
HIGHEST_USUAL_STATE = 2.4  # a higher one is taken only if nothing else balances the charge

# Valences that elements take in salts, where pymatgen's common ones are too few or too many.
SALT_VALENCES: dict[str, tuple[int, ...]] = {
    "H": (1,), "C": (4,), "N": (-3, 3, 5), "O": (-2,), "Si": (4,), "P": (5,), "Ge": (4,),
    "S": (-2, 4, 6), "Se": (-2, 4, 6), "Te": (-2, 4, 6), "As": (3, 5), "Sb": (3, 5),
    "Cl": (-1,), "Br": (-1,), "I": (-1, 5), "Sn": (2, 4), "Pb": (2,), "Bi": (3,),
    "Ti": (4,), "V": (3, 4, 5), "Cr": (3, 6), "Mn": (2, 3, 4), "Fe": (2, 3), "Co": (2, 3),
    "Ni": (2,), "Mo": (6,), "W": (6,), "Re": (7,), "Ru": (4, 5), "Rh": (3,), "Ir": (4, 5),
    "Pd": (2,), "Pt": (2, 4), "Hg": (1, 2), "Ce": (3, 4), "Eu": (2, 3), "U": (6,),
}  # fmt: skip
# In a cuprate these have one valence, and doping changes the charge of Cu instead.
CUPRATE_VALENCES = {"Hg": 2, "Tl": 3, "Ce": 4, "Eu": 3}

# With Cu(II)'s parameters, bond valences sum to about 1.2 for Cu(I), 1.9 for Cu(II) and 2.5 for
# Cu(III). These limits lie between.
CUPRIC_BOND_SUM = 1.55
OXIDISED_BOND_SUM = 2.1


class Label(NamedTuple):
    state: float  # NaN if no rule is trusted
    rule: str


def labelled(entry: Entry) -> Entry:
    """The entry with its label and bonding assigned by the rules as they stand."""
    composition, neighbours = Composition(entry.material.formula), entry.neighbours
    if neighbours:
        label = vetted_label(composition, lambda: neighbours)
        ligands = bonding.ligand_atoms(neighbours)
        is_cuprate = bonding.has_corner_sharing_squares(neighbours)
    else:
        label = _formula_label(composition, entry.material.label)
        ligands = _likely_ligands(composition, label.state)
        is_cuprate = bonding.has_cuprate_elements(composition) and label.state > 1.5
    material = replace(
        entry.material,
        family=family(composition),
        label=label.state,
        label_rule=label.rule,
        ligands=",".join(sorted(set(ligands))),
        bonding=bonding.bonding_type(ligands),
        ligand_holes=has_ligand_holes(composition),
        is_cuprate=is_cuprate,
    )
    return replace(entry, material=material)


def family(composition: Composition) -> str:
    for name, members in (
        ("oxide", {"O"}),
        ("halide", HALOGENS),
        ("chalcogenide", CHALCOGENS),
        ("pnictide", {"N", "P", "As", "Sb"}),
        ("other", {"H", "C", "He", "Ne", "Ar", "Kr", "Xe"}),
    ):
        if _symbols(composition) & members:
            return name
    return "intermetallic"


def mp_label(structure: Structure) -> float:
    """The Materials Project's rule: bond valence, then a charge-balance guess, then NaN."""
    from pymatgen.analysis.bond_valence import BVAnalyzer

    with suppress(Exception):  # any failure of the search leads to the guess
        valences = np.array(BVAnalyzer().get_valences(structure))
        return float(valences[list(structure.indices_from_symbol("Cu"))].mean())
    with suppress(ValueError, IndexError):
        return float(structure.composition.oxi_state_guesses(max_sites=-50)[0]["Cu"])
    return np.nan


def vetted_label(composition: Composition, neighbours: Callable[[], Sequence[Neighbours]]) -> Label:
    """Label from chemistry. `neighbours` is called only where the formula leaves a doubt."""
    if not _symbols(composition) & SALT_ANIONS:
        label = _label_by_family(composition)
        if label.state == 1 and bonding.bonding_type(bonding.ligand_atoms(neighbours())) == "metal":
            return Label(np.nan, "metal-rich compound in which Cu touches no anion")
        return label
    if not _likeliest_states(composition, {}):
        return Label(np.nan, "no neutral formula with a likely state of Cu")
    sites = neighbours()
    fixed = CUPRATE_VALENCES if bonding.has_corner_sharing_squares(sites) else {}
    likeliest = _likeliest_states(composition, fixed)
    states = _allowed_by_bonds(likeliest, sites)
    if len(states) == 1:
        return Label(states.pop(), "charge balance and bonds")
    cause = "charge balance is ambiguous" if states else "bonds contradict the formula"
    return Label(np.nan, cause)


def balanced_states(composition: Composition, fixed: Mapping[str, int] | None = None) -> set[float]:
    """Cu states that make the formula neutral when each other element has one valence."""
    others = sorted(_symbols(composition) - {"Cu"})
    amounts = [composition[symbol] for symbol in others]
    choices = [(fixed[s],) if fixed and s in fixed else _valences(s) for s in others]
    charges = (np.dot(valences, amounts) for valences in product(*choices))
    states = {round(float(-charge / composition["Cu"]), 3) for charge in charges}
    return {state for state in states if 1 <= state <= HIGHEST_STATE}


def has_ligand_holes(composition: Composition) -> bool:
    """Whether a chalcogenide keeps holes at the top of its Cu 3d band, as CuS and CuFeS2 do."""
    if family(composition) != "chalcogenide":
        return False
    charge = sum(
        amount * (1 if symbol == "Cu" else -2 if symbol in CHALCOGENS else max(_valences(symbol)))
        for symbol, amount in composition.get_el_amt_dict().items()
    )
    return charge < 0 or any(symbol in composition for symbol in ("Fe", "Co"))


def _symbols(composition: Composition) -> set[str]:
    return {element.symbol for element in composition}


def _valences(symbol: str) -> tuple[int, ...]:
    return SALT_VALENCES.get(symbol) or tuple(Element(symbol).common_oxidation_states) or (0,)


def _label_by_family(composition: Composition) -> Label:
    kind = family(composition)
    if kind == "intermetallic":
        return Label(0.0, "metal or alloy")
    if kind == "chalcogenide" or _symbols(composition) & {"P", "As"}:
        return Label(1.0, "chalcogenide or pnictide")
    return Label(np.nan, "antimonide, carbide or hydride: neither alloy nor salt")


def _likeliest_states(composition: Composition, fixed: Mapping[str, int]) -> set[float]:
    """Usual states before high ones, and whole numbers before mixed valence."""
    balanced = balanced_states(composition, fixed)
    states = {state for state in balanced if state <= HIGHEST_USUAL_STATE}
    if not states and _stabilises_high_states(composition):
        states = balanced
    return {state for state in states if state.is_integer()} or states


def _stabilises_high_states(composition: Composition) -> bool:
    """Cu(III) needs O or F and electropositive partners.

    Elsewhere a high formal charge mostly means that a structure lacks its H atoms, as when
    malachite is listed as Cu2CO5.
    """
    allowed = {"Cu", "O", "F"} | bonding.SPACER_METALS
    return all(
        e.symbol in allowed or e.is_alkali or e.is_alkaline or e.is_rare_earth for e in composition
    )


def _allowed_by_bonds(states: set[float], sites: Sequence[Neighbours]) -> set[float]:
    ligands = set(bonding.ligand_atoms(sites))
    if ligands & CUPROUS_LIGANDS:
        return states & {1.0}
    if not ligands & SALT_ANIONS <= set(bonding.BOND_RADII):
        return states & {1.0, 2.0}
    bond_sum = bonding.bond_valence_sum(sites)
    highest = HIGHEST_STATE if bond_sum > OXIDISED_BOND_SUM else HIGHEST_USUAL_STATE
    excluded = 1.0 if bond_sum > CUPRIC_BOND_SUM else 2.0
    return {state for state in states if state <= highest and state != excluded}


def _formula_label(composition: Composition, stored: float) -> Label:
    """For an entry without neighbours. The label stored with it settles what the formula cannot."""
    if not _symbols(composition) & SALT_ANIONS:
        return _label_by_family(composition)
    states = _likeliest_states(composition, {})
    if stored in states:
        return Label(stored, "charge balance and the stored label")
    if len(states) == 1:
        return Label(states.pop(), "charge balance")
    return Label(np.nan, "the formula does not decide, and no neighbours are stored")


def _likely_ligands(composition: Composition, state: float) -> list[str]:
    """For an entry without neighbours. Cu takes S, Se or Te before O wherever they are anions."""
    symbols = _symbols(composition)
    as_anions = balanced_states(composition, dict.fromkeys(CHALCOGENS, -2))
    if state in as_anions and symbols & CHALCOGENS:
        return sorted(symbols & CHALCOGENS)
    preferences = ({"O"}, HALOGENS, bonding.COVALENT_LIGANDS, symbols)
    return sorted(next(symbols & group for group in preferences if symbols & group))
