"""Named columns as a plain CSV or JSON file."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.exports.seal import BLANK, sealed

SUFFIXES = (".csv", ".json")
SEAL_COLUMN = "checksum"  # filled in the last row only
FORMULA_STARTS = tuple("=+-@\t\r")
ROWS_AT_ONCE = 4096
DECIMALS = 4
Column = np.ndarray | Sequence[Any]  # of numbers, texts, or lists or mappings of them


@dataclass(frozen=True)
class Table:
    """NaN and None are empty cells."""

    columns: Mapping[str, Column]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def encoded(self, path: Path) -> bytes:
        """In the format that the path's suffix names."""
        check_suffix(path)
        return self.json() if path.suffix.lower() == ".json" else self.csv()

    def csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(map(cell, [*self.columns, SEAL_COLUMN]))
        for columns in self._blocks():
            cells = (part if is_numeric else map(cell, part) for part, is_numeric in columns)
            writer.writerows(zip(*cells, strict=True))
        return _finished(text.getvalue())

    def json(self) -> bytes:
        names = [*self.columns, SEAL_COLUMN]
        lines = (
            json.dumps(dict(zip(names, row, strict=True)))
            for columns in self._blocks()
            for row in zip(*(part for part, _ in columns), strict=True)
        )
        return _finished("[\n" + ",\n".join(lines) + "\n]\n")

    def _blocks(self) -> Iterator[list[tuple[Sequence[Any], bool]]]:
        """Some rows of each column as Python's own values, and whether those are numbers."""
        seals = [None] * (len(self) - 1) + [BLANK]
        for start in range(0, len(self), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            yield [_plain(column[rows]) for column in (*self.columns.values(), seals)]


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: unknown kind of table; end the name in .csv or .json")


def cell(value: Any) -> Any:
    """As a CSV file holds it. A spreadsheet would run text that starts like a formula."""
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    elif isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def rounded(values: np.ndarray) -> np.ndarray:
    """As states and fractions are written. Adding zero turns -0.0 into 0.0."""
    return values.astype(float).round(DECIMALS) + 0.0


def significant(values: np.ndarray, digits: int = 8) -> np.ndarray:
    """Rounded to so many digits of the largest."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    return values.astype(float).round(digits - 1 - int(np.floor(np.log10(largest)))) + 0.0


def _plain(column: Column) -> tuple[Sequence[Any], bool]:
    if not isinstance(column, np.ndarray):
        return column, False
    if column.dtype.kind != "f":
        return column.tolist(), False
    values = column.astype(object)
    values[~np.isfinite(column)] = None
    return values.tolist(), True


def _finished(text: str) -> bytes:
    return sealed(text.encode(errors="replace"))
