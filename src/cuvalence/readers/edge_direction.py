"""A quick look at whether a curve jumps at the Cu L3 edge, for telling columns apart."""

import numpy as np

LOOK = np.arange(915.0, 949.0)  # eV; stops short of L2
ONSET = (921.0, 938.0)  # eV
CLEAR_JUMP = 5.0  # times the typical change


def edge_direction(energy: np.ndarray, values: np.ndarray) -> int:
    """1 for absorption, -1 for transmission and 0 for no sharp edge."""
    seen = np.isfinite(values) & (energy >= LOOK[0]) & (energy < LOOK[-1])
    bins = (energy[seen] - LOOK[0]).astype(int)
    counts = np.bincount(bins, minlength=len(LOOK))
    filled = counts > 0
    if filled.sum() < 8:
        return 0
    means = np.bincount(bins, values[seen], len(LOOK))[filled] / counts[filled]
    centres = LOOK[filled]
    slopes = (means[2:] - means[:-2]) / (centres[2:] - centres[:-2])
    slopes -= np.median(slopes)
    onset = slopes[(centres[1:-1] >= ONSET[0]) & (centres[1:-1] <= ONSET[1])]
    threshold = max(CLEAR_JUMP * np.median(np.abs(slopes)), 1e-4 * np.abs(means).max())
    # A white line falls as steeply as it rises, so the first large change decides.
    large = onset[np.abs(onset) > max(threshold, 0.4 * np.abs(onset).max(initial=0))]
    return int(np.sign(large[0])) if large.size else 0
