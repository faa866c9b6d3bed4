"""HDF5 files: NeXus, Data Exchange (MANTiS) and users' own layouts, as a tree of named arrays."""

import posixpath
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin  # noqa: F401  (registers Blosc and the other filters that detectors use)
import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.readers import arrays, limits, microscope, trees, velox
from cuvalence.readers.arrays import Array
from cuvalence.readers.names import Quantity
from cuvalence.readers.scans import Contents

REMEDY = "save the energies beside the data, in an array named `energy`"
MOST_VISITS = 3  # to one group: each link to it gives it another name, but links may loop
PLAIN_TYPES = (h5py.h5t.STRING, h5py.h5t.INTEGER, h5py.h5t.FLOAT)
COLUMN_ATTRIBUTES = ("columns", "column_names", "labels", "header")


@dataclass
class _Tree:
    """Every array once, with all the paths that lead to it."""

    paths: dict[h5py.Dataset, list[str]] = field(default_factory=dict)
    datasets: dict[str, h5py.Dataset] = field(default_factory=dict)
    attributes: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # of each group
    broken_links: list[str] = field(default_factory=list)


def read(path: Path) -> Contents:
    with limits.quietly_reading(f"{path.suffix} file".strip()):
        file = h5py.File(path, "r")  # stays open for as long as lazy arrays refer to it
        if "format_version" in file.attrs and "kind" in file.attrs:
            raise InputError(f"this is a {file.attrs['kind']} file of cuvalence; give the spectra")
        if velox.is_velox(file):
            return velox.read(file)
        tree = _walk(file)
        size = sum(dataset.nbytes for dataset in tree.paths)
        if signals := _hyperspy_signals(tree, size > limits.EAGER_BYTES):
            return microscope.contents_of(signals)
        if plugin := _rosetta_plugin(tree):
            return microscope.through_rosetta(plugin, path, size)
        found = _arrays(tree)
    missing = f"{', '.join(tree.broken_links[:3])} cannot be found; keep linked files together"
    try:
        scans = trees.scans_of(found, REMEDY)
    except InputError:
        if tree.broken_links:
            raise InputError(missing) from None
        raise
    notes = (missing,) if tree.broken_links else ()
    return Contents([replace(scan, notes=notes) for scan in scans])


def _walk(file: h5py.File) -> _Tree:
    """Unlike h5py's own walk, this follows soft and external links."""
    tree, queue, count = _Tree(), deque([("", file)]), 0
    visits = Counter({file["/"]: MOST_VISITS})
    while queue:
        folder, group = queue.popleft()
        tree.attributes[folder] = {str(name): _texts(group, name) for name in group.attrs}
        count += len(group)
        limits.check_limit(count, limits.MAX_OBJECTS, "groups and arrays", "split the file")
        for name in group:
            path, item = posixpath.join(folder, name), _linked(group, name)
            if isinstance(item, h5py.Group) and visits[item] < MOST_VISITS:
                visits[item] += 1
                queue.append((path, item))
            elif isinstance(item, h5py.Dataset) and item.shape and not item.external:
                tree.datasets[path] = item
                tree.paths.setdefault(item, []).append(path)
            elif item is None and isinstance(
                link := group.get(name, getlink=True), h5py.ExternalLink
            ):
                tree.broken_links.append(f"the linked file {link.filename!r}")
    return tree


def _linked(group: h5py.Group, name: str) -> h5py.HLObject | None:
    """None for a link that leads nowhere or back to itself, or a type that NumPy lacks."""
    with suppress(RuntimeError, TypeError, ValueError):
        item = group.get(name)
        return item if not isinstance(item, h5py.Dataset) or item.dtype.itemsize else None
    return None


def _texts(item: h5py.HLObject, name: str) -> list[str]:
    # An attribute that cannot be read must not cost the data. Its type is checked first, since
    # reading one of a damaged type can crash the HDF5 library.
    with suppress(OSError, TypeError):
        if name in item.attrs and item.attrs.get_id(name).get_type().get_class() in PLAIN_TYPES:
            values = np.ravel(item.attrs[name])[: limits.MAX_OBJECTS].tolist()
            return [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]
    return []


def _names_in(texts: list[str]) -> list[str]:
    """Older NeXus files list names in one string, as "x:y"."""
    return [name.strip(" []'\"") for text in texts for name in re.split("[:,]", text)]


def _hyperspy_signals(tree: _Tree, is_lazy: bool) -> list[microscope.Signal]:
    """As RosettaSciIO gives them, which cannot leave an array on disk unless it is chunked."""
    signals: list[microscope.Signal] = []
    for path, data in tree.datasets.items():
        folder = path.removesuffix("/data")
        if not re.fullmatch("Experiments/[^/]+", folder) or data.dtype.kind not in "iuf":
            continue
        axes = [f"{folder}/axis-{dimension}" for dimension in range(data.ndim)]
        if all(axis in tree.attributes for axis in axes):
            parts = (f"{folder}/metadata/{part}" for part in ("General", "Signal"))
            general, signal = (_described(tree, part) for part in parts)
            signals.append(
                {
                    "data": arrays.transposed(data, range(data.ndim), is_lazy),
                    "axes": [_described(tree, axis) for axis in axes],
                    "metadata": {"General": general, "Signal": signal},
                }
            )
    return signals


def _described(tree: _Tree, group: str) -> dict[str, Any]:
    """A group's attributes, and the values of an axis that is not uniform."""
    texts = {name: "".join(value) for name, value in tree.attributes.get(group, {}).items()}
    found = {name: text for name, text in texts.items() if text not in ("_None_", "__unnamed__")}
    return {**found, "axis": tree.datasets.get(f"{group}/axis")}


def _rosetta_plugin(tree: _Tree) -> str | None:
    if any(re.fullmatch(r"Experiments/[^/]+/_list_\d+_axes", p) for p in tree.attributes):
        return "hspy"  # an older layout
    return "emd" if any("emd_group_type" in found for found in tree.attributes.values()) else None


def _arrays(tree: _Tree) -> list[Array]:
    plain = {dataset: _array(dataset, paths, tree) for dataset, paths in tree.paths.items()}
    found = []
    for dataset, array in plain.items():
        axes = {
            dimension: plain[scale]
            for dimension, scale in _scales(dataset, tree)
            if scale is not None
            and scale in plain
            and scale != dataset
            and scale.dtype.kind in "iuf"
            and plain[scale].is_list
            and 0 <= dimension < dataset.ndim
            and scale.size - dataset.shape[dimension] in (0, 1)
            and dataset.shape[dimension] > 1
        }
        found.append(replace(array, axes=axes) if axes else array)
    return found


def _array(dataset: h5py.Dataset, paths: list[str], tree: _Tree) -> Array:
    roles = {path: _role(dataset, path, tree) for path in paths}
    path = max(paths, key=lambda p: (roles[p] is Quantity.I0, roles[p] is Quantity.SIGNAL))
    top = path.partition("/")[0]
    is_entry = tree.attributes.get(top, {}).get("NX_class") == ["NXentry"]
    return Array(
        path,
        dataset,
        units=" ".join(_texts(dataset, "units") or _texts(dataset, "unit")),
        aliases=(*map(arrays.short_name, paths), *_texts(dataset, "long_name")),
        declared=roles[path],
        entry=top if is_entry else "",
        columns=tuple(_names_in([t for a in COLUMN_ATTRIBUTES for t in _texts(dataset, a)])),
    )


def _role(dataset: h5py.Dataset, path: str, tree: _Tree) -> Quantity:
    folder, name = posixpath.split(path)
    group = tree.attributes[folder]
    is_signal = name in group.get("signal", []) + group.get("auxiliary_signals", [])
    is_signal = is_signal or _texts(dataset, "signal") == ["1"]
    if group.get("NX_class") == ["NXmonitor"] and (
        is_signal or name in arrays.GENERIC_NAMES | arrays.READINGS
    ):
        return Quantity.I0
    return Quantity.SIGNAL if is_signal else Quantity.UNKNOWN


def _scales(dataset: h5py.Dataset, tree: _Tree) -> Iterator[tuple[int, h5py.Dataset | None]]:
    """The array along each dimension, in each of the ways that a file may declare it."""
    if "DIMENSION_LIST" in dataset.attrs:
        yield from ((i, scales[0]) for i, scales in enumerate(dataset.dims) if len(scales))
    for path in tree.paths[dataset]:
        folder = posixpath.dirname(path)
        group = tree.attributes[folder]
        own = _texts(dataset, "axes") or _texts(dataset, "DIMENSION_LABELS")
        is_plotted = "signal" not in group or _role(dataset, path, tree) is not Quantity.UNKNOWN
        names = _names_in(own or (group.get("axes", []) if is_plotted else []))
        for place, name in enumerate(names):
            scale = tree.datasets.get(posixpath.join(folder, name))
            stated = "".join(group.get(f"{name}_indices", [])[:1])
            if re.fullmatch("[0-9]", stated):
                yield int(stated), scale
            elif len(names) == dataset.ndim or (own and len(names) < dataset.ndim):
                yield place, scale
