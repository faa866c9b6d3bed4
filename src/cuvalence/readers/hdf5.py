"""Plain and NeXus HDF5, as STXM beamlines and users' own scripts write it."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.prepare.axis import covers_edge, in_ev
from cuvalence.readers.column_names import I0, words_of

LONGEST_AXIS = 1_000_000
ENERGY_NAMES = ("energy", "energies")


def rosetta_plugin(path: Path) -> str | None:
    with h5py.File(path, "r") as file:
        if "format_version" in file.attrs and "kind" in file.attrs:
            raise InputError(f"this is a {file.attrs['kind']} file of cuvalence; give the spectra")
        return "hspy" if "Experiments" in file else None


def unpacked_bytes(path: Path) -> int:
    """The size of a file's data once decompressed; for other formats than HDF5, the file's size."""
    if not h5py.is_hdf5(path):
        return path.stat().st_size
    sizes = []
    with h5py.File(path, "r") as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    return sum(sizes)


def arrays_with_axes(path: Path, is_lazy: bool) -> Iterator[tuple[Any, list[SeriesAxis], str]]:
    """Each array that has a dimension as long as an energy list, with its axes and name."""
    file = h5py.File(path, "r")  # stays open for as long as the lazy arrays refer to it
    numeric: list[h5py.Dataset] = []
    file.visititems(lambda _, item: numeric.append(item) if _is_numeric(item) else None)
    energies = [dataset for dataset in numeric if _is_energy(dataset)]
    pairs = [
        (dataset, energy)
        for dataset in numeric
        if dataset not in energies and (energy := _nearest_energy(dataset, energies))
    ]
    most_dimensions = max((dataset.ndim for dataset, _ in pairs), default=0)
    monitors = {
        d.parent.name: d
        for d, _ in pairs
        if d.ndim == 1 and I0.search(words_of(posixpath.basename(d.name)))
    }
    pairs = [
        (d, energy)
        for d, energy in pairs
        if d.ndim == most_dimensions and d not in monitors.values()
    ]
    for dataset, energy in [pair for pair in pairs if _is_signal(pair[0])] or pairs:
        data = _lazy(dataset) if is_lazy else dataset[()]
        if dataset.ndim == 1 and (monitor := monitors.get(dataset.parent.name)) is not None:
            with np.errstate(divide="ignore", invalid="ignore"):
                data = dataset[()] / monitor[()]
        yield data, _axes(dataset, energy), dataset.name.lstrip("/")


def _lazy(dataset: h5py.Dataset) -> Any:
    import dask.array

    return dask.array.from_array(dataset, chunks="auto", name=False)


def _is_numeric(item: object) -> bool:
    return isinstance(item, h5py.Dataset) and item.dtype.kind in "iuf" and bool(item.shape)


def _attribute(item: h5py.HLObject, name: str) -> list[str]:
    values = np.atleast_1d(item.attrs.get(name, [])).tolist()
    return [value.decode() if isinstance(value, bytes) else str(value) for value in values]


def _is_energy(dataset: h5py.Dataset) -> bool:
    if dataset.ndim != 1 or not 1 < dataset.size <= LONGEST_AXIS:
        return False
    name = posixpath.basename(dataset.name).lower()
    has_units = "".join(_attribute(dataset, "units")).lower() in {"ev", "kev"}
    if has_units or any(word in name for word in ENERGY_NAMES):
        return True
    return name in {"e", "ev"} and covers_edge(in_ev(dataset[()].astype(float)))


def _nearest_energy(dataset: h5py.Dataset, energies: list[h5py.Dataset]) -> h5py.Dataset | None:
    def closeness(energy: h5py.Dataset) -> tuple[int, bool]:
        shared = posixpath.commonpath([dataset.parent.name, energy.name])
        return len(shared), posixpath.basename(energy.name) in _attribute(dataset.parent, "axes")

    return max((e for e in energies if e.size in dataset.shape), key=closeness, default=None)


def _is_signal(dataset: h5py.Dataset) -> bool:
    is_monitor = _attribute(dataset.parent, "NX_class") == ["NXmonitor"]
    return not is_monitor and _attribute(dataset.parent, "signal") == [
        posixpath.basename(dataset.name)
    ]


def _axes(dataset: h5py.Dataset, energy: h5py.Dataset) -> list[SeriesAxis]:
    group, names = dataset.parent, _attribute(dataset.parent, "axes")
    scales: list[h5py.Dataset | None] = [d[0] if len(d) else None for d in dataset.dims]
    if len(names) == dataset.ndim:
        scales = [group.get(name) if name != "." else None for name in names]
    if not any(scale is not None and _is_energy(scale) for scale in scales):
        if dataset.shape.count(energy.size) > 1:
            raise InputError(
                f"{dataset.name} has shape {dataset.shape}, so {energy.name} fits several of its "
                "dimensions; name them in an `axes` attribute of the group"
            )
        scales[dataset.shape.index(energy.size)] = energy
        unnamed = [i for i, scale in enumerate(scales) if scale is None]
        for index, name in zip(reversed(unnamed), "xy", strict=False):
            scales[index] = group.get(name, group.get(f"sample_{name}"))
    return [_axis(scale, size) for scale, size in zip(scales, dataset.shape, strict=True)]


def _axis(scale: h5py.Dataset | None, size: int) -> SeriesAxis:
    if scale is None or not _is_numeric(scale) or scale.shape != (size,):
        return SeriesAxis("", np.arange(size, dtype=float))
    units = "".join(_attribute(scale, "units")) or ("eV" if _is_energy(scale) else "")
    return SeriesAxis(posixpath.basename(scale.name), scale[()].astype(float), units)
