"""The table of answers, on the terminal and in CSV or JSON files."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cuvalence.core.errors import InputError, printable
from cuvalence.core.result import NUMBERS
from cuvalence.core.states import FRACTIONS
from cuvalence.storage import atomic

Row = dict[str, Any]

COLUMNS = ("file", *NUMBERS, "status", "spectrum", "closest", "notes")
FOREST_COLUMNS = ("median", "mode", "std", "corrected")
MOST_PRINTED = 2000


def is_result_table(path: Path) -> bool:
    """Whether an earlier run wrote this file."""
    if path.suffix.lower() not in {".csv", ".json"} or not path.is_file():
        return False
    with open(path, "rb") as file:
        return re.match(rb'file,oxidation_state,low,|\[\n\{"file": ', file.read(40)) is not None


def check_target(path: Path) -> None:
    if path.suffix.lower() not in {".csv", ".json"}:
        raise InputError(f"{path}: unknown kind of table; end the name in .csv or .json")
    if path.exists() and (path.is_dir() or path.stat().st_size > 0) and not is_result_table(path):
        raise InputError(f"{path}: exists and is not a cuvalence table; choose another --out")


def write_table(path: Path, rows: Sequence[Row]) -> None:
    columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
    with (
        atomic(path) as scratch,
        open(scratch, "w", newline="", encoding="utf-8", errors="replace") as file,
    ):
        if path.suffix.lower() == ".json":
            lines = (json.dumps({name: _plain(row.get(name)) for name in columns}) for row in rows)
            file.write("[\n" + ",\n".join(lines) + "\n]\n")
        else:
            writer = csv.writer(file)
            writer.writerow(columns)
            writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [plain for item in value if (plain := _plain(item)) is not None]
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 4)
    return value


def _cell(value: Any) -> Any:
    value = _plain(value)
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    # A spreadsheet would run text that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def readable(rows: Sequence[Row]) -> Iterator[str]:
    extra = [name for name in FOREST_COLUMNS if any(name in row for row in rows)]
    numbers = extra or FRACTIONS
    titles = extra or ["Cu(0)", "Cu(I)", "Cu(II)", "Cu(III)"]
    cells = [
        [
            "file",
            "state",
            "5-95% of trees" if extra else "90% interval",
            *titles,
            "status",
            "closest simulated",
        ]
    ]
    for row in rows[:MOST_PRINTED]:
        state, low, high, *others = (_shown(row.get(name)) for name in (*NUMBERS[:3], *numbers))
        name = row["file"] + (f" [{row['spectrum']}]" if row.get("spectrum") else "")
        closest = ", ".join(dict.fromkeys(text.split()[0] for text in row.get("closest", ())))
        cells.append(
            [
                printable(name),
                state,
                f"{low} to {high}" if low else "",
                *others,
                printable(row["status"]),
                closest,
            ]
        )
    # One long refusal should not push the last column off the screen.
    widths = [
        max(len(line[i]) for line in cells if line[1] or i == 0) for i in range(len(cells[0]))
    ]
    yield from ("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
    if len(rows) > MOST_PRINTED:
        yield f"... and {len(rows) - MOST_PRINTED} more; --out writes them all"
    by_file = dict.fromkeys((row["file"], note) for row in rows for note in row.get("notes", ()))
    counts, example = Counter(note for _, note in by_file), {note: file for file, note in by_file}
    files = len({row["file"] for row in rows})
    if counts:
        yield ""
    for note, count in counts.most_common(30):
        where = "" if count == files else f"{example[note]}: " if count == 1 else f"{count} files: "
        yield printable(f"{where}{note}")


def _shown(value: float | None) -> str:
    return "" if value is None or math.isnan(value) else f"{value:.2f}"
