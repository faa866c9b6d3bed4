"""Undo the saturation of fluorescence yield, under which spectra no longer add."""

import numpy as np

from cuvalence.datasets.curves import BACKGROUND_TERMS
from cuvalence.datasets.results import References
from cuvalence.physics.instrument import saturated

NOTICEABLE = 0.2  # less cannot be told from the white lines' spread between laboratories
CEILING = 0.9  # of the height that an infinite absorption would reach
MOST_CHANNELS = 200
ITERATIONS, DAMPING = 6, np.float32(0.5)


def true_shares(references: References, shares: np.ndarray) -> np.ndarray:
    """From the (references, spectra) shares of a linear fit to those of the absorption itself.

    The references are turned back into absorption, mu = y / (1 + s - s y). The shares sought are
    those whose mixture, saturated again, would be fitted as the spectrum was.
    """
    strength = references.saturation
    if references.are_standards or not strength > NOTICEABLE:
        return shares
    kept = slice(None, None, 1 + len(references.energy) // MOST_CHANNELS)
    energy, curves = references.energy[kept], references.curves[:, kept]
    strength = min(strength, CEILING / max(float(curves.max()) - CEILING, 1e-6))
    absorption = (curves / (1 + strength - strength * curves)).astype(np.float32)
    parabolas = np.vander(energy - energy.mean(), BACKGROUND_TERMS).T
    fit = np.linalg.pinv(np.vstack([curves, parabolas]))[:, : len(curves)].astype(np.float32)
    found = shares.T.copy()
    for _ in range(ITERATIONS):
        seen = saturated(found @ absorption, np.array(strength, np.float32)) @ fit
        found += DAMPING * (shares.T - seen / seen.sum(axis=1, keepdims=True))
    return found.T
