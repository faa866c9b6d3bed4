"""The studies of the paper's experimental sections that only a forest allows."""

from dataclasses import dataclass

import numpy as np

from cuvalence.lab.evaluation.forest_on_simulations import L3_RANGE
from cuvalence.lab.evaluation.on_samples import SERIES_FRACTIONS, edges_for, mixtures_for
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.tables import Table
from cuvalence.models.correction import Correction, ternary_fractions
from cuvalence.models.forest import GRID, Forest, details_of

WINDOWS = np.array([0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0])  # eV


@dataclass(frozen=True)
class Readings(Table):
    """The forest on each sample, on the paper's axis where the sheet gives it."""

    edges: np.ndarray  # (samples, energies), as the forest gets them before smoothing
    trees: np.ndarray  # (samples, trees)
    without_pre_edge: np.ndarray  # the state when everything below the L3 edge is set to zero
    window: np.ndarray  # eV of smoothing
    by_window: np.ndarray  # (samples, windows)
    series_trees: np.ndarray  # (mixtures, trees), for the first set of standards
    series_truth: np.ndarray


@dataclass(frozen=True)
class Corrected(Table):
    """Ternary mixtures, as (the set that was fitted and the set that tests it, mixtures)."""

    name: np.ndarray
    truth: np.ndarray
    uncorrected: np.ndarray
    corrected: np.ndarray


def readings(forest: Forest, samples: Samples) -> Readings:
    edges = edges_for(forest, samples, range(len(samples)))
    first_set = next(iter(samples.standard_sets().values()))
    series = mixtures_for(forest, samples, first_set, SERIES_FRACTIONS)
    return Readings(
        edges=edges,
        trees=details_of(forest.estimate(edges)).trees,
        without_pre_edge=forest.estimate(edges * (L3_RANGE[0] <= GRID.centres)).oxidation_state,
        window=WINDOWS,
        by_window=np.column_stack([forest.estimate(edges, w).oxidation_state for w in WINDOWS]),
        series_trees=details_of(forest.estimate(series.spectrum.intensity)).trees,
        series_truth=(series.lowest + series.highest) / 2,
    )


def correction(forest: Forest, samples: Samples) -> Corrected:
    """Fitted on the last set of standards (the paper's XAS) and tested on the first (its EELS)."""
    sets = samples.standard_sets()
    names = [list(sets)[-1], next(iter(sets))]
    fitted = Correction.fit(forest, edges_for(forest, samples, sets[names[0]]))
    cases = [mixtures_for(forest, samples, sets[name], ternary_fractions(10)) for name in names]
    found = [forest.estimate(case.spectrum.intensity) for case in cases]
    return Corrected(
        name=np.array(names),
        truth=np.array([(case.lowest + case.highest) / 2 for case in cases]),
        uncorrected=np.array([estimate.oxidation_state for estimate in found]),
        corrected=np.array([fitted.as_published(estimate) for estimate in found]),
    )
