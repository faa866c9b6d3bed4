"""Whether a curve is a Cu edge, to tell signal from monitor and transmission from absorption."""

import numpy as np

from cuvalence.models import shipped_model
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.source import make_source
from cuvalence.spectrum import Spectrum
from cuvalence.status import Status


def shows_copper(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The shipped model's verdict on each row."""
    model = shipped_model()
    try:
        edge = make_source(Spectrum(energy, rows), model.grid).prepared()[1]
    except UnusableAxis:
        return np.zeros(len(rows), bool)
    return model.assess(edge, None)["code"] == Status.OK


def inverted(rows: np.ndarray) -> np.ndarray:
    """Transmitted intensity as absorbance; a negative current with its sign reversed."""
    is_negative = np.fmax.reduce(rows, axis=-1, keepdims=True) < 0
    with np.errstate(divide="ignore", invalid="ignore"):
        return -np.where(is_negative, rows, np.log(rows))
