"""Trained models, stored as plain arrays."""

from functools import cache
from pathlib import Path

from cuvalence import storage
from cuvalence.core.errors import InputError
from cuvalence.models.default import FittingModel
from cuvalence.models.forest import Forest
from cuvalence.models.protocol import Model

SHIPPED = Path(__file__).with_name("default.h5")
NETWORK_WITHOUT_FIT = "fraction model"  # the default model's kind in format version 1


def load_model(path: storage.PathLike | None = None) -> Model:
    """Load a model that the workflow trained; with no path, the shipped one."""
    if path is None:
        return shipped_model()
    stored = storage.read(path, FittingModel.KIND, Forest.KIND, NETWORK_WITHOUT_FIT)
    if stored.kind == NETWORK_WITHOUT_FIT:
        raise InputError(
            f"{path}: this network, from cuvalence 0.2 or earlier, has no line shapes to fit; "
            "train it again with `snakemake --cores 8 results/models/default.h5` in a folder from "
            "`cuvalence init`, or leave out --model"
        )
    try:
        return (Forest if stored.kind == Forest.KIND else FittingModel).from_stored(stored)
    except (KeyError, ValueError, IndexError) as error:
        raise InputError(f"{path}: damaged model file ({error}); train it again") from error


@cache
def shipped_model() -> FittingModel:
    return FittingModel.from_stored(storage.read(SHIPPED, FittingModel.KIND))
