"""The tables that later stages work from: checked sites, and one spectrum for each material."""

from collections.abc import Sequence

import numpy as np
from pymatgen.core import Composition

from cuvalence.core.errors import InputError
from cuvalence.lab.corpus import edges, labels, quality
from cuvalence.lab.corpus.shards import OK, Entry, Material, to_columns
from cuvalence.storage import Arrays

UNITS = {"above_fermi": "eV", "fermi": "eV"} | dict.fromkeys(("l3", "l2", "total"), "edge step")


def checked(entries: Sequence[Entry]) -> list[Entry]:
    """Every site passed through the quality gate, and given an L2 if it has none."""
    return [Entry(e.material, [edges.with_l2(quality.gated(s)) for s in e.sites]) for e in entries]


def material_spectra(entries: Sequence[Entry]) -> Arrays:
    """Averages over the good sites of each labelled material that has any."""
    good = [(e.material, [site for site in e.sites if site.status == OK]) for e in entries]
    good = [(material, sites) for material, sites in good if sites and not np.isnan(material.label)]
    if not good:
        raise InputError("no usable spectra; set `corpus`, `structures` or `materials_project`")
    l3, l2 = np.array([edges.average_sites(sites) for _, sites in good]).swapaxes(0, 1)
    materials = [material for material, _ in good]
    return to_columns(Material, materials) | {
        "sites": np.array([len(sites) for _, sites in good]),
        "fermi": np.array([edges.mean_fermi_level(sites) for _, sites in good]),
        "ligand_holes": np.array(
            [labels.has_ligand_holes(Composition(m.formula)) for m in materials]
        ),
        "above_fermi": edges.ABOVE_FERMI,
        "l3": l3.astype(np.float32),
        "l2": l2.astype(np.float32),
        "total": (l3 + l2).astype(np.float32),
    }
