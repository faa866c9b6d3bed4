"""Simulated mixtures, and the two ways of dividing them into training and test sets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.records import concatenated
from cuvalence.core.states import STANDARDS
from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.paper.alignment import Aligned
from cuvalence.lab.pipeline.tables import Table

SET_STATES = ((0, 1), (1, 2), (0, 1, 2))  # a third of the sets each
STANDARD_IDS = ("mp-30", "mp-361", "mp-704645")
PURE = -1  # in place of a set's number


@dataclass(frozen=True)
class Mixing:
    """The `mixtures` section of the config."""

    sets: int
    per_set: int
    test_share: float


@dataclass(frozen=True)
class Mixed(Table):
    """Pure materials and their mixtures."""

    KIND: ClassVar[str] = "mixed"
    UNITS: ClassVar[Mapping[str, str]] = Aligned.UNITS

    energy: np.ndarray
    spectra: np.ndarray
    label: np.ndarray
    set: np.ndarray  # mixtures of the same ingredients share a number
    is_test: np.ndarray


def standards(materials: Aligned | MaterialSpectra) -> list[int]:
    """Rows of Cu, Cu2O and CuO: the paper's cells where they are present."""
    rows = []
    for formula, name in zip(STANDARDS, STANDARD_IDS, strict=True):
        found = [*np.flatnonzero(materials.material_id == name)]
        found += [*np.flatnonzero(materials.formula == formula)]
        if not found:
            raise InputError(f"{formula} is not among the materials; keep the corpus or add it")
        rows.append(int(found[0]))
    return rows


def paper_split(materials: Aligned, settings: Mixing, seed: int) -> Mixed:
    """Mix first, then send whole sets to one side. Their ingredients appear on both."""
    rng, usable = np.random.default_rng(seed), ~np.isin(materials.formula, STANDARDS)
    table = _with_mixtures(materials, usable, settings.sets, settings.per_set, rng)
    is_test, pure = np.zeros(len(table.set), bool), table.set == PURE
    is_test[pure] = _in_random_share(np.arange(pure.sum()), settings.test_share, rng)
    is_test[~pure] = _in_random_share(table.set[~pure], settings.test_share, rng)
    return replace(table, is_test=is_test)


def material_split(materials: Aligned, settings: Mixing, seed: int, kept: float = 1.0) -> Mixed:
    """Divide the formulas, then mix within each side. Only the share `kept` is trained on."""
    rng, usable = np.random.default_rng(seed), ~np.isin(materials.formula, STANDARDS)
    share, labels = settings.test_share, materials.label
    is_test, is_kept = np.zeros((2, len(labels)), bool)
    for of_state in (labels == 0, labels == 1, labels == 2, labels % 1 != 0):
        members = of_state & usable
        is_test[members] = _in_random_share(materials.formula[members], share, rng)
        members &= ~is_test
        is_kept[members] = _in_random_share(materials.formula[members], kept, rng)
    test_sets = max(3, round(settings.sets * share))
    test = _with_mixtures(materials, is_test, test_sets, settings.per_set, rng)
    training = _with_mixtures(materials, is_kept, settings.sets - test_sets, settings.per_set, rng)
    both = concatenated([training, replace(test, is_test=~test.is_test)])
    return replace(both, energy=materials.energy)


def _with_mixtures(
    materials: Aligned, chosen: np.ndarray, sets: int, per_set: int, rng: np.random.Generator
) -> Mixed:
    """Each set mixes one random material of each of its states in `per_set` random proportions."""
    spectra, labels = materials.spectra[chosen], materials.label[chosen]
    by_state = [np.flatnonzero(labels == state) for state in range(3)]
    if missing := [state for state in range(3) if by_state[state].size == 0]:
        raise InputError(f"too few Cu({missing[0]}) materials to mix; add materials")
    members = np.column_stack([rng.choice(rows, sets) for rows in by_state])
    present = np.array([np.isin(range(3), SET_STATES[n % 3]) for n in range(sets)])
    amounts = rng.exponential(size=(sets, per_set, 3)) * present[:, None]
    fractions = amounts / amounts.sum(axis=2, keepdims=True)
    return Mixed(
        energy=materials.energy,
        spectra=np.vstack([spectra, *(fractions @ spectra[members])], dtype=np.float32),
        label=np.append(labels, fractions @ np.arange(3)),
        set=np.append(np.full(len(labels), PURE), np.repeat(np.arange(sets), per_set)),
        is_test=np.zeros(len(labels) + sets * per_set, bool),
    )


def _in_random_share(groups: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """True for the members of a random `share` of the groups."""
    names = rng.permutation(np.unique(groups))
    return np.isin(groups, names[: max(1, round(share * len(names)))])
