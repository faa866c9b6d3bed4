"""What a model estimates, and what `predict` and `fit` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cuvalence.core.states import FRACTIONS, STATES
from cuvalence.core.status import Status

FRACTION_BOUNDS = tuple(f"{name}_{side}" for name in FRACTIONS for side in ("low", "high"))
FIT_QUALITY = ("offset", "resolution", "saturation", "misfit")
NUMBERS = ("oxidation_state", "low", "high", *FRACTIONS, *FRACTION_BOUNDS, *FIT_QUALITY)


@dataclass(frozen=True)
class ForestDetails:
    """Statistics of the paper's forest over its trees."""

    median: np.ndarray
    mode: np.ndarray
    std: np.ndarray
    trees: np.ndarray  # (..., trees)
    corrected: np.ndarray | None = None  # with standards; NaN where the correction fails


@dataclass(frozen=True)
class Provenance:
    """What made a result."""

    model: str  # its kind and the start of its file's SHA-256
    options: Mapping[str, Any] = field(default_factory=dict)  # plain values, as JSON holds them

    @property
    def version(self) -> str:
        from importlib.metadata import version

        return version("cuvalence")


class _OfState:
    """One state's slice of an array whose last axis runs over the states."""

    def __init__(self, array: str, state: int) -> None:
        self.array, self.state = array, state

    def __get__(self, estimate: Any, owner: type) -> np.ndarray:
        return getattr(estimate, self.array)[..., self.state]


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Numbers for each spectrum. Every interval is meant to hold the truth nine times in ten."""

    oxidation_state: np.ndarray
    low: np.ndarray
    high: np.ndarray
    fractions: np.ndarray  # (..., states), of the Cu atoms; the forest gives none
    fractions_low: np.ndarray
    fractions_high: np.ndarray  # for an absent state, its detection limit
    offset: np.ndarray  # eV by which the axis lies above the one that puts CuO at 931.2 eV
    resolution: np.ndarray  # eV FWHM of the instrument's blur
    saturation: np.ndarray  # s in mu (1 + s) / (1 + s mu), with mu in edge steps; 0 for none
    misfit: np.ndarray  # the residual beyond noise, as a share of the fitted edge's structure
    signal: np.ndarray  # mean height of the edge above the background, in the input's units
    code: np.ndarray  # a `Status`
    closest: np.ndarray | None = None  # (..., n) names of simulated materials, if asked for
    forest: ForestDetails | None = None

    cu0, cu1, cu2, cu3 = (_OfState("fractions", state) for state in range(len(STATES)))
    cu0_low, cu1_low, cu2_low, cu3_low = (_OfState("fractions_low", s) for s in range(len(STATES)))
    cu0_high, cu1_high, cu2_high, cu3_high = (
        _OfState("fractions_high", state) for state in range(len(STATES))
    )

    @staticmethod
    def empty(count: int, code: Status) -> "Estimate":
        """NaN for every number."""
        single = ("oxidation_state", "low", "high", *FIT_QUALITY, "signal")
        by_state = ("fractions", "fractions_low", "fractions_high")
        arrays: dict[str, Any] = {name: np.full(count, np.nan) for name in single}
        arrays |= {name: np.full((count, len(STATES)), np.nan) for name in by_state}
        return Estimate(**arrays, code=np.full(count, code, np.int8))


@dataclass(frozen=True, kw_only=True)
class Prediction(Estimate):
    """Arrays shaped as the input less its energy axis. Numbers are NaN unless `status` is "ok"."""

    status: np.ndarray  # "ok", or a short cause
    provenance: Provenance
    notes: tuple[str, ...] = ()  # what was done to the data, and the details of any refusal
    edge_energy: np.ndarray | None = None  # eV
    edge: np.ndarray | None = None  # (..., energies): binned, less the extrapolated background

    def to_hyperspy(self, like: Any = None) -> dict[str, Any]:
        """A HyperSpy signal for each column of the table, and for each curve of a `Fit`.

        They take their navigation axes from `like`: the signal or `Spectrum` that was analysed.
        """
        from cuvalence.exports.signals import result_signals

        return result_signals(self, like)


@dataclass(frozen=True, kw_only=True)
class Curves:
    """data = background + components.sum(axis=-2) + residual, in the input's units."""

    data: np.ndarray  # (..., channels), after any repair
    background: np.ndarray  # smooth, with any overlapping edge of another element
    components: np.ndarray  # (..., states, channels)
    residual: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Fit(Prediction, Curves):
    """A prediction with the curves behind it. A refused spectrum keeps its best fit."""

    energy: np.ndarray  # eV, with any shift: the input's channels in the fitted range
