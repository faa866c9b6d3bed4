"""FEFF input decks for one Cu site, written by Lightshow."""

import re
import tempfile
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np
from pymatgen.core import Element, Structure

from cuvalence.core.errors import InputError
from cuvalence.lab.corpus.presets import Mixing, Preset

SHELL_GAP = 0.01  # angstrom beyond the last shell, so that rounding cannot split it
MARGIN = 1.0  # angstrom of atoms beyond the clusters, which shape the potentials at their rim
SEARCH_RADIUS = 12.0


@dataclass(frozen=True)
class Deck:
    edge: str
    cards: dict[str, str]
    files: dict[str, str]  # the text of each input file, by name

    def instructions(self) -> list[str]:
        """The lines that decide the result: all but titles and comments."""
        lines = (line for text in self.files.values() for line in text.splitlines())
        return [line for line in lines if not line.lstrip().startswith(("*", "TITLE"))]

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).write_text(text)


@cache
def lightshow() -> ModuleType:
    from pymatgen.io.vasp import sets

    # Lightshow's VASP writer, unused here, imports a name that pymatgen has dropped.
    vars(sets).setdefault("DictSet", sets.VaspInputSet)
    try:
        import lightshow.pymatgen_utils
    except ModuleNotFoundError as error:
        raise InputError(
            "new FEFF runs need Lightshow; add it with: pip install --no-deps lightshow==1.2.8"
        ) from error
    return lightshow


def copper_sites(structure: Structure) -> dict[int, int]:
    """The multiplicity of each inequivalent Cu site, by index."""
    info = lightshow().pymatgen_utils.get_inequivalent_site_info(structure)
    rows = zip(info["sites"], info["species"], info["multiplicities"], strict=True)
    return {int(index): count for index, symbol, count in rows if symbol == "Cu"}


def site_deck(structure: Structure, index: int, edge: str, preset: Preset, mixing: Mixing) -> Deck:
    scf_radius, is_shared, fms_radius = _clusters(structure, index, preset)
    cards = {
        "CONTROL": "1 1 1 1 1 1",
        "COREHOLE": "NONE",
        "S02": "0",
        "EXCHANGE": "0 0.0 0.0 2",
        "SCF": f"{scf_radius} {is_shared:d} {' '.join(map(str, mixing))}",
        "FMS": f"{fms_radius} 0",
        "XANES": preset.xanes,
        "RPATH": "-1",
    }
    if preset.tolerances:
        cards["TOLSCF"] = preset.tolerances
    text = _lightshow_deck(structure, index, edge, cards, fms_radius + MARGIN)
    files = {"feff.inp": _with_potentials(text, structure, preset)}
    if preset.separate_scf:
        # FEFF sizes its SCF arrays by the FMS radius, so the SCF is quicker with a small one.
        files["scf.inp"] = re.sub(r"(?m)^FMS .*$", f"FMS {scf_radius} 0", files["feff.inp"])
    return Deck(edge, cards, files)


def _clusters(structure: Structure, index: int, preset: Preset) -> tuple[float, bool, float]:
    """The SCF radius, whether all potentials share that cluster, and the FMS radius."""
    _, atoms, _, distances = structure.get_neighbor_list(
        SEARCH_RADIUS, [structure[index]], exclude_self=False
    )
    order = np.argsort(distances)  # the absorber comes first
    distances, elements = distances[order], np.array(structure.atomic_numbers)[atoms[order]]
    ends_a_shell = np.diff(distances, append=np.inf) > 2 * SHELL_GAP
    cluster_sizes = np.flatnonzero(ends_a_shell) + 1

    def radius(wanted: int, at_least: int = 2) -> float:
        sizes = cluster_sizes[cluster_sizes >= at_least]
        size = sizes[np.argmin(np.abs(sizes - wanted))]
        return round(float(distances[size - 1]) + SHELL_GAP, 2)

    scf_radius, is_shared = preset.scf_radius or radius(preset.scf_atoms), False
    if preset.shared_scf_atoms:
        usual, largest = preset.shared_scf_atoms
        first_of_each_element = np.unique(elements[1:], return_index=True)[1] + 1
        size_with_every_element = first_of_each_element.max() + 1
        if is_shared := bool(size_with_every_element <= largest):
            scf_radius = radius(usual, size_with_every_element)
    return scf_radius, is_shared, max(scf_radius, preset.fms_radius or radius(preset.fms_atoms))


def _lightshow_deck(
    structure: Structure, index: int, edge: str, cards: dict[str, str], radius: float
) -> str:
    parameters = lightshow().FEFFParameters(cards=dict(cards), edge=edge, radius=radius)
    # pymatgen warns that it does not know TOLSCF.
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        (folder,) = parameters.write(scratch, structure_uc=structure, sites=[index])["paths"]
        return Path(folder, "feff.inp").read_text()


def _with_potentials(deck: str, structure: Structure, preset: Preset) -> str:
    """Rewrite the POTENTIALS rows with lmax, and with the cell's composition, not the cluster's."""

    def rewrite(row: re.Match[str]) -> str:
        potential, element = int(row[1]), Element.from_Z(int(row[2]))
        amount = structure.composition[element] if potential else 0.0001
        lmax = preset.lmax(element.Z)
        return f"{potential:4} {element.Z:4} {element.symbol:>4} {lmax:4} {lmax:4} {amount:8g} 0"

    return re.sub(r"(?m)^ *(\d+) +(\d+) +[A-Z][a-z]? +-1 +-1 .*$", rewrite, deck)
