"""Whether a fit deserves a number: is the edge significant, and is the residual small?"""

import numpy as np

from cuvalence.core.status import Cause, Status
from cuvalence.models.fitting import Fitted
from cuvalence.models.forward import Projection
from cuvalence.physics.kinds import KINDS

# The screening network's classes: a Cu edge, nothing at all, then each `Cause`.
COPPER, NOTHING, FIRST_CAUSE = 0, 1, 2
CLASSES = FIRST_CAUSE + len(Cause)

BANDS = (8, 20, 44)  # the cosines at which a new band of about an octave starts
POWER_FLOOR = 1e-3  # of the mean; a band that holds less than this says nothing
WEAKEST_SIGNIFICANCE = 3.0  # standard deviations
REFINING_PRICE = 0.3  # for each cosine; about what refining gains on a curve that has no edge
LARGEST_MISFIT = 0.3
NOISE_ALLOWANCE = 2.0  # smoothing makes the noise look this much smaller than it is
LEAST_COPPER_ODDS = 0.25  # against other curves; measured spectra are stranger than simulated ones
LARGEST_NOTHING = 0.1  # the probability that there is only background and noise
LARGEST_OTHER_EDGE = 0.4  # the same for another element alone; Pr mimics Cu(II) too well to risk
LARGEST_OFFSET = 4.0  # eV
LARGEST_OVERLAP = 5.0  # Cu edge steps; beyond, the doubt about its own shape could pass for Cu


def significance(start: Fitted, refined: Fitted, may_count: np.ndarray) -> np.ndarray:
    """Of the edge against a bare background, in standard deviations.

    Refining can explain a little of anything, so it counts only where allowed, and at a price.
    """
    ratio = _likelihood_ratio(start)
    if refined is not start:
        price = REFINING_PRICE * start.data.shape[1]
        ratio = np.maximum(ratio, may_count * (_likelihood_ratio(refined) - price))
    return np.sqrt(np.maximum(ratio, 0)) * (start.scale > 0)


def _likelihood_ratio(fitted: Fitted) -> np.ndarray:
    """Twice its logarithm.

    The noise power of each band of frequencies is left free, with the edge and without. So the test
    needs no estimate of the noise, and holds however a detector, smoothing or PCA correlated it.
    """
    size = fitted.data.shape[1]
    band = np.searchsorted([start for start in BANDS if start < size - 4], np.arange(size), "right")
    counts = np.bincount(band).astype(np.float32)
    means = np.eye(len(counts), dtype=np.float32)[band] / counts
    bare, explained = np.square(fitted.data) @ means, np.square(fitted.data - fitted.model) @ means
    floor = POWER_FLOOR * (bare @ counts / size)[:, None] + 1e-30
    return np.log((bare + floor) / (explained + floor)) @ counts


def misfit(fitted: Fitted, projection: Projection, noise_allowance: float = 1.0) -> np.ndarray:
    """The residual beyond the noise, as a share of the fitted edge's structure."""
    residual, structure = fitted.broad_powers(projection)
    excess = np.maximum(residual - np.square(noise_allowance * fitted.noise), 0)
    return np.sqrt(excess / (structure + 1e-30))


def looks_like_copper(screen: np.ndarray) -> np.ndarray:
    """`screen` holds the probability of each of the CLASSES."""
    is_plausible = screen[:, COPPER] > LEAST_COPPER_ODDS
    is_plausible &= screen[:, FIRST_CAUSE + Cause.OTHER_EDGE] < LARGEST_OTHER_EDGE
    return is_plausible & (screen[:, NOTHING] < LARGEST_NOTHING)


def status(
    screen: np.ndarray, edge_significance: np.ndarray, fitted: Fitted, projection: Projection
) -> np.ndarray:
    is_there = edge_significance > WEAKEST_SIGNIFICANCE
    is_explained = misfit(fitted, projection, NOISE_ALLOWANCE) < LARGEST_MISFIT
    is_explained &= ~_is_swamped(fitted)
    is_in_place = np.abs(fitted.conditions[:, 0]) < LARGEST_OFFSET
    broad = fitted.data[:, : BANDS[1]]
    has_structure = np.sqrt(np.mean(np.square(broad), axis=1)) > NOISE_ALLOWANCE * fitted.noise
    is_other = has_structure & (screen[:, FIRST_CAUSE:].sum(axis=1) > LARGEST_OTHER_EDGE)
    codes = np.where(
        is_other | (is_there & (screen[:, NOTHING] < LARGEST_NOTHING)),
        Status.UNEXPLAINED,
        Status.NO_EDGE,
    ).astype(np.int8)
    codes[looks_like_copper(screen) & is_there & is_explained & is_in_place] = Status.OK
    return codes


def likely_cause(screen: np.ndarray, fitted: Fitted) -> np.ndarray:
    causes = screen[:, FIRST_CAUSE:]
    named = np.where(causes.max(axis=1) > LARGEST_OTHER_EDGE, causes.argmax(axis=1), Cause.UNKNOWN)
    is_other_edge = _is_swamped(fitted) & looks_like_copper(screen)
    return np.where(is_other_edge, Cause.OTHER_EDGE, named).astype(np.int8)


def _is_swamped(fitted: Fitted) -> np.ndarray:
    return fitted.amounts[:, len(KINDS) :].sum(axis=1) > LARGEST_OVERLAP
