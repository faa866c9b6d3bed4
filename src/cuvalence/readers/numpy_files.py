"""NumPy's npy and npz files. Arrays of Python objects are pickles, and are never loaded."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.readers import limits, trees
from cuvalence.readers.arrays import Array
from cuvalence.readers.scans import Contents

REMEDY = "save plain arrays with numpy.savez(file, energy=..., intensity=...)"


def read(path: Path) -> Contents:
    with limits.quietly_reading("NumPy file"):
        with path.open("rb") as file:
            start = file.read(256)
        if start.startswith(b"\x80") or (start.startswith(b"\x93NUMPY") and b"'|O'" in start):
            raise InputError(f"holds a pickle, which could run code; {REMEDY}")
        if start.startswith(b"PK"):
            found = _members(path)
        else:
            found = [Array("array", np.load(path, mmap_mode="r", allow_pickle=False))]
    return Contents(trees.scans_of(found, REMEDY))


def _members(path: Path) -> list[Array]:
    limits.check_unpacked_size(path, "save it as HDF5")
    found = []
    with np.load(path, allow_pickle=False) as archive:
        limits.check_limit(len(archive), limits.MAX_OBJECTS, "arrays", "stack them in one")
        for name in archive:
            with suppress(ValueError):  # pickled metadata, usually
                found.append(Array(name, np.asarray(archive[name])))
    return found
