"""What every model is told, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cuvalence.core.result import Estimate
from cuvalence.prepare.axis import Grid
from cuvalence.prepare.edge import Edge


@dataclass(frozen=True)
class Request:
    elements: frozenset[str] | None = None  # those that the user says are present
    calibrated: bool = False  # the energy axis is declared true to 0.3 eV
    closest: int = 0  # how many similar materials to name
    with_curves: bool = False


@dataclass(frozen=True)
class Assessment:
    """One row for each spectrum. The curves are on `Layout.fitted_channels`, if asked for."""

    estimate: Estimate
    cause: np.ndarray  # a `Cause`: the likeliest reason for a refusal
    components: np.ndarray | None = None  # (rows, states, channels)
    background: np.ndarray | None = None


class Model(Protocol):
    @property
    def label(self) -> str:
        """For provenance."""

    @property
    def grid(self) -> Grid: ...

    @property
    def fits_data(self) -> bool:
        """Whether it explains the curve, and so gives fractions and a verdict of its own."""

    def assess(self, edge: Edge, request: Request) -> Assessment: ...
