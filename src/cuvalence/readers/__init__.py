"""Files as people have them, turned into `Spectrum` objects."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.readers import columns, datasets, microscope, tables
from cuvalence.readers.columns import ColumnChoice
from cuvalence.storage import PathLike

MAX_LOADED_VALUES = 1_000_000_000
MAX_TEXT_BYTES = 200_000_000
SPREADSHEET_SUFFIXES = {".xlsx", ".xlsm"}
TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".xy", ".asc", ".xdi", ".spec", ".xmu", ".nor"}
SUFFIXES = {*microscope.READERS, *SPREADSHEET_SUFFIXES, *TEXT_SUFFIXES}


def read(
    path: PathLike,
    *,
    energy_column: str | None = None,
    signal_column: str | None = None,
    i0_column: str | None = None,
    dataset: str | None = None,
    lazy: bool = False,
) -> Spectrum:
    """Read the data that cover the Cu edge, with energy in eV along the last axis.

    Columns and data sets are found automatically; the keywords override that by name or by number
    from 1, and `i0_column="none"` stops the division. With `lazy`, large data stay on disk.
    Raises `InputError` if the file cannot be used or holds several candidates.
    """
    choice = ColumnChoice(energy_column, signal_column, i0_column)
    try:
        found = read_all(Path(path), choice, dataset)
        if len(found) > 1:
            raise InputError(f"several data sets cover the Cu edge; {datasets.listing(found)}")
        return found[0] if lazy else loaded(found[0])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_all(path: Path, choice: ColumnChoice, dataset: str | None = None) -> list[Spectrum]:
    """Every data set that covers the Cu edge, each with the file's low-loss data if it has any."""
    return datasets.covering_edge(_contents(path, choice), dataset)


def read_low_loss(path: PathLike) -> Spectrum:
    try:
        return datasets.only_low_loss(_contents(Path(path), ColumnChoice()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def loaded(spectrum: Spectrum) -> Spectrum:
    """The same spectrum in memory."""
    if (
        not isinstance(spectrum.intensity, np.ndarray)
        and spectrum.intensity.size > MAX_LOADED_VALUES
    ):
        raise InputError(f"more than {MAX_LOADED_VALUES:,} values; use `cuvalence map`")
    low_loss = spectrum.low_loss and loaded(spectrum.low_loss)
    return replace(spectrum, intensity=np.asarray(spectrum.intensity), low_loss=low_loss)


def _contents(path: Path, choice: ColumnChoice) -> list[Spectrum]:
    suffix = path.suffix.lower()
    try:
        size = path.stat().st_size
        if not path.is_file() or size == 0:
            raise InputError("holds no spectra; check the path")
        if size > MAX_TEXT_BYTES and suffix not in microscope.BINARY_SUFFIXES:
            raise InputError(f"larger than {MAX_TEXT_BYTES // 10**6} MB; save it as hspy or HDF5")
        if suffix in microscope.READERS:
            return microscope.read(path)
        found = tables.read_xlsx(path) if suffix in SPREADSHEET_SUFFIXES else tables.read_text(path)
    except OSError as error:
        raise InputError(f"{error.strerror or error}; check the path") from error
    return columns.spectra_of_tables(found, choice)
