"""Calibrated arrays as the content of TIFF and hspy files.

Both are built in memory: on a full disk the HDF5 library can crash, where Python raises.
"""

import io
from collections.abc import Sequence
from typing import Any

import h5py
import numpy as np

from cuvalence.core.spectrum import SeriesAxis

MICRONS = {"pm": 1e-6, "nm": 1e-3, "mm": 1e3, "m": 1e6, "Å": 1e-4, "A": 1e-4, "angstrom": 1e-4}
MICRONS |= dict.fromkeys(("µm", "μm", "um", "micron"), 1.0)
TIFF_RATIOS = (1e-9, 1e9)  # the resolution is a ratio of 32-bit integers


def tiff(image: np.ndarray, axes: Sequence[SeriesAxis]) -> bytes:
    """In ImageJ's form. Lengths are in microns, the only unit that HyperSpy reads from it."""
    import tifffile

    across, down = axes[-1], axes[0]
    if across.units in MICRONS and down.units in MICRONS:
        unit, steps = "micron", [abs(a.step) * MICRONS[a.units] for a in (across, down)]
    else:
        is_plain = across.units.isascii() and across.units.isalnum()
        unit, steps = across.units if is_plain else "pixel", [abs(across.step), abs(down.step)]
    resolution = np.clip(np.reciprocal(steps), *TIFF_RATIOS).tolist()
    file, pixels = io.BytesIO(), np.atleast_2d(image).astype(np.float32, copy=False)
    tifffile.imwrite(file, pixels, imagej=True, resolution=resolution, metadata={"unit": unit})
    return file.getvalue()


def hspy(data: np.ndarray, axes: Sequence[SeriesAxis], title: str, navigation: int = 0) -> bytes:
    """In HyperSpy's format 3.1. The first `navigation` axes navigate; the others are the signal."""
    image = io.BytesIO()
    with h5py.File(image, "w") as file:
        file.attrs.update(file_format="HyperSpy", file_format_version="3.1")
        signal = file.create_group(f"Experiments/{title.replace('/', '-')}")
        signal["data"] = data
        for index, axis in enumerate(axes):
            group, described = signal.create_group(f"axis-{index}"), hyperspy_axis(axis)
            if "axis" in described:
                group["axis"] = described.pop("axis")
            group.attrs.update(described, navigate=index < navigation)
        signal.create_group("metadata/General").attrs["title"] = title
        signal.create_group("metadata/Signal").attrs["signal_type"] = ""
        signal.create_group("original_metadata")
    return image.getvalue()


def hyperspy_axis(axis: SeriesAxis) -> dict[str, Any]:
    named = {key: text for key, text in (("name", axis.name), ("units", axis.units)) if text}
    even = axis.values[0] + axis.step * np.arange(len(axis.values))
    if np.abs(axis.values - even).max() > abs(axis.step) / 100:
        return {**named, "axis": axis.values}
    return {**named, "size": len(even), "scale": axis.step, "offset": float(even[0])}
