"""EELS spectrum images in Velox's EMD files.

RosettaSciIO loads these whole, and only with a package that it needs for EDS.
"""

import json
from typing import Any

import h5py
import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Image, SeriesAxis
from cuvalence.readers import arrays, limits
from cuvalence.readers.names import Quantity
from cuvalence.readers.scans import Channel, Contents, Scan, without_metres

STORED_ORDER = {2: (0, 1), 3: (2, 0, 1)}  # where y, x and energy are: (x, energy) or (x, energy, y)
LARGEST_IMAGE = 4096 * 4096
LONGEST_METADATA = 10_000_000  # bytes


def is_velox(file: h5py.File) -> bool:
    version = file.get("Version")
    is_text = isinstance(version, h5py.Dataset) and version.shape == (1,)
    return is_text and any(name in str(version[0]) for name in ("Velox", "DevelopersKit"))


def read(file: h5py.File) -> Contents:
    # A detector that records several ranges of energy stores each apart.
    ranges = list(file.get("Data/EelsSpectrumImage", {}).values())
    if not ranges:
        raise InputError(
            "this Velox file has no EELS spectrum image; export a single EELS spectrum as msa"
        )
    is_lazy = sum(group["Data"].nbytes for group in ranges) > limits.EAGER_BYTES
    described = next(iter(file.get("Data/SpectrumImage", {}).values()), ranges[0])
    place = _metadata(described, "Metadata").get("BinaryResult", {})
    scans = [_scan(group, place, is_lazy) for group in ranges]
    images = [_image(group) for group in file.get("Data/Image", {}).values()]
    return Contents(
        sorted(scans, key=lambda s: s.channels[0].values[0]), list(filter(None, images))
    )


def _metadata(group: h5py.Group, name: str) -> dict[str, Any]:
    """JSON, as a column of bytes for each frame."""
    if name not in group:
        return {}
    return json.loads(group[name][:LONGEST_METADATA, 0].tobytes().rstrip(b"\0"))


def _axes(place: dict[str, Any], shape: tuple[int, ...]) -> tuple[SeriesAxis, ...]:
    axes = []
    for size, (name, side) in zip(shape[::-1], (("x", "width"), ("y", "height")), strict=False):
        start = float(place.get("Offset", {}).get(name, 0))
        step = float(place.get("PixelSize", {}).get(side, 1))
        units = str(place.get(f"PixelUnit{name.upper()}", ""))
        axes.append(without_metres(SeriesAxis(name, start + step * np.arange(size), units)))
    return tuple(axes[::-1])


def _scan(group: h5py.Group, place: dict[str, Any], is_lazy: bool) -> Scan:
    counts = arrays.transposed(group["Data"], STORED_ORDER[group["Data"].ndim], is_lazy)
    limits.check_limit(max(counts.shape), limits.MAX_POINTS, "points on an axis", "crop it")
    calibration = _metadata(group, "AcquisitionMetadata")["Data"]
    offset, dispersion = float(calibration["offset"]), float(calibration["dispersion"])
    name, axes = f"EELS from {offset:g} eV", _axes(place, counts.shape[:-1])
    energy = offset + dispersion * np.arange(counts.shape[-1])
    channels = [
        Channel("energy", energy, units="eV", declared=Quantity.ENERGY),
        Channel(name, counts, declared=Quantity.ABSORPTION, axes=axes),
    ]
    return Scan(name, channels)


def _image(group: h5py.Group) -> Image | None:
    """The first frame. Images are stored as (y, x, frame)."""
    data, place = group.get("Data"), _metadata(group, "Metadata").get("BinaryResult", {})
    if data is None or data.ndim != 3 or data.dtype.kind not in "iuf" or "Detector" not in place:
        return None
    if data.shape[0] * data.shape[1] > LARGEST_IMAGE:
        return None
    return Image(data[:, :, 0], str(place["Detector"]), _axes(place, data.shape[:2]))
