"""Place spectra along a time, potential or temperature: from their names, or from a sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

import numpy as np

from cuvalence.analysis import numerals
from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import SeriesAxis

# For each quantity, its units as written, with the factor and offset that give the first of them.
# Where names hold several quantities, the first here that varies becomes the axis.
QUANTITIES: dict[str, dict[str, tuple[float, float]]] = {
    "potential": {"V": (1, 0), "mV": (1e-3, 0)},
    "temperature": {"K": (1, 0), "°C": (1, 273.15)},
    "time": {"s": (1, 0), "ms": (1e-3, 0), "min": (60, 0), "h": (3600, 0)},
}
SPELLINGS = {"v": "V", "mv": "mV", "C": "°C", "degC": "°C", "ºC": "°C", "℃": "°C", "oC": "°C"}
SPELLINGS |= {"sec": "s", "mins": "min", "hr": "h", "hrs": "h"}
UNITS = {*SPELLINGS, *(unit for units in QUANTITIES.values() for unit in units)}
# File names often spell -0.4 as m0p4.
NUMBER = re.compile(
    r"(?P<sign>[-−+]|(?<![A-Za-z])m)?(?P<digits>\d+(?:[.,p]\d+)?(?:e[-+]\d+)?)"
    rf"(?:[ _]?[(\[]?(?P<unit>{'|'.join(UNITS)})(?:(?=RHE|SHE|vs)|(?![^\W\d_])))?"
)
HEADING = re.compile(r"(?P<name>.*?)\s*(?:[(\[/]\s*(?P<unit>[^()\[\]/]+?)\s*[)\]]?)?")


@dataclass(frozen=True)
class Placement:
    axis: SeriesAxis  # a value for each spectrum; NaN where none is known
    rank: np.ndarray | None = None  # sorts the spectra as they were acquired; None if they are so


@dataclass(frozen=True)
class SpectrumName:
    file: Path
    label: str


@dataclass(frozen=True)
class _Number:
    magnitude: float
    sign: str
    unit: str
    before: str  # the rest of the name
    after: str


def named_by_units(axis: SeriesAxis) -> SeriesAxis:
    """Microscopes often give an axis its units and no name."""
    quantities = (name for name, units in QUANTITIES.items() if axis.units in units)
    return replace(axis, name=axis.name or next(quantities, "position" if axis.units else ""))


def from_names(names: Sequence[SpectrumName]) -> Placement | None:
    """From a number that varies among the spectra's labels or, failing that, their files' names."""
    stems = _stems(names)
    in_labels, in_stems = _numbers_in([name.label for name in names]), _numbers_in(stems)
    if found := _along_quantity(in_labels):
        return Placement(found.axis)  # columns stand in the order of their acquisition
    if found := _along_quantity(in_stems) or _along_counter(in_stems):
        return found
    found = _along_counter(in_labels) if len(set(stems)) == 1 else None
    return found and Placement(found.axis)


def from_sheet(cells: Sequence[Sequence[str]], names: Sequence[SpectrumName]) -> Placement:
    """From rows of two cells, under an optional heading such as "Potential (V)".

    The first cell names a spectrum: by its label or file, by the number in those, or by its count
    from 1, whichever places most. The rows are taken to be in the order of acquisition.
    """
    rows = [[cell.strip() for cell in row[:2]] for row in cells if len(row) > 1 and row[1].strip()]
    heading = rows.pop(0)[1] if rows and np.isnan(_value(rows[0][1])) else "axis"
    if not rows:
        raise InputError(
            "needs two columns: a file or spectrum, and its time, potential or the like"
        )
    for key, text in rows:
        if np.isnan(_value(text)):
            raise InputError(f"{text!r}, beside {key!r}, is not a number; put units in the heading")
    keys = [key.replace("\\", "/").removeprefix("'") for key, _ in rows]
    if len(set(keys)) < len(keys):
        raise InputError(f"lists {Counter(keys).most_common(1)[0][0]!r} twice; remove one")
    readings = [_rows_by_name(keys, names), *_rows_by_number(keys, names)]
    found = max(readings, key=lambda rows: (rows >= 0).sum())
    if (found < 0).all():
        example = names[0].label or names[0].file.name
        raise InputError(
            f"names none of the spectra; its first column needs names like {example!r}"
        )
    values = np.array([*(_value(text) for _, text in rows), np.nan])[found]
    parts = HEADING.fullmatch(heading)
    assert parts is not None  # every part of the pattern is optional
    axis = SeriesAxis(parts["name"] or "axis", values, parts["unit"] or "")
    return Placement(axis, np.where(found < 0, np.nan, found))


def _value(text: str) -> float:
    try:
        return numerals.number(text)
    except ValueError:
        return np.nan


def _rows_by_name(keys: list[str], names: Sequence[SpectrumName]) -> np.ndarray:
    """For each spectrum its row of the sheet, or -1."""
    row_of = {key: row for row, key in enumerate(keys)}

    def row(name: SpectrumName) -> int:
        parts = name.file.parts
        endings = ("/".join(parts[start:]).replace("//", "/") for start in range(len(parts)))
        aliases = (name.label, *endings, name.file.stem)
        return next((row_of[alias] for alias in aliases if alias and alias in row_of), -1)

    return np.array([row(name) for name in names])


def _rows_by_number(keys: list[str], names: Sequence[SpectrumName]) -> Iterator[np.ndarray]:
    """By the number in the names, and by the count from 1."""
    row_of = {_value(key): row for row, key in enumerate(keys)}
    if placement := from_names(names):
        yield np.array([row_of.get(number, -1) for number in placement.axis.values.tolist()])
    yield np.array([row_of.get(number + 1, -1) for number in range(len(names))])


def _stems(names: Sequence[SpectrumName]) -> list[str]:
    """The files' paths, less their suffixes and the folder that they share."""
    files = {name.file for name in names}
    folders = zip(*(file.parts[:-1] for file in files), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, folders)))
    stems = {file: "/".join([*file.parts[shared:-1], file.stem]) for file in files}
    return [stems[name.file] for name in names]


def _numbers_in(texts: Sequence[str]) -> list[Sequence[_Number]]:
    return list(map(_parsed, texts))


@lru_cache(100_000)  # a watched folder's names are all read again for each new file
def _parsed(text: str) -> tuple[_Number, ...]:
    def number(found: re.Match[str]) -> _Number:
        magnitude = _value(found["digits"].replace("p", "."))
        unit = SPELLINGS.get(found["unit"], found["unit"] or "")
        return _Number(
            magnitude, found["sign"] or "", unit, text[: found.start()], text[found.end() :]
        )

    return tuple(map(number, NUMBER.finditer(text)))


def _along_quantity(numbers: list[Sequence[_Number]]) -> Placement | None:
    return next(filter(None, (_along(quantity, numbers) for quantity in QUANTITIES)), None)


def _along(quantity: str, numbers: list[Sequence[_Number]]) -> Placement | None:
    units = QUANTITIES[quantity]
    of_quantity = [[number for number in name if number.unit in units] for name in numbers]
    for position in range(max(map(len, of_quantity), default=0)):
        rows = [row for row, name in enumerate(of_quantity) if len(name) > position]
        chosen = [of_quantity[row][position] for row in rows]
        unit = Counter(number.unit for number in chosen).most_common(1)[0][0]
        factors, offsets = np.array([units[number.unit] for number in chosen]).T
        factor, offset = units[unit]
        values = np.full(len(numbers), np.nan)
        values[rows] = _signed(chosen) * (factors / factor) + (offsets - offset) / factor
        if np.ptp(values[rows]) > 0:
            # Where nothing else tells the names apart, they hold no other record of the order.
            differ_in_nothing_else = len({(number.before, number.after) for number in chosen}) == 1
            are_distinct = len(np.unique(values[rows])) == len(rows)
            is_order = differ_in_nothing_else and are_distinct
            return Placement(SeriesAxis(quantity, values, unit), values if is_order else None)
    return None


def _along_counter(numbers: list[Sequence[_Number]]) -> Placement | None:
    """Names such as scan_1, scan_2, ... that differ in one bare number and nothing else."""
    for position in range(min(map(len, numbers), default=0)):
        chosen = [name[position] for name in numbers]
        values = _signed(chosen)
        if len({(n.before, n.unit, n.after) for n in chosen}) == 1 and np.ptp(values) > 0:
            return Placement(SeriesAxis("number", values), values)
    return None


def _signed(numbers: Sequence[_Number]) -> np.ndarray:
    """A hyphen that follows a word in every name joins and does not negate.

    So film-300K is positive, and so is scan-0.2V beside scan--0.2V or scan-m0p2V.
    """
    may_join = [number.sign == "-" and number.before[-1:].isalnum() for number in numbers]
    pairs = list(zip(numbers, may_join, strict=True))
    all_join = all(joins or number.before.endswith("-") for number, joins in pairs)
    is_negative = [n.sign in ("-", "−", "m") and not (joins and all_join) for n, joins in pairs]
    return np.where(is_negative, -1, 1) * [number.magnitude for number in numbers] + 0.0
