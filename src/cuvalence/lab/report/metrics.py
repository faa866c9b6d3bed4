"""Every headline number of a run, as one JSON document."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from cuvalence.core.states import STANDARDS
from cuvalence.lab.corpus.entries import STATE_CLASSES
from cuvalence.lab.evaluation.census import Census
from cuvalence.lab.evaluation.forest_on_samples import Readings
from cuvalence.lab.evaluation.forest_on_simulations import (
    L3_RANGE,
    UNCHANGED,
    NoiseScores,
    Parity,
    importance_between,
)
from cuvalence.lab.evaluation.on_samples import SERIES_STATES, Series
from cuvalence.lab.evaluation.scores import R2, RMSE, ScoreTable, rmse, rmse_and_r2
from cuvalence.lab.paper.alignment import Aligned, l3_peaks
from cuvalence.lab.paper.mixtures import standards
from cuvalence.lab.paper.samples import Samples
from cuvalence.models.forest import GRID, STD_THRESHOLD, Forest
from cuvalence.storage import PathLike, atomic


@dataclass(frozen=True)
class Results:
    census: Census
    aligned: Aligned
    samples: Samples
    forest: Forest
    parity: Parity
    representations: ScoreTable
    weak_points: ScoreTable
    noise_scores: NoiseScores
    learning_curve: ScoreTable
    readings: Readings
    forest_series: Series
    forest_cases: ScoreTable
    default_cases: ScoreTable
    default_model: ScoreTable


def write_metrics(path: PathLike, results: Results) -> None:
    document = {
        "samples": "simulated" if results.samples.simulated else "measured",
        "corpus": _corpus(results.census, results.aligned),
        "forest": _forest_on_simulations(results) | _forest_on_samples(results),
        "default_model": {
            "scores": results.default_model.by_row(),
            "note": results.default_model.note,
            "by_case": results.default_cases.by_row(),
        },
    }
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(_plain(document), indent=2) + "\n")


def _corpus(census: Census, aligned: Aligned) -> dict[str, Any]:
    peaks = l3_peaks(aligned.spectra[standards(aligned)])
    return {
        "materials": len(census.state),
        "by_state": {name: (census.state == name).sum() for name in STATE_CLASSES},
        "by_family": census.by_family.by_row(),
        "failed_sites": dict(Counter(census.site_failure.tolist()).most_common()),
        "left_out": dict(zip(census.left_out_name, census.left_out_cause, strict=True)),
        "multi_site": census.multi_site,
        "observed_or_stable": census.observed_or_stable,
        "labels_changed": census.labels_changed,
        "cpu_hours": census.cpu_hours,
        "l3_peaks_eV": dict(zip(STANDARDS, peaks, strict=True)),
    }


def _forest_on_simulations(results: Results) -> dict[str, Any]:
    parity, noise, weak_points = results.parity, results.noise_scores, results.weak_points.by_row()
    sure = parity.std <= STD_THRESHOLD
    splits = {
        "paper_split": rmse_and_r2(parity.predicted, parity.truth),
        "material_split": weak_points[UNCHANGED],
    }
    return {
        **{name: {"r2": scores[R2], "rmse": scores[RMSE]} for name, scores in splits.items()},
        "std_threshold": {
            "kept": sure.mean(),
            "rmse": rmse(parity.predicted[sure], parity.truth[sure]),
        },
        "importance": {
            "baseline": importance_between(results.forest, GRID.first, L3_RANGE[0]),
            "l3": importance_between(results.forest, *L3_RANGE),
        },
        "noise_rmse": dict(zip(noise.level.tolist(), noise.rmse.mean(axis=1), strict=True)),
        "inputs": results.representations.by_row(),
        "weak_points": weak_points,
        "learning_curve": results.learning_curve.by_row(),
    }


def _forest_on_samples(results: Results) -> dict[str, Any]:
    readings, samples, series = results.readings, results.samples, results.forest_series
    return {
        "standards": {
            samples.name(row): {
                "Mean of the trees": readings.trees[row].mean(),
                "Median": np.median(readings.trees[row]),
                "Mean with the pre-edge zeroed": readings.without_pre_edge[row],
            }
            for rows in samples.standard_sets().values()
            for row in rows
        },
        "cu_to_cu2o": dict(zip(series.name, series.state[:, SERIES_STATES <= 1], strict=True)),
        "by_case": results.forest_cases.by_row(),
    }


def _plain(value: Any) -> Any:
    """As JSON holds it: to four decimals, and null for NaN."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return round(float(value), 4) if np.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
