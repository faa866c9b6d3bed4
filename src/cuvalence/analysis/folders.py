"""From the paths that a user gives to the files to read."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cuvalence.analysis.files import FOLDER_SUFFIXES, SUFFIXES
from cuvalence.storage import PathLike

HIDDEN = (".", "~$")  # the second marks the lock file of a spreadsheet that is open
MAP_RESULTS = "maps.h5"
# The first bytes of the tables and texts that this package writes.
OWN_RESULT = re.compile(
    rb"(\xef\xbb\xbf)?("  # a spreadsheet may add a byte-order mark, and change the separator
    rb"(file|reference).oxidation_state|(file.spectrum|spectrum|region).energy_eV.data.fit"
    rb"|region.pixels.oxidation_state|line.distance\w*.pixel_x|pixel_x.pixel_y.oxidation_state"
    rb'|\[\s*\{\s*"(file|reference)": |The oxidation state of Cu was)'
)


def files_in(paths: Iterable[PathLike], passed_over: Iterable[Path] = ()) -> list[Path]:
    """Files as given; for a folder or wildcard, its files of known kinds in natural order.

    This package's own results are left out, and from folders also the files `passed_over`. A path
    that yields nothing, and a subfolder that cannot be listed, stay in the list, so that reading
    them gives the cause.
    """
    given = [match for path in paths for match in expanded(Path(path))]
    unwanted = {os.path.abspath(path) for path in passed_over}
    found = []
    for path in [path for path in given if not _is_own_result(path)] or given:
        inside = _walk(path, {path.resolve()}) if _is_folder(path) else ()
        wanted = (file for file in inside if os.path.abspath(file) not in unwanted)
        found += sorted(wanted, key=natural_key) or [path]
    return found


def is_data_file(path: Path) -> bool:
    """Whether a run over its folder would read this file."""
    is_known = path.suffix.lower() in SUFFIXES and not path.name.startswith(HIDDEN)
    return is_known and not _is_own_result(path) and not _is_map_result(path)


def natural_key(path: Path) -> list[tuple[int, str]]:
    """Puts scan2 before scan10, so that a folder reads as a series."""
    parts = re.findall(r"([0-9]+)|([^0-9]+)", str(path))
    return [(int(digits or -1), text) for digits, text in parts]


def expanded(path: Path) -> list[Path]:
    """Windows shells leave wildcards to the program."""
    if os.path.lexists(path):
        return [path]
    pattern = str(path).replace("[", "[[]")  # as on Windows, only * and ? are wild
    return sorted(map(Path, glob.glob(pattern)), key=natural_key) or [path]


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and path.suffix.lower() not in FOLDER_SUFFIXES


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Linked folders are followed, each once."""
    try:
        paths = sorted(folder / name for name in os.listdir(folder) if not name.startswith(HIDDEN))
    except OSError:
        yield folder
        return
    for path in paths:
        if not _is_folder(path):
            is_dead_link = not os.path.exists(path)  # perhaps to a drive that is not mounted
            if is_data_file(path) or (is_dead_link and not path.suffix):
                yield path
        elif (target := path.resolve()) not in visited:
            visited.add(target)
            yield from _walk(path, visited)


def _is_map_result(path: Path) -> bool:
    """`cuvalence map` writes each quantity twice beside its HDF5 file, as TIFF and as hspy."""
    if path.suffix not in {".tif", ".hspy"}:
        return path.name == MAP_RESULTS and os.path.exists(path.with_name("oxidation_state.tif"))
    others = (path.with_name(MAP_RESULTS), path.with_suffix(".tif"), path.with_suffix(".hspy"))
    return all(map(os.path.exists, others))


def _is_own_result(path: Path) -> bool:
    if path.suffix.lower() not in {".csv", ".json", ".txt"} or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return OWN_RESULT.match(file.read(64)) is not None
    except OSError:
        return False  # reading it as data will name the cause
