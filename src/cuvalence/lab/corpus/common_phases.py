"""The table of Cu phases that people really measure."""

import csv
import math
from contextlib import suppress
from typing import NamedTuple

from cuvalence.core.errors import InputError
from cuvalence.lab.corpus.presets import PRESETS
from cuvalence.storage import PathLike


class CommonPhase(NamedTuple):
    preset: str
    weight: float  # how often it is measured, relative to the others of its state


def read_common_phases(path: PathLike) -> dict[str, CommonPhase]:
    with open(path, newline="", encoding="utf-8-sig", errors="replace") as table:
        rows = csv.DictReader(table, delimiter="\t", restval="")
        return dict(_phase(row, f"{path}, line {rows.line_num}") for row in rows)


def _phase(row: dict[str, str], place: str) -> tuple[str, CommonPhase]:
    with suppress(KeyError, ValueError):
        phase = CommonPhase(row["preset"].strip(), float(row["weight"]))
        if phase.preset in PRESETS and 0 <= phase.weight < math.inf:
            return row["material_id"].strip(), phase
    raise InputError(
        f"{place}: cannot use {list(row.values())}; separated by tabs, give a material_id, "
        f"a preset ({', '.join(PRESETS)}) and a weight of 0 or more"
    )
