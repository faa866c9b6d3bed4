"""Microscope formats through RosettaSciIO, and signals from HyperSpy."""

import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Image, SeriesAxis
from cuvalence.readers import limits
from cuvalence.readers.names import Quantity, subject_of, words_of
from cuvalence.readers.scans import (
    Channel,
    Contents,
    Scan,
    energy_channel,
    energy_dimension,
    with_shared_monitors,
)

Signal = Mapping[str, Any]  # RosettaSciIO's dictionary


def read(path: Path) -> Contents:
    suffix = path.suffix.lower()
    with limits.quietly_reading(f"{suffix} file"):
        if suffix == ".zspy":
            return _read_zspy(path)
        if suffix in (".ser", ".emi"):
            return _read_tia(path)
        size = path.stat().st_size
        return through_rosetta("digitalmicrograph", path, size, optimize=False)


def through_rosetta(plugin: str, path: Path, size: float, **options: Any) -> Contents:
    """`size` is that of the file's data, in bytes, once unpacked."""
    reader = import_module(f"rsciio.{plugin}").file_reader
    limits.check_limit(int(size), 4 * limits.MAX_VALUES, "bytes of data", "crop it")
    return contents_of(reader(str(path), lazy=size > limits.EAGER_BYTES, **options))


def scan_of_signal(signal: Any) -> Scan:
    """Of a HyperSpy signal, without importing HyperSpy."""
    manager = signal.axes_manager
    ordered = sorted(
        [*manager.navigation_axes, *manager.signal_axes], key=lambda a: a.index_in_array
    )
    axes = [SeriesAxis(_text(a.name), np.asarray(a.axis, float), _text(a.units)) for a in ordered]
    if scan := _scan(signal.data, axes, "", ""):
        return scan
    raise InputError("the signal has no energy axis; set its units to eV, and its scale and offset")


def _read_zspy(path: Path) -> Contents:
    if not find_spec("zarr"):
        raise InputError('zspy needs Zarr; run: pip install "cuvalence[zspy]"')
    # Only Zarr knows the unpacked size, so the data always stay on disk.
    return through_rosetta("zspy", path, limits.EAGER_BYTES + 1, mode="r")


def _read_tia(path: Path) -> Contents:
    """An emi file holds the display; its data are in NAME_1.ser, NAME_2.ser and so on."""
    from rsciio.tia import file_reader

    series = [path]
    if path.suffix.lower() == ".emi":
        pattern = re.compile(rf"(?i){re.escape(path.stem)}_\d+\.ser")
        series = sorted(p for p in path.parent.iterdir() if pattern.fullmatch(p.name))
    if not series:
        raise InputError(
            f"its data are in {path.stem}_1.ser, which is not beside it; copy that file too, or "
            "export the spectrum from TIA as msa"
        )
    signals = []
    for file in series:
        for signal in file_reader(str(file)):
            # The offset holds at the channel CalibrationElement, which RosettaSciIO takes for 0.
            header, axis = signal["original_metadata"]["ser_header_parameters"], signal["axes"][-1]
            axis["offset"] -= axis["scale"] * float(
                np.ravel(header.get("CalibrationElement", 0))[0]
            )
            axis["index_in_array"] = signal["data"].ndim - 1
            signal["metadata"]["General"]["title"] = file.stem
            signal["metadata"]["Signal"]["signal_type"] = "EELS"
            signals.append(signal)
    return contents_of(signals)


def contents_of(signals: Sequence[Signal]) -> Contents:
    scans, images, has_eds = [], [], False
    for number, signal in enumerate(signals, 1):
        data, metadata = signal.get("data"), signal.get("metadata", {})
        if data is None or data.dtype.kind not in "iuf" or len(signal["axes"]) != data.ndim:
            continue
        technique = str(metadata.get("Signal", {}).get("signal_type"))
        described = sorted(signal["axes"], key=lambda axis: int(axis.get("index_in_array", 0)))
        axes = [_axis(*pair) for pair in zip(described, data.shape, strict=True)]
        title = str(metadata.get("General", {}).get("title") or number)
        if "EDS" in technique:
            has_eds = True
        elif scan := _scan(data, axes, title, technique):
            scans.append(scan)
        elif data.ndim == 2:
            images.append(Image(data, title, tuple(axes)))
    if has_eds and not scans:
        raise InputError("holds EDS, which shows no oxidation state; give EELS or XAS")
    if not scans:
        raise InputError(
            "nothing in it has an energy axis; give a spectrum, or calibrate its axis in eV or keV"
        )
    return Contents(with_shared_monitors(scans, [""] * len(scans)), images)


def _scan(data: Any, axes: Sequence[SeriesAxis], name: str, technique: str) -> Scan | None:
    """The energy axis is found by its units and range, wherever it lies. None for images."""
    energies = {i: energy for i, axis in enumerate(axes) if (energy := energy_channel(axis))}
    if not energies or data.dtype.kind not in "iuf":
        return None
    index = energy_dimension(energies)
    others = [i for i in range(len(axes)) if i != index]
    # A title is prose, unless it is just a word such as I0.
    signal = Channel(
        name,
        data.transpose([*others, index]) if others else np.asarray(data, float),
        aliases=("signal" if subject_of(words_of(name)) or not name else name,),
        declared=Quantity.ABSORPTION if "EELS" in technique else Quantity.SIGNAL,
        axes=tuple(axes[i] for i in others),
    )
    return Scan(name, [energies[index], signal])


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _axis(description: Mapping[str, Any], size: int) -> SeriesAxis:
    if "expression" in description:
        raise InputError("an axis is given as a formula; convert it to a non-uniform axis")
    limits.check_limit(size, 10 * limits.MAX_POINTS, "points on an axis", "crop it")
    values = description.get("axis")
    if values is None:
        offset, scale = float(description.get("offset", 0)), float(description.get("scale", 1))
        values = offset + scale * np.arange(size)
    values = np.asarray(values, float).reshape(size)
    return SeriesAxis(_text(description.get("name")), values, _text(description.get("units")))
