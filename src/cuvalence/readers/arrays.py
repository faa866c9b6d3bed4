"""From a tree of named arrays (HDF5, npz, Igor) to scans: each joins its nearest energies."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.lazy import Region, lazy_array
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.prepare.axis import covers_edge
from cuvalence.readers import limits
from cuvalence.readers.names import (
    MONITORING,
    NOT_INCIDENT,
    READ_BACK,
    SET_POINT,
    SIGNALS,
    Quantity,
    quantity_named,
    words_of,
)
from cuvalence.readers.scans import (
    Channel,
    Scan,
    energy_channel,
    energy_dimension,
    folders_of,
    is_counter,
    is_ordered,
    looks_like_energy,
    with_shared_monitors,
    without_metres,
)

GENERIC_NAMES = {"data", "value", "values", "raw", "raw_data"}
READINGS = {"counts", "current", "intensity", "signal", "voltage"}  # of any detector
POSITION = re.compile(r"(?i)(?:sample_?)?([xy])(?:_?(?:axis|pos\w*|[nu]m))?")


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


@dataclass
class _Cluster:
    """Arrays at the same energies."""

    energy: Channel
    source: Array
    members: list[tuple[Array, int]] = field(default_factory=list)  # and the energy's dimension


def short_name(path: str) -> str:
    """The group's name, where the array's own says less."""
    folder, name = posixpath.split(path)
    group = posixpath.basename(folder)
    is_detector = quantity_named(words_of(group)) in (SIGNALS | MONITORING) - {Quantity.SIGNAL}
    says_less = name.lower() in GENERIC_NAMES or (name.lower() in READINGS and is_detector)
    return group if group and says_less else name


def scans_of(arrays: Sequence[Array], remedy: str) -> list[Scan]:
    """`remedy` says how a user of this format gives the energies."""
    # Records beyond a table's size are a detector's events.
    arrays = [a for a in arrays if not a.data.dtype.names or a.data.size <= limits.MAX_POINTS]
    _check_size(array for array in arrays if array.data.dtype.names)
    arrays = [part for array in arrays for part in _fields(array) if _is_numeric(part)]
    _check_size(array for array in arrays if array.is_list)
    clusters = _clusters(_with_sweeps_joined(arrays))
    if not any(covers_edge(cluster.energy.in_ev()) for cluster in clusters):
        matrices = list(filter(_may_be_table, arrays))
        _check_size(matrices)
        clusters += _clusters([column for array in matrices for column in _columns(array)])
    if not clusters:
        raise InputError(f"no array has a list of energies as long as itself; {remedy}")
    size = sum(array.data.nbytes for cluster in clusters for array, _ in cluster.members)
    neighbours = defaultdict(list)
    for array in arrays:
        if array.is_list and POSITION.fullmatch(short_name(array.path)):
            neighbours[posixpath.dirname(array.path)].append(array)
    scans = [_scan(cluster, neighbours, size > limits.EAGER_BYTES) for cluster in clusters]
    return with_shared_monitors(scans, [cluster.source.entry for cluster in clusters])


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


def _with_sweeps_joined(arrays: list[Array]) -> list[Array]:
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


def _energy_lists(arrays: Sequence[Array]) -> list[Array]:
    """Those named or measured as energies; if there are none, those that look like them."""
    lists = [a for a in arrays if a.is_list and not NOT_INCIDENT.search(a.described.words)]
    named = [a for a in lists if a.described.is_named_energy and a.declared is Quantity.UNKNOWN]
    named = [a for a in named if a.described.quantity not in SIGNALS and _varies(a.listed.values)]
    unknown = (a for a in lists if a.described.quantity is Quantity.UNKNOWN)
    # "energy_scan/data" is named like them, but is not in order.
    named = [a for a in named if is_ordered(a.listed.values)] or named[:1]
    return named or [a for a in unknown if looks_like_energy(a.listed.values)]


def _varies(values: np.ndarray) -> bool:
    return bool(np.fmax.reduce(values) > np.fmin.reduce(values)) and not is_counter(values)


def _is_square(array: Array) -> bool:
    return array.data.ndim == 2 and array.data.shape[0] == array.data.shape[1]


def _top_group(array: Array) -> str:
    return posixpath.dirname(array.path).partition("/")[0]


def _clusters(arrays: Sequence[Array]) -> list[_Cluster]:
    axes = {axis for array in arrays for axis in array.axes.values()}
    nearby = _Energies(_energy_lists(arrays), axes)
    clusters: dict[tuple[str, bytes], _Cluster] = {}
    # A square array may be a mere picture, so it is in doubt only if there is nothing else.
    for array in sorted(arrays, key=_is_square):
        is_picture = _is_square(array) and clusters and not array.axes
        if array in axes or array in nearby.lists or is_picture:
            continue
        for source, energy, dimension in _declared_energy(array) or nearby.of(array):
            key = (_top_group(source), energy.values.tobytes())
            clusters.setdefault(key, _Cluster(energy, source)).members.append((array, dimension))
    for cluster in clusters.values():  # so that --energy-column can choose another
        others = nearby.alternatives(cluster.source)
        cluster.members += [(other, int(np.argmax(other.data.shape))) for other in others]
    return list(clusters.values())


def _declared_energy(array: Array) -> list[tuple[Array, Channel, int]]:
    energies = {}
    for dimension, axis in array.axes.items():
        if energy := energy_channel(_centres(axis.axis, array.data.shape[dimension])):
            energies[dimension] = replace(energy, name=axis.path)
    if not energies:
        return []
    dimension = energy_dimension(energies)
    return [(array.axes[dimension], energies[dimension], dimension)]


def _centres(axis: SeriesAxis, size: int) -> SeriesAxis:
    """NeXus may give the edges of the bins."""
    values = axis.values
    return axis if len(values) == size else replace(axis, values=(values[1:] + values[:-1]) / 2)


class _Energies:
    """The lists of energies, by their length and by each group that holds them."""

    def __init__(self, lists: list[Array], declared: set[Array]) -> None:
        self.lists = set(lists)
        self.within: dict[tuple[str, int], list[Array]] = defaultdict(list)
        self.rank = {energy: self._rank(energy, energy in declared) for energy in lists}
        for energy in sorted(lists, key=self.rank.__getitem__, reverse=True):
            for folder in folders_of(energy.path):
                self.within[folder, energy.data.size].append(energy)
        self.declared = declared

    @staticmethod
    def _rank(energy: Array, is_declared: bool) -> tuple[bool, ...]:
        words = f"{energy.described.words} {posixpath.basename(posixpath.dirname(energy.path))}"
        covers = covers_edge(energy.listed.in_ev())
        return covers, is_declared, not SET_POINT.search(words), bool(READ_BACK.search(words))

    def of(self, array: Array) -> list[tuple[Array, Channel, int]]:
        """The nearest that fits. A monitor as near to several serves them all."""
        free = [size for i, size in enumerate(array.data.shape) if i not in array.axes]
        for folder in folders_of(array.path):
            fitting = [e for size in set(free) for e in self.within.get((folder, size), [])[:2000]]
            fitting = [
                e for e in fitting if not (array.entry and e.entry) or e.entry == array.entry
            ]
            if not fitting:
                continue
            best = max(fitting, key=self.rank.__getitem__)
            # What a NeXus entry declares as its axis holds for all that it measured.
            in_entry = self.within.get((array.entry, best.data.size), []) if array.entry else []
            if in_entry and in_entry[0] in self.declared and best not in self.declared:
                fitting = [best := in_entry[0]]
            is_monitor = array.described.quantity in MONITORING
            chosen = (
                [e for e in fitting if self.rank[e] == self.rank[best]] if is_monitor else [best]
            )
            distinct = {(_top_group(e), e.listed.values.tobytes()): e for e in chosen}
            return [(e, _as_energy(e), _dimension(array, e)) for e in distinct.values()]
        return []

    def alternatives(self, energy: Array) -> list[Array]:
        folder = energy.entry or posixpath.dirname(energy.path)
        return [e for e in self.within.get((folder, energy.data.size), [])[:9] if e is not energy]


def _as_energy(array: Array) -> Channel:
    is_photoemission = array.listed.quantity is Quantity.PHOTOELECTRON_ENERGY
    return array.listed if is_photoemission else replace(array.listed, declared=Quantity.ENERGY)


def _dimension(array: Array, energy: Array) -> int:
    shape = array.data.shape
    fitting = [i for i, n in enumerate(shape) if n == energy.data.size and i not in array.axes]
    if len(fitting) > 1:
        raise InputError(
            f"{array.path} has shape {shape}, so {energy.path} fits several of its dimensions; "
            "crop a row and a column, or name the dimensions in an HDF5 `axes` attribute"
        )
    return fitting[0]


def _scan(cluster: _Cluster, positions: Mapping[str, list[Array]], is_lazy: bool) -> Scan:
    channels = [cluster.energy]
    for array, dimension in cluster.members:
        if array.is_list:
            channels.append(array.listed)
            continue
        axes = _other_axes(array, dimension, positions.get(posixpath.dirname(array.path), []))
        values = transposed(array.data, [*axes, dimension], is_lazy)
        channels.append(replace(array.described, values=values, axes=tuple(axes.values())))
    paths = [channel.name.strip("/") for channel in channels]
    return Scan(posixpath.commonpath(paths), channels)


def _other_axes(array: Array, energy: int, positions: list[Array]) -> dict[int, SeriesAxis]:
    """The axis of each other dimension, in the order to show them: an image has y, then x."""
    sizes = {i: size for i, size in enumerate(array.data.shape) if i != energy}
    known = {i: axis for i, axis in array.axes.items() if i != energy}
    for position in sorted(positions, key=_direction):  # x takes the last dimension that fits
        fitting = [i for i in sizes if sizes[i] == position.data.size and i not in known]
        if fitting and _direction(position) not in map(_direction, known.values()):
            known[fitting[-1]] = position
    order = list(sizes)
    if [_direction(known[i]) for i in order[-2:] if i in known] == ["x", "y"]:
        order[-2:] = order[:-3:-1]
    limits.check_limit(max(sizes.values()), 10 * limits.MAX_POINTS, "spectra in a line", "crop it")
    return {
        i: without_metres(_centres(known[i].axis, sizes[i]))
        if i in known
        else SeriesAxis("", np.arange(sizes[i], dtype=float))
        for i in order
    }


def _direction(array: Array) -> str:
    match = POSITION.fullmatch(short_name(array.path))
    return match[1].lower() if match else ""
