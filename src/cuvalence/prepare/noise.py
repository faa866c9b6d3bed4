"""How noisy a spectrum is."""

import numpy as np

QUIET_REGIONS = ((924.0, 927.0), (938.0, 948.0), (956.5, 970.0))  # eV; no sharp Cu features
NOISE_LAG = 0.6  # eV; a detector's blur correlates closer channels
SHARPEST, FEWEST_STENCILS = 932.0, 14  # eV, where L3 curves most; and how many estimate the noise
WIDE_BIN = 2.0  # eV; wider than any channel, so its variance falls as its width


def noise_per_ev(values: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The deviation of an average over 1 eV, from a `noise_matrix`."""
    return np.sqrt(_sum_of_squares(values @ matrix))


def noise_matrix(energy: np.ndarray, weights: np.ndarray, channel: float) -> np.ndarray:
    """Curvatures of the bins at `energy`, whose squares add up to the variance over 1 eV.

    `weights` takes channels to those bins, and `channel` is their spacing in eV. Bins that are
    interpolated between coarse channels look smooth; the scaling allows for that.
    """
    step, bins = energy[1] - energy[0], len(energy)
    size = round(WIDE_BIN / step)
    blocks = _sliding(np.full(size, 1 / size), np.arange(0, bins - size + 1, size), bins)
    block_gain = _sum_of_squares(blocks.T @ weights.T)
    variance_per_ev = block_gain.mean() * size * step  # for channels of unit noise

    size = round(max(NOISE_LAG, channel) / step)
    first = np.arange(0, bins - 3 * size + 1, max(1, size // 2))
    middle = energy[first + 3 * size // 2]
    is_quiet = np.any([(middle > a) & (middle < b) for a, b in QUIET_REGIONS], axis=0)
    # A scan of L3 alone has hardly any quiet region, so it uses its two ends.
    is_quiet[np.argsort(-np.abs(middle - SHARPEST))[:FEWEST_STENCILS]] |= (
        is_quiet.sum() < FEWEST_STENCILS
    )
    first = first[is_quiet]
    curvatures = _sliding(np.repeat([-1, 2, -1], size), first, bins)
    gain = _sum_of_squares(curvatures.T @ weights.T)
    trust = 1 / (gain + 0.2 * gain.mean() + 1e-9)
    return curvatures * np.sqrt(trust * variance_per_ev / max(trust @ gain, 1e-9), dtype=np.float32)


def _sliding(stencil: np.ndarray, first: np.ndarray, bins: int) -> np.ndarray:
    matrix = np.zeros((bins, len(first)), np.float32)
    matrix[first + np.arange(len(stencil))[:, None], np.arange(len(first))] = stencil[:, None]
    return matrix


def _sum_of_squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)
