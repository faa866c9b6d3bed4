"""Tables of numbers in text, among whatever titles, comments and stray rows surround them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.readers import cells, limits
from cuvalence.readers.headings import COMMENT_MARK, Heading, Layout, headings_of
from cuvalence.readers.scans import Channel, Scan, looks_like_energy

DELIMITERS = ("\t", ";", "|", ",", None)
COMMENT_MARKS = "#%!*/@"
SPEC_SCAN = re.compile(r"\n#S +(?=\d)")
SPEC_MCA = re.compile(r"\n@A(?:.*\\ *\n)*.*")  # a detector's spectrum, over several lines
SCRAP = re.compile(r"[-+\d.,;|\seE\"]+")
SHORTEST_BLOCK = 5  # rows; fewer, above a longer block, belong to its header
MOST_STRAYS = 8
FEWEST_ENERGIES = 20  # in a row, for the spectra to lie in rows


@dataclass(frozen=True)
class _Block:
    """Rows of data with nothing between them."""

    header: list[str]
    lines: list[str]
    values: np.ndarray | None = None  # (rows, columns), if they are already known


def read(text: str) -> list[Scan]:
    limits.check_limit(text.count("\n"), limits.MAX_POINTS, "lines", "save it as HDF5")
    parts = SPEC_SCAN.split(SPEC_MCA.sub("", "\n" + text))[1:] if "#L " in text else []
    limits.check_limit(len(parts), limits.MAX_SCANS, "scans", "split the file")
    named = [(f"scan {part.split(maxsplit=1)[0]}", "#S " + part) for part in parts] or [("", text)]
    return scans_of([(name, part.split("\n")) for name, part in named], DELIMITERS)


def scans_of(
    sheets: Sequence[tuple[str, list[str]]], delimiters: Sequence[str | None]
) -> list[Scan]:
    """The tables in each named list of lines. Those with no table are passed over."""
    scans: list[Scan] = []
    has_one_column = False
    for name, lines in sheets:
        lines = [line for line in lines if line.strip(" \t,;")]
        _check_size(lines)
        layout = _layout(lines, delimiters)
        has_one_column |= len(layout.numeric) == 1
        if len(layout.numeric) > 1:
            scans += _joined(name, _blocks(lines, layout), layout)
    if scans:
        return scans
    if has_one_column:
        raise InputError("only one column of numbers; it needs energy and intensity")
    raise InputError("no table of numbers; it needs a column of energies and one of intensities")


def text_cells(lines: list[str], delimiters: Sequence[str | None]) -> list[list[str]]:
    """The cells of a sheet that need not hold numbers, split at what most of its lines share."""
    lines = [line for line in lines if line.strip(" \t,;") and not _is_comment(line)]
    _check_size(lines)
    shared = (d for d in delimiters if d is None or 2 * sum(d in x for x in lines) > len(lines))
    delimiter = next(shared, delimiters[-1])
    return [cells.split(line, delimiter) for line in lines]


def _check_size(lines: list[str]) -> None:
    longest = max(lines, key=len, default="")
    if len(longest) > limits.MAX_COLUMNS:
        columns = max(*map(longest.count, "\t;|,"), len(longest.split(None, limits.MAX_COLUMNS)))
        limits.check_limit(columns, limits.MAX_COLUMNS, "columns", "save it as HDF5")


def _check_cells(count: int) -> None:
    remedy = "save it as HDF5, or as plain numbers with decimal points and no gaps"
    limits.check_limit(count, limits.MAX_CELLS, "cells", remedy)


def _is_comment(line: str) -> bool:
    return line.lstrip()[:1] in COMMENT_MARKS


def _layout(lines: list[str], delimiters: Sequence[str | None]) -> Layout:
    """From a few lines of the later two thirds, where a header is least likely."""
    body = [line for line in lines if not _is_comment(line)]
    if len(body) < 2:
        return Layout(None, (), (), set())
    later = body[len(body) // 3 :: max(1, len(body) // 12)]
    numeric_first = [line for line in later if line.lstrip(' "')[:1].isdigit()]
    sample = numeric_first if len(numeric_first) > 1 else later
    present = [d for d in delimiters if d is None or any(d in line for line in sample)] or [None]
    delimiter = max(present, key=lambda d: _fitness([line[:400] for line in sample], d))
    rows = [cells.split(line, delimiter) for line in sample]
    patterns = Counter(tuple(i for i, c in enumerate(row) if cells.is_number(c)) for row in rows)
    numeric = max(patterns, key=lambda columns: (len(columns) > 1, patterns[columns], len(columns)))
    marks = cells.decimal_marks(c for row in rows for c in row[:200] if cells.is_number(c))
    distinct = {i: {row[i] for row in rows if i < len(row)} for i in numeric[:FEWEST_ENERGIES]}
    varying = tuple(i for i, values in distinct.items() if 2 * len(values) > len(rows))
    return Layout(delimiter, numeric, varying if len(varying) > 1 else tuple(distinct), marks)


def _fitness(lines: list[str], delimiter: str | None) -> tuple[bool, int]:
    rows = [cells.split(line, delimiter) for line in lines]
    others = [[cell for cell in row if not cells.is_number(cell)] for row in rows]
    has_pair = sum(len(row) - len(rest) >= 2 for row, rest in zip(rows, others, strict=True))
    # A wrong delimiter cuts through numbers and leaves scraps such as "5;0".
    scraps = sum(bool(SCRAP.fullmatch(c)) and cells.is_text(c) for rest in others for c in rest)
    return 2 * has_pair >= len(rows), -scraps


def _blocks(lines: list[str], layout: Layout) -> list[_Block]:
    def is_data(line: str) -> bool:
        row = [] if _is_comment(line) else cells.split(line, layout.delimiter)
        expected = [row[i] for i in layout.measured if i < len(row)]
        return any(map(cells.is_number, expected)) and not any(map(cells.is_text, expected))

    start = next((i for i, line in enumerate(lines) if is_data(line)), len(lines))
    if (values := _tidy_numbers(lines[start:], layout)) is not None:
        return [_Block(lines[:start], lines[start:], values)]
    _check_cells(len(layout.numeric) * len(lines))
    runs = [(flag, list(run)) for flag, run in groupby(lines, is_data)]
    shortest = min(SHORTEST_BLOCK, max((len(run) for flag, run in runs if flag), default=0))
    blocks: list[_Block] = []
    header: list[str] = []
    for flag, run in runs:
        if flag and len(run) >= shortest:
            if blocks and not any(map(_has_words, header)):
                blocks[-1].lines.extend(header + run)
            else:
                blocks.append(_Block(header, run))
            header = []
        elif flag and blocks and len(header) <= 2:  # real rows, between damaged ones
            blocks[-1].lines.extend(run)
            header = []
        else:
            header += run
    limits.check_limit(len(blocks), limits.MAX_SCANS, "blocks of numbers", "split the file")
    return blocks


def _has_words(line: str) -> bool:
    """False for a row of data with a damaged cell, which still begins with a number."""
    return not line.lstrip(' "')[:1].isdigit()


def _tidy_numbers(lines: list[str], layout: Layout) -> np.ndarray | None:
    """None unless every line is plain numbers, and no point could be marking thousands."""
    if not lines or (layout.marks != {"."} and any("." in line for line in lines)):
        return None
    try:
        return np.loadtxt(lines, delimiter=layout.delimiter, comments=None, ndmin=2)
    except ValueError:
        return None


def _joined(name: str, blocks: list[_Block], layout: Layout) -> list[Scan]:
    """Blocks under the same headings, or under none, continue one table."""
    groups: list[list[Scan]] = []
    for block in blocks:
        own = _layout(block.lines, [layout.delimiter]) if len(blocks) > 1 else layout
        scan = _scan(name, block, own if len(own.numeric) > 1 else layout)
        names = [channel.name for channel in scan.channels]
        before = [channel.name for channel in groups[-1][0].channels] if groups else []
        is_headed = any(channel.is_named_energy for channel in scan.channels)
        if len(names) != len(before) or (is_headed and names != before):
            groups.append([])
        groups[-1].append(scan)
    if len(blocks) == 1:
        return groups[0]
    titles = iter(_titles(blocks))
    return [_concatenated(group, [next(titles) for _ in group]) for group in groups]


def _titles(blocks: list[_Block]) -> list[str]:
    """For each block, the line of its header that tells it from the others."""
    seen = Counter(line for block in blocks for line in set(block.header))
    depth = min(len(block.header) for block in blocks[1:]) if blocks[1:] else 0
    own = ([line for line in block.header[-depth:] if seen[line] == 1] for block in blocks)
    return [COMMENT_MARK.sub("", lines[0]).strip(" \t,;")[:80] if lines else "" for lines in own]


def _concatenated(parts: list[Scan], titles: list[str]) -> Scan:
    def joined(columns: Iterator[tuple[Channel, ...]]) -> list[Channel]:
        return [replace(c[0], values=np.concatenate([p.values for p in c])) for c in columns]

    channels = joined(zip(*(part.channels for part in parts), strict=True))
    texts = joined(zip(*(part.texts for part in parts), strict=False))
    if len(parts) == 1:
        return replace(parts[0], name=f"{parts[0].name} {titles[0]}".strip())
    lengths = [len(part.channels[0].values) for part in parts]
    title = Channel("scan", np.repeat(np.array(titles, object), lengths))
    return Scan(parts[0].name, channels, [*texts, title])


def _scan(name: str, block: _Block, layout: Layout) -> Scan:
    values = block.values if block.values is not None else _tidy_numbers(block.lines, layout)
    lines, words = block.lines, dict[int, np.ndarray]()
    if values is None:
        lines, values, words = _untidy_numbers(lines, layout)
    if transposed := _spectra_in_rows(name, block.header, lines, values, layout):
        return transposed
    first, last = _count_strays(values), len(values) - _count_strays(values[::-1])
    headings = headings_of(block.header, layout, values.shape[1])
    if first and len(set(headings)) < len(headings):  # the strays may be numbers used as names
        headings = headings_of(block.header + lines[:first], layout, values.shape[1])
    samples = Counter(heading.sample for heading in headings)
    columns = np.ascontiguousarray(values[first:last].T)
    channels = [_channel(h, column, samples) for h, column in zip(headings, columns, strict=True)]
    texts = [Channel(headings[i].name, column[first:last]) for i, column in words.items()]
    return Scan(name, channels, texts)


def _channel(heading: Heading, values: np.ndarray, samples: Counter[str]) -> Channel:
    if not heading.sample:
        return Channel(heading.name, values, units=heading.units)
    is_unique = samples[heading.sample] == 1
    name = heading.sample if is_unique else f"{heading.sample} {heading.name}"
    return Channel(
        name, values, (heading.name, heading.sample), heading.units, sample=heading.sample
    )


def _untidy_numbers(
    lines: list[str], layout: Layout
) -> tuple[list[str], np.ndarray, dict[int, np.ndarray]]:
    """Cell by cell: the lines that could be placed, their numbers, and the columns of words."""
    rows = [cells.split(line, layout.delimiter) for line in lines]
    usual = int(np.percentile([len(row) for row in rows], 90, method="higher"))
    width = max(usual, layout.numeric[-1] + 1)
    _check_cells(width * len(rows))
    # Between runs of spaces an empty cell leaves no trace, so a short row cannot be placed.
    if not layout.delimiter and usual > 2:
        lines = [line for line, row in zip(lines, rows, strict=True) if len(row) >= usual]
        rows = [row for row in rows if len(row) >= usual]
    columns = list(zip(*(row[:width] + [""] * (width - len(row)) for row in rows), strict=True))
    values = np.column_stack([cells.to_numbers(list(column), layout.marks) for column in columns])
    gaps = np.flatnonzero(np.isnan(values).any(axis=0)).tolist()
    words = {i: np.array(columns[i], object) for i in gaps if _holds_labels(columns[i])}
    values[:, list(words)] = np.nan
    return lines, values, words


def _holds_labels(column: Sequence[str]) -> bool:
    """A few names, many times over; some of them may be numbers."""
    repeated = {name: n for name, n in Counter(column).items() if name and n >= SHORTEST_BLOCK}
    return sum(repeated.values()) > 0.9 * len(column) and any(map(cells.is_text, repeated))


def _count_strays(values: np.ndarray) -> int:
    """How many of the first rows are not data, since they break the energies' order."""
    steps = np.diff(values[: 3 * MOST_STRAYS, :FEWEST_ENERGIES], axis=0)
    if len(steps) < 2 * MOST_STRAYS:
        return 0
    onward = steps * np.sign(steps[-1])
    for column in np.flatnonzero((onward[MOST_STRAYS:] > 0).all(axis=0)):
        first, rest = onward[:MOST_STRAYS, column], values[MOST_STRAYS:-MOST_STRAYS, column]
        is_stray = ~(first > 0) | (first > np.fmax.reduce(rest) - np.fmin.reduce(rest))
        if is_stray.any() and looks_like_energy(rest):
            return int(np.flatnonzero(is_stray)[-1]) + 1
    return 0


def _spectra_in_rows(
    name: str, header: list[str], lines: list[str], values: np.ndarray, layout: Layout
) -> Scan | None:
    """If the energies run along the first row or the header, each other row is a channel."""
    if len(layout.numeric) < FEWEST_ENERGIES or any(map(looks_like_energy, values.T[:3])):
        return None
    for line in [lines[0], *header[:-4:-1]]:
        row = cells.split(
            COMMENT_MARK.sub("", line) if _is_comment(line) else line, layout.delimiter
        )
        energy = cells.to_numbers(row[: values.shape[1]], layout.marks)
        columns = np.flatnonzero(np.isfinite(energy))
        is_far_wider = line is lines[0] and len(columns) > 10 * len(lines)
        if len(columns) >= FEWEST_ENERGIES and (looks_like_energy(energy) or is_far_wider):
            limits.check_limit(len(lines), limits.MAX_COLUMNS, "spectra", "save it as HDF5")
            labels = [cells.split(x[:400], layout.delimiter)[0] * bool(columns[0]) for x in lines]
            channels = list(map(Channel, labels, values[:, columns]))[line is lines[0] :]
            return Scan(name, [Channel("energy", energy[columns]), *channels])
    return None
