"""The paper's random forest, stored and run as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial, reduce
from typing import Any, ClassVar

import numpy as np

from cuvalence import storage
from cuvalence.core.records import members
from cuvalence.core.result import Estimate, ForestDetails
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Cause, Status
from cuvalence.core.threads import map_in_threads
from cuvalence.models.protocol import Assessment, Request
from cuvalence.prepare.axis import Grid
from cuvalence.prepare.edge import Edge
from cuvalence.prepare.source import make_source

GRID = Grid(925.0, 970.0, 0.1)
SMOOTHING = 1.5  # eV
MODE_BIN = 0.2  # the width of the histogram's bins, whose tallest gives the trees' mode
STD_THRESHOLD = 0.35  # the paper discards predictions whose trees spread more
LEAF = -1  # stands for the children of a node that has none
SPECTRA_AT_ONCE = 2048
WALKS_AT_ONCE = 32_768  # pairs of tree and spectrum; their arrays stay in the processor's cache


def prepared(spectrum: Spectrum, shift: float = 0.0) -> np.ndarray:
    """One background-free row on `GRID` for each spectrum. Raises `UnusableAxis`."""
    return make_source(spectrum, GRID, shift).prepared()[1].values


def smooth(spectra: np.ndarray, window: float = SMOOTHING, step: float = GRID.step) -> np.ndarray:
    """A third-order Savitzky-Golay filter, `window` eV wide."""
    from scipy.signal import savgol_filter

    points = round(window / step) | 1
    return savgol_filter(spectra, points, 3, axis=-1) if points > 3 else spectra


def cumulative(spectra: np.ndarray) -> np.ndarray:
    """The running sum, scaled to end at 1."""
    total = np.cumsum(spectra, axis=-1, dtype=float)
    return total / np.where(total[..., -1:] == 0, 1, total[..., -1:])


def summarise(trees: np.ndarray) -> Estimate:
    """From each tree's prediction, as (spectra, trees). The interval holds 90% of the trees."""
    bins = np.floor(trees / MODE_BIN + 1e-9).astype(int).clip(0)
    counts = np.stack([(bins == n).sum(axis=1) for n in range(bins.max(initial=0) + 1)])
    mode = (counts.argmax(axis=0) + 0.5) * MODE_BIN
    low, median, high = np.percentile(trees, [5, 50, 95], axis=1)
    return replace(
        Estimate.empty(len(trees), Status.OK),
        oxidation_state=mean_of_trees(trees),
        low=low,
        high=high,
        forest=ForestDetails(median, mode, trees.std(axis=1), trees),
    )


def mean_of_trees(trees: np.ndarray) -> np.ndarray:
    """Added in tree order, as scikit-learn does, so that the last digit agrees too."""
    return reduce(np.add, trees.T) / trees.shape[1]


def details_of(estimate: Estimate) -> ForestDetails:
    assert estimate.forest is not None, "the estimate is not a forest's"
    return estimate.forest


@dataclass(frozen=True)
class Trees:
    """The nodes of one or more trees, end to end. Children are counted from their tree's root."""

    left_child: np.ndarray  # taken if the feature is at most the threshold
    right_child: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray  # the mean label of the training spectra that reached the node
    first_node: np.ndarray  # of each tree, and then the number of nodes
    importance: np.ndarray  # for each feature, its share of the squared error that splits removed

    def check(self) -> None:
        """A child that came before its parent would make a walk endless."""
        sizes = np.diff(self.first_node)
        if self.first_node[0] != 0 or self.first_node[-1] != len(self.value) or sizes.min() < 1:
            raise ValueError("tree sizes do not add up")
        own, size = np.arange(len(self.value)) - self._roots, np.repeat(sizes, sizes)
        valid = (self.feature >= 0) & (self.feature < len(self.importance))
        for child in (self.left_child, self.right_child):
            valid &= (child > own) & (child < size)
        if not (valid | (self.left_child == LEAF)).all():
            raise ValueError("a node points outside its tree")

    def predict_each(self, features: np.ndarray, threads: int | None = None) -> np.ndarray:
        """Every tree's prediction, as (spectra, trees). `threads` defaults to the cores."""
        if features.shape[1:] != self.importance.shape:
            raise ValueError(f"the trees take {len(self.importance)} features")
        values = np.empty((len(self.first_node) - 1, len(features)))
        step = max(1, WALKS_AT_ONCE // min(len(features) or 1, SPECTRA_AT_ONCE))
        groups = [slice(first, first + step) for first in range(0, len(values), step)]
        for first in range(0, len(features), SPECTRA_AT_ONCE):
            rows = slice(first, first + SPECTRA_AT_ONCE)
            block = np.ascontiguousarray(features[rows].T, np.float32)
            values[:, rows] = np.vstack(map_in_threads(partial(self._walk, block), groups, threads))
        return values.T

    def _walk(self, features: np.ndarray, trees: slice) -> np.ndarray:
        """Take every column of `features` down every one of these trees at once.

        No index is out of range; "wrap" is only the quickest of `take`'s modes.
        """
        roots, count = self.first_node[:-1][trees], features.shape[1]
        leaves = np.repeat(2 * roots, count)
        node, walking = leaves.copy(), np.arange(len(leaves))
        column = np.tile(np.arange(count), len(roots))
        feature, threshold, next_node = self._branches
        while node.size:
            for _ in range(4):  # a few idle steps cost less than looking for finished walks
                where = feature.take(node, mode="wrap")
                where *= count
                where += column
                node += features.take(where, mode="wrap") > threshold.take(node, mode="wrap")
                node = next_node.take(node, mode="wrap")
            leaves[walking] = node
            unfinished = np.flatnonzero(next_node.take(node, mode="wrap") != node)
            node, walking, column = node[unfinished], walking[unfinished], column[unfinished]
        return self.value.take(leaves // 2).reshape(len(roots), count)

    @property
    def _roots(self) -> np.ndarray:
        return np.repeat(self.first_node[:-1], np.diff(self.first_node))

    @cached_property
    def _branches(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Feature, threshold and next node, with two places for each node: left, then right.

        Nodes are counted by their first place, over all trees. A leaf leads to itself.
        """
        is_leaf = self.left_child == LEAF
        children = np.column_stack([self.left_child, self.right_child]) + self._roots[:, None]
        children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
        # Rounded down, a single-precision threshold divides single-precision features alike.
        single = self.threshold.astype(np.float32)
        single = np.where(single > self.threshold, np.nextafter(single, -np.inf), single)
        feature = np.where(is_leaf, 0, self.feature).astype(np.intp)
        return np.repeat(feature, 2), np.repeat(single, 2), 2 * children.ravel().astype(np.intp)


@dataclass(frozen=True)
class Forest:
    KIND: ClassVar[str] = "forest"
    grid = GRID
    fits_data = False

    trees: Trees
    label: str = KIND

    @classmethod
    def load(cls, path: storage.PathLike) -> "Forest":
        return cls.from_stored(storage.read(path, cls.KIND))

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> "Forest":
        arrays = stored.group("forest")
        trees = Trees(**{member.name: arrays[member.name] for member in fields(Trees)})
        trees.check()
        return cls(trees, f"{cls.KIND} {stored.digest[:12]}")

    def save(self, path: storage.PathLike, settings: Mapping[str, Any]) -> None:
        arrays = storage.grouped("forest", members(self.trees)) | {"energy": GRID.centres}
        storage.write(path, self.KIND, arrays, settings, {"energy": "eV"})

    def predict(self, features: np.ndarray, threads: int | None = None) -> np.ndarray:
        """The trees' mean, for features of the kind that they were grown on."""
        return mean_of_trees(self.trees.predict_each(features, threads))

    def estimate(
        self, edges: np.ndarray, smoothing: float = SMOOTHING, threads: int | None = 1
    ) -> Estimate:
        """The paper's treatment of background-free spectra on `GRID`."""
        return summarise(self.trees.predict_each(cumulative(smooth(edges, smoothing)), threads))

    def assess(self, edge: Edge, request: Request) -> Assessment:
        """A forest has no means to refuse, and takes no hints."""
        causes = np.full(len(edge.values), Cause.UNKNOWN, np.int8)
        return Assessment(self.estimate(edge.values, threads=None), causes)
