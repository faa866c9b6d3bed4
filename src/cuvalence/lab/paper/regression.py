"""Growing and scoring the paper's random forest."""

from collections.abc import Callable

import numpy as np

from cuvalence.models.forest import Forest, cumulative
from cuvalence.storage import Arrays

Representation = Callable[[np.ndarray], np.ndarray]


def grow(
    table: Arrays, trees: int, seed: int, threads: int = 1, represent: Representation = cumulative
) -> Forest:
    """Fit the training side of a table from `mixtures`."""
    from sklearn.ensemble import RandomForestRegressor

    training = ~table["is_test"]
    regressor = RandomForestRegressor(trees, random_state=seed, n_jobs=threads)
    return Forest.from_sklearn(
        regressor.fit(represent(table["spectra"][training]), table["label"][training])
    )


def rmse(predicted: np.ndarray, truth: np.ndarray) -> float:
    """A missing answer counts as an error of 1."""
    return float(np.sqrt(np.mean(np.nan_to_num(predicted - truth, nan=1.0) ** 2)))


def scores(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    error = rmse(predicted, truth)
    return {"rmse": error, "r2": float(1 - error**2 / np.var(truth))}


def held_out_scores(
    forest: Forest, table: Arrays, represent: Representation = cumulative
) -> dict[str, float]:
    test = table["is_test"]
    return scores(forest.predict(represent(table["spectra"][test])), table["label"][test])
