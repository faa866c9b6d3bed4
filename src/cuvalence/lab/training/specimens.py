"""Specimens: mixtures of phases, and what their owner might say about the elements."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cuvalence.core.elements import GROUP_OF, GROUPS
from cuvalence.lab.training import theory
from cuvalence.lab.training.phases import Phases, draw_weights
from cuvalence.lab.training.rows import chance

BLOCK = 2000  # phases realised at a time
STANDARD_PART = 0.4  # of the pool, beside 1 for the others: one phase needs fewer realisations
WITH_ELEMENTS = 0.5  # of the specimens
# Supports, grids and reactants seldom hold these, so when listed they are probably bound to Cu.
IS_SELDOM_UNBOUND = np.isin(list(GROUPS), ("heavy chalcogen", "fluorine", "pnictogen"))
UNBOUND_ODDS = np.where(IS_SELDOM_UNBOUND, 0.02, 0.15)
OXYGEN, ORGANIC = GROUP_OF["O"], GROUP_OF["C"]
# For configs that do not name them, like `theory.UNNAMED`.
UNNAMED = {"alloys_with_elements": WITH_ELEMENTS, "converted_share": 0}


@dataclass(frozen=True)
class Pool:
    """Realised spectra for each state. Beside its standard, each phase has its due share."""

    spectra: np.ndarray  # (3, size, energies)
    groups: np.ndarray  # (3, size, element groups)
    is_standard: np.ndarray  # (3, size)


@dataclass(frozen=True)
class Specimens:
    spectra: np.ndarray  # on theory.ENERGY
    fractions: np.ndarray
    element_rows: np.ndarray  # as `element_features` makes them


def make_pool(
    phases: Phases, size: int, settings: Mapping[str, Any], rng: np.random.Generator
) -> Pool:
    shares = settings["specimens"]["common_share"]
    drawn = np.concatenate([_draw_phases(phases, s, shares[s], size, rng) for s in range(3)])
    blocks = np.array_split(drawn, -(-len(drawn) // BLOCK))
    spectra = np.concatenate(
        [theory.realise(phases[block], settings["theory"], rng) for block in blocks]
    )
    arrays = spectra, phases.groups[drawn], phases.is_standard[drawn]
    return Pool(*(array.reshape(3, size, *array.shape[1:]) for array in arrays))


def _draw_phases(
    phases: Phases, state: int, common_share: float, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Indices of one state's phases: its standard, if there is one, and the others."""
    standard, others = ((phases.state == state) & (phases.is_standard == s) for s in (True, False))
    weights = np.zeros(len(phases))
    for members, share, part in ((standard, 1, STANDARD_PART), (others, common_share, 1)):
        if members.any():
            weights[members] = part * draw_weights(phases[members], share)
    return rng.choice(len(phases), size, p=weights / weights.sum())


def draw_specimens(
    pool: Pool, count: int, settings: Mapping[str, Any], rng: np.random.Generator
) -> Specimens:
    """Some are Cu, Cu2O and CuO in any proportion; the rest are other phases, pure or oxidised."""
    settings = {**UNNAMED, **settings}
    is_series = chance(rng, settings["oxide_series"] * pool.is_standard.any(axis=1).all(), count)
    host = rng.choice(3, (count, 1), p=settings["host_states"])
    is_host = np.where(is_series, rng.integers(3, size=(count, 1)), host) == np.arange(3)
    is_mixed = chance(rng, settings["mixed_series"], count)
    is_mixed = np.where(is_series, is_mixed, chance(rng, settings["mixed_others"], count))

    # Compounds mostly mix with their own oxidation products, so guests lean to Cu(II).
    guest_odds = np.where(is_series, 0.6, settings["guest_states"])
    present = is_host | (is_mixed & (rng.random((count, 3)) < guest_odds))
    amounts = rng.exponential(size=(count, 3)) * present * np.where(is_host & ~is_series, 2, 1)
    fractions = (amounts / amounts.sum(axis=1, keepdims=True)).astype(np.float32)

    standard = is_series | (~is_host & (rng.random((count, 3)) < 0.5))
    spectra = np.zeros((count, pool.spectra.shape[2]), np.float32)
    groups = np.zeros((count, len(GROUPS)), bool)
    for state in range(3):
        rows = np.flatnonzero(present[:, state])
        choice = np.where(
            standard[rows, state],
            _draw_among(pool.is_standard[state], len(rows), rng),
            _draw_among(~pool.is_standard[state], len(rows), rng),
        )
        spectra[rows] += fractions[rows, state, None] * pool.spectra[state, choice]
        groups[rows] |= pool.groups[state, choice]
    is_converted = is_series & chance(rng, settings["converted_share"], count)
    groups |= is_converted & _precursor_groups(pool, count, rng)
    listed = _listed_groups(groups, is_series, settings, rng)
    is_alloy = is_host[:, :1] & ~is_series
    odds = np.where(is_alloy, settings["alloys_with_elements"], WITH_ELEMENTS)
    stated = rng.random((count, 1)) < odds
    return Specimens(spectra, fractions, np.hstack([stated, listed & stated]).astype(np.float32))


def _draw_among(preferred: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Indices where `preferred` holds, or anywhere if it holds nowhere."""
    return rng.choice(np.flatnonzero(preferred | ~preferred.any()), count)


def _precursor_groups(pool: Pool, count: int, rng: np.random.Generator) -> np.ndarray:
    """Of alloys and compounds that have since been dealloyed, reduced or roasted."""
    groups = pool.groups.reshape(-1, len(GROUPS))
    is_usual = ~pool.is_standard.ravel() & ~groups[:, IS_SELDOM_UNBOUND].any(axis=1)
    return groups[_draw_among(is_usual, count, rng)]


def _listed_groups(
    groups: np.ndarray, is_series: np.ndarray, settings: Mapping[str, Any], rng: np.random.Generator
) -> np.ndarray:
    """Users list supports and reactants that Cu is not bound to, and forget light elements."""
    count = len(groups)
    has_extras = chance(rng, settings["unbound_elements"], count)
    groups = groups | (has_extras & (rng.random(groups.shape) < UNBOUND_ODDS))
    groups[:, OXYGEN] |= rng.random(count) < np.where(is_series[:, 0], 0.7, 0.25)
    groups[:, OXYGEN] &= rng.random(count) > settings["forgotten_oxygen"]
    groups[:, ORGANIC] &= rng.random(count) > 0.5
    return groups
