"""The paper's random forest, stored and run as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cuvalence import storage
from cuvalence.core.records import members
from cuvalence.core.result import Estimate, ForestDetails
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Cause, Status
from cuvalence.core.threads import chunks, map_in_threads
from cuvalence.models.protocol import Assessment, Request
from cuvalence.prepare.axis import Grid
from cuvalence.prepare.edge import Edge
from cuvalence.prepare.source import make_source

GRID = Grid(925.0, 970.0, 0.1)
SMOOTHING = 1.5  # eV
MODE_BIN = 0.2  # the width of the histogram's bins, whose tallest gives the trees' mode
STD_THRESHOLD = 0.35  # the paper discards predictions whose trees spread more
LEAF = -1  # stands for the children of a node that has none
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
        oxidation_state=trees.mean(axis=1),
        low=low,
        high=high,
        forest=ForestDetails(median, mode, trees.std(axis=1), trees),
    )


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

    def predict_each(self, features: np.ndarray) -> np.ndarray:
        """Every tree's prediction, as (spectra, trees)."""
        if features.shape[1:] != self.importance.shape:
            raise ValueError(f"the trees take {len(self.importance)} features")
        features, roots = np.asarray(features, np.float32), self.first_node[:-1]
        values = np.empty((len(features), len(roots)))

        def fill(rows: slice) -> None:
            block = np.ascontiguousarray(features[rows])
            step = WALKS_AT_ONCE // len(block)
            for trees in (slice(first, first + step) for first in range(0, len(roots), step)):
                values[rows, trees] = self.value[self._leaves(roots[trees], block)].T

        map_in_threads(fill, chunks(len(features)))
        return values

    def _leaves(self, roots: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Walk every spectrum down every one of these trees at once."""
        leaves = np.repeat(roots, len(features))
        row_start = np.tile(np.arange(len(features)) * features.shape[1], len(roots))
        node, walking = leaves.copy(), np.arange(len(leaves))
        while node.size:
            for _ in range(4):  # a few idle steps cost less than looking for finished walks
                values = features.take(row_start + self.feature.take(node), mode="clip")
                node = self._next_nodes.take(2 * node + (values > self.threshold.take(node)))
            leaves[walking] = node
            unfinished = np.flatnonzero(self.left_child.take(node) != LEAF)
            node, walking, row_start = node[unfinished], walking[unfinished], row_start[unfinished]
        return leaves.reshape(len(roots), -1)

    @property
    def _roots(self) -> np.ndarray:
        return np.repeat(self.first_node[:-1], np.diff(self.first_node))

    @cached_property
    def _next_nodes(self) -> np.ndarray:
        """(nodes, left or right), counted over all trees. A leaf leads to itself."""
        children = np.column_stack([self.left_child, self.right_child]) + self._roots[:, None]
        own = np.arange(len(self.value))[:, None]
        return np.where(self.left_child[:, None] == LEAF, own, children)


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

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The trees' mean, for features of the kind that they were grown on."""
        return self.trees.predict_each(features).mean(axis=1)

    def estimate(self, edges: np.ndarray, smoothing: float = SMOOTHING) -> Estimate:
        """The paper's treatment of background-free spectra on `GRID`."""
        return summarise(self.trees.predict_each(cumulative(smooth(edges, smoothing))))

    def assess(self, edge: Edge, request: Request) -> Assessment:
        """A forest has no means to refuse, and takes no hints."""
        causes = np.full(len(edge.values), Cause.UNKNOWN, np.int8)
        return Assessment(self.estimate(edge.values), causes)
