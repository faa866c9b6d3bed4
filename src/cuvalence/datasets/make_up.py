"""What the purest spectra of a data set consist of.

Amounts of the states are linear in the spectrum, so every phase's reading bears on the corners.
Two things are then added that one spectrum cannot tell: no phase holds less than none of a state,
and a corner, being the purest of many spectra, is likelier than others to hold exactly none.
"""

from dataclasses import dataclass
from math import erf

import numpy as np

from cuvalence.core.result import Estimate
from cuvalence.core.states import CHARGES
from cuvalence.datasets.readings import SIGMAS_IN_HALF_INTERVAL

DRAWS = 1000
LEAST_ERROR = 0.01  # of a fraction that the model reads
# The chance that a corner lacks a given state: in a specimen seen in projection, and in one of
# separate phases. Both kinds are equally likely beforehand.
CHANCES_OF_ABSENCE = np.array([0.15, 0.75])
IMPURITY_DENSITY = 2.0  # the prior density of a small fraction that is not zero
PRESENT = 0.1  # a state with no larger fraction anywhere is not a side of the simplex


@dataclass(frozen=True)
class MakeUp:
    fractions: np.ndarray  # (corners, states)
    covariance: np.ndarray  # (states + 1, corners, corners); the last is the oxidation state's

    @classmethod
    def of(cls, draws: np.ndarray) -> "MakeUp":
        quantities = np.concatenate([draws, (draws @ CHARGES)[..., None]], axis=2)
        spread = quantities - quantities.mean(axis=0)
        return cls(draws.mean(axis=0), np.einsum("dkq,dlq->qkl", spread, spread) / len(draws))


def draw_make_up(
    shares: np.ndarray, corners: np.ndarray, readings: Estimate, noise: np.ndarray
) -> np.ndarray:
    """Samples (draws, corners, states) of the corners' fractions.

    `shares` (phases, corners) gives each phase as a sum of the corners, `corners` their indices
    among the phases, and `noise` (phases, corners, corners) the covariance of the shares.
    """
    low, high = readings.fractions_low, readings.fractions_high
    error = np.hypot((high - low) / (2 * SIGMAS_IN_HALF_INTERVAL), LEAST_ERROR)
    centre = _regression(shares, _likeliest(readings), error)
    scatter = np.sqrt(np.einsum("ks,pkl,ls->ps", centre, noise, centre).clip(min=1e-8))
    error, blur = error[corners], scatter[corners]

    absent = _normal_density(centre, np.hypot(error, blur))
    present = IMPURITY_DENSITY * _normal_share(centre / error) + 1e-12
    rng = np.random.default_rng(0)
    is_absent = rng.random((DRAWS, *centre.shape)) < _chance_of_absence(absent, present, centre)
    weight = blur**2 / (blur**2 + error**2)  # noise moves a pure corner off its true place
    normal = rng.normal(size=is_absent.shape)
    if_absent = weight * centre + np.sqrt(weight) * error * normal
    draws = np.where(is_absent, if_absent, np.abs(centre.clip(min=0) + error * normal))
    draws = _enclosing(draws, np.where(is_absent, 0.1, 1) * error**2, shares, 2 * scatter)
    # The largest fraction is whatever the others leave.
    is_largest = centre == centre.max(axis=1, keepdims=True)
    draws = np.where(is_largest, 1 - (draws * ~is_largest).sum(axis=2, keepdims=True), draws)
    return draws / draws.sum(axis=2, keepdims=True)


def _likeliest(readings: Estimate) -> np.ndarray:
    """Where zero cuts a distribution short, its mean lies above its peak by twice its skew."""
    mean, low, high = readings.fractions, readings.fractions_low, readings.fractions_high
    skew = ((high - mean) - (mean - low)).clip(min=0)
    peak = (mean - 1.9 * skew * (low < LEAST_ERROR)).clip(min=0)
    return peak / peak.sum(axis=1, keepdims=True)


def _regression(shares: np.ndarray, fractions: np.ndarray, error: np.ndarray) -> np.ndarray:
    """The corners' fractions that best give all readings, with less weight on stray ones."""
    weights = error**-2
    for _ in range(3):
        normal = np.einsum("ps,pk,pl->skl", weights, shares, shares)
        target = np.einsum("ps,pk->sk", weights * fractions, shares)
        found = np.linalg.solve(normal, target[..., None])[..., 0].T
        weights = 1 / (error**2 + np.square(fractions - shares @ found) / 4)
    return found


def _chance_of_absence(absent: np.ndarray, present: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """From the likelihoods of each. Impurities that are plain make hidden ones likelier."""
    prior = CHANCES_OF_ABSENCE[:, None, None]
    evidence = prior * absent + (1 - prior) * present
    is_impurity = (centre < centre.max(axis=1, keepdims=True)) & (centre.max(axis=0) > PRESENT)
    kinds = np.prod(np.where(is_impurity, evidence, 1), axis=(1, 2))
    chance = np.tensordot(kinds / kinds.sum(), prior * absent / evidence, 1)
    unseen = centre.max(axis=0) <= PRESENT
    return np.where(unseen, (prior * absent / evidence)[-1], chance)


def _enclosing(
    draws: np.ndarray, variance: np.ndarray, shares: np.ndarray, slack: np.ndarray
) -> np.ndarray:
    """The draws, moved least so that no phase has a fraction below minus its `slack`."""
    for _ in range(4):
        lack = -slack - shares @ draws
        worst = shares[lack.argmax(axis=1)].swapaxes(1, 2)
        push = variance * worst
        needed = lack.max(axis=1).clip(min=0) / (push * worst).sum(axis=1)
        draws = draws + push * needed[:, None]
    return draws


def _normal_density(value: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    # A reading below zero speaks for absence no less than zero does.
    return np.exp(-np.square(value.clip(min=0) / deviation) / 2) / (deviation * (2 * np.pi) ** 0.5)


def _normal_share(value: np.ndarray) -> np.ndarray:
    return (1 + np.vectorize(erf)(value / 2**0.5)) / 2
