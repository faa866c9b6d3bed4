"""What the corpus knows of a material: its identity, its Cu sites' spectra and their neighbours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

import numpy as np

from cuvalence.core.states import STATES

OK = "ok"
NOT_CONVERGED = "SCF did not converge"
USER = "user"  # the source of a structure that is not the Materials Project's
STATE_CLASSES = (*(str(state.charge) for state in STATES), "mixed")


def _empty_row() -> np.ndarray:
    return np.empty(0, np.float32)


@dataclass(frozen=True)
class Material:
    material_id: str
    formula: str
    elements: str  # comma-separated
    source: str
    known: bool  # observed or predicted stable
    mp_label: float  # NaN where the Materials Project's rule finds no state
    preset: str
    structure_hash: str = ""  # tells an edited structure from the original; "" in format 1
    # The rest is assigned by `labels.labelled`, anew in each run of the workflow.
    family: str = ""
    label: float = np.nan  # NaN where no rule is trusted
    label_rule: str = ""
    ligands: str = ""  # the elements bonded to Cu, comma-separated
    bonding: str = ""  # "metal", "covalent" or "ionic"
    ligand_holes: bool = False
    is_cuprate: bool = False


@dataclass(frozen=True)
class Site:
    material_id: str
    index: int  # in the primitive cell
    multiplicity: int
    status: str  # OK, or why there is no usable spectrum
    settings: str  # JSON: the preset, the cards and the FEFF that ran them
    fermi: float = np.nan  # the L3 energy at which k = 0
    d_count: float = np.nan
    cpu_seconds: float = 0.0
    l3_norm: float = np.nan
    l2_norm: float = np.nan
    l3_energy: np.ndarray = field(default_factory=_empty_row)
    l3_mu: np.ndarray = field(default_factory=_empty_row)
    l2_energy: np.ndarray = field(default_factory=_empty_row)  # empty if FEFF did not run L2
    l2_mu: np.ndarray = field(default_factory=_empty_row)

    @property
    def is_repeatable(self) -> bool:
        """Whether FEFF would give the same again. A crash or a time limit may be the computer's."""
        return self.status in (OK, NOT_CONVERGED)


@dataclass(frozen=True)
class Neighbours:
    """The atoms round one Cu site, nearest first."""

    material_id: str
    index: int
    multiplicity: int
    elements: str  # one for each atom, comma-separated
    distances: np.ndarray
    bridge_angles: np.ndarray  # the widest Cu-X-Cu angle at each atom X; 0 if it joins no other Cu

    @property
    def symbols(self) -> np.ndarray:
        return np.array(self.elements.split(",") if self.elements else [], str)


@dataclass(frozen=True)
class Entry:
    material: Material
    sites: list[Site]
    neighbours: list[Neighbours] = field(default_factory=list)  # format 1 has none

    @property
    def good_sites(self) -> list[Site]:
        return [site for site in self.sites if site.status == OK]

    @property
    def has_l2(self) -> bool:
        return all(site.l2_mu.size for site in self.good_sites)


Record = TypeVar("Record", Material, Site, Neighbours)


def state_class(label: float) -> str:
    return str(int(label)) if float(label).is_integer() else "mixed"


def to_columns(kind: type[Record], records: Sequence[Record]) -> dict[str, np.ndarray]:
    """One array per field; fields that are arrays become rows padded with NaN."""
    columns = {}
    for column in fields(kind):
        values = [getattr(record, column.name) for record in records]
        if column.type is np.ndarray:
            rows = np.full((len(values), max(map(len, values), default=0)), np.nan, np.float32)
            for row, value in zip(rows, values, strict=True):
                row[: len(value)] = value
            columns[column.name] = rows
        else:
            columns[column.name] = np.array(values, dtype=column.type)
    return columns


def from_columns(kind: type[Record], columns: Mapping[str, np.ndarray]) -> list[Record]:
    """The inverse of `to_columns`. A field that has no column takes its default."""
    values: list[list[Any]] = [
        [row[~np.isnan(row)] for row in column] if column.ndim == 2 else column.tolist()
        for column in columns.values()
    ]
    return [kind(**dict(zip(columns, row, strict=True))) for row in zip(*values, strict=True)]
