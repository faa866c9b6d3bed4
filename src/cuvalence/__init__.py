"""The oxidation state of copper from L2,3-edge EELS or XAS spectra."""

from cuvalence.analysis.files import read
from cuvalence.analysis.prediction import fit, predict
from cuvalence.core.errors import InputError
from cuvalence.core.result import Fit, Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.models import load_model

__all__ = [
    "Fit",
    "InputError",
    "Prediction",
    "Spectrum",
    "Status",
    "fit",
    "load_model",
    "predict",
    "read",
]
