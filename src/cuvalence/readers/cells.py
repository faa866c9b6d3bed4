"""Cells of text as numbers, however their decimals and thousands are marked."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from cuvalence.core.errors import InputError

NUMBER = re.compile(r"[-+]?(\d+([.,'’ ]\d{3})*([.,]\d+|\.)?|[.,]\d+)([eEdD][-+]?\d+)?")
MISSING = re.compile(r"(?i)|[-–—.?]+|[-+]?(nan|inf\w*)|n/?a|null|none|#[\w/]+[!?]?")
ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # a decimal, or thousands


def split(line: str, delimiter: str | None) -> list[str]:
    """A line's cells, less any comment at its end. No delimiter means any white space."""
    if '"' in line and line.count('"') % 2 == 0:
        spaced = line if delimiter else line.replace("\t", " ").strip()
        with suppress(csv.Error):
            reader = csv.reader([spaced], delimiter=delimiter or " ", skipinitialspace=True)
            return list(map(cleaned, next(reader)))
    if delimiter is None:
        return list(map(cleaned, line.partition("#")[0].split()))
    return [cleaned(part.partition(" #")[0]) for part in line.split(delimiter)]


def cleaned(cell: str) -> str:
    """Without quotes or padding. A number loses its typographic forms; a label keeps them."""
    cell = cell.strip().strip("\"'").strip()
    if cell.isascii():
        return cell
    cell = cell.replace("\u200b", "").replace("\ufeff", "").strip()
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return cell if is_text(plain) else plain


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return not is_number(cell) and MISSING.fullmatch(cell) is None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell shows to be decimal marks."""
    marks = set()
    for cell in cells:
        found = re.findall("[.,]", cell)
        is_energy = re.match(r"9[0-6]\d[.,]", cell)
        if found and found.count(found[-1]) == 1 and (is_energy or not ONE_GROUP.fullmatch(cell)):
            marks.add(found[-1])
    return marks


def to_numbers(cells: list[str], marks: set[str]) -> np.ndarray:
    """One column as floats, with NaN for anything that is not a number."""
    numbers = [cell for cell in cells if is_number(cell)]
    marks = decimal_marks(numbers[:: max(1, len(numbers) // 200)]) or marks
    grouped = [cell for cell in numbers if ONE_GROUP.fullmatch(cell)] if not marks else []
    if grouped and sum(cell.isdigit() for cell in numbers) > len(numbers) / 50:
        raise InputError(f"{grouped[0]!r} may be a decimal or thousands; save it without grouping")
    table = {ord(c): "." if c in (marks or ".,") else None for c in ".,'’ "} | {100: "e", 68: "e"}
    try:
        return np.array([c.translate(table) if is_number(c) else "nan" for c in cells], float)
    except ValueError:
        raise InputError("a column mixes decimal points and commas; use one of them") from None


def floats(cells: list[str]) -> np.ndarray:
    """Numbers as a program writes them, with NaN for anything else."""
    try:
        return np.array(cells, float)
    except ValueError:
        return to_numbers(cells, {"."})
