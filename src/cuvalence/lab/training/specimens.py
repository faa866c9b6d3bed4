"""Specimens: mixtures of Cu sites, and what their owner might say about the elements."""

from dataclasses import dataclass, replace

import numpy as np

from cuvalence.core.elements import GROUP_OF, GROUPS
from cuvalence.core.records import concatenated
from cuvalence.core.states import STANDARDS
from cuvalence.core.threads import map_in_threads
from cuvalence.lab.training import theory
from cuvalence.lab.training.draws import Random, chance, log_uniform, normal
from cuvalence.lab.training.phases import CUPRATE_KINDS, Phases, draw_weights
from cuvalence.lab.training.recipe import Recipe, Specimens
from cuvalence.lab.training.theory import Assumptions
from cuvalence.models.features import element_flags
from cuvalence.physics.kinds import KINDS, STATE_OF_KIND
from cuvalence.physics.overlaps import OVERLAPS

IS_STANDARD, IS_CUPRATE = np.isin(KINDS, STANDARDS), np.isin(KINDS, CUPRATE_KINDS)
IS_OFTEN_CONVERTED = np.isin(KINDS, (*STANDARDS, "Cu(III)"))  # they form from other compounds
SHARED_IN_CUPRATE = 0.5  # of the variance of theory's errors; its sites lie in one crystal
# Supports, grids and reactants seldom hold these, so when listed they are probably bound to Cu.
IS_SELDOM_UNBOUND = np.isin(list(GROUPS), ("heavy chalcogen", "fluorine", "pnictogen"))
UNBOUND_ODDS = np.where(IS_SELDOM_UNBOUND, 0.02, 0.15)
OXYGEN, ORGANIC = GROUP_OF["O"], GROUP_OF["C"]


@dataclass(frozen=True)
class Pool:
    """Plausible spectra of each kind. The cuprate kinds' rows of one index are one crystal."""

    spectra: np.ndarray  # (KINDS, size, instrument.ENERGY)
    flags: np.ndarray  # (KINDS, size, `element_flags`)


@dataclass(frozen=True)
class Drawn:
    spectra: np.ndarray  # on instrument.ENERGY, per atom
    amounts: np.ndarray  # (rows, KINDS)
    series: np.ndarray  # an index into the recipe's
    flags: np.ndarray  # the elements that are there, or that the owner would list


def sites_of_kind(phases: Phases, kind: str) -> Phases:
    """A corpus without this kind lends the bands of the nearest state."""
    distance = np.abs([STATE_OF_KIND[k] - STATE_OF_KIND[kind] for k in phases.kind.tolist()])
    found = phases[phases.kind == kind if kind in phases.kind else distance == distance.min()]
    if kind == "Cu(III)":  # too few are known to stand for all, so Cu(II) oxides join them
        is_oxide = np.array(["O" in text.split(",") for text in phases.elements.tolist()])
        hosts = phases[(phases.kind == "Cu(II)") & is_oxide]
        found = concatenated([found, replace(hosts, popularity=0 * hosts.popularity)])
    return replace(found, kind=np.full(len(found), kind))


def make_pool(
    phases: Phases, size: int, assumptions: Assumptions, rng: Random, threads: int = 1
) -> Pool:
    settings = assumptions.recipe.specimens
    crystal, crystal_errors = rng.random(size), theory.draw_errors(size, assumptions, rng)
    is_oriented = chance(rng, settings.polarised_share, size)
    polarisation = np.where(is_oriented, log_uniform(rng, settings.polarisation, size), 1)

    def realised(job: tuple[str, Random]) -> tuple[np.ndarray, np.ndarray]:
        kind, rng = job
        sites, errors = sites_of_kind(phases, kind), theory.draw_errors(size, assumptions, rng)
        chosen = np.searchsorted(
            np.cumsum(draw_weights(sites, settings.common_share))[:-1], crystal
        )
        factor: np.ndarray | float = 1.0
        if kind in CUPRATE_KINDS:
            errors = (
                SHARED_IN_CUPRATE**0.5 * crystal_errors + (1 - SHARED_IN_CUPRATE) ** 0.5 * errors
            )
            factor = polarisation * np.exp(normal(rng, settings.site_polarisation, size))
        flags = np.array([element_flags(text.split(",")) for text in sites.elements.tolist()])
        return theory.corrected(sites[chosen], assumptions.calibration, errors, factor), flags[
            chosen
        ]

    parts = map_in_threads(realised, list(zip(KINDS, rng.spawn(len(KINDS)), strict=True)), threads)
    return Pool(*map(np.array, zip(*parts, strict=True)))


def draw_specimens(pool: Pool, count: int, recipe: Recipe, rng: Random) -> Drawn:
    series, amounts = _draw_amounts(recipe.specimens, count, rng)
    choice = rng.integers(pool.spectra.shape[1], size=amounts.shape)
    choice[:, IS_CUPRATE] = choice[:, IS_CUPRATE][:, :1]
    spectra = np.zeros((count, pool.spectra.shape[2]), np.float32)
    flags = np.zeros((count, pool.flags.shape[2]), bool)
    for kind in range(len(KINDS)):
        rows = np.flatnonzero(amounts[:, kind])
        spectra[rows] += amounts[rows, kind, None] * pool.spectra[kind, choice[rows, kind]]
        flags[rows] |= pool.flags[kind, choice[rows, kind]]
    # What they formed from, or lie on, gets listed too.
    is_converted = ~amounts[:, ~IS_OFTEN_CONVERTED].any(axis=1, keepdims=True)
    is_converted &= chance(rng, recipe.specimens.converted_share, count)
    flags |= (
        is_converted & pool.flags[rng.choice(np.flatnonzero(~IS_STANDARD), count), choice[:, 0]]
    )
    flags[:, len(GROUPS) :] |= (
        rng.random(flags[:, len(GROUPS) :].shape) < recipe.overlaps.listed_share
    )
    _loosen(flags[:, : len(GROUPS)], recipe.specimens, rng)
    for column, symbol in enumerate(OVERLAPS, len(GROUPS)):
        flags[:, GROUP_OF[symbol]] |= flags[:, column]
    return Drawn(spectra, amounts, series, flags)


def _draw_amounts(settings: Specimens, count: int, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    shares = np.array([series.share for series in settings.series])
    chosen = rng.choice(len(shares), count, p=shares / shares.sum())
    odds, weights = np.zeros((2, len(shares), len(KINDS)))
    for row, series in enumerate(settings.series):
        columns = [KINDS.index(kind) for kind in series.kinds]
        odds[row, columns], weights[row, columns] = series.present, series.amounts
    # The likeliest draw is always present, so that no specimen is empty.
    luck = odds[chosen] / rng.random((count, len(KINDS)))
    present = luck >= np.minimum(luck.max(axis=1, keepdims=True), 1)
    amounts = rng.gamma(weights[chosen] * present) + 1e-9 * present
    return chosen, (amounts / amounts.sum(axis=1, keepdims=True)).astype(np.float32)


def _loosen(groups: np.ndarray, settings: Specimens, rng: Random) -> None:
    """Users list supports and reactants that Cu is not bound to, and forget light elements."""
    count = len(groups)
    has_extras = chance(rng, settings.unbound_elements, count)
    groups |= has_extras & (rng.random(groups.shape) < UNBOUND_ODDS)
    groups[:, OXYGEN] |= rng.random(count) < settings.unbound_elements
    groups[:, OXYGEN] &= rng.random(count) > settings.forgotten_oxygen
    groups[:, ORGANIC] &= rng.random(count) > 0.5
