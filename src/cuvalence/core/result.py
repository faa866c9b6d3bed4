"""What a prediction returns."""

from dataclasses import dataclass

import numpy as np

from cuvalence.storage import Arrays

FRACTIONS = ("cu0", "cu1", "cu2")
NUMBERS = ("oxidation_state", "low", "high", *FRACTIONS)


def fractions_of(numbers: Arrays) -> np.ndarray:
    """As (spectra, 3)."""
    return np.column_stack([numbers[name] for name in FRACTIONS])


@dataclass(frozen=True)
class ForestDetails:
    """Statistics of the paper's forest over its trees."""

    median: np.ndarray
    mode: np.ndarray
    std: np.ndarray
    trees: np.ndarray  # (..., trees)


@dataclass(frozen=True)
class Prediction:
    """Arrays shaped as the input less its energy axis. Numbers are NaN unless `status` is "ok"."""

    oxidation_state: np.ndarray
    low: np.ndarray  # the 90% interval of the state
    high: np.ndarray
    cu0: np.ndarray  # atom fractions; the forest gives none
    cu1: np.ndarray
    cu2: np.ndarray
    status: np.ndarray  # "ok", or a short cause
    code: np.ndarray  # the same as a `Status`
    signal: np.ndarray  # mean height of the edge above the background, in the input's units
    notes: tuple[str, ...] = ()  # what was done to the data, and the details of any refusal
    closest: np.ndarray | None = None  # (..., n) names of simulated materials, if asked for
    forest: ForestDetails | None = None
