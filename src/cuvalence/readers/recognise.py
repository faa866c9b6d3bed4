"""Whether a curve is a Cu edge, to tell signal from monitor and transmission from absorption."""

import numpy as np

from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.models import shipped_model
from cuvalence.models.protocol import Request
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.source import make_source


def shows_copper(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return copper_height(energy, rows) != 0


def copper_height(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's mean edge height, or 0 where the shipped model sees no Cu."""
    model = shipped_model()
    try:
        edge = make_source(Spectrum(energy, rows), model.grid).prepared()[1]
    except UnusableAxis:
        return np.zeros(len(rows))
    return np.where(model.assess(edge, Request()).estimate.code == Status.OK, edge.signal, 0)


def upside_down(energy: np.ndarray, rows: np.ndarray, may_transmit: np.ndarray) -> np.ndarray:
    """Which rows show Cu once inverted, of those that are negative or may be transmitted."""
    suspect = may_transmit | (np.fmax.reduce(rows, axis=1) < 0)
    return suspect & shows_copper(energy, inverted(rows)) if suspect.any() else suspect


def inverted(rows: np.ndarray) -> np.ndarray:
    """Transmitted intensity as absorbance; a negative current with its sign reversed."""
    is_negative = np.fmax.reduce(rows, axis=-1, keepdims=True) < 0
    with np.errstate(divide="ignore", invalid="ignore"):
        return -np.where(is_negative, rows, np.log(rows))
