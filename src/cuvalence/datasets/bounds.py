"""Least squares with amounts that may not be negative, for many spectra at once."""

import numpy as np


def bounded(amounts: np.ndarray, covariance: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """The likeliest rows for which `row @ limits` has no negative entry, given unbounded fits.

    An active-set method (Lawson and Hanson, Solving Least Squares Problems, 1974, chapter 23), in
    which all rows that press against the same limits are solved together.
    """
    limits = limits / np.sqrt(np.einsum("ks,kl,ls->s", limits, covariance, limits) + 1e-300)
    pushes = limits.T @ covariance
    coupling, bits = pushes @ limits, 1 << np.arange(limits.shape[1])
    result = amounts.copy()
    margins = amounts @ limits.astype(amounts.dtype)
    rows = np.flatnonzero((margins < 0) @ bits)
    margins, active = margins[rows].astype(float), np.zeros((len(rows), len(bits)), bool)
    pressed = margins.argmin(axis=1) if rows.size else rows
    for _ in range(3 * len(bits)):
        if not rows.size:
            break
        active[np.arange(len(rows)), pressed] ^= True
        forces, keys = np.zeros(active.shape), active @ bits
        for key in np.unique(keys[keys > 0]):
            alike, used = np.flatnonzero(keys == key), np.flatnonzero(key & bits)
            inverse = np.linalg.pinv(coupling[np.ix_(used, used)], 1e-9, hermitian=True)
            forces[np.ix_(alike, used)] = -margins[np.ix_(alike, used)] @ inverse
        result[rows] = amounts[rows] + forces @ pushes
        # A limit is let go if it pulls, and taken up if it is crossed.
        trouble = np.where(active, forces, margins + forces @ coupling)
        unsettled = np.flatnonzero((trouble < -1e-7 * np.abs(forces)).any(axis=1))
        rows, margins, active = rows[unsettled], margins[unsettled], active[unsettled]
        pressed = trouble[unsettled].argmin(axis=1)
    return result
