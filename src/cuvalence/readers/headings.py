"""The names and units of a table's columns, from the lines above its numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cuvalence.readers import cells
from cuvalence.readers.names import ENERGY, words_of

SEARCHED_LINES = 12
COMMENT_MARK = re.compile(r"""^ *(#L\b|[^\w\s"'(\[,]+|'(?= ))""")
# "# Column.1: energy eV" in XDI, and its like.
NUMBERED = re.compile(r"(?i)\W{0,9}col(?:umn)?[ ._#]{0,3}(\d{1,6}) *[:=] *(\S.*)")
UNIT = re.compile(
    r"(?i)[(\[]?([km]?ev|a\.? ?u\.?|arb.*|counts?(/s)?|cps|cts|[mμµunp]?[asv]|hz|%|e-?|[-=]*|none)"
    r"[)\]]?"
)
# A space that lies inside a name: before its units, or before its second word.
INNER_SPACE = re.compile(r"(?i)(?<=\S) (?=[(\[*]|(energy|loss|current|time|yield|k?ev)\b)")


@dataclass(frozen=True)
class Heading:
    name: str = ""
    units: str = ""
    sample: str = ""  # from another row, as Origin's comments are


@dataclass(frozen=True)
class Layout:
    delimiter: str | None  # None: any white space
    numeric: tuple[int, ...]  # the columns that hold numbers
    measured: tuple[int, ...]  # some of those, which cannot be labels
    marks: set[str]  # the decimal marks in use


def headings_of(header: Sequence[str], layout: Layout, width: int) -> list[Heading]:
    """Of the lines above the data with a cell for each column, the nearest that names them."""
    if width <= layout.numeric[-1]:  # a block narrower than the rest
        layout = replace(layout, numeric=tuple(range(width)))
    numbered = {int(m[1]): m[2].strip() for line in header if (m := NUMBERED.match(line))}
    if len(numbered) > 1:
        start = 0 if 0 in numbered else 1
        return [Heading(numbered.get(number + start, "")) for number in range(width)]
    near = header[-SEARCHED_LINES:]
    rows = {i: row for i, line in enumerate(near) if (row := _as_names(line, layout, width))}
    best = max(reversed(rows), key=lambda i: _merit(rows[i]), default=None)
    if best is None or not _merit(rows[best])[0]:
        listed = [COMMENT_MARK.sub("", line).strip() for line in header[-width:]]
        if len(listed) == width > 2 and _names_energy(listed) and not re.search("[:=]", listed[0]):
            return list(map(Heading, listed))  # one name a line
    if best is None or not any(_merit(rows[best])):
        is_photoemission = any("binding energy" in line.lower() for line in near)
        return [Heading("binding energy" * is_photoemission), *[Heading()] * (width - 1)]
    names, units, samples = rows[best], [""] * width, [""] * width
    for i, line in enumerate(near):
        row = _delimited(line, layout, width) if layout.delimiter else rows.get(i)
        if not row or i == best:
            continue
        first = row[layout.numeric[0]]
        if i > best and first and UNIT.fullmatch(first):
            units = row
        elif i > best and not first:
            samples = [cell * (not UNIT.fullmatch(cell)) for cell in row]
        elif i == best - 1 and max(Counter(filter(None, names)).values(), default=0) > 1:
            samples = _spread_right(row) if sum(map(bool, row)) > 1 else samples
    return list(map(Heading, names, units, samples))


def _names_energy(names: Sequence[str]) -> bool:
    return any(ENERGY.search(words_of(name)) for name in names)


def _merit(names: list[str]) -> tuple[bool, bool, bool]:
    words = [name for name in names[:50] if not UNIT.fullmatch(name)]
    # A line with numbers in it may be a damaged first row of data.
    is_all_words = bool(words) and not any(map(cells.is_number, words))
    return _names_energy(words), is_all_words, not all(map(cells.is_number, names[:50]))


def _spread_right(row: list[str]) -> list[str]:
    """A title over a group of columns stands above the first of them."""
    for i in range(1, len(row)):
        row[i] = row[i] or row[i - 1]
    return row


def _delimited(line: str, layout: Layout, width: int) -> list[str] | None:
    row = cells.split(line, layout.delimiter)
    fits = len(row) > 1 and not any(row[width:]) and not line.startswith("#")
    return (row + [""] * width)[:width] if fits else None


def _as_names(line: str, layout: Layout, width: int) -> list[str] | None:
    for names in _ways_to_split(line, layout.delimiter, width):
        fits = layout.numeric[-1] < len(names) and not any(names[width:])
        if fits and sum(bool(name.strip("-=")) for name in names) >= len(layout.numeric) - 1:
            return [cells.cleaned(name) for name in names[:width]] + [""] * (width - len(names))
    names = cells.split(line, layout.delimiter)
    has_empty_columns = layout.delimiter and len(names) > width and not COMMENT_MARK.match(line)
    return names[:width] if has_empty_columns and _names_energy(names[:width]) else None


def _ways_to_split(line: str, delimiter: str | None, width: int) -> Iterator[list[str]]:
    bare = COMMENT_MARK.sub("", line).strip(" ")
    if delimiter:
        # The mark may be the delimiter after an empty cell, or the name of a column.
        readings = (line, bare) if line.lstrip(" ").startswith(delimiter) else (bare, line)
        yield from (cells.split(reading, delimiter) for reading in readings)
    bare = bare.strip()
    yield re.split(r"\s{2,}|\t", bare)
    yield cells.split(bare, None)
    yield from (cells.split(bare, other) for other in ",;|")
    yield from _fixed_width(bare, width)
    words = [word.replace("\0", " ") for word in INNER_SPACE.sub("\0", bare).split()]
    yield words
    if words and (len(words[0]) == 1 or words[0].endswith(":") or words[0] == "REM"):
        yield words[1:]  # after a mark such as Fortran's C


def _fixed_width(line: str, width: int) -> Iterator[list[str]]:
    """Names that fill fields of one size, so that a single space may part two of them."""
    for size in range(8, 41):
        if "  " in line and 0 < len(line) - (width - 1) * size <= size:
            for aligned in (line, line.rjust(width * size)):
                fields = [aligned[i * size : (i + 1) * size] for i in range(width)]
                on_left = all(f[-1] == " " for f in fields[:-1]) and all(
                    f[0] != " " for f in fields
                )
                if on_left or all(f[0] == " " != f[-1] for f in fields):
                    yield fields
