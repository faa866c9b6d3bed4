"""Excel workbooks, each sheet read as a table."""

from pathlib import Path
from typing import Any

import openpyxl

from cuvalence.readers import limits, tables
from cuvalence.readers.scans import Contents

LAST_ROW = 1_048_576  # of any sheet
DELIMITERS = ("\t",)


def read(path: Path) -> Contents:
    return Contents(tables.scans_of(sheets_of(path), DELIMITERS))


def sheets_of(path: Path) -> list[tuple[str, list[str]]]:
    """Each sheet's name, and its rows as lines of text."""
    with limits.quietly_reading("workbook"), path.open("rb") as file:
        limits.check_unpacked_size(path, "save it as CSV")
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        return _lines_of_sheets(book.worksheets)


def _lines_of_sheets(sheets: list[Any]) -> list[tuple[str, list[str]]]:
    found, cell_count = [], 0
    for sheet in sheets:
        sheet.reset_dimensions()  # or one far cell would make every row as wide as its own
        lines = []
        for number, row in enumerate(sheet.values, 1):
            cell_count += max(len(row), 1)
            limits.check_limit(number, LAST_ROW, "rows", "save it again from a spreadsheet")
            limits.check_limit(
                cell_count, limits.MAX_CELLS, "cells", "delete the unused rows and columns"
            )
            if row:
                texts = ["" if cell is None else " ".join(str(cell).split()) for cell in row]
                lines.append("\t".join(texts))
        found.append((sheet.title, lines))
    return found
