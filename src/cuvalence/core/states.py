"""The oxidation states that an answer divides the Cu atoms among."""

from typing import NamedTuple

import numpy as np


class State(NamedTuple):
    charge: int
    column: str  # its fraction's name in tables and files
    label: str


STATES = (
    State(0, "cu0", "Cu(0)"),
    State(1, "cu1", "Cu(I)"),
    State(2, "cu2", "Cu(II)"),
    State(3, "cu3", "Cu(III)"),  # formal Cu(III), or Cu(II) with a hole on its ligands
)
CHARGES = np.array([state.charge for state in STATES], np.float32)
FRACTIONS = tuple(state.column for state in STATES)
STANDARDS = ("Cu", "Cu2O", "CuO")  # the reference compounds of the first three states
CONTINUUM = (962.0, 966.0)  # eV; equal height here means equal numbers of atoms


def binary_fractions(state: np.ndarray | float) -> np.ndarray:
    """The mixture of the two nearest integer states that has this mean, along a new last axis."""
    return np.clip(1 - np.abs(np.subtract.outer(state, CHARGES)), 0, 1)
