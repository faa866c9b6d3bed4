"""The table of Cu phases that people really measure."""

import csv
from typing import NamedTuple

from cuvalence.storage import PathLike


class CommonPhase(NamedTuple):
    preset: str
    weight: float  # how often it is measured, relative to the others of its state


def read_common_phases(path: PathLike) -> dict[str, CommonPhase]:
    with open(path, newline="", encoding="utf-8-sig") as table:
        return {
            row["material_id"]: CommonPhase(row["preset"], float(row["weight"]))
            for row in csv.DictReader(table, delimiter="\t")
        }
