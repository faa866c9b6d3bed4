"""The forest on simulated spectra: the paper's checks, and its weak points."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.stats import poisson

from cuvalence.lab.corpus.edges import L2_CROSS_SECTION
from cuvalence.lab.evaluation import cases
from cuvalence.lab.paper import alignment as aligning
from cuvalence.lab.paper import mixtures as mixing
from cuvalence.lab.paper.regression import Representation, grow, held_out_scores, scores
from cuvalence.models.forest import GRID, Forest, cumulative, smooth, summarise
from cuvalence.prepare.axis import bin_weights
from cuvalence.storage import Arrays

NOISE_STEP = 0.03  # eV, as in the paper's EELS
NOISE_MEAN = 100  # counts
HIGHEST_PAPER_LABEL = 3

Settings = Mapping[str, Any]
REPRESENTATIONS: dict[str, Representation] = {
    "spectrum": np.asarray,
    "first derivative": lambda spectra: np.gradient(spectra, axis=1),
    "second derivative": lambda spectra: np.gradient(np.gradient(spectra, axis=1), axis=1),
    "cumulative": cumulative,
}


def parity(forest: Forest, mixed: Arrays) -> Arrays:
    test = mixed["is_test"]
    summary = summarise(forest.tree_values(cumulative(mixed["spectra"][test])))
    predicted, truth = summary["oxidation_state"], mixed["label"][test]
    return {"truth": truth, "predicted": predicted, "std": summary["std"]} | _as_arrays(
        [scores(predicted, truth)]
    )


def material_split(
    aligned: Arrays, mixtures: Settings, studies_trees: int, seed: int, threads: int
) -> Arrays:
    """A small forest: more trees change the error by about 3%, and cost minutes."""
    table = mixing.material_split(aligned, mixtures, seed)
    return _as_arrays([held_out_scores(grow(table, studies_trees, seed, threads), table)])


def representations(mixed: Arrays, studies_trees: int, seed: int, threads: int) -> Arrays:
    results = [
        held_out_scores(grow(mixed, studies_trees, seed, threads, represent), mixed, represent)
        for represent in REPRESENTATIONS.values()
    ]
    return {"name": np.array(list(REPRESENTATIONS))} | _as_arrays(results)


def weak_points(
    spectra: Arrays,
    samples: Arrays,
    alignment: Settings,
    mixtures: Settings,
    studies_trees: int,
    seed: int,
    threads: int,
) -> Arrays:
    """Change one thing at a time; score on unseen materials and on the measured cases."""
    one_delta = {**alignment, "deltas": [np.mean(alignment["deltas"])] * 3}
    mp_labels = np.nan_to_num(spectra["mp_label"])
    variants = {
        "as published": (spectra["total"], spectra["label"], alignment),
        "one alignment for all states": (spectra["total"], spectra["label"], one_delta),
        "physical L2 weight": (
            spectra["l3"] + L2_CROSS_SECTION * spectra["l2"],
            spectra["label"],
            alignment,
        ),
        "Materials Project labels": (spectra["total"], mp_labels, alignment),
    }
    measured, results = cases.make_cases(samples), []
    for curves, labels, settings in variants.values():
        kept = labels < HIGHEST_PAPER_LABEL
        aligned = aligning.align(spectra | {"total": curves, "label": labels}, settings)[kept]
        materials = {"spectra": aligned, "label": labels[kept], "formula": spectra["formula"][kept]}
        table = mixing.material_split(materials, mixtures, seed)
        forest = grow(table, studies_trees, seed, threads)
        results.append(
            held_out_scores(forest, table) | {"measured_rmse": cases.overall_rmse(forest, measured)}
        )
    return {"name": np.array(list(variants))} | _as_arrays(results)


def noise_scores(forest: Forest, mixed: Arrays, noise: Settings, seed: int) -> Arrays:
    """Scores by (level, seed), with noise drawn anew for every spectrum.

    Smoothing, resampling and summing are linear, so they are one matrix.
    """
    spectra, truth = (mixed[name][mixed["is_test"]] for name in ("spectra", "label"))
    fine = np.arange(GRID.first, GRID.last + NOISE_STEP / 2, NOISE_STEP)
    smoothing = smooth(np.eye(len(fine)), step=NOISE_STEP)
    to_sums = np.cumsum(smoothing @ bin_weights(fine, GRID.edges), axis=1).astype(np.float32)
    clean = np.array([np.interp(fine, GRID.centres, row) for row in spectra], np.float32) @ to_sums
    # Looking draws up in a table of quantiles is ten times quicker than NumPy's Poisson sampler.
    quantiles = poisson.ppf((np.arange(2**16) + 0.5) / 2**16, NOISE_MEAN)
    unit_noise = ((quantiles - NOISE_MEAN) / NOISE_MEAN**0.5).astype(np.float32)
    results = []
    for rng in np.random.default_rng(seed).spawn(noise["seeds"]):
        summed_noise = (
            unit_noise[rng.integers(2**16, size=(len(truth), len(fine)), dtype=np.uint16)] @ to_sums
        )
        sums = np.concatenate([clean + level * summed_noise for level in noise["levels"]])
        predicted = forest.predict(sums / sums[:, -1:]).reshape(-1, len(truth))
        results += [scores(row, truth) for row in predicted]
    by_level = {
        name: values.reshape(noise["seeds"], -1).T for name, values in _as_arrays(results).items()
    }
    noiseless = held_out_scores(forest, mixed)
    return (
        by_level
        | {"level": np.array(noise["levels"])}
        | {f"clean_{k}": np.array(v) for k, v in noiseless.items()}
    )


def _as_arrays(results: list[dict[str, float]]) -> Arrays:
    return {name: np.array([result[name] for result in results]) for name in results[0]}
