"""The network's outputs, read as a composition with intervals and a start for the fit."""

from dataclasses import dataclass

import numpy as np

from cuvalence.core.states import CHARGES, STATES
from cuvalence.models.network import softmax, softplus
from cuvalence.physics.kinds import KINDS, KINDS_TO_STATES
from cuvalence.physics.overlaps import OVERLAPS

# Amounts of the kinds, times this matrix, are the quantities that get an interval: the oxidation
# state, then each fraction.
QUANTITIES = np.column_stack([KINDS_TO_STATES @ CHARGES, KINDS_TO_STATES])
CEILINGS = QUANTITIES.max(axis=0)
CONDITIONS = ("offset", "resolution", "saturation", "thickness")

_ENDS = np.cumsum(
    [0, len(KINDS), 1 + len(STATES), 1 + len(STATES), 1, len(CONDITIONS) - 1 + len(OVERLAPS)]
)
LOGITS, BELOW, ABOVE, OFFSET, ROOTS = map(slice, _ENDS[:-1], _ENDS[1:])
OUTPUTS = int(_ENDS[-1])


@dataclass(frozen=True)
class Proposal:
    amounts: np.ndarray  # (rows, KINDS), adding to 1: the mean over all that could give this curve
    values: np.ndarray  # (rows, QUANTITIES)
    below: np.ndarray  # how far each interval reaches, before calibration
    above: np.ndarray
    conditions: np.ndarray  # (rows, CONDITIONS)
    overlaps: np.ndarray  # (rows, OVERLAPS): their heights in edge steps

    @classmethod
    def from_output(cls, output: np.ndarray) -> "Proposal":
        """The network gives square roots of the quantities that cannot be negative."""
        amounts, sizes = softmax(output[:, LOGITS]), np.square(np.maximum(output[:, ROOTS], 0))
        return cls(
            amounts=amounts,
            values=np.minimum(amounts @ QUANTITIES, CEILINGS),
            below=softplus(output[:, BELOW]),
            above=softplus(output[:, ABOVE]),
            conditions=np.hstack([output[:, OFFSET], sizes[:, : -len(OVERLAPS)]]),
            overlaps=sizes[:, -len(OVERLAPS) :],
        )

    def intervals(
        self, margins: np.ndarray, with_elements: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`margins` is (without and with elements, below and above, KINDS, QUANTITIES)."""
        without, informed = self.amounts @ margins
        below, above = np.where(with_elements[:, None], informed, without)
        low, high = self.values - self.below - below, self.values + self.above + above
        low, high = np.maximum(low, 0), np.minimum(high, CEILINGS)
        # A state below 1 needs metal, and one above 2 needs Cu(III); their limits must allow it.
        high[:, 1] = np.maximum(high[:, 1], CHARGES[1] - low[:, 0])
        high[:, -1] = np.maximum(high[:, -1], high[:, 0] - CHARGES[-2])
        return low, high
