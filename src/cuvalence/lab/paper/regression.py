"""Growing the paper's random forest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cuvalence.core.threads import map_in_threads
from cuvalence.lab.paper.mixtures import Mixed
from cuvalence.lab.paper.noise import with_noise
from cuvalence.lab.paper.trees import TrainingSet, grow_tree, joined
from cuvalence.models.forest import Forest, Trees, cumulative, smooth

TREES_PER_DRAW = 10  # share one draw of the training noise, which takes as long as a tree

Representation = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Growing:
    """The `forest` section of the config, and the seed."""

    trees: int
    training_noise: float
    seed: int


def grow(
    table: Mixed, settings: Growing, threads: int = 1, represent: Representation = cumulative
) -> Forest:
    """Fit the table's training side, made noisy and then smoothed as a measurement is.

    Without the noise, the trees read the label from the faint synthetic baseline, which moves with
    the alignment and which no measured spectrum has.
    """
    spectra, labels = table.spectra[~table.is_test], table.label[~table.is_test]

    def grow_some(first: int) -> list[Trees]:
        rng = np.random.default_rng([settings.seed, first])
        features = represent(smooth(with_noise(spectra, settings.training_noise, rng)))
        data, equal_odds = TrainingSet.of(features, labels), np.full(len(labels), 1 / len(labels))
        count = min(TREES_PER_DRAW, settings.trees - first)
        bootstraps = rng.multinomial(len(labels), equal_odds, count)
        return [grow_tree(data, counts, rng) for counts in bootstraps]

    groups = map_in_threads(grow_some, range(0, settings.trees, TREES_PER_DRAW), threads)
    return Forest(joined([tree for group in groups for tree in group]))


def predict_test_side(
    forest: Forest, table: Mixed, represent: Representation = cumulative
) -> np.ndarray:
    """For the test spectra without noise, smoothed as every input is."""
    return forest.predict(represent(smooth(table.spectra[table.is_test])), threads=1)
