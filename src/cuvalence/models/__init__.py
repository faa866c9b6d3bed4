"""Trained models, stored as plain arrays."""

from functools import cache
from pathlib import Path

from cuvalence import storage
from cuvalence.core.errors import InputError
from cuvalence.models.forest import Forest
from cuvalence.models.fractions import FractionModel
from cuvalence.models.protocol import Model

SHIPPED = Path(__file__).with_name("default.h5")


def load_model(path: storage.PathLike | None = None) -> Model:
    """Load a model that the workflow trained; with no path, the shipped one."""
    if path is None:
        return shipped_model()
    stored = storage.read(path, FractionModel.KIND, Forest.KIND)
    try:
        return (Forest if stored.kind == Forest.KIND else FractionModel).from_stored(stored)
    except (KeyError, ValueError, IndexError) as error:
        raise InputError(f"{path}: damaged model file ({error}); train it again") from error


@cache
def shipped_model() -> FractionModel:
    return FractionModel.from_stored(storage.read(SHIPPED, FractionModel.KIND))
