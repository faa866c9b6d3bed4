"""From a tree of named arrays to scans: each array joins its nearest energies."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.prepare.axis import covers_edge
from cuvalence.readers import limits
from cuvalence.readers.arrays import (
    Array,
    columns_of_matrices,
    numeric,
    short_name,
    transposed,
    with_sweeps_joined,
)
from cuvalence.readers.names import (
    MONITORING,
    NOT_INCIDENT,
    READ_BACK,
    SET_POINT,
    SIGNALS,
    Quantity,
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

POSITION = re.compile(r"(?i)(?:sample_?)?([xy])(?:_?(?:axis|pos\w*|[nu]m))?")
MOST_RIVALS = 2000  # lists of energies weighed for one array
MOST_ALTERNATIVES = 9  # offered beside the one chosen


@dataclass
class _Cluster:
    """Arrays at the same energies."""

    energy: Channel
    source: Array
    members: list[tuple[Array, int]] = field(default_factory=list)  # and the energy's dimension


def scans_of(arrays: Sequence[Array], remedy: str) -> list[Scan]:
    """`remedy` says how a user of this format gives the energies."""
    arrays = numeric(arrays)
    clusters = _clusters(with_sweeps_joined(arrays))
    if not any(covers_edge(cluster.energy.in_ev()) for cluster in clusters):
        clusters += _clusters(columns_of_matrices(arrays))
    if not clusters:
        raise InputError(f"no array has a list of energies as long as itself; {remedy}")
    size = sum(array.data.nbytes for cluster in clusters for array, _ in cluster.members)
    neighbours = defaultdict(list)
    for array in arrays:
        if array.is_list and POSITION.fullmatch(short_name(array.path)):
            neighbours[posixpath.dirname(array.path)].append(array)
    scans = [_scan(cluster, neighbours, size > limits.EAGER_BYTES) for cluster in clusters]
    return with_shared_monitors(scans, [cluster.source.entry for cluster in clusters])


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
            near = (e for n in set(free) for e in self.within.get((folder, n), [])[:MOST_RIVALS])
            fitting = [e for e in near if not array.entry or e.entry in ("", array.entry)]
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
        return [
            e
            for e in self.within.get((folder, energy.data.size), [])[:MOST_ALTERNATIVES]
            if e is not energy
        ]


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
