"""FEFF input decks for one Cu site, written by Lightshow."""

import re
import warnings
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np
from pymatgen.core import Element, Structure

from cuvalence.core.errors import InputError
from cuvalence.lab.corpus.presets import Preset

SHELL_GAP = 0.01  # angstrom beyond the last shell, so that rounding cannot split it
MARGIN = 1.0  # angstrom of atoms beyond the clusters, which shape the potentials at their rim
SEARCH_RADIUS = 12.0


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


def site_cards(structure: Structure, index: int, preset: Preset, retry: bool) -> dict[str, str]:
    _, neighbours, _, distances = structure.get_neighbor_list(SEARCH_RADIUS, [structure[index]])
    order = np.argsort(distances)[np.sum(distances < 0.1) :]
    distances, elements = distances[order], np.array(structure.atomic_numbers)[neighbours[order]]
    shell_sizes = (
        np.flatnonzero(np.diff(distances, append=np.inf) > 2 * SHELL_GAP) + 2
    )  # with the absorber

    def radius(atoms: int, at_least: int = 0) -> float:
        sizes = shell_sizes[shell_sizes >= at_least]
        return round(float(distances[sizes[np.argmin(np.abs(sizes - atoms))] - 2]) + SHELL_GAP, 2)

    scf, shared = preset.scf_radius or radius(preset.scf_atoms), False
    if preset.shared_scf_atoms:
        usual, largest = preset.shared_scf_atoms
        with_every_element = np.unique(elements, return_index=True)[1].max() + 2
        if shared := bool(with_every_element <= largest):
            scf = radius(usual, with_every_element)
    fms = max(scf, preset.fms_radius or radius(preset.fms_atoms))
    cards = {
        "CONTROL": "1 1 1 1 1 1",
        "COREHOLE": "NONE",
        "S02": "0",
        "EXCHANGE": "0 0.0 0.0 2",
        "SCF": f"{scf} {shared:d} {preset.gentle_scf if retry else preset.scf}",
        "FMS": f"{fms} 0",
        "XANES": preset.xanes,
        "RPATH": "-1",
    }
    return cards | ({"TOLSCF": preset.tolerances} if preset.tolerances else {})


def write_deck(
    folder: Path, structure: Structure, index: int, edge: str, cards: dict[str, str], preset: Preset
) -> Path:
    """Write the deck into a new subfolder, which is returned."""
    scf, fms = (float(cards[name].split()[0]) for name in ("SCF", "FMS"))
    with warnings.catch_warnings(action="ignore"):  # pymatgen does not know TOLSCF
        parameters = lightshow().FEFFParameters(cards=dict(cards), edge=edge, radius=fms + MARGIN)
        (site_folder,) = parameters.write(folder, structure_uc=structure, sites=[index])["paths"]
    deck_path = Path(site_folder, "feff.inp")
    deck = _with_potentials(deck_path.read_text(), structure, preset)
    deck_path.write_text(deck)
    if preset.separate_scf:
        # FEFF sizes its SCF arrays by the FMS radius, so the SCF is quicker with a small one.
        deck_path.with_name("scf.inp").write_text(re.sub(r"(?m)^FMS .*$", f"FMS {scf} 0", deck))
    return deck_path.parent


def _with_potentials(deck: str, structure: Structure, preset: Preset) -> str:
    """Set lmax, and the cell's composition where pymatgen writes the cluster's."""

    def rewrite(row: re.Match[str]) -> str:
        potential, element = int(row[1]), Element.from_Z(int(row[2]))
        amount = structure.composition[element] if potential else 0.0001
        lmax = preset.lmax(element.Z)
        return f"{potential:4} {element.Z:4} {element.symbol:>4} {lmax:4} {lmax:4} {amount:8g} 0"

    return re.sub(r"(?m)^ *(\d+) +(\d+) +[A-Z][a-z]? +-1 +-1 .*$", rewrite, deck)
