"""Crystal structures from CIF, POSCAR and JSON lines files."""

import gzip
import hashlib
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import spglib
from pymatgen.core import Composition, Structure

from cuvalence.core.errors import InputError
from cuvalence.lab.corpus.entries import USER
from cuvalence.lab.corpus.structure_files import structure_files
from cuvalence.storage import Arrays, PathLike

MAX_ATOMS = 2000
SYMMETRY_TOLERANCE = 0.05  # angstrom; relaxed cells are slightly off their true symmetry


@dataclass(frozen=True)
class Candidate:
    """A structure kept as plain lists, which is far quicker to plan with than pymatgen's."""

    material_id: str
    source: str
    known: bool  # observed or predicted stable
    lattice: list[list[float]]
    species: list[str]
    frac_coords: list[list[float]]
    mp_label: float | None = None  # as served by the Materials Project; NaN if it has none

    @property
    def composition(self) -> Composition:
        return Composition({symbol: self.species.count(symbol) for symbol in set(self.species)})

    def structure(self) -> Structure:
        return Structure(self.lattice, self.species, self.frac_coords)

    def structure_hash(self) -> str:
        """Changes with the atoms or the cell, but not with the name."""
        geometry = np.round([*self.lattice, *self.frac_coords], 5) + 0.0  # turns -0.0 into 0.0
        text = json.dumps([self.species, geometry.tolist()])
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def copper_sites(self) -> dict[int, int]:
        """The multiplicity of each inequivalent Cu site of this cell, by index.

        For planning, which must be quick and work without Lightshow.
        """
        symbols, kinds = np.unique(self.species, return_inverse=True)
        cell: Any = self.lattice, self.frac_coords, kinds.tolist()
        try:
            with warnings.catch_warnings(action="ignore"):
                symmetry = spglib.get_symmetry_dataset(cell, SYMMETRY_TOLERANCE)
        except spglib.SpglibError:
            symmetry = None
        orbits = symmetry.equivalent_atoms if symmetry else np.arange(len(kinds))
        return dict(Counter(orbits[symbols[kinds] == "Cu"].tolist()))

    def primitive(self) -> Structure:
        """The symmetrised primitive cell, which has the fewest inequivalent sites."""
        from pymatgen.symmetry.analyzer import SpacegroupAnalyzer

        return SpacegroupAnalyzer(self.structure(), SYMMETRY_TOLERANCE).find_primitive()


def to_arrays(candidates: Sequence[Candidate]) -> Arrays:
    return {
        "material_id": np.array([c.material_id for c in candidates], str),
        "origin": np.array([json.dumps([c.source, c.known, c.mp_label]) for c in candidates], str),
        "lattice": np.array([c.lattice for c in candidates]),
        "first_atom": np.cumsum([0, *(len(c.species) for c in candidates)]),
        "species": np.array([symbol for c in candidates for symbol in c.species], str),
        "frac_coords": np.array([xyz for c in candidates for xyz in c.frac_coords]),
    }


def from_arrays(arrays: Arrays) -> list[Candidate]:
    candidates = []
    for row in range(len(arrays["material_id"])):
        atoms = slice(*arrays["first_atom"][row : row + 2])
        source, known, mp_label = json.loads(arrays["origin"][row])
        geometry = arrays["lattice"][row], arrays["species"][atoms], arrays["frac_coords"][atoms]
        lattice, species, positions = (array.tolist() for array in geometry)
        name = str(arrays["material_id"][row])
        candidates.append(Candidate(name, source, known, lattice, species, positions, mp_label))
    return candidates


def from_structure(structure: Structure, material_id: str, source: str, known: bool) -> Candidate:
    if not structure.is_ordered:
        raise InputError("disordered (partial occupancies); give an ordered supercell")
    species = [site.specie.symbol for site in structure]
    cell, positions = structure.lattice.matrix.tolist(), structure.frac_coords.tolist()
    return _checked(Candidate(material_id, source, known, cell, species, positions))


def read_structures(paths: Iterable[PathLike]) -> tuple[list[Candidate], dict[str, str]]:
    """Return the usable structures, and the cause for each of the others by name."""
    candidates: dict[str, Candidate] = {}
    problems: dict[str, str] = {}
    for path in structure_files(paths):
        try:
            records = list(_records(path))
        except (OSError, EOFError, UnicodeError) as error:
            problems[str(path)] = f"unreadable: {error}"
            continue
        for name, line in records:
            try:
                candidate = _from_file(path) if line is None else _from_json(json.loads(line), name)
                if candidates.setdefault(candidate.material_id, candidate) != candidate:
                    raise InputError(f"another structure is called {candidate.material_id}; rename")
            except InputError as error:
                problems[name] = str(error)
            except OSError as error:
                problems[name] = f"unreadable: {error.strerror}"
            except Exception as error:  # pymatgen's parsers raise many types
                expected = "a CIF file (*.cif) or a POSCAR" if line is None else "one JSON object"
                problems[name] = f"unreadable: {type(error).__name__}: {error}; give {expected}"
    return list(candidates.values()), problems


def _records(path: Path) -> Iterator[tuple[str, str | None]]:
    if ".jsonl" not in path.suffixes:
        yield str(path), None
        return
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        yield from ((f"{path}:{n}", line) for n, line in enumerate(lines, 1) if line.strip())


def _from_file(path: Path) -> Candidate:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    with warnings.catch_warnings(action="ignore"):
        structure = Structure.from_str(text, "cif" if path.suffix.lower() == ".cif" else "poscar")
    name = f"{path.parent.name}-{path.name}" if path.name in {"POSCAR", "CONTCAR"} else path.name
    return from_structure(structure, re.sub(r"(?i)\.cif$", "", name), USER, known=True)


def _from_json(record: dict[str, Any], name: str) -> Candidate:
    material_id = str(record.get("material_id", Path(name).name))
    source = "Materials Project" if material_id.startswith(("mp-", "mvc-")) else USER
    known = bool(record.get("experimentally_observed")) or record.get("energy_above_hull") == 0
    if "species" not in record:
        structure = Structure.from_dict(record.get("structure", record))
        return from_structure(structure, material_id, source, known)
    geometry = record["lattice"], record["species"], record["frac_coords"]
    return _checked(Candidate(material_id, source, known, *geometry))


def _checked(candidate: Candidate) -> Candidate:
    if not all(isinstance(symbol, str) for symbol in candidate.species):
        raise InputError("disordered (partial occupancies); give an ordered supercell")
    if "Cu" not in candidate.species:
        raise InputError("contains no Cu")
    if len(candidate.species) > MAX_ATOMS:
        raise InputError(f"more than {MAX_ATOMS} atoms; give a smaller cell")
    shapes = np.shape(candidate.lattice), np.shape(candidate.frac_coords)
    if shapes != ((3, 3), (len(candidate.species), 3)):
        raise InputError("needs a 3 x 3 lattice and three coordinates for each atom")
    if not candidate.composition.valid:
        raise InputError("names an unknown element")
    return candidate
