"""How far to average neighbouring pixels, and which pixels hold no Cu of their own."""

from dataclasses import dataclass

import numpy as np

from cuvalence.prepare.edge import Edge

JUMP_WINDOW = (928.5, 940.0)  # eV; every Cu phase is well above its background here
JUMP_ERROR = 0.6  # of the noise per eV, mostly from extrapolating the background
ENOUGH_SIGNAL = 15.0  # jump over noise per eV; with less, noise dominates the error
WIDEST = 15  # pixels
FAULTY = 10.0  # times the noise or level of its neighbours


@dataclass(frozen=True)
class Survey:
    """Each pixel on its own, as maps."""

    jump: np.ndarray
    noise: np.ndarray
    level: np.ndarray


def survey_rows(edge: Edge) -> np.ndarray:
    """The fields of `Survey` as columns."""
    energy = edge.layout.grid.centres
    window = ((energy > JUMP_WINDOW[0]) & (energy < JUMP_WINDOW[1])).astype(np.float32)
    return np.column_stack(
        [edge.values @ (window / window.sum()), edge.noise, np.abs(edge.background.level)]
    )


def box_mean(values: np.ndarray, weights: np.ndarray, width: int) -> np.ndarray:
    """The mean of the pixels of weight 1 in a square about each pixel; a third axis is kept."""
    from scipy.ndimage import uniform_filter

    weights = weights.astype(np.float32).reshape(weights.shape + (1,) * (values.ndim - 2))
    total, count = (
        uniform_filter(a, width, mode="constant", axes=(0, 1)) for a in (values * weights, weights)
    )
    return total / np.maximum(count, 0.5 / width**2)


def needs_no_averaging(survey: Survey, valid: np.ndarray) -> bool:
    return _typical_signal(survey.jump[valid], survey.noise[valid], 1)[0] >= ENOUGH_SIGNAL


def choose_width(survey: Survey, valid: np.ndarray, sound: np.ndarray) -> int:
    """The narrowest odd box in which a typical Cu pixel has enough signal.

    `sound` marks the valid pixels that are not faulty.
    """
    dimensions = sum(size > 1 for size in valid.shape)
    for trial in (1, 3, 7, WIDEST):
        jump, noise = (box_mean(a, sound, trial)[valid] for a in (survey.jump, survey.noise))
        typical, area = _typical_signal(jump, noise, trial**dimensions)
        # Near the threshold only lucky pixels pass, which flatters the median; then average more.
        if typical * trial ** (dimensions / 2) > 12 * JUMP_ERROR or (typical and trial == WIDEST):
            width = np.ceil((ENOUGH_SIGNAL / typical) ** (2 / dimensions))
            # A box wider than the Cu region itself would add only noise.
            extent = area ** (1 / dimensions) - trial + 1
            return int(min(width, max(extent, 3), WIDEST)) | 1
    return 1


def _typical_signal(jump: np.ndarray, noise: np.ndarray, averaged: int) -> tuple[float, int]:
    """One Cu pixel's jump over its noise, and how many such pixels there are."""
    ratio = jump / np.maximum(noise, 1e-30)
    found = ratio * averaged**0.5 > 6 * JUMP_ERROR
    if (count := int(found.sum())) <= averaged:
        return 0.0, 0
    # Weighted by Cu, so that chance detections in the vacuum cannot outvote a small particle.
    weights = np.minimum(jump[found], np.quantile(jump[found], 0.9, method="lower"))
    return float(np.quantile(ratio[found], 0.5, weights=weights, method="inverted_cdf")), count


def faulty(survey: Survey) -> np.ndarray:
    """Pixels so unlike their neighbours that they must not be averaged into them."""
    from scipy.ndimage import rank_filter

    # Third brightest along a line, fourth in an image: a small cluster of faults hides none.
    size = tuple(min(5, length) for length in survey.jump.shape)
    rank = -min(3 if 1 in size else 4, int(np.prod(size)))
    result = np.zeros(survey.jump.shape, bool)
    for values in (survey.noise, survey.level + np.abs(survey.jump) + survey.noise):
        usual = np.maximum(rank_filter(values, rank, size, mode="mirror"), np.quantile(values, 0.9))
        result |= values > FAULTY * usual + 1e-30
    return result


def borrowed(survey: Survey, valid: np.ndarray, width: int) -> np.ndarray:
    """Pixels whose averaged edge is their neighbours', as in the vacuum beside a particle."""
    from scipy.ndimage import maximum_filter

    error = JUMP_ERROR * survey.noise
    averaged = box_mean(survey.jump, valid, width)
    is_inside = averaged > 0.55 * maximum_filter(averaged, width + 2)
    agrees = box_mean(survey.jump, valid, width // 3 | 1) > 0.45 * averaged
    # Vacuum has too few counts for its own noise to mean much.
    is_own = survey.jump > 3.5 * np.maximum(error, box_mean(error, valid, width))
    return ~(is_own | (is_inside & agrees))
