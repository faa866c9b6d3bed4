"""Find the spectra that must not be fitted or averaged with the others."""

import numpy as np

from cuvalence.datasets.curves import squared_norms, thinned
from cuvalence.datasets.neighbours import around, box_sum
from cuvalence.datasets.noise import FEWEST_FOR_STATISTICS
from cuvalence.datasets.stack import Stack

FAULTY = 10.0  # times the noise or level of its neighbours
SIGNIFICANT = 5.0  # standard deviations, or as unlikely


def faulty(stack: Stack) -> np.ndarray:
    """Spectra that are far brighter or noisier than nearly all about them."""
    survey, result = stack.survey, np.zeros(stack.count, bool)
    level = np.abs(survey.background[:, 0]) + np.sqrt(survey.power)
    for values in (np.sqrt(survey.roughness), level):
        suspects = np.flatnonzero(
            values > FAULTY * np.quantile(thinned(values), 0.9, method="lower")
        )
        neighbours, inside = around(suspects, stack.shape, 2)
        alike = inside & (FAULTY * values[neighbours] > values[suspects, None])
        result[suspects[alike.sum(axis=1) < 3]] = True
    return result


def stands_out(
    leftovers: np.ndarray, has_edge: np.ndarray, shape: tuple[int, int] | None
) -> np.ndarray:
    """Whether L3 holds something that the curves lack: in one spectrum, or in a patch of `shape`.

    `leftovers` are in standard deviations.
    """
    count = leftovers.shape[1]
    # Wilson and Hilferty's approximation to a quantile of chi-square.
    limit = count * (1 - 2 / (9 * count) + SIGNIFICANT * (2 / (9 * count)) ** 0.5) ** 3

    def beyond_limit(chi_square: np.ndarray) -> np.ndarray:
        # Counting noise is largest in the white lines, by more than the mean profile says.
        usual, expected = thinned(chi_square[has_edge]), count + 1.2 * count**0.5
        is_many = len(usual) >= FEWEST_FOR_STATISTICS
        return chi_square > limit * max(np.quantile(usual, 0.8) / expected if is_many else 1, 1)

    result = beyond_limit(squared_norms(leftovers))
    if shape is None:
        return result
    strength, share = np.zeros((2, len(leftovers)), np.float32)
    for column in leftovers.T:
        calm = np.where(result, np.float32(0), column)
        patch = box_sum(calm, shape, 3)
        strength += np.square(patch)
        share += calm * patch
    strength /= 9 if shape[0] > 1 else 3
    # A pixel belongs to such a patch if it holds its own share of what is left there.
    return result | (beyond_limit(strength) & (share > 0.7 * strength))
