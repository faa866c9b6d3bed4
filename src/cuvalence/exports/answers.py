"""The table of answers: a row for each spectrum."""

import csv
import io
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence.analysis.batch import Answer, Batch
from cuvalence.core.errors import InputError
from cuvalence.core.result import NUMBERS, Prediction
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.states import FRACTIONS
from cuvalence.core.status import Status
from cuvalence.datasets.results import JointPrediction
from cuvalence.exports import publish, seal
from cuvalence.exports.table import Column, Table, cell, check_suffix, rounded, significant

MAIN_NUMBERS = ("oxidation_state", "low", "high", *FRACTIONS)
# The columns of release 0.2.0, whose tables have no seal.
UNSEALED_COLUMNS = {
    *("file", "oxidation_state", "low", "high", "cu0", "cu1", "cu2", "status", "spectrum"),
    *("closest", "notes", "median", "mode", "std", "corrected", "trees"),
}


def answers_table(batch: Batch) -> Table:
    def each(value: Callable[[Answer], Any]) -> list[Any]:
        values = ([value(answer)] * len(answer.labels) for answer in batch.answers)
        return [one for repeated in values for one in repeated]

    provenance, count = batch.settings.provenance, len(batch.rows)
    numbers = _numbers(batch)
    columns: dict[str, Column] = {
        "file": each(lambda answer: str(answer.file)),
        **{name: numbers.pop(name) for name in MAIN_NUMBERS},
        "status": [status for answer in batch.answers for status in answer.result.status.tolist()],
        "spectrum": [row.label for row in batch.rows],
    }
    later: dict[str, Column] = {
        **numbers,
        "closest": [names for answer in batch.answers for names in _closest(answer.result)],
        "notes": each(lambda answer: answer.result.notes),
        "version": [provenance.version] * count,
        "model": [provenance.model] * count,
        "options": [dict(provenance.options)] * count,
    }
    if batch.axis is not None:
        name = axis_column(batch.axis)
        name = f"axis_{name}" if name in {*columns, *later, "checksum"} else name
        columns[name] = significant(batch.axis.values, 13)
    return Table(columns | later)


def axis_column(axis: SeriesAxis) -> str:
    """Such as potential_V or temperature_C."""
    name = axis.name.lower() if axis.name.istitle() and len(axis.name) > 1 else axis.name
    units = re.sub("[µμ]", "u", axis.units).replace("%", "percent")
    return "_".join(re.findall(r"[^\W_]+", f"{name or 'index'} {units}")) or "axis"


def result_numbers(result: Prediction) -> dict[str, np.ndarray]:
    """Every number that the result has for each spectrum, under its column's name."""
    numbers = {name: getattr(result, name) for name in NUMBERS}
    if isinstance(result, JointPrediction):
        numbers["random_error"] = result.random_error
        for state, name in enumerate(FRACTIONS):
            numbers[f"{name}_random_error"] = result.fractions_random_error[..., state]
        numbers |= {name: getattr(result, name) for name in ("drift", "averaged", "fitted_alone")}
    if result.forest:
        numbers |= {name: a for name, a in vars(result.forest).items() if a is not None}
    return numbers


def check_answers_target(path: Path, overwrite: bool = False) -> None:
    check_suffix(path)
    publish.check_replaceable(path, overwrite or _is_unsealed_table(path))


def write_answers(path: Path, batch: Batch, overwrite: bool = False) -> Path | None:
    """As `publish`: an earlier table with answers that this one lacks is set aside.

    It stays where it is, and `InputError` is raised, if this one has no answer at all.
    """
    check_answers_target(path, overwrite)
    subject = os.getcwd()  # the rows name their files relative to it
    content = seal.sealed(answers_table(batch).encoded(path), subject)
    earlier = set() if overwrite or not path.exists() else _answered(_rows(path))
    codes = zip(batch.rows, batch.column("code").tolist(), strict=True)
    answered = {_key(str(row.file), row.label) for row, code in codes if code == Status.OK}
    if earlier and not answered:
        raise InputError(
            f"{path}: left as it was, since it holds answers and this run has none; "
            "--overwrite replaces it"
        )
    loses_nothing = not earlier or (earlier <= answered and publish.is_superseded(path, subject))
    return publish.write(path, content, keeps_earlier=not loses_nothing)


def _numbers(batch: Batch) -> dict[str, Column]:
    parts = [result_numbers(answer.result) for answer in batch.answers]
    columns: dict[str, Column] = {}
    for name, example in {name: array for part in parts for name, array in part.items()}.items():
        arrays = [
            part[name]
            if name in part
            else np.full((len(answer.labels), *example.shape[1:]), np.nan)
            for answer, part in zip(batch.answers, parts, strict=True)
        ]
        values = rounded(np.concatenate(arrays))
        is_list = values.ndim > 1  # the forest's trees
        columns[name] = [row[np.isfinite(row)].tolist() for row in values] if is_list else values
    return columns


def _closest(result: Prediction) -> list[list[str]]:
    if result.closest is None:
        return [[]] * result.code.size
    return [list(filter(None, names)) for names in result.closest.tolist()]


def _is_unsealed_table(path: Path) -> bool:
    """Edits to its cells would not show, so such a table is always set aside."""
    if not path.is_file() or path.stat().st_size > publish.LARGEST_RESULT:
        return False
    rows = _rows(path)
    return bool(rows) and {"file", "closest", "notes"} <= set(rows[0]) <= UNSEALED_COLUMNS


def _rows(path: Path) -> list[dict[str, Any]]:
    """Empty if the file is not a table."""
    try:
        text = path.read_bytes().decode()
        if path.suffix.lower() == ".csv":
            return list(csv.DictReader(io.StringIO(text, newline="")))
        return [dict(row) for row in json.loads(text)]
    except (ValueError, TypeError, RecursionError, csv.Error):
        return []


def _answered(rows: list[dict[str, Any]]) -> set[tuple[str, str]]:
    """A table of another kind counts whole."""
    kept = (row for row in rows if row.get("status", Status.OK.text) == Status.OK.text)
    return {_key(row.get("file") or "", row.get("spectrum") or "") for row in kept}


def _key(file: str, label: str) -> tuple[str, str]:
    return cell(file), cell(label)
