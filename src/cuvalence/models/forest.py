"""The paper's random forest, kept as plain arrays and run by scikit-learn's own tree code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cuvalence import storage
from cuvalence.core.result import Estimate, ForestDetails
from cuvalence.core.status import Cause, Status
from cuvalence.core.threads import map_in_threads
from cuvalence.models.protocol import Assessment, Request
from cuvalence.prepare.axis import Grid
from cuvalence.prepare.edge import Edge
from cuvalence.storage import Arrays

GRID = Grid(925.0, 970.0, 0.1)
SMOOTHING = 1.5  # eV
MODE_BIN = 0.2
STD_THRESHOLD = 0.35  # the paper discards predictions whose trees spread more
LEAF = -1
NODE_FIELDS = {
    "left_child": np.int32,
    "right_child": np.int32,
    "feature": np.int16,
    "threshold": float,
}


def smooth(spectra: np.ndarray, window: float = SMOOTHING, step: float = GRID.step) -> np.ndarray:
    """A third-order Savitzky-Golay filter, `window` eV wide."""
    from scipy.signal import savgol_filter

    points = round(window / step) | 1
    return savgol_filter(spectra, points, 3, axis=-1) if points > 3 else spectra


def cumulative(spectra: np.ndarray) -> np.ndarray:
    total = np.cumsum(spectra, axis=-1, dtype=float)
    return total / np.where(total[..., -1:] == 0, 1, total[..., -1:])


def summarise(trees: np.ndarray) -> Arrays:
    """Mean, median, mode and spread of a (spectra, trees) array."""
    bins = np.floor(trees / MODE_BIN + 1e-9).astype(int).clip(0)
    width = bins.max(initial=0) + 1
    counts = np.bincount(
        (bins + width * np.arange(len(bins))[:, None]).ravel(), None, width * len(bins)
    )
    low, median, high = np.percentile(trees, [5, 50, 95], axis=1)
    return {
        "oxidation_state": mean_of_trees(trees),
        "low": low,
        "high": high,
        "median": median,
        "mode": (counts.reshape(-1, width).argmax(axis=1) + 0.5) * MODE_BIN,
        "std": trees.std(axis=1),
        "trees": trees,
    }


def mean_of_trees(trees: np.ndarray) -> np.ndarray:
    """Added in tree order, as scikit-learn does, so that the last digit agrees too."""
    by_tree = np.ascontiguousarray(trees.T)
    total = by_tree.sum(axis=0) if len(trees) > 1 else np.cumsum(by_tree, axis=0)[-1]
    return total / len(by_tree)


@dataclass(frozen=True)
class Forest:
    KIND: ClassVar[str] = "forest"
    grid = GRID
    fits_data = False

    arrays: Arrays  # NODE_FIELDS and `value` of all nodes, `first_node` of each tree, `importance`
    label: str = KIND

    @classmethod
    def from_sklearn(cls, regressor: Any) -> "Forest":
        trees = [estimator.tree_ for estimator in regressor.estimators_]
        nodes = np.concatenate([tree.__getstate__()["nodes"] for tree in trees])
        return cls(
            {name: nodes[name].astype(dtype) for name, dtype in NODE_FIELDS.items()}
            | {
                "value": np.concatenate([tree.value.ravel() for tree in trees]),
                "first_node": np.cumsum([0, *(tree.node_count for tree in trees)]),
                "importance": regressor.feature_importances_,
            }
        )

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> "Forest":
        forest = cls(stored.group("forest"))
        forest._check()
        return forest

    def save(self, path: storage.PathLike, settings: Mapping[str, Any]) -> None:
        arrays = storage.grouped("forest", self.arrays) | {"energy": GRID.centres}
        storage.write(path, self.KIND, arrays, settings, {"energy": "eV"})

    def tree_values(self, features: np.ndarray) -> np.ndarray:
        """Every tree's prediction, as (spectra, trees)."""
        if features.shape[1:] != self.arrays["importance"].shape:
            raise ValueError(f"the forest takes {len(self.arrays['importance'])} features")
        inputs = np.ascontiguousarray(features, np.float32)
        values = np.empty((len(self.compiled_trees), len(inputs)))

        def fill(indices: np.ndarray) -> None:
            for index in indices:
                tree, leaf_values = self.compiled_trees[index]
                leaf_values.take(tree.apply(inputs), out=values[index], mode="clip")

        map_in_threads(fill, np.array_split(np.arange(len(values)), 1 if len(inputs) < 64 else 16))
        return values.T

    def predict(self, features: np.ndarray) -> np.ndarray:
        return mean_of_trees(self.tree_values(features))

    def estimate(self, spectra: np.ndarray, smoothing: float = SMOOTHING) -> Arrays:
        """The paper's treatment of background-free measured spectra on `GRID`."""
        return summarise(self.tree_values(cumulative(smooth(spectra, smoothing))))

    def assess(self, edge: Edge, request: Request) -> Assessment:
        """The trees' statistics. A forest has no means to refuse, and takes no hints."""
        found, count = self.estimate(edge.values), len(edge.values)
        estimate = replace(
            Estimate.empty(count, Status.OK),
            oxidation_state=found["oxidation_state"],
            low=found["low"],
            high=found["high"],
            forest=ForestDetails(found["median"], found["mode"], found["std"], found["trees"]),
        )
        return Assessment(estimate, np.full(count, Cause.UNKNOWN, np.int8))

    @cached_property
    def compiled_trees(self) -> list[tuple[Any, np.ndarray]]:
        from sklearn.tree._tree import NODE_DTYPE, Tree

        trees, bounds = [], self.arrays["first_node"]
        for part in map(slice, bounds[:-1], bounds[1:]):
            values = self.arrays["value"][part].astype(float)
            nodes = np.zeros(len(values), NODE_DTYPE)
            for name in NODE_FIELDS:
                nodes[name] = self.arrays[name][part]
            tree = Tree(len(self.arrays["importance"]), np.ones(1, np.intp), 1)
            state = {"max_depth": 0, "node_count": len(nodes), "nodes": nodes}
            tree.__setstate__(state | {"values": values.reshape(-1, 1, 1)})
            trees.append((tree, values))
        return trees

    def _check(self) -> None:
        """Compiled code follows these indices unchecked, so a damaged file must stop here."""
        bounds, feature = self.arrays["first_node"], self.arrays["feature"]
        sizes = np.diff(bounds)
        if bounds[0] != 0 or bounds[-1] != len(self.arrays["value"]) or sizes.min() < 1:
            raise ValueError("tree sizes do not add up")
        own, size = np.arange(bounds[-1]) - np.repeat(bounds[:-1], sizes), np.repeat(sizes, sizes)
        valid = (feature >= 0) & (feature < len(self.arrays["importance"]))
        for child in (self.arrays["left_child"], self.arrays["right_child"]):
            valid &= (child > own) & (child < size)
        if not (valid | (self.arrays["left_child"] == LEAF)).all():
            raise ValueError("a node points outside its tree")
