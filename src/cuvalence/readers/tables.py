"""Text files and spreadsheets as tables of numbers with column names."""

import csv
import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.readers import cells

DELIMITERS = ("\t", ";", "|", ",", None)  # None: any white space
COMMENT_MARKS = "#%!*/"
SHORTEST_TABLE = 2
ENERGY_NAME = re.compile(r"(?i)energ|\b(e|en|k?ev|hv|hnu|mono|eloss)\b")
MAX_UNPACKED_BYTES = 500_000_000
UNIT = re.compile(
    r"(?i)[(\[]?(k?ev|a\.? ?u\.?|arb.*|counts?(/s)?|cps|cts|[mμunp]?[asv]|hz|%|e-?|[-=]*|none)"
    r"[)\]]?"
)


@dataclass(frozen=True)
class Table:
    title: str
    names: list[str]  # "" where a column has none
    values: np.ndarray  # (rows, columns), NaN where a cell holds no number


def read_text(path: Path) -> list[Table]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text[:4096]:
        raise InputError("not UTF-8 text or a known format; export it as CSV (UTF-8), msa or hspy")
    scans = re.split(r"\n#S +(?=\d)", "\n" + text)[1:] if "#L " in text else []  # SPEC
    blocks = [(f"scan {scan.split()[0]}", "#S " + scan) for scan in scans] or [("", text)]
    return [table for title, block in blocks if (table := _parse(title, block.splitlines()))]


def read_xlsx(path: Path) -> list[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB; save it as CSV"
                )
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
            sheets = [(sheet.title, list(map(_as_line, sheet.values))) for sheet in book.worksheets]
        book.close()
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"not a readable workbook ({error}); save it again as xlsx") from error
    return [table for title, lines in sheets if (table := _parse(title, lines, ("\t",)))]


def _as_line(row: Sequence[object]) -> str:
    return "\t".join("" if cell is None else " ".join(str(cell).split()) for cell in row)


def _split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        parts = line.partition("#")[0].split()
    elif '"' in line:
        parts = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        parts = line.split(delimiter)
    return [cells.cleaned(part.partition(" #")[0]) for part in parts]


def _parse(
    title: str, lines: list[str], delimiters: Sequence[str | None] = DELIMITERS
) -> Table | None:
    body = [line for line in lines if (bare := line.lstrip()) and bare[0] not in COMMENT_MARKS]
    sample = body[len(body) // 3 :: max(1, len(body) // 8)]
    if len(body) < SHORTEST_TABLE:
        return None
    present = [d for d in delimiters if d is None or any(d in line for line in sample)] or [None]
    delimiter = max(present, key=lambda d: _fitness([line[:400] for line in sample], d))
    rows = [_split(line, delimiter) for line in sample]
    typical = max(reversed(rows), key=lambda row: sum(map(cells.is_number, row)))
    numeric = [i for i, cell in enumerate(typical) if cells.is_number(cell)]

    def is_data(row: list[str]) -> bool:
        expected = [row[i] for i in numeric if i < len(row)]
        return sum(map(cells.is_number, expected)) >= 2 and not any(map(cells.is_text, expected))

    if len(numeric) == 1:
        raise InputError("only one column of numbers; it needs energy and intensity")
    start = next((i for i, line in enumerate(body) if is_data(_split(line, delimiter))), None)
    if start is None:
        return None
    marks = cells.decimal_marks(cell for row in rows for cell in row if cells.is_number(cell))
    values = _numbers(body[start:], delimiter, marks)
    header = lines[: lines.index(body[start])]
    names = _names(header, delimiter, numeric, values.shape[1])
    if not any(names) and np.array_equal(
        values[0, numeric] - values[0, numeric[0]], range(len(numeric))
    ):
        values = (
            values[1:] if values[0, numeric[0]] in (0, 1) else values
        )  # columns named 0, 1, ...
    if (labels := _row_labels(body[start:], delimiter, numeric, names, marks)) is not None:
        energy = cells.to_numbers([names[i] for i in numeric], marks)
        return Table(title, ["energy", *labels], np.vstack([energy, values[:, numeric]]).T)
    if len(numeric) > 10 * len(values):  # the same, with the energies in the first row of data
        labels = [_split(line, delimiter)[0] if numeric[0] else "" for line in body[start:]]
        return Table(title, labels, values[:, numeric].T)
    return Table(title, names, values)


def _fitness(lines: list[str], delimiter: str | None) -> tuple[bool, int]:
    rows = [_split(line, delimiter) for line in lines]
    numbers = [sum(map(cells.is_number, row)) for row in rows]
    # A wrong delimiter cuts through numbers and leaves scraps such as "5;0".
    scraps = sum(
        bool(re.fullmatch(r"[-+\d.,;|\seE\"]+", c)) and cells.is_text(c) for r in rows for c in r
    )
    return 2 * sum(count >= 2 for count in numbers) >= len(rows), -scraps


def _numbers(lines: list[str], delimiter: str | None, marks: set[str]) -> np.ndarray:
    if marks == {"."}:
        try:
            return np.loadtxt(lines, delimiter=delimiter, ndmin=2)
        except ValueError:
            pass  # untidy, so cell by cell
    rows = [_split(line, delimiter) for line in lines]
    width = int(np.percentile([len(row) for row in rows], 90, method="higher"))
    # Between runs of spaces an empty cell leaves no trace, so a short row cannot be placed.
    rows = [row for row in rows if delimiter or len(row) >= width or width == 2]
    columns = zip(*(row[:width] + [""] * (width - len(row)) for row in rows), strict=True)
    return np.column_stack([cells.to_numbers(list(column), marks) for column in columns])


def _names(header: list[str], delimiter: str | None, numeric: list[int], width: int) -> list[str]:
    """Of the lines above the data with a cell for each column, the nearest that names them."""
    declared = dict(re.findall(r"(?im)^#\s*column\.(\d+)\s*:\s*(.*\S)", "\n".join(header)))  # XDI
    if declared:
        return [declared.get(str(number), "") for number in range(1, width + 1)]
    fitting = [
        names for line in header[-8:] if (names := _as_names(line, delimiter, numeric, width))
    ]

    def merit(names: list[str]) -> tuple[bool, bool]:
        words = [name for name in names if not UNIT.fullmatch(name)]
        # A line with numbers in it may be a damaged first row of data.
        return any(map(ENERGY_NAME.search, words)), bool(words) and not any(
            map(cells.is_number, words)
        )

    return max(reversed(fitting), key=merit, default=[""] * width)


def _as_names(line: str, delimiter: str | None, numeric: list[int], width: int) -> list[str] | None:
    bare = re.sub(rf"^ *(#L\b|[{COMMENT_MARKS}]+) *", "", line)
    with_units_attached = re.sub(r" +(?=[(\[])", "", bare)
    for names in (
        _split(bare, delimiter) if delimiter else [],
        re.split(r"\s{2,}|\t", bare.strip()),
        with_units_attached.split(),
        _split(bare, ","),
    ):
        fits = numeric[-1] < len(names) and not any(names[width:])
        if fits and sum(map(bool, names)) >= len(numeric) - 1 and not bare.startswith("--"):
            return [cells.cleaned(name) for name in names[:width]] + [""] * (width - len(names))
    return None


def _row_labels(
    lines: list[str], delimiter: str | None, numeric: list[int], names: list[str], marks: set[str]
) -> list[str] | None:
    """If the header holds the energies, each row is a spectrum: return their labels."""
    named = [names[i] for i in numeric if i < len(names) and cells.is_number(names[i])]
    if len(named) < max(20, len(numeric)):
        return None
    energy = cells.to_numbers(named, marks)
    is_energy = 500 < energy.min() < 930 and 950 < energy.max() < 3000
    return [_split(line, delimiter)[0] for line in lines] if is_energy else None
