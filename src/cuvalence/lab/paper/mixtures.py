"""Simulated mixtures, and the two ways of dividing them into training and test sets."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.states import STANDARDS
from cuvalence.storage import Arrays

SET_STATES = ((0, 1), (1, 2), (0, 1, 2))  # a third of the sets each
STANDARD_IDS = ("mp-30", "mp-361", "mp-704645")


def standards(materials: Arrays) -> list[int]:
    """Rows of Cu, Cu2O and CuO: the paper's cells where they are present."""
    rows = []
    for formula, name in zip(STANDARDS, STANDARD_IDS, strict=True):
        found = [*np.flatnonzero(materials["material_id"] == name)]
        found += [*np.flatnonzero(materials["formula"] == formula)]
        if not found:
            raise InputError(f"{formula} is not among the materials; keep the corpus or add it")
        rows.append(int(found[0]))
    return rows


def mix(
    spectra: np.ndarray, labels: np.ndarray, sets: int, per_set: int, rng: np.random.Generator
) -> Arrays:
    """Each set mixes one random material of each of its states in `per_set` random proportions."""
    pure = [np.flatnonzero(labels == state) for state in range(3)]
    if missing := [state for state in range(3) if pure[state].size == 0]:
        raise InputError(f"too few Cu({missing[0]}) materials to mix; add materials")
    members = np.column_stack([rng.choice(rows, sets) for rows in pure])
    present = np.array([np.isin(range(3), SET_STATES[n % 3]) for n in range(sets)])
    amounts = rng.exponential(size=(sets, per_set, 3)) * present[:, None]
    fractions = amounts / amounts.sum(axis=2, keepdims=True)
    return {
        "spectra": (fractions @ spectra[members]).reshape(sets * per_set, -1).astype(np.float32),
        "label": (fractions @ np.arange(3)).ravel(),
        "set": np.repeat(np.arange(sets), per_set),
    }


def paper_split(materials: Arrays, settings: Mapping[str, Any], seed: int) -> Arrays:
    """Mix first, then send whole sets to one side. Their ingredients appear on both."""
    rng, usable = np.random.default_rng(seed), ~np.isin(materials["formula"], STANDARDS)
    table = _with_mixtures(materials, usable, settings["sets"], settings["per_set"], rng)
    is_test = np.zeros(len(table["set"]), bool)
    pure = table["set"] < 0
    is_test[pure] = _test_side(np.arange(pure.sum()), settings["test_share"], rng)
    is_test[~pure] = _test_side(table["set"][~pure], settings["test_share"], rng)
    return table | {"is_test": is_test}


def material_split(
    materials: Arrays, settings: Mapping[str, Any], seed: int, kept: float = 1.0
) -> Arrays:
    """Divide the formulas, then mix within each side. Only the share `kept` is trained on."""
    rng, usable = np.random.default_rng(seed), ~np.isin(materials["formula"], STANDARDS)
    share, labels = settings["test_share"], materials["label"]
    is_test, is_kept = np.zeros((2, len(labels)), bool)
    for members in (labels == 0, labels == 1, labels == 2, labels % 1 != 0):
        is_test[members & usable] = _test_side(materials["formula"][members & usable], share, rng)
        training = members & usable & ~is_test
        is_kept[training] = _test_side(materials["formula"][training], kept, rng)
    test_sets = max(3, round(settings["sets"] * share))
    test = _with_mixtures(materials, is_test, test_sets, settings["per_set"], rng)
    train = _with_mixtures(
        materials, is_kept, settings["sets"] - test_sets, settings["per_set"], rng
    )
    sides = np.repeat([False, True], [len(train["set"]), len(test["set"])])
    return {name: np.concatenate([train[name], test[name]]) for name in train} | {"is_test": sides}


def _with_mixtures(
    materials: Arrays, chosen: np.ndarray, sets: int, per_set: int, rng: np.random.Generator
) -> Arrays:
    pure = {"spectra": materials["spectra"][chosen], "label": materials["label"][chosen]}
    pure["set"] = np.full(chosen.sum(), -1)
    mixed = mix(pure["spectra"], pure["label"], sets, per_set, rng)
    return {name: np.concatenate([pure[name], mixed[name]]) for name in pure}


def _test_side(groups: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    names = rng.permutation(np.unique(groups))
    return np.isin(groups, names[: max(1, round(share * len(names)))])
