"""Files as people have them, turned into named channels. Their content decides the format."""

import gzip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from cuvalence.core.errors import InputError
from cuvalence.readers import athena, igor, limits, msa, tables
from cuvalence.readers.scans import Contents, Scan

FOLDER_SUFFIXES = frozenset({".zspy"})
# The module that reads each binary format. They are imported on demand, to start quickly.
BINARY_READERS = {
    **dict.fromkeys((".dm3", ".dm4", ".ser", ".emi", ".zspy"), "microscope"),
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".nxs", ".nx", ".stxm", ".hspy", ".emd"), "hdf5"),
    **dict.fromkeys((".npy", ".npz"), "numpy_files"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
}
SIGNATURES = {b"\x89HDF": "hdf5", b"\x93NUM": "numpy_files"}
TEXT_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".dat", ".xy", ".asc", ".xdi", ".spec", ".xmu", ".nor"),
    *(".msa", ".ems", ".emsa", ".itx", ".prj"),
}
# What a folder is searched for. An emi file only lists the ser files beside it.
SUFFIXES = frozenset({*BINARY_READERS, *TEXT_SUFFIXES} - {".emi"})
CONTROL = re.compile(r"[\0-\x08]")  # characters that no text has many of
GZIP = b"\x1f\x8b"
# Among mere digits a label is too short to tell code pages apart, and "25°C" would be Chinese.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


def read_contents(path: Path) -> Contents:
    with _opening():
        if module := _binary_format(path):
            return import_module(f"{__name__}.{module}").read(path)
        return Contents(scans_in_text(_text_of(path)))


def read_cells(path: Path) -> list[list[str]]:
    """The rows of a small sheet of words and numbers, in text or a workbook, less its comments."""
    with _opening():
        limits.check_limit(path.stat().st_size, limits.MAX_SHEET_BYTES, "bytes", "shorten it")
        if _binary_format(path) != "workbook":
            return tables.text_cells(_text_of(path).split("\n"), tables.DELIMITERS)
        from cuvalence.readers import workbook

        first_filled = next((lines for _, lines in workbook.sheets_of(path) if lines), [])
        return tables.text_cells(first_filled, workbook.DELIMITERS)


def scans_in_text(text: str) -> list[Scan]:
    for module in (athena, igor, msa):
        if module.SIGNATURE.search(text[:2000]):
            gaps = sum(map(text.count, ", \t\n"))
            limits.check_limit(gaps, limits.MAX_CELLS, "numbers and spaces", "save it as HDF5")
            return module.read(text)
    return tables.read(text)


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{error.strerror}; check the path") from error
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror or error}") from error


def _binary_format(path: Path) -> str | None:
    """The module that reads it, or None for text."""
    suffix, size = path.suffix.lower(), path.stat().st_size
    if path.is_dir():
        if any(path.iterdir()) and suffix in FOLDER_SUFFIXES:
            return BINARY_READERS[suffix]
        raise InputError("is a folder that holds no files of a known kind; name the file itself")
    if size == 0:
        raise InputError("is empty, so it holds no spectra; copy or export it again")
    with path.open("rb") as file:
        return SIGNATURES.get(file.read(4)) or BINARY_READERS.get(suffix)


def _text_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    _check_text_size(path.stat().st_size)
    content = path.read_bytes()
    if content.startswith(GZIP):
        with limits.reading("gzip file"), gzip.open(path) as file:
            content = file.read(limits.MAX_TEXT_BYTES + 1)
        _check_text_size(len(content))
    decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=100).best()
    if decoded is None or len(CONTROL.findall(str(decoded)[:4096])) > 8:
        raise InputError("neither text nor a known format; export it as CSV, xlsx, msa or HDF5")
    return str(decoded).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _check_text_size(size: int) -> None:
    if size > limits.MAX_TEXT_BYTES:
        megabytes = limits.MAX_TEXT_BYTES // 10**6
        raise InputError(f"text larger than {megabytes} MB; save it as hspy or HDF5")
