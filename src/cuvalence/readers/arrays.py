"""Named arrays, as HDF5, npz and Igor files hold them, and their loading."""

import math
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from cuvalence.core.lazy import Region, lazy_array
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.readers import limits
from cuvalence.readers.names import (
    MONITORING,
    SIGNALS,
    Quantity,
    quantity_named,
    words_of,
)
from cuvalence.readers.scans import (
    Channel,
    looks_like_energy,
)

GENERIC_NAMES = {"data", "value", "values", "raw", "raw_data"}
READINGS = {"counts", "current", "intensity", "signal", "voltage"}  # of any detector


@dataclass(frozen=True, eq=False)
class Array:
    path: str
    data: Any  # a NumPy array, or one on disk
    units: str = ""
    aliases: tuple[str, ...] = ()  # from links to it, and its own attributes
    declared: Quantity = Quantity.UNKNOWN
    axes: Mapping[int, "Array"] = field(default_factory=dict)  # by dimension, where declared
    entry: str = ""  # the NeXus entry: one measurement, which shares nothing with the others
    columns: tuple[str, ...] = ()  # their names, if it is a table

    @cached_property
    def described(self) -> Channel:
        """As a channel, with its values unread."""
        aliases = tuple(dict.fromkeys([short_name(self.path), *self.aliases]))
        return Channel(self.path, self.data, aliases, self.units, self.declared)

    @cached_property
    def is_list(self) -> bool:
        return 1 < math.prod(self.data.shape) == max(self.data.shape) <= limits.MAX_POINTS

    @cached_property
    def listed(self) -> Channel:
        return replace(self.described, values=load(self.data).astype(float).ravel())

    @cached_property
    def axis(self) -> SeriesAxis:
        return SeriesAxis(short_name(self.path), self.listed.values, self.units)


def short_name(path: str) -> str:
    """The group's name, where the array's own says less."""
    folder, name = posixpath.split(path)
    group = posixpath.basename(folder)
    is_detector = quantity_named(words_of(group)) in (SIGNALS | MONITORING) - {Quantity.SIGNAL}
    says_less = name.lower() in GENERIC_NAMES or (name.lower() in READINGS and is_detector)
    return group if group and says_less else name


def load(data: Any, region: Region | tuple[()] = ()) -> np.ndarray:
    with limits.reading("array"):
        return np.array(data[region])


def transposed(data: Any, order: Sequence[int], is_lazy: bool) -> Any:
    """An array on disk with its dimensions in this order, in memory unless `is_lazy`."""
    limits.check_limit(math.prod(data.shape), limits.MAX_VALUES, "values in an array", "crop it")
    if not is_lazy:
        return load(data).transpose(order)

    def read(region: Region) -> np.ndarray:
        return load(data, tuple(region[i] for i in np.argsort(order))).transpose(order)

    chunks = getattr(data, "chunks", None)
    shape = [data.shape[i] for i in order]
    return lazy_array(shape, data.dtype, read, chunks and [chunks[i] for i in order])


def numeric(arrays: Sequence[Array]) -> list[Array]:
    """The arrays of numbers, with tables of records as their columns."""
    # Records beyond a table's size are a detector's events.
    arrays = [a for a in arrays if not a.data.dtype.names or a.data.size <= limits.MAX_POINTS]
    _check_size(array for array in arrays if array.data.dtype.names)
    arrays = [part for array in arrays for part in _fields(array) if _is_numeric(part)]
    _check_size(array for array in arrays if array.is_list)
    return arrays


def columns_of_matrices(arrays: Sequence[Array]) -> list[Array]:
    matrices = list(filter(_may_be_table, arrays))
    _check_size(matrices)
    return [column for matrix in matrices for column in _columns(matrix)]


def with_sweeps_joined(arrays: list[Array]) -> list[Array]:
    """Where the energies have a row for each sweep, arrays of that shape become one long list."""
    orders: dict[tuple[int, ...], Literal["C", "F"]] = {}
    energies = [a for a in arrays if _may_be_table(a) and "energ" in a.described.words]
    _check_size(energies)
    for energy in (load(array.data).astype(float) for array in energies):
        if looks_like_energy(energy[0]) and looks_like_energy(energy[-1]):
            orders[energy.shape] = "C"
        elif looks_like_energy(energy[:, 0]) and looks_like_energy(energy[:, -1]):
            orders[energy.shape] = "F"
    _check_size(array for array in arrays if array.data.shape in orders)
    return [
        replace(array, data=load(array.data).ravel(orders[array.data.shape]), axes={})
        if array.data.shape in orders
        else array
        for array in arrays
    ]


def _check_size(arrays: Iterable[Array]) -> None:
    """Of those that are about to be loaded."""
    count = sum(array.data.nbytes // np.clip(array.data.dtype.itemsize, 1, 8) for array in arrays)
    things, remedy = "values in lists and tables", "save fewer scans in one file"
    limits.check_limit(count, limits.MAX_TABLED_VALUES, things, remedy)


def _may_be_table(array: Array) -> bool:
    return array.data.ndim == 2 and not array.is_list and array.data.size <= limits.MAX_POINTS


def _is_numeric(array: Array) -> bool:
    return array.data.dtype.kind in "iuf" and math.prod(array.data.shape) > 1


def _fields(array: Array) -> list[Array]:
    """A table of records, as its named columns."""
    if not array.data.dtype.names:
        return [array]
    records = load(array.data)
    return [
        Array(f"{array.path}/{name}", records[name], entry=array.entry)
        for name in records.dtype.names or ()
    ]


def _columns(array: Array) -> list[Array]:
    """A matrix that holds its own energies, as its columns."""
    matrix = load(array.data).astype(float)
    for lines in (matrix.T, matrix):
        if len(lines) <= limits.MAX_OBJECTS and any(map(looks_like_energy, lines[:4])):
            numbered = [f"column {number + 1}" for number in range(len(lines))]
            names = array.columns if len(array.columns) == len(lines) else numbered
            return [
                Array(f"{array.path}/{name}", line, entry=array.entry)
                for name, line in zip(names, lines, strict=True)
            ]
    return []
