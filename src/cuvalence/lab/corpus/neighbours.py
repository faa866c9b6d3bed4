"""Measure the surroundings of Cu sites, which is all that labelling needs of a structure."""

from collections.abc import Mapping

import numpy as np
from pymatgen.core import Structure

from cuvalence.lab.corpus.entries import Neighbours

KEPT_RADIUS = 3.0  # angstrom; further if the first shell lies beyond it
SHELL_WIDTH = 1.15  # the first shell ends at this multiple of the shortest distance
LONGEST_BRIDGE_BOND = 2.2  # angstrom; takes in a CuO4 square, but not the O above it
SEARCH_RADIUS = 4.5


def neighbours_of(
    structure: Structure, multiplicities: Mapping[int, int], material_id: str
) -> list[Neighbours]:
    """The neighbours of the sites whose indices are the keys of `multiplicities`."""
    symbols = np.array([site.specie.symbol for site in structure])
    positions, found = structure.frac_coords, []
    for index, multiplicity in multiplicities.items():
        _, atoms, images, distances = structure.get_neighbor_list(
            SEARCH_RADIUS, [structure[index]], exclude_self=False
        )
        order = np.argsort(distances, kind="stable")[1:]  # the nearest is the site itself
        atoms, distances = atoms[order], distances[order]
        offsets = (positions[atoms] + images[order] - positions[index]) @ structure.lattice.matrix
        kept = distances <= max(KEPT_RADIUS, SHELL_WIDTH * distances.min(initial=SEARCH_RADIUS))
        angles = _bridge_angles(offsets[kept], offsets[symbols[atoms] == "Cu"])
        elements = ",".join(symbols[atoms[kept]])
        found.append(
            Neighbours(material_id, index, multiplicity, elements, distances[kept], angles)
        )
    return found


def _bridge_angles(ligands: np.ndarray, coppers: np.ndarray) -> np.ndarray:
    """The widest Cu-ligand-Cu angle at each ligand, from positions relative to the first Cu."""
    back, onward = -ligands[:, None], coppers[None] - ligands[:, None]
    lengths = np.linalg.norm(np.broadcast_arrays(back, onward), axis=-1)
    is_bridge = ((lengths > 0.1) & (lengths < LONGEST_BRIDGE_BOND)).all(axis=0)
    sine, cosine = np.linalg.norm(np.cross(back, onward), axis=-1), (back * onward).sum(axis=-1)
    return np.degrees(np.arctan2(sine, cosine)).max(axis=1, where=is_bridge, initial=0)
