"""The oxidation state of copper from L2,3-edge EELS or XAS spectra."""

from cuvalence.errors import InputError
from cuvalence.models import load_model
from cuvalence.prediction import predict
from cuvalence.readers import read
from cuvalence.result import Prediction
from cuvalence.spectrum import Spectrum
from cuvalence.status import Status

__all__ = ["InputError", "Prediction", "Spectrum", "Status", "load_model", "predict", "read"]
