"""From the corpus's entries to one labelled spectrum for each material."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from cuvalence import storage
from cuvalence.core.errors import InputError
from cuvalence.core.records import members
from cuvalence.lab.corpus import edges, quality, shards
from cuvalence.lab.corpus.entries import Entry, Material, to_columns
from cuvalence.lab.pipeline.tables import Table
from cuvalence.storage import Arrays, PathLike


@dataclass(frozen=True)
class MaterialSpectra(Table):
    """One row for each material; `core.records.rows_of` selects some."""

    KIND: ClassVar[str] = "spectra"
    UNITS: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("above_fermi", "fermi"), "eV"),
        **dict.fromkeys(("l3", "l2", "total"), "edge step"),
    }

    # These are the fields of `entries.Material`, where they are described.
    material_id: np.ndarray
    formula: np.ndarray
    elements: np.ndarray
    source: np.ndarray
    known: np.ndarray
    mp_label: np.ndarray
    preset: np.ndarray
    structure_hash: np.ndarray
    family: np.ndarray
    label: np.ndarray
    label_rule: np.ndarray
    ligands: np.ndarray
    bonding: np.ndarray
    ligand_holes: np.ndarray
    is_cuprate: np.ndarray

    sites: np.ndarray  # how many were averaged
    fermi: np.ndarray  # their mean Fermi level, in eV on FEFF's axis
    # In edge steps against `above_fermi`, and NaN below the first computed energy.
    l3: np.ndarray
    l2: np.ndarray

    def __len__(self) -> int:
        return len(self.material_id)

    @property
    def above_fermi(self) -> np.ndarray:
        return edges.ABOVE_FERMI

    @property
    def total(self) -> np.ndarray:
        return self.l3 + self.l2

    def columns(self) -> Arrays:
        """The table as it is stored."""
        return members(self) | {"above_fermi": self.above_fermi, "total": self.total}

    def save(self, path: PathLike, settings: Mapping[str, Any] | None = None) -> None:
        storage.write(path, self.KIND, self.columns(), settings or {}, self.UNITS)


def checked(entries: Sequence[Entry]) -> list[Entry]:
    """Every site passed through the quality gate, and given an L2 if it has none."""
    return [
        replace(entry, sites=[edges.with_l2(quality.gated(site)) for site in entry.sites])
        for entry in entries
    ]


def averaged(entries: Sequence[Entry]) -> MaterialSpectra:
    """The average over each entry's good sites, of which it needs at least one."""
    sites = [entry.good_sites for entry in entries]
    l3, l2 = np.array(list(map(edges.average_sites, sites)), np.float32).swapaxes(0, 1)
    return MaterialSpectra(
        **to_columns(Material, [entry.material for entry in entries]),
        sites=np.array(list(map(len, sites))),
        fermi=np.array(list(map(edges.mean_fermi_level, sites))),
        l3=l3,
        l2=l2,
    )


def material_spectra(entries: Sequence[Entry]) -> MaterialSpectra:
    """The spectra of the checked entries that have a label and a good site."""
    usable = [e for e in entries if e.good_sites and not np.isnan(e.material.label)]
    if not usable:
        raise InputError("no usable spectra; set `corpus`, `structures` or `materials_project`")
    return averaged(usable)


def corpus_spectra(folder: PathLike) -> MaterialSpectra:
    """What the workflow's `labels`, `sites` and `spectra` stages make of a corpus folder."""
    from cuvalence.lab.corpus.labels import labelled  # imports pymatgen

    entries = shards.read_entries(shards.shards(folder))
    return material_spectra(checked([labelled(entry) for entry in entries]))
