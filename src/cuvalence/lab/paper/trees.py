"""Regression trees of unlimited depth that try every feature at every node.

These are the trees of scikit-learn's `RandomForestRegressor` at its defaults, which the paper used.
That class sorts every feature again at each node. Here each is sorted once, and all the nodes of
one depth are split together, which takes a fraction of the time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuvalence.core.records import concatenated
from cuvalence.models.forest import LEAF, Trees

BLOCK = 16  # features handled at once; their working arrays stay in the processor's cache
SMALLEST_GAP = 1e-7  # closer values of a feature are never cut apart, as in scikit-learn
RESOLUTION = 2.0**-36  # to which labels are rounded while splits are compared


@dataclass(frozen=True)
class TrainingSet:
    features: np.ndarray  # (features, samples)
    labels: np.ndarray
    ranked: np.ndarray  # (features, samples): the samples in rising order of each feature

    @classmethod
    def of(cls, features: np.ndarray, labels: np.ndarray) -> "TrainingSet":
        """`features` has a row for each sample."""
        columns = np.ascontiguousarray(features.T, np.float32)
        return cls(columns, np.asarray(labels, float), np.argsort(columns, axis=1, kind="stable"))


def grow_tree(data: TrainingSet, counts: np.ndarray, rng: np.random.Generator) -> Trees:
    """`counts` says how often each sample was drawn. `rng` decides between equally good splits."""
    shuffled = rng.permutation(len(data.features))
    features, ranked = data.features[shuffled], data.ranked[shuffled].ravel()
    # One row for each feature. It lists the samples of the nodes that are still to be split, node
    # after node, each in rising order of that feature.
    rows = np.repeat(ranked, counts[ranked]).reshape(len(features), -1)
    nodes, sizes = np.array([0]), np.array([rows.shape[1]])

    left, right, feature = np.full((3, 2 * np.count_nonzero(counts)), LEAF, np.int32)
    threshold, value = np.zeros((2, len(left)))
    value[0], grown = np.average(data.labels, weights=counts), 1
    importance = np.zeros(len(features))
    while nodes.size:
        samples, node_of = rows[0], np.repeat(np.arange(len(nodes)), sizes)
        residual = np.zeros(len(counts))
        residual[samples] = data.labels[samples] - value[nodes][node_of]
        best, cut_at, gain = _best_splits(features, rows, residual, sizes)

        split = np.flatnonzero(gain > 0)
        parents, children = nodes[split], grown + np.arange(2 * len(split))
        left[parents], right[parents] = children.reshape(2, -1)
        feature[parents], threshold[parents] = shuffled[best[split]], cut_at[split]
        np.add.at(importance, feature[parents], gain[split])
        grown += len(children)

        samples, node_of = samples[gain[node_of] > 0], node_of[gain[node_of] > 0]
        goes_right = features[best[node_of], samples] > cut_at[node_of]
        child_of = np.searchsorted(split, node_of) + goes_right * len(split)
        labels, sizes = data.labels[samples], np.bincount(child_of)
        value[children] = np.bincount(child_of, labels) / sizes
        is_mixed = np.bincount(child_of, (labels - value[children][child_of]) ** 2) > 1e-12
        side = np.zeros(len(counts), np.int8)
        side[samples] = is_mixed[child_of] * (1 + goes_right)
        nodes, sizes, rows = children[is_mixed], sizes[is_mixed], _partitioned(rows, side)
    return Trees(
        left_child=left[:grown],
        right_child=right[:grown],
        feature=feature[:grown],
        threshold=threshold[:grown],
        value=value[:grown],
        first_node=np.array([0, grown]),
        importance=importance / (importance.sum() or 1),
    )


def joined(single_trees: Sequence[Trees]) -> Trees:
    return replace(
        concatenated(single_trees),
        first_node=np.cumsum([0, *(len(tree.value) for tree in single_trees)]),
        importance=np.mean([tree.importance for tree in single_trees], axis=0),
    )


def _best_splits(
    features: np.ndarray, rows: np.ndarray, residual: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each node: the feature, the threshold, and the squared error that the split removes.

    Cutting n samples after the first k removes S² n / (k (n - k)), where S is the sum of the first
    k residuals. A node's residuals add up to zero, so one running sum serves all nodes of a row.
    """
    whole_numbers = np.rint(residual / RESOLUTION).astype(np.int64)  # ten times quicker to add up
    row_starts = features.shape[1] * np.arange(BLOCK)[:, None]
    sums = np.empty(rows.shape, np.float32)
    for block in _blocks(rows):
        samples = rows[block]
        np.abs(whole_numbers.take(samples).cumsum(axis=1), out=sums[block], casting="unsafe")
        values = features[block].take(samples + row_starts[: len(samples)])
        sums[block, :-1] *= values[:, 1:] > values[:, :-1] + SMALLEST_GAP

    last = np.cumsum(sizes) - 1
    n, node_end = np.repeat(sizes, sizes), np.repeat(last, sizes)
    k = n - (node_end - np.arange(rows.shape[1]))
    gains = (sums.max(axis=0) * RESOLUTION) ** 2 * n / np.maximum(k * (n - k), 1)
    gains[last] = 0
    cut = np.lexsort((gains, node_end))[last]
    best = sums[:, cut].argmax(axis=0)
    below, above = (features[best, rows[best, at]] for at in (cut, np.minimum(cut + 1, last)))
    return best, (below.astype(float) + above) / 2, gains[cut]


def _partitioned(rows: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Each row's samples of side 1, then those of side 2, in their old order. Side 0 is dropped."""
    on_left, on_right = (np.count_nonzero(side[rows[0]] == number) for number in (1, 2))
    result = np.empty((len(rows), on_left + on_right), rows.dtype)
    for block in _blocks(rows):
        samples = rows[block]
        sides = side.take(samples).ravel()
        result[block, :on_left] = samples.compress(sides == 1).reshape(len(samples), -1)
        result[block, on_left:] = samples.compress(sides == 2).reshape(len(samples), -1)
    return result


def _blocks(rows: np.ndarray) -> list[slice]:
    return [slice(first, first + BLOCK) for first in range(0, len(rows), BLOCK)]
