"""What the purest spectra of a data set, its corners, consist of.

Two things are added to what their shapes say: no phase holds less than none of a state, and a
corner, being the purest of many spectra, is likelier than others to hold exactly none.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cuvalence.core.states import CHARGES, STATES
from cuvalence.datasets.evidence import LEAST_ERROR, Evidence

DRAWS, SWEEPS = 400, 12
# A side of the simplex is where one state is absent. These are the chances that the data reach it:
# in a specimen seen in projection, and in one of separate phases. Both kinds are equally likely.
CHANCES_OF_REACHING = np.array([0.15, 0.7])
CHANCES_OF_ABSENCE = np.array([0.15, 0.93])  # from a corner, if its side is not or is reached
# Likewise where the data run straight from one corner to another, as in a reaction with isosbestic
# points. Two states then change places; a third is seldom there, and hardly ever at one end only.
REACHING_ALONG_A_LINE, CHANCES_ALONG_A_LINE = 0.85, np.array([0.02, 0.99])
IMPURITY_DENSITY = 2.0  # the prior density of a small fraction that is not zero
PRESENT = 0.1  # a state with no larger fraction anywhere is not a side of the simplex
LOGISTIC = 1.702  # 1 / (1 + exp(-1.702 x)) is within 0.01 of the normal distribution function


@dataclass(frozen=True)
class _Prior:
    """For the minor fractions of all corners."""

    side: (
        np.ndarray
    )  # (fractions, sides): to which each belongs; none, if its state is seen nowhere
    reaching: np.ndarray  # (kinds of specimen, sides)
    absence: np.ndarray  # (2, fractions): if its side is not or is reached


def draw_amounts(
    evidence: Evidence, shares: np.ndarray, corners: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Samples (draws, corners, states) of the corners' amounts.

    `shares` (phases, corners) gives each phase as a sum of the corners, `corners` their indices
    among the phases, and `noise` (phases, corners, corners) the covariance of the shares.
    """
    centre, rng = evidence.amounts, np.random.default_rng(0)
    scatter = np.sqrt(np.einsum("ks,pkl,ls->ps", centre, noise, centre).clip(min=1e-8))
    is_minor = np.arange(len(STATES)) != centre.argmax(axis=1)[:, None]
    minor, major = np.flatnonzero(is_minor), np.flatnonzero(~is_minor)
    side = minor[:, None] % len(STATES) == np.flatnonzero(centre.max(axis=0) > PRESENT)
    is_lined = _on_lines(shares, is_minor)[is_minor]
    chances = np.where(is_lined, CHANCES_ALONG_A_LINE[:, None], CHANCES_OF_ABSENCE[:, None])
    reaching = np.where(is_lined @ side, REACHING_ALONG_A_LINE, CHANCES_OF_REACHING[:, None])
    prior = _Prior(side, reaching, chances * evidence.leaning)
    among_minor, between, among_major = (
        evidence.covariance[np.ix_(*pair)]
        for pair in ((minor, minor), (minor, major), (major, major))
    )
    draws = np.empty((DRAWS, *centre.shape))
    draws[:, is_minor] = _gibbs(centre[is_minor], among_minor, scatter[corners][is_minor], prior)
    # Each corner's largest amount is certainly present, and follows the others.
    gain = np.linalg.solve(among_minor, between)
    spread = (
        rng.normal(size=(DRAWS // 2, len(major)))
        @ np.linalg.cholesky(among_major - between.T @ gain).T
    )
    largest = centre[~is_minor] + (draws[:, is_minor] - centre[is_minor]) @ gain
    draws[:, ~is_minor] = np.maximum(largest + np.vstack([spread, -spread]), 0.1)
    return _enclosing(draws, draws.var(axis=0) + 1e-6, shares, 3 * scatter + LEAST_ERROR)


def make_up_covariance(draws: np.ndarray) -> np.ndarray:
    """Of the corners' fractions: (states + 1, corners, corners), the last for the mean state."""
    fractions = draws / draws.sum(axis=2, keepdims=True)
    quantities = np.concatenate([fractions, (fractions @ CHARGES)[..., None]], axis=2)
    spread = quantities - quantities.mean(axis=0)
    return np.einsum("dkq,dlq->qkl", spread, spread) / len(draws)


def count_errors(draws: np.ndarray) -> np.ndarray:
    """The relative deviation of each corner's number of atoms, against the others'."""
    logarithms = np.log(draws.sum(axis=2))
    contrast = logarithms - logarithms.mean(axis=1, keepdims=True)
    return contrast.std(axis=0) * np.sqrt(draws.shape[1] / max(draws.shape[1] - 1, 1))


def _on_lines(shares: np.ndarray, is_minor: np.ndarray) -> np.ndarray:
    """(corners, states): minor at both ends of a straight line of phases between two corners."""
    found = np.zeros_like(is_minor)
    for ends in map(list, combinations(range(len(is_minor)), 2)):
        is_straight = np.abs(np.delete(shares, ends, axis=1)).sum(axis=1) < 0.04
        if (is_straight & (shares[:, ends].min(axis=1) > 0.08)).sum() >= 3:
            found[ends] |= is_minor[ends].all(axis=0)
    return found


def _gibbs(
    centre: np.ndarray, covariance: np.ndarray, blur: np.ndarray, prior: _Prior
) -> np.ndarray:
    """Draws of fractions that are each either absent, to within `blur`, or positive.

    This is a spike-and-slab prior (George and McCulloch, J. Am. Stat. Assoc. 88, 881, 1993).
    """
    rng, precision = np.random.default_rng(0), np.linalg.inv(covariance)
    values, chances = np.tile(centre, (DRAWS, 1)), prior.absence
    evidence = np.ones((2, DRAWS, len(centre)))  # for each chance of absence
    for _ in range(SWEEPS):
        for index, row in enumerate(precision):
            mean = values[:, index] - (values - centre) @ row / row[index]
            error = row[index] ** -0.5
            width = np.hypot(error, blur[index])
            # A reading below zero speaks for absence no less than zero does.
            absent = np.exp(-np.square(mean.clip(min=0) / width) / 2) / (width * (2 * np.pi) ** 0.5)
            above = 1 / (1 + np.exp(-LOGISTIC * (mean / error).clip(-8, 8)))
            chance = chances[1, index]
            if prior.side[index].any():
                reached = _chance_of_reaching(evidence, prior, index)
                chance = reached * chance + (1 - reached) * chances[0, index]
            present = IMPURITY_DENSITY * above
            is_absent = (
                rng.random(DRAWS) * (chance * absent + (1 - chance) * present) < chance * absent
            )
            evidence[..., index] = np.where(is_absent, chances[:, [index]], 1 - chances[:, [index]])
            tail = above * rng.uniform(0.002, 1, DRAWS)
            if_present = mean + error / LOGISTIC * np.log((1 - tail) / tail)
            share = (blur[index] / width) ** 2
            if_absent = share * mean + share**0.5 * error * rng.normal(size=DRAWS)
            values[:, index] = np.where(is_absent, if_absent, if_present.clip(min=0))
    return values


def _chance_of_reaching(evidence: np.ndarray, prior: _Prior, index: int) -> np.ndarray:
    """That fraction's side, given whether the other fractions are absent."""
    others = prior.side & (np.arange(len(prior.side)) != index)[:, None]
    missed, reached = np.exp(np.log(evidence) @ others)
    if_reached = prior.reaching[:, None] * reached
    by_kind = if_reached + (1 - prior.reaching[:, None]) * missed
    kinds, own = by_kind.prod(axis=2), prior.side[index].argmax()
    return (kinds * (if_reached / by_kind)[..., own]).sum(axis=0) / kinds.sum(axis=0)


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
