"""The kinds of Cu site. Each has one oxidation state and its own corrections to FEFF."""

import numpy as np

from cuvalence.core.states import STATES

STATE_OF_KIND = {
    "Cu": 0,
    "Cu2O": 1,
    "CuO": 2,
    "alloy": 0,
    "ionic Cu(I)": 1,  # bound to O, N or a light halogen
    "covalent Cu(I)": 1,  # bound to S, Se, Te, P or As
    "Cu(I) with holes": 1,  # as in CuS and CuFeS2, whose valence band is not full
    "Cu(II)": 2,
    "Cu(III)": 3,
    "cuprate Cu(I)": 1,  # in a chain that has lost its oxygen, or in an electron-doped plane
    "cuprate Cu(II)": 2,
    "cuprate hole": 3,  # Cu(II) with a doped hole on its oxygens
}
KINDS = tuple(STATE_OF_KIND)
# Amounts of the kinds, times this matrix, are fractions of the states.
KINDS_TO_STATES = np.eye(len(STATES), dtype=np.float32)[list(STATE_OF_KIND.values())]
