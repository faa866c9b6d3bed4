"""What the proposing network is asked to get right."""

import numpy as np

from cuvalence.lab.training.examples import Truth
from cuvalence.models.proposal import ABOVE, BELOW, LOGITS, OFFSET, QUANTITIES, ROOTS, Proposal

TAIL = 0.05  # of the truths, on each side of an interval
# Beside the cross-entropy of the kinds: squared errors of state and fractions, the intervals'
# pinball loss, and absolute errors of the offset and of the other conditions.
VALUE_WEIGHTS = np.array([3, 2, 2, 2, 2], np.float32)
INTERVAL_WEIGHTS = np.array([1.5, 0.7, 0.7, 0.7, 0.7], np.float32)
OFFSET_WEIGHT, CONDITION_WEIGHT = 0.25, 0.15
ROUNDING = 0.03  # below this, an absolute error is squared, so that descent can settle


def proposal_gradient(output: np.ndarray, truth: Truth, caution: np.ndarray) -> np.ndarray:
    """Cross-entropy and squared errors make the composition a mean over all that could give the
    curve. Absolute errors make the conditions medians, so that what is usually absent reads 0.
    """
    proposal, gradient = Proposal.from_output(output), np.empty_like(output)
    error = proposal.values - truth.amounts @ QUANTITIES
    by_amount = (2 * VALUE_WEIGHTS * error) @ QUANTITIES.T
    by_amount -= (by_amount * proposal.amounts).sum(axis=1, keepdims=True)
    gradient[:, LOGITS] = proposal.amounts * (1 + by_amount) - truth.amounts
    for columns, reach, miss in ((BELOW, proposal.below, error), (ABOVE, proposal.above, -error)):
        # The square root of softplus's slope: the same optimum, but narrow intervals learn too.
        slope = np.sqrt(1 - np.exp(-reach))
        gradient[:, columns] = INTERVAL_WEIGHTS * caution[:, None] * (TAIL - (miss > reach)) * slope
    roots = np.sqrt(np.hstack([truth.conditions[:, 1:], truth.overlaps]))
    gradient[:, ROOTS] = CONDITION_WEIGHT * ((output[:, ROOTS] - roots) / ROUNDING).clip(-1, 1)
    gradient[:, ROOTS] *= (roots > 0) | (output[:, ROOTS] > 0)  # any negative output means none
    gradient[:, OFFSET] = OFFSET_WEIGHT * (
        (output[:, OFFSET] - truth.conditions[:, :1]) / ROUNDING
    ).clip(-1, 1)
    return gradient
