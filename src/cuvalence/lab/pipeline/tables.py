"""Typed results of the workflow's rules, each stored as one file."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, ClassVar, Self, get_type_hints

import numpy as np

from cuvalence import storage
from cuvalence.core.errors import InputError


@dataclass(frozen=True)
class Table:
    """A dataclass of arrays, plain values and other dataclasses, which become groups."""

    KIND: ClassVar[str] = "study"
    UNITS: ClassVar[Mapping[str, str]] = {}

    def save(self, path: storage.PathLike, settings: Mapping[str, Any] | None = None) -> None:
        storage.write(path, self.KIND, _flattened(self), settings or {}, self.UNITS)

    @classmethod
    def load(cls, path: storage.PathLike) -> Self:
        try:
            return _rebuilt(cls, storage.read(path, cls.KIND).arrays)
        except KeyError as error:
            raise InputError(f"{path}: it lacks {error}; delete it and run again") from error


def _flattened(record: Any) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name in (member.name for member in fields(record)):
        value = getattr(record, name)
        arrays |= storage.grouped(name, _flattened(value)) if is_dataclass(value) else {name: value}
    return arrays


def _rebuilt(record_type: Any, arrays: storage.Arrays, prefix: str = "") -> Any:
    types, members = get_type_hints(record_type), {}
    for name in (member.name for member in fields(record_type)):
        if is_dataclass(types[name]):
            members[name] = _rebuilt(types[name], arrays, f"{prefix}{name}/")
        else:
            array = arrays[prefix + name]
            members[name] = array if types[name] is np.ndarray else array.item()
    return record_type(**members)
