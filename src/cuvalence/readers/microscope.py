"""Microscope formats through RosettaSciIO, and signals from HyperSpy."""

import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.prepare.axis import covers_edge, in_ev
from cuvalence.readers import hdf5

EV_PER_UNIT = {"ev": 1.0, "kev": 1e3, "mev": 1e-3}
EAGER_BYTES = 400_000_000  # less than this loads quicker without Dask


def read(path: Path) -> list[Spectrum]:
    try:
        return READERS[path.suffix.lower()](path)
    except InputError:
        raise
    except Exception as error:  # a damaged file fails anywhere inside the format's parser
        raise InputError(
            f"not a readable {path.suffix} file ({type(error).__name__}: {error}); save it again"
        ) from error


def from_signal(signal: Any) -> Spectrum:
    """Convert a HyperSpy signal, without importing HyperSpy."""
    manager = signal.axes_manager
    ordered = sorted(
        [*manager.navigation_axes, *manager.signal_axes], key=lambda a: a.index_in_array
    )
    axes = [SeriesAxis(_text(a.name), np.asarray(a.axis, float), _text(a.units)) for a in ordered]
    if spectrum := with_energy_last(signal.data, axes, ""):
        return spectrum
    raise InputError("the signal has no energy axis; set its units to eV, and its scale and offset")


def with_energy_last(data: Any, axes: Sequence[SeriesAxis], name: str) -> Spectrum | None:
    """Find the energy axis by its units and range, wherever it lies. None for images."""
    if data.dtype.kind not in "iuf":
        return None
    in_units = {i: _energies(axis) for i, axis in enumerate(axes)}
    candidates = {i: energy for i, energy in in_units.items() if energy is not None}
    if not candidates:
        return None
    index = max(candidates, key=lambda i: (covers_edge(candidates[i]), i))
    others = [(i, axis) for i, axis in enumerate(axes) if i != index]
    data = data.transpose([*(i for i, _ in others), index])
    return Spectrum(candidates[index], data, name, axes=tuple(axis for _, axis in others))


def _energies(axis: SeriesAxis) -> np.ndarray | None:
    if len(axis.values) < 2:
        return None
    if factor := EV_PER_UNIT.get(axis.units.strip().lower()):
        scaled = axis.values * factor
        return (
            axis.values if covers_edge(axis.values) and not covers_edge(scaled) else in_ev(scaled)
        )
    is_calibrated = axis.values[0] != 0 or axis.step != 1
    unlabelled = not axis.units and is_calibrated and covers_edge(in_ev(axis.values))
    named = "energy" in axis.name.lower() and is_calibrated
    return in_ev(axis.values) if unlabelled or named else None


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _axis(description: Mapping[str, Any], size: int) -> SeriesAxis:
    if "expression" in description:
        raise InputError("an axis is given as a formula; convert it to a non-uniform axis")
    values = description.get("axis")
    if values is None:
        values = description.get("offset", 0) + description.get("scale", 1) * np.arange(size)
    name, units = _text(description.get("name")), _text(description.get("units"))
    return SeriesAxis(name, np.asarray(values, float), units)


def _from_dictionaries(signals: Sequence[Mapping[str, Any]]) -> list[Spectrum]:
    spectra = []
    for number, signal in enumerate(signals, 1):
        data, metadata = signal["data"], signal.get("metadata", {})
        if len(signal["axes"]) != data.ndim or "EDS" in str(
            metadata.get("Signal", {}).get("signal_type")
        ):
            continue
        described = sorted(signal["axes"], key=lambda axis: axis.get("index_in_array", 0))
        axes = [_axis(*pair) for pair in zip(described, data.shape, strict=True)]
        title = str(metadata.get("General", {}).get("title") or number)
        if spectrum := with_energy_last(data, axes, title):
            spectra.append(spectrum)
    return spectra


def _is_large(path: Path) -> bool:
    return hdf5.unpacked_bytes(path) > EAGER_BYTES


def _rosetta(plugin: str, path: Path, **options: Any) -> list[Spectrum]:
    reader = import_module(f"rsciio.{plugin}").file_reader
    return _from_dictionaries(reader(str(path), lazy=_is_large(path), **options))


def _read_msa(path: Path) -> list[Spectrum]:
    from rsciio.msa import parse_msa_string

    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    text = "\n".join(filter(None, map(str.strip, lines)))
    if re.search(r"(?im)^#DATATYPE\s*:\s*XY", text):
        # RosettaSciIO drops the X column and assumes an even axis.
        block = re.sub(r"(?m)^#.*$", "", re.split(r"(?im)^#SPECTRUM.*$", text)[-1])
        energy, counts = np.array(block.replace(",", " ").split(), float).reshape(-1, 2).T
        return [Spectrum(in_ev(energy), counts)]
    if not all(
        re.search(rf"(?im)^#{key}\b[^:\n]*:[ \t]*\S", text) for key in ("XPERCHAN", "OFFSET")
    ):
        raise InputError("no energy calibration; add the XPERCHAN and OFFSET lines")
    return _from_dictionaries(parse_msa_string(text, str(path)))


def _read_hdf5(path: Path) -> list[Spectrum]:
    if plugin := hdf5.rosetta_plugin(path):
        return _rosetta(plugin, path)
    found = (with_energy_last(*parts) for parts in hdf5.arrays_with_axes(path, _is_large(path)))
    return [spectrum for spectrum in found if spectrum]


BINARY_READERS = {
    **dict.fromkeys(
        (".dm3", ".dm4"), lambda path: _rosetta("digitalmicrograph", path, optimize=False)
    ),
    ".hspy": lambda path: _rosetta("hspy", path),
    ".emd": lambda path: _rosetta("emd", path),
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".nxs"), _read_hdf5),
}
BINARY_SUFFIXES = set(BINARY_READERS)
READERS = BINARY_READERS | dict.fromkeys((".msa", ".ems", ".emsa"), _read_msa)
