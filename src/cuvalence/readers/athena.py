"""Projects of Athena and Larch, as JSON or as a Perl dump. The Perl is matched, never run."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from cuvalence.core.errors import InputError
from cuvalence.readers import cells, limits
from cuvalence.readers.names import Quantity
from cuvalence.readers.scans import Channel, Scan

SIGNATURE = re.compile(r"Athena\sproject\sfile")
ASSIGNMENT = re.compile(r"(?m)^(?:@(args|x|y|i0|signal) *= *\(|\$(old_group) *=)")
# A quoted string, a bracket, or a bare word such as a number or `undef`.
TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[][(){};]|[^][(){};,=>\s'"]+""", re.S
)
ESCAPE = re.compile(r"\\x\{([0-9a-fA-F]{1,4})\}|\\(.)")


@dataclass(frozen=True)
class _Group:
    key: str
    settings: dict[str, str]
    arrays: dict[str, list[str]]


def read(text: str) -> list[Scan]:
    with limits.reading("Athena project"):
        groups = list(_json_groups(text) if text.lstrip().startswith("{") else _perl_groups(text))
    scans = [scan for group in groups if (scan := _scan(group))]
    if not scans:
        raise InputError("the Athena project has no μ(E) group; import the spectra into it")
    return scans


def _scan(group: _Group) -> Scan | None:
    settings, name = group.settings, group.settings.get("label") or group.key
    if settings.get("datatype") == "chi" or "1" in (
        settings.get("is_chi"),
        settings.get("is_diff"),
    ):
        return None
    arrays = {key: cells.floats(values) for key, values in group.arrays.items()}
    energy, absorption = arrays.pop("x", None), arrays.pop("y", None)
    if energy is None or absorption is None or len(energy) != len(absorption):
        raise InputError(f"the group {name!r} is incomplete; save the project again")
    # Athena keeps the energies as measured, and the user's calibration apart.
    shift = float(cells.floats([settings.get("bkg_eshift") or "0"])[0])
    notes = (f"Athena's energy shift of {shift:+g} eV applied",) if abs(shift) > 0 else ()
    channels = [
        Channel("energy", energy + shift if notes else energy, declared=Quantity.ENERGY),
        Channel("mu", absorption, declared=Quantity.ABSORPTION),
        *(Channel(key, values) for key, values in arrays.items() if len(values) == len(energy)),
    ]
    return Scan(name, channels, notes=notes)


def _json_groups(text: str) -> Iterator[_Group]:
    project = json.loads(text)
    for key in project.get("_____order") or [k for k in project if not k.startswith("_____")]:
        group = project[key]
        settings = {name: str(value) for name, value in group.get("args", {}).items()}
        arrays = {n: list(map(str, group[n])) for n in ("x", "y", "i0", "signal") if group.get(n)}
        yield _Group(str(key), settings, arrays)


def _perl_groups(text: str) -> Iterator[_Group]:
    group = None
    parts = ASSIGNMENT.split(text)
    for array, start, value in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        items = list(_items(value))
        if start:
            yield from filter(None, [group])
            group = _Group(items[0], {}, {})
        elif group and array == "args":
            group.settings.update(zip(items[::2], items[1::2], strict=False))
        elif group:
            group.arrays[array] = items
    yield from filter(None, [group])


def _items(text: str) -> Iterator[str]:
    """The members of a Perl list, up to its end. A nested list or hash counts as one, empty."""
    depth = 0
    for token in TOKEN.findall(text):
        if token in "[({":
            depth += 1
        elif token in "])};":
            depth -= 1
            if depth < 0:
                return
            yield from [""] * (depth == 0)
        elif depth == 0:
            yield _unquoted(token) if token[0] in "'\"" else token


def _unquoted(token: str) -> str:
    return ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), token[1:-1])
