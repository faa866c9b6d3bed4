"""Dataclasses whose arrays share their first axis, treated as tables."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

Record = TypeVar("Record", bound=Any)
SHARED = {"shared": True}  # the metadata of a member that belongs to all rows alike


def combined(records: Sequence[Record], combine: Callable[[list[np.ndarray]], Any]) -> Record:
    """Each array, at any depth, combined over the records. Other members come from the first."""
    first, changes = records[0], {}
    for name in _row_members(first.__class__):
        values = [getattr(record, name) for record in records]
        if isinstance(values[0], np.ndarray):
            changes[name] = combine(values)
        elif is_dataclass(values[0]):
            changes[name] = combined(values, combine)
    return replace(first, **changes)


@cache
def _row_members(kind: type) -> tuple[str, ...]:
    return tuple(member.name for member in fields(kind) if member.metadata != SHARED)


def concatenated(records: Sequence[Record]) -> Record:
    return records[0] if len(records) == 1 else combined(records, np.concatenate)


def transformed(record: Record, change: Callable[[np.ndarray], np.ndarray]) -> Record:
    return combined([record], lambda arrays: change(arrays[0]))


def rows_of(record: Record, rows: Any) -> Record:
    return transformed(record, lambda array: array[rows])


def assign(record: Record, rows: Any, values: Record) -> None:
    """Overwrite these rows of every array."""
    combined([record, values], lambda arrays: arrays[0].__setitem__(rows, arrays[1]))


def members(record: Any) -> dict[str, Any]:
    """Like `dataclasses.asdict`, without copying or descending."""
    return {member.name: getattr(record, member.name) for member in fields(record)}
