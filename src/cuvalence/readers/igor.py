"""Igor text: blocks of waves, and the `SetScale` commands that calibrate them."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.readers import cells, limits, trees
from cuvalence.readers.arrays import Array
from cuvalence.readers.scans import Scan

SIGNATURE = re.compile(r"\A\s*IGOR\s*\n")
DIMENSIONS = "xyzt"
NAME = re.compile(r"'([^'\n]*)'|([^\s,']+)")
FLAG = re.compile(r"\s*/(\w)(?:\s*=\s*(\([^)]*\)|\d+))?")
SET_SCALE = re.compile(
    r"(?i)SetScale *(?:/([IP]))?[ \t]+([xyzt])[ ,]+([^ ,;]+)[ ,]+([^ ,;]+)[ ,]+"
    r'(?:"([^"]{0,99})"[ ,]*)?([^;]+)'
)


def read(text: str) -> list[Scan]:
    waves: dict[str, Array] = {}
    blocks = re.split(r"(?im)^[ \t]*WAVES\b", text)[1:]
    limits.check_limit(len(blocks), limits.MAX_OBJECTS, "waves", "save fewer in one file")
    for block in blocks:
        declaration, _, rest = block.partition("\n")
        parts = re.split(r"(?im)^[ \t]*(?:BEGIN|END)[ \t]*$", rest, maxsplit=2)
        if len(parts) < 3:
            raise InputError("a wave has no BEGIN or END; the file is incomplete, so save it again")
        for name, values in _waves(declaration, parts[1]):
            waves[name.lower()] = Array(name, values)
        for command in parts[2].split("\n"):
            for scale in SET_SCALE.finditer(command):
                for name in {name.lower() for name in _names(scale[6])} & waves.keys():
                    waves[name] = _scaled(waves[name], scale)
    return trees.scans_of(list(waves.values()), "set its x scaling, or save its energy wave too")


def _names(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in NAME.findall(text)]


def _waves(declaration: str, body: str) -> Iterator[tuple[str, np.ndarray]]:
    flags, position = {}, 0
    while flag := FLAG.match(declaration, position):
        flags[flag[1].upper()], position = flag[2], flag.end()
    names = _names(declaration[position:])
    if not names or flags.keys() & {"T", "C"}:  # text or complex
        return
    shape = [int(size) for size in re.findall(r"\d{1,12}", flags.get("N") or "") if int(size)]
    if len(names) > 1:  # side by side; a shorter wave leaves its cells empty
        rows = [line.removeprefix("\t").split("\t") for line in body.split("\n") if line.strip()]
        if any(len(row) != len(names) for row in rows):
            rows = [" ".join(row).split() for row in rows]
        if any(len(row) != len(names) for row in rows):
            raise InputError(f"the waves {names[0]!r} to {names[-1]!r} have unequal rows")
        for name, column in zip(names, zip(*rows, strict=True), strict=False):
            yield name, cells.floats([cell for cell in column if cell.strip()])
        return
    values = cells.floats(body.split())
    if len(shape) > len(DIMENSIONS) or (shape and math.prod(shape) != len(values)):
        raise InputError(f"the wave {names[0]!r} has {len(values)} values for the shape {shape}")
    if len(shape) > 1:  # written row by row, a layer at a time
        values = values.reshape(*shape[:1:-1], *shape[:2]).T.swapaxes(0, 1)
    yield names[0], values


def _scaled(wave: Array, command: re.Match[str]) -> Array:
    mode, letter = (command[1] or "").upper(), command[2].lower()
    dimension = DIMENSIONS.index(letter)
    if dimension >= wave.data.ndim:
        return wave
    size = wave.data.shape[dimension]
    start, other = cells.floats([command[3], command[4]]).tolist()
    # The second number is the step with /P, the last value with /I, and else the one beyond it.
    step = other if mode == "P" else (other - start) / max(size - (mode == "I"), 1)
    axis = Array(letter, start + step * np.arange(size), units=command[5] or "")
    return replace(wave, axes={**wave.axes, dimension: axis})
