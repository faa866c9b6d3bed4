"""The folder that `cuvalence map` writes."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence import storage
from cuvalence.analysis.folders import MAP_RESULTS
from cuvalence.core.errors import InputError
from cuvalence.core.status import Status
from cuvalence.exports import images, publish
from cuvalence.exports.answers import MAIN_NUMBERS, result_numbers
from cuvalence.maps.mapping import Maps

IMAGES = (*MAIN_NUMBERS, "random_error", "misfit", "signal", "status")  # also in files of their own
ARRAY_FILES = (MAP_RESULTS, *(f"{name}.{kind}" for name in IMAGES for kind in ("tif", "hspy")))
UNITS = dict.fromkeys(("offset", "resolution", "drift", "zero_loss", "energy"), "eV")
UNITS |= {"signal": "as input", "references": "edge steps", "averaged": "pixels"}


def check_free(
    folder: Path, others: Iterable[str], inputs: Iterable[Path], overwrite: bool
) -> None:
    """`others` names the files that will be written beside the arrays."""
    publish.check_folder(folder)
    taken = [path for name in (*ARRAY_FILES, *others) if os.path.lexists(path := folder / name)]
    if clash := {path.resolve() for path in inputs} & {path.resolve() for path in taken}:
        raise InputError(
            f"{clash.pop()}: the results would replace this input; choose another --out"
        )
    if taken and not overwrite:
        raise InputError(f"{taken[0]}: already exists; choose another --out or add --overwrite")


def write_maps(
    folder: Path,
    maps: Maps,
    settings: Mapping[str, Any],
    others: Callable[[], Mapping[str, bytes]] = dict,
) -> None:
    """The arrays, and then the files that `others` gives by name.

    If any cannot be written, no earlier file is replaced.
    """
    arrays, units = _arrays(maps), UNITS.copy()
    for index, axis in enumerate(maps.axes):
        arrays[f"axis_{index}"], units[f"axis_{index}"] = axis.values, axis.units or "pixel"
    described = {
        **settings,
        "model": maps.prediction.provenance.model,
        "average": maps.width,
        "axes": [axis.name for axis in maps.axes],
        "notes": maps.prediction.notes,
        "status_codes": {int(status): status.text for status in Status},
    }
    with publish.explaining_failure(folder), ExitStack() as renamed_at_exit:

        def scratch(name: str) -> Path:
            return renamed_at_exit.enter_context(storage.atomic(folder / name))

        storage.write(scratch(MAP_RESULTS), "maps", arrays, described, units, compress=False)
        for name in IMAGES:
            scratch(f"{name}.tif").write_bytes(images.tiff(arrays[name], maps.axes))
            scratch(f"{name}.hspy").write_bytes(images.hspy(arrays[name], maps.axes, name))
        for name, content in others().items():
            scratch(name).write_bytes(content)


def _arrays(maps: Maps) -> storage.Arrays:
    result = maps.prediction
    numbers = result_numbers(result) | {"signal": result.signal}
    arrays = {name: values.astype(np.float32, copy=False) for name, values in numbers.items()}
    arrays |= {"status": result.code, "fitted_alone": result.fitted_alone.astype(np.int8)}
    if (references := result.references) is not None:
        arrays |= {
            "energy": references.energy,
            "references": references.curves,
            "reference_fractions": references.make_up,
            "reference_names": np.array(references.names),
        }
    if maps.zero_loss is not None:
        arrays["zero_loss"] = maps.zero_loss
    return arrays
