"""Maps as HDF5, calibrated TIFF and hspy files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence import storage
from cuvalence.core.errors import InputError
from cuvalence.core.result import NUMBERS
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.status import Status
from cuvalence.maps.mapping import Maps

FIELDS = (*NUMBERS, "signal", "status")
TABLE, OVERVIEW = "maps.h5", "overview.png"


def check_free(folder: Path, overwrite: bool, others: Sequence[str] = ()) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder for the results")
    taken = [path for path in targets(folder, others) if path.exists()]
    if taken and not overwrite:
        raise InputError(f"{taken[0]}: already exists; choose another --out or add --overwrite")


def targets(folder: Path, others: Sequence[str] = ()) -> list[Path]:
    images = (f"{name}{suffix}" for name in FIELDS for suffix in (".tif", ".hspy"))
    return [folder / name for name in (TABLE, OVERVIEW, *images, *others)]


def write_maps(folder: Path, maps: Maps, settings: Mapping[str, Any]) -> None:
    result = maps.prediction
    images = {name: getattr(result, name).astype(np.float32) for name in FIELDS[:-1]} | {
        "status": result.code
    }
    arrays = images | {f"axis_{n}": axis.values for n, axis in enumerate(maps.axes)}
    arrays |= {"energy": maps.energy, "state_spectra": maps.state_spectra}
    if maps.zero_loss is not None:
        arrays["zero_loss"] = maps.zero_loss
    units = {f"axis_{n}": axis.units or "pixel" for n, axis in enumerate(maps.axes)}
    units |= {"energy": "eV", "zero_loss": "eV", "signal": "as input", "state_spectra": "as input"}
    described = {
        "average": maps.width,
        "axes": [axis.name for axis in maps.axes],
        "notes": result.notes,
        "status_codes": {int(status): status.text for status in Status},
    }
    storage.write(folder / TABLE, "maps", arrays, {**settings, **described}, units, compress=False)
    for name, image in images.items():
        with storage.atomic(folder / f"{name}.tif") as scratch:
            _write_tiff(scratch, image, maps.axes)
        with storage.atomic(folder / f"{name}.hspy") as scratch:
            write_hspy(scratch, image, maps.axes, name)


def _write_tiff(path: Path, image: np.ndarray, axes: Sequence[SeriesAxis]) -> None:
    import tifffile

    units = axes[-1].units.replace("µ", "u").replace("μ", "u").replace("Å", "angstrom")
    units = units if units.isascii() and units.isalnum() else "pixel"
    resolution = 1 / abs(axes[-1].step), 1 / abs(axes[0].step)
    if units == "m":  # pixels per metre overflow TIFF's fractions
        units, resolution = "nm", (resolution[0] / 1e9, resolution[1] / 1e9)
    pixels = np.atleast_2d(image).astype(np.float32)
    tifffile.imwrite(path, pixels, imagej=True, resolution=resolution, metadata={"unit": units})


def write_hspy(
    path: Path, data: np.ndarray, axes: Sequence[SeriesAxis], title: str, navigation: int = 0
) -> None:
    """The first `navigation` axes navigate; the others are the signal."""
    from rsciio.hspy import file_writer

    described = []
    for index, axis in enumerate(axes):
        common = {
            "name": axis.name or None,
            "units": axis.units or None,
            "navigate": index < navigation,
        }
        even = axis.values[0] + axis.step * np.arange(len(axis.values))
        is_even = np.allclose(axis.values, even, rtol=0, atol=abs(axis.step) / 100)
        uniform = {"size": len(even), "scale": axis.step, "offset": float(even[0])}
        described.append(common | (uniform if is_even else {"axis": axis.values}))
    signal = {
        "data": data,
        "axes": described,
        "metadata": {"General": {"title": title}, "Signal": {"signal_type": ""}},
        "original_metadata": {},
        "attributes": {"ragged": False, "_lazy": False},
        "tmp_parameters": {},
        "package_info": {"name": "hyperspy", "version": ""},
        "learning_results": {},
        "models": {},
    }
    file_writer(str(path), signal, compression=None, show_progressbar=False)
