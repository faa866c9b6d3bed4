"""Every headline number of a run."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from cuvalence.core.states import STANDARDS
from cuvalence.lab.corpus.entries import STATE_CLASSES
from cuvalence.lab.paper.alignment import l3_peaks
from cuvalence.lab.paper.mixtures import standards
from cuvalence.lab.paper.regression import rmse
from cuvalence.lab.paper.samples import standard_sets
from cuvalence.models.forest import STD_THRESHOLD
from cuvalence.storage import Arrays, PathLike, atomic


def collect(
    census: Arrays,
    aligned: Arrays,
    samples: Arrays,
    parity: Arrays,
    material_split: Arrays,
    representations: Arrays,
    weak_points: Arrays,
    noise_scores: Arrays,
    scans: Arrays,
    measured_accuracy: Arrays,
    unseen: Arrays,
    learning_curve: Arrays,
) -> dict[str, Any]:
    sure = parity["std"] <= STD_THRESHOLD
    peaks = l3_peaks(aligned["spectra"][standards(aligned)])
    first_set = next(iter(standard_sets(samples).values()))
    return {
        "samples": "simulated" if samples["simulated"] else "measured",
        "corpus": _corpus(census) | {"l3_peaks_eV": _named(STANDARDS, peaks)},
        "forest": {
            "paper_split": {key: parity[key][0] for key in ("r2", "rmse")},
            "material_split": {key: material_split[key][0] for key in ("r2", "rmse")},
            "std_threshold": {
                "kept": sure.mean(),
                "rmse": rmse(parity["predicted"][sure], parity["truth"][sure]),
            },
            "standards": _named(STANDARDS, scans["trees"][first_set].mean(axis=1)),
            "noise_rmse": _named(noise_scores["level"].tolist(), noise_scores["rmse"].mean(axis=1)),
            "inputs": _rows(representations["name"], representations, ("r2", "rmse")),
            "weak_points": _rows(weak_points["name"], weak_points, ("r2", "rmse", "measured_rmse")),
        },
        "default_model": {
            "unseen_materials": unseen,
            "samples": {
                key: measured_accuracy[key]
                for key in ("rmse", "fraction_rmse", "coverage", "median_width")
            },
            "rmse_by_case": _rows(
                measured_accuracy["group"],
                measured_accuracy,
                ("forest", "default", "with_elements"),
            ),
        },
        "learning_curve": learning_curve,
    }


def _corpus(census: Arrays) -> dict[str, Any]:
    return {
        "materials": census["by_state"].sum(),
        "by_state": _named(STATE_CLASSES, census["by_state"]),
        "by_family": _rows(
            census["families"],
            census,
            ("materials_by_family", "sites_by_family", "failed_by_family"),
        ),
        "failed_sites": _named(census["reasons"], census["reason_counts"]),
        "left_out": _named(census["left_out_causes"], census["left_out_counts"]),
        **{
            key: census[key]
            for key in ("multi_site", "observed_or_stable", "labels_changed", "cpu_hours")
        },
    }


def _named(names: Sequence[Any] | np.ndarray, values: np.ndarray) -> dict[str, Any]:
    return dict(zip(map(str, names), values, strict=True))


def _rows(names: np.ndarray, table: Arrays, keys: Sequence[str]) -> dict[str, Any]:
    return {
        str(name): {key.removesuffix("_by_family"): table[key][n] for key in keys}
        for n, name in enumerate(names)
    }


def write_metrics(path: PathLike, metrics: dict[str, Any]) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(_plain(metrics), indent=2) + "\n")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    array = np.asarray(value)
    return (np.round(array.astype(float), 4) if array.dtype.kind == "f" else array).tolist()
