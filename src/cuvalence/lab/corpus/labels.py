"""The oxidation state of Cu in a structure: the Materials Project's rule, and a vetted one."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np
from pymatgen.core import Composition, Element, Structure

HALOGENS = {"F", "Cl", "Br", "I"}
CHALCOGENS = {"S", "Se", "Te"}
HARD_ANIONS = {"O", "N"} | HALOGENS
HIGHEST_STATE = 2.4  # hole-doped cuprates; beyond lies Cu(III), which is out of scope

# Valences that elements take in salts, where pymatgen's common ones are too few or too many.
SALT_VALENCES: dict[str, tuple[int, ...]] = {
    "H": (1,), "C": (4,), "N": (-3, 3, 5), "O": (-2,), "Si": (4,), "P": (5,), "Ge": (4,),
    "S": (-2, 4, 6), "Se": (-2, 4, 6), "Te": (-2, 4, 6), "As": (3, 5), "Sb": (3, 5),
    "Cl": (-1,), "Br": (-1,), "I": (-1, 5), "Sn": (2, 4), "Pb": (2,), "Bi": (3,),
    "Ti": (4,), "V": (3, 4, 5), "Cr": (3, 6), "Mn": (2, 3, 4), "Fe": (2, 3), "Co": (2, 3),
    "Ni": (2,), "Mo": (6,), "W": (6,), "Re": (7,), "Ru": (4, 5), "Rh": (3,), "Ir": (4, 5),
    "Pd": (2,), "Pt": (2, 4), "Hg": (1, 2), "Ce": (3, 4), "Eu": (2, 3), "U": (6,),
}  # fmt: skip
# Bond-valence radii of Cu(II) in angstrom (Brown and Altermatt 1985). With them, the sum is
# near 2 for Cu(II) and near 1.2 for Cu(I).
BOND_RADII = {"O": 1.679, "F": 1.594}
CUPRIC_BOND_SUM = 1.55
LONGEST_BOND = 2.75
LONGEST_CARBON_BOND = 2.2  # a carbonate's C is a second neighbour at 2.7
CUPROUS_LIGANDS = CHALCOGENS | {"I", "P", "As", "C"}  # these reduce Cu(II)


class Label(NamedTuple):
    state: float  # NaN if no rule is trusted
    rule: str


def family(composition: Composition) -> str:
    symbols = {element.symbol for element in composition}
    for name, members in (
        ("oxide", {"O"}),
        ("halide", HALOGENS),
        ("chalcogenide", CHALCOGENS),
        ("pnictide", {"N", "P", "As", "Sb"}),
        ("other", {"H", "C", "He", "Ne", "Ar", "Kr", "Xe"}),
    ):
        if symbols & members:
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


def vetted_label(composition: Composition, structure: Callable[[], Structure]) -> Label:
    """Label from chemistry. The structure is built only where the formula leaves a doubt."""
    symbols = {element.symbol for element in composition}
    kind = family(composition)
    if kind == "intermetallic":
        return Label(0.0, "metal or alloy")
    if symbols & HARD_ANIONS:
        return _salt_label(composition, structure)
    if kind == "chalcogenide" or symbols & {"P", "As"}:
        return Label(1.0, "chalcogenide or pnictide")
    return Label(np.nan, "antimonide, carbide or hydride: neither alloy nor salt")


def balanced_states(composition: Composition) -> set[float]:
    """Cu states that make the formula neutral when each other element has one valence."""
    others = [element.symbol for element in composition if element.symbol != "Cu"]
    amounts = [composition[element] for element in others]
    charges = (np.dot(valences, amounts) for valences in product(*map(_valences, others)))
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


def _valences(symbol: str) -> tuple[int, ...]:
    return SALT_VALENCES.get(symbol) or tuple(Element(symbol).common_oxidation_states) or (0,)


def _salt_label(composition: Composition, build: Callable[[], Structure]) -> Label:
    states = balanced_states(composition)
    states = {state for state in states if state.is_integer()} or states
    if not states:
        return Label(np.nan, "no neutral formula with Cu(I) or Cu(II)")
    ligands, lengths = _copper_bonds(build())
    bonded = set(ligands[lengths < np.where(ligands == "C", LONGEST_CARBON_BOND, LONGEST_BOND)])
    if bonded & CUPROUS_LIGANDS:
        states &= {1.0}
    elif bonded & HARD_ANIONS <= set(BOND_RADII):
        radii = np.array([BOND_RADII.get(symbol, -np.inf) for symbol in ligands])
        bond_sum = np.exp((radii - lengths) / 0.37).sum() / composition["Cu"]
        states.discard(1.0 if bond_sum > CUPRIC_BOND_SUM else 2.0)
    else:
        states &= {1.0, 2.0}
    if len(states) == 1:
        return Label(states.pop(), "charge balance and bonds")
    return Label(
        np.nan, "charge balance is ambiguous" if states else "bonds contradict the formula"
    )


def _copper_bonds(structure: Structure) -> tuple[np.ndarray, np.ndarray]:
    """The element and distance of every neighbour of every Cu atom."""
    copper = [structure[i] for i in structure.indices_from_symbol("Cu")]
    _, neighbours, _, distances = structure.get_neighbor_list(3.0, copper, exclude_self=False)
    return np.array([site.specie.symbol for site in structure])[neighbours], distances
