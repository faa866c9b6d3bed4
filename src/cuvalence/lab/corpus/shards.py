"""Materials with their site spectra, and the HDF5 shards that hold them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from cuvalence import storage
from cuvalence.storage import Arrays, PathLike

OK = "ok"
UNITS = {
    "l3_energy": "eV",
    "l2_energy": "eV",
    "fermi": "eV",
    "lattice": "angstrom",
    "l3_mu": "edge step",
    "l2_mu": "edge step",
    "l3_norm": "angstrom^2",
    "l2_norm": "angstrom^2",
    "d_count": "electrons",
    "cpu_seconds": "s",
}
CREDIT = "Structures: Materials Project (CC BY 4.0) unless `source` says otherwise. Spectra: FEFF."


def _no_curve() -> np.ndarray:
    return np.empty(0, np.float32)


@dataclass(frozen=True)
class Material:
    material_id: str
    formula: str
    elements: str  # comma-separated
    family: str
    source: str
    known: bool  # observed or predicted stable
    mp_label: float  # NaN where the Materials Project's rule finds no state
    label: float  # NaN where no rule is trusted
    label_rule: str
    preset: str


@dataclass(frozen=True)
class Site:
    material_id: str
    index: int
    multiplicity: int
    status: str  # OK, or why there is no usable spectrum
    settings: str  # JSON: the preset and the cards that were run
    fermi: float = np.nan  # the L3 energy at which k = 0
    d_count: float = np.nan
    cpu_seconds: float = 0.0
    l3_norm: float = np.nan
    l2_norm: float = np.nan
    l3_energy: np.ndarray = field(default_factory=_no_curve)
    l3_mu: np.ndarray = field(default_factory=_no_curve)
    l2_energy: np.ndarray = field(default_factory=_no_curve)  # empty if FEFF did not run L2
    l2_mu: np.ndarray = field(default_factory=_no_curve)


@dataclass(frozen=True)
class Entry:
    material: Material
    sites: list[Site]


Record = TypeVar("Record", Material, Site)
STATE_CLASSES = ("0", "1", "2", "mixed")


def state_class(label: float) -> str:
    return str(int(label)) if float(label).is_integer() else "mixed"


def to_columns(kind: type[Record], records: Sequence[Record]) -> Arrays:
    """One array per field; curves become rows padded with NaN."""
    columns: Arrays = {}
    for column in fields(kind):
        values = [getattr(record, column.name) for record in records]
        if column.type is np.ndarray:
            rows = np.full((len(values), max(map(len, values), default=0)), np.nan, np.float32)
            for row, curve in zip(rows, values, strict=True):
                row[: len(curve)] = curve
            columns[column.name] = rows
        else:
            columns[column.name] = np.array(values, dtype=column.type)
    return columns


def from_columns(kind: type[Record], columns: Arrays) -> list[Record]:
    values: list[list[Any]] = [
        [row[~np.isnan(row)] for row in column] if column.ndim == 2 else column.tolist()
        for column in (columns[f.name] for f in fields(kind))
    ]
    return [kind(*record) for record in zip(*values, strict=True)]


def write_entries(
    path: PathLike,
    entries: Sequence[Entry],
    settings: Mapping[str, Any],
    extra: Arrays | None = None,
) -> None:
    materials = to_columns(Material, [entry.material for entry in entries])
    sites = to_columns(Site, [site for entry in entries for site in entry.sites])
    arrays = (
        storage.grouped("materials", materials) | storage.grouped("sites", sites) | (extra or {})
    )
    storage.write(path, "sites", arrays, {**settings, "credit": CREDIT}, UNITS)


def read_entries(paths: Iterable[PathLike]) -> list[Entry]:
    """Entries of all files, sorted by id; a later file replaces an earlier one's material."""
    entries: dict[str, Entry] = {}
    for path in paths:
        stored = storage.read(path, "sites")
        for material in from_columns(Material, stored.group("materials")):
            entries[material.material_id] = Entry(material, [])
        for site in from_columns(Site, stored.group("sites")):
            entries[site.material_id].sites.append(site)
    return [entries[material_id] for material_id in sorted(entries)]


def shards(folder: PathLike | None) -> list[Path]:
    return sorted(Path(folder).glob("shard-*.h5")) if folder else []


def append_shard(folder: PathLike, entries: Sequence[Entry]) -> Path | None:
    """Add the entries that the folder lacks as a new shard; existing shards never change."""
    existing = shards(folder)
    held = {(e.material.material_id, e.material.preset) for e in read_entries(existing)}
    new = [e for e in entries if (e.material.material_id, e.material.preset) not in held]
    if not new:
        return None
    number = int(existing[-1].stem.removeprefix("shard-")) + 1 if existing else 1
    path = Path(folder, f"shard-{number:04}.h5")
    write_entries(path, new, {})
    return path
