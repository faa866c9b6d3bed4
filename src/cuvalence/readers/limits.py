"""How much a file may hold, and what becomes of one that is damaged."""

import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cuvalence.core.errors import InputError

MAX_TEXT_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000  # of a workbook or an npz file
MAX_SHEET_BYTES = 20_000_000  # of a sheet that describes other files
MAX_COLUMNS = 300_001
MAX_POINTS = 5_000_000  # rows of a table, or energies
MAX_CELLS = 20_000_000  # that must be read one by one
MAX_TABLED_VALUES = 50_000_000  # in the lists and tables of a binary file
MAX_SCANS = 20_000
MAX_OBJECTS = 50_000  # groups and arrays in one file
MAX_VALUES = 100_000_000_000  # in one array, even if it stays on disk
EAGER_BYTES = 400_000_000  # less than this loads quicker without Dask

# RosettaSciIO logs its doubts about optional metadata, which Python would print.
logging.getLogger("rsciio").addHandler(logging.NullHandler())


def check_limit(count: int, limit: int, things: str, remedy: str) -> None:
    if count > limit:
        raise InputError(f"more than {limit:,} {things}; {remedy}")


def check_unpacked_size(path: Path, remedy: str) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB; {remedy}")


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Around another library's parser, where a damaged file can raise anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"not a readable {kind} ({type(error).__name__}: {error}); it may be damaged or "
            "incomplete, so copy or export it again"
        ) from error


@contextmanager
def quietly_reading(kind: str) -> Iterator[None]:
    """The same, without the parser's warnings about styles and metadata."""
    with reading(kind), warnings.catch_warnings(action="ignore"):
        yield
