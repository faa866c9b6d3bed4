"""Measures of error, and a labelled table of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cuvalence.lab.pipeline.tables import Table

RMSE, R2 = "RMSE", "R²"
REFUSAL = 1.0  # the error that a missing answer counts as


@dataclass(frozen=True)
class ScoreTable(Table):
    rows: np.ndarray  # texts
    columns: np.ndarray
    values: np.ndarray  # (rows, columns)
    note: str = ""  # what was scored

    @classmethod
    def of(cls, scores: Mapping[str, Mapping[str, float]], note: str = "") -> "ScoreTable":
        """From the scores of each row. One that a row lacks is NaN."""
        columns = list(dict.fromkeys(name for row in scores.values() for name in row))
        values = [[row.get(name, np.nan) for name in columns] for row in scores.values()]
        return cls(np.array(list(scores)), np.array(columns), np.array(values, float), note)

    def column(self, name: str) -> np.ndarray:
        return self.values[:, self.columns.tolist().index(name)]

    def by_row(self) -> dict[str, dict[str, float]]:
        columns = self.columns.tolist()
        return {
            name: dict(zip(columns, values, strict=True))
            for name, values in zip(self.rows.tolist(), self.values.tolist(), strict=True)
        }


def rmse(predicted: np.ndarray, lowest: np.ndarray, highest: np.ndarray | None = None) -> float:
    """From the truth `lowest`; with `highest`, from the nearer end of that range."""
    errors = predicted - np.clip(predicted, lowest, lowest if highest is None else highest)
    return float(np.sqrt(np.mean(np.nan_to_num(errors, nan=REFUSAL) ** 2)))


def rmse_and_r2(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    error = rmse(predicted, truth)
    return {RMSE: error, R2: float(1 - error**2 / np.var(truth))}
