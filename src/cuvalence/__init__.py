"""The oxidation state of copper from L2,3-edge EELS or XAS spectra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cuvalence.analysis.files import read
    from cuvalence.analysis.prediction import fit, predict
    from cuvalence.core.errors import InputError
    from cuvalence.core.result import Fit, Prediction
    from cuvalence.core.spectrum import Spectrum
    from cuvalence.core.status import Status
    from cuvalence.live.acquisition import Live
    from cuvalence.models import load_model

__all__ = [
    "Fit",
    "InputError",
    "Live",
    "Prediction",
    "Spectrum",
    "Status",
    "fit",
    "load_model",
    "predict",
    "read",
]
# Each is imported when first used, so that the command can set up NumPy before it loads.
_HOMES = {
    "analysis.files": ("read",),
    "analysis.prediction": ("fit", "predict"),
    "core.errors": ("InputError",),
    "core.result": ("Fit", "Prediction"),
    "core.spectrum": ("Spectrum",),
    "core.status": ("Status",),
    "live.acquisition": ("Live",),
    "models": ("load_model",),
}


def __getattr__(name: str) -> Any:
    if name == "storage":
        return import_module("cuvalence.storage")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"cuvalence.{home}"), name)
    raise AttributeError(f"module 'cuvalence' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
