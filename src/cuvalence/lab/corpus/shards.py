"""HDF5 files of entries, and the folder of them that makes a corpus."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cuvalence import storage
from cuvalence.lab.corpus import quality
from cuvalence.lab.corpus.entries import Entry, Material, Neighbours, Site, from_columns, to_columns
from cuvalence.storage import Arrays, PathLike

UNITS = {
    **dict.fromkeys(("l3_energy", "l2_energy", "fermi"), "eV"),
    **dict.fromkeys(("l3_mu", "l2_mu"), "edge step"),
    **dict.fromkeys(("l3_norm", "l2_norm"), "angstrom^2"),
    **dict.fromkeys(("lattice", "distances"), "angstrom"),
    "bridge_angles": "degree",
    "d_count": "electrons",
    "cpu_seconds": "s",
}
CREDIT = "Structures: Materials Project (CC BY 4.0) unless `source` says otherwise. Spectra: FEFF."


def write_entries(
    path: PathLike,
    entries: Sequence[Entry],
    settings: Mapping[str, Any] | None = None,
    extra: Arrays | None = None,
) -> None:
    materials = to_columns(Material, [entry.material for entry in entries])
    sites = to_columns(Site, [site for entry in entries for site in entry.sites])
    neighbours = to_columns(Neighbours, [row for entry in entries for row in entry.neighbours])
    arrays = {
        **storage.grouped("materials", materials),
        **storage.grouped("sites", sites),
        **storage.grouped("neighbours", neighbours),
        **(extra or {}),
    }
    storage.write(path, "sites", arrays, {**(settings or {}), "credit": CREDIT}, UNITS)


def read_file(path: PathLike) -> list[Entry]:
    stored = storage.read(path, "sites")
    materials = from_columns(Material, stored.group("materials"))
    entries = {material.material_id: Entry(material, []) for material in materials}
    for site in from_columns(Site, stored.group("sites")):
        entries[site.material_id].sites.append(site)
    for row in from_columns(Neighbours, stored.group("neighbours")):
        entries[row.material_id].neighbours.append(row)
    return list(entries.values())


def read_entries(paths: Iterable[PathLike]) -> list[Entry]:
    """The entries of all files, merged."""
    return merged(entry for path in paths for entry in read_file(path))


def merged(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for each id, sorted. A later one wins, unless more of its Cu has no spectrum."""
    kept: dict[str, Entry] = {}
    for entry in entries:
        name = entry.material.material_id
        if name not in kept or _is_no_worse(entry, kept[name]):
            kept[name] = entry
    return [kept[name] for name in sorted(kept)]


def shards(folder: PathLike | None) -> list[Path]:
    return sorted(Path(folder).glob("shard-*.h5")) if folder else []


def append_shard(folder: PathLike, entries: Sequence[Entry]) -> Path | None:
    """Write the entries that add to the corpus as a new shard. Existing shards never change."""
    existing = shards(folder)
    held = {entry.material.material_id: entry for entry in read_entries(existing)}
    new = [entry for entry in entries if _adds_to(held.get(entry.material.material_id), entry)]
    if not new:
        return None
    number = int(existing[-1].stem.removeprefix("shard-")) + 1 if existing else 1
    path = Path(folder, f"shard-{number:04}.h5")
    write_entries(path, new)
    return path


def _adds_to(held: Entry | None, entry: Entry) -> bool:
    if not any(site.is_repeatable for site in entry.sites):
        return False
    return held is None or (_outcome(entry) != _outcome(held) and _is_no_worse(entry, held))


def _outcome(entry: Entry) -> tuple[str, str, bool, list[str]]:
    statuses = [site.status for site in entry.sites]
    return entry.material.structure_hash, entry.material.preset, entry.has_l2, statuses


def _is_no_worse(entry: Entry, than: Entry) -> bool:
    return quality.usable_share(entry) >= quality.usable_share(than)
