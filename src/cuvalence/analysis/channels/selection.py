"""The user's own choice of data set and columns, which means the same in every format."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from numbers import Integral

import numpy as np

from cuvalence.core.errors import AmbiguousInput, InputError
from cuvalence.readers.scans import Channel, Scan

MOST_LISTED = 30


@dataclass(frozen=True)
class Selection:
    """Each is a name or a number from 1. Signals may be several, with commas."""

    dataset: str | None = None
    energy_column: str | None = None
    signal_column: str | None = None
    i0_column: str | None = None  # or "none"

    def __post_init__(self) -> None:
        for value in astuple(self):
            if not isinstance(value, str | Integral | None):
                raise InputError(f"cannot choose {value!r}; give a name, or a number from 1")

    @property
    def refuses_i0(self) -> bool:
        return str(self.i0_column or "").strip().lower() == "none"


def is_called(name: str, wanted: str) -> bool:
    """By the whole name or, in a path, by whole parts of it."""
    name, wanted = name.casefold(), wanted.strip().casefold()
    return name == wanted or f"/{wanted.strip('/')}/" in f"/{name}/"


def place_from_one(wanted: str, count: int) -> int | None:
    is_number = wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= count
    return int(wanted) - 1 if is_number else None


def find(scan: Scan, wanted: object) -> list[Channel]:
    """The channels of that name, or the one of that number."""
    text = str(wanted).strip()
    if found := _named(scan, text):
        return found
    if (place := place_from_one(text, len(scan.channels))) is not None:
        return [scan.channels[place]]
    raise InputError(f"no column {text!r}; {listing(scan)}")


def find_several(scan: Scan, wanted: object) -> list[Channel]:
    text = str(wanted).strip()
    return _named(scan, text) or [c for part in text.split(",") for c in find(scan, part)]


def _named(scan: Scan, wanted: str) -> list[Channel]:
    folded = wanted.casefold().strip("/")
    for is_match in (
        lambda c: c.name.casefold() == folded,
        lambda c: folded in map(str.casefold, c.aliases),
        lambda c: c.aliases and not wanted.isdecimal() and is_called(c.name, wanted),
    ):
        if folded and (found := list(filter(is_match, scan.channels))):
            return found
    return []


def with_chosen_i0(scan: Scan, scans: Sequence[Scan], selection: Selection) -> Scan:
    """The I0 that the user names may lie in another scan on the same energies."""
    wanted = str(selection.i0_column or "").strip()
    if not wanted or selection.refuses_i0 or wanted.isdecimal() or _named(scan, wanted):
        return scan
    alike = (s for s in scans if np.array_equal(s.channels[0].values, scan.channels[0].values))
    found = next(filter(None, (_named(other, wanted) for other in alike)), [])
    return replace(scan, channels=[*scan.channels, *found])


def column_names(scan: Scan) -> list[str]:
    """As they can be typed: a column with no name goes by its number."""
    return [channel.name or str(number) for number, channel in _filled(scan.channels)]


def listing(scan: Scan) -> str:
    filled = _filled(scan.channels[: 10 * MOST_LISTED])
    shown = [f"{number} {c.name[:80]!r}".removesuffix(" ''") for number, c in filled[:MOST_LISTED]]
    return f"the columns are {', '.join(shown)}{', ...' * (len(filled) > MOST_LISTED)}"


def ambiguous(scan: Scan, problem: str) -> AmbiguousInput:
    return AmbiguousInput(f"{problem}; {listing(scan)}", columns=column_names(scan))


def _filled(channels: Sequence[Channel]) -> list[tuple[int, Channel]]:
    numbered = enumerate(channels, 1)
    return [(n, c) for n, c in numbered if c.values.ndim > 1 or np.isfinite(c.values).any()]
