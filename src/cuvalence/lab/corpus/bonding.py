"""What Cu is bonded to and how, from its neighbours or, failing those, from the formula."""

from collections.abc import Iterable, Sequence

import numpy as np
from pymatgen.core import Composition

from cuvalence.lab.corpus.entries import Neighbours
from cuvalence.lab.corpus.neighbours import SHELL_WIDTH

HALOGENS = {"F", "Cl", "Br", "I"}
CHALCOGENS = {"S", "Se", "Te"}
IONIC_LIGANDS = {"O"} | HALOGENS
COVALENT_LIGANDS = CHALCOGENS | {"N", "P", "As", "C"}
LONGEST_BOND = 2.75  # angstrom
LONGEST_CARBON_BOND = 2.2  # a carbonate's C is a second neighbour at 2.7

# Bond-valence parameters of Cu(II), in angstrom (Brown and Altermatt 1985).
BOND_RADII = {"O": 1.679, "F": 1.594}
BOND_SOFTNESS = 0.37

LONGEST_SQUARE_BOND = 2.1  # angstrom; the O above a CuO4 square is further
# Squares that share a corner meet at 160 to 180 degrees. The widest angle in CuO is 146.
STRAIGHT_BRIDGE = 155.0
SPACER_METALS = {"Hg", "Tl", "Pb", "Bi"}  # in cuprates, beside alkaline and rare earths


def bonded_atoms(site: Neighbours) -> list[str]:
    """The non-metal atoms bonded to a Cu site or, if there are none, its first shell."""
    symbols, distances = site.symbols, site.distances
    is_close = distances < np.where(symbols == "C", LONGEST_CARBON_BOND, LONGEST_BOND)
    is_bonded = is_close & np.isin(symbols, [*IONIC_LIGANDS, *COVALENT_LIGANDS])
    if not is_bonded.any():
        is_bonded = distances <= SHELL_WIDTH * distances.min(initial=np.inf)
    return symbols[is_bonded].tolist()


def ligand_atoms(sites: Sequence[Neighbours]) -> list[str]:
    """The element at the far end of every bond to every Cu atom in the cell."""
    return [symbol for site in sites for symbol in bonded_atoms(site) * site.multiplicity]


def bonding_type(ligands: Iterable[str]) -> str:
    """Ionic or covalent, whichever has more bonds; metal if there are none of either."""
    atoms = list(ligands)
    ionic = sum(symbol in IONIC_LIGANDS for symbol in atoms)
    covalent = sum(symbol in COVALENT_LIGANDS for symbol in atoms)
    if not ionic and not covalent:
        return "metal"
    return "ionic" if ionic > covalent else "covalent"


def bond_valence_sum(sites: Sequence[Neighbours]) -> float:
    """The mean over Cu atoms of sum(exp((R0 - d) / B)), for bonds to O and F."""
    sums = []
    for site in sites:
        radii = np.array([BOND_RADII.get(symbol, -np.inf) for symbol in site.symbols])
        sums.append(np.exp((radii - site.distances) / BOND_SOFTNESS).sum())
    return float(np.average(sums, weights=[site.multiplicity for site in sites]))


def has_corner_sharing_squares(sites: Sequence[Neighbours]) -> bool:
    """Whether CuO4 squares join into planes or chains. Regular octahedra do not count."""
    for site in sites:
        is_corner = (site.symbols == "O") & (site.distances < LONGEST_SQUARE_BOND)
        shared = (site.bridge_angles[is_corner] > STRAIGHT_BRIDGE).sum()
        if is_corner.sum() in (4, 5) and shared >= 2:
            return True
    return False


def has_cuprate_elements(composition: Composition) -> bool:
    """Whether this is an oxide of Cu and of the large cations that separate CuO2 planes."""
    cations = [element for element in composition if element.symbol not in ("Cu", "O")]
    earths = [e for e in cations if (e.is_alkaline and e.Z > 12) or e.is_rare_earth]
    others = {element.symbol for element in cations if element not in earths}
    return "O" in composition and bool(earths) and others <= SPACER_METALS
