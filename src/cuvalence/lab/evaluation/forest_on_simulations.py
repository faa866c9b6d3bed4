"""The forest on simulated spectra: the paper's checks, and its weak points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuvalence.lab.corpus.edges import L2_CROSS_SECTION
from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.evaluation.on_samples import overall_rmse
from cuvalence.lab.evaluation.scores import R2, RMSE, ScoreTable, rmse_and_r2
from cuvalence.lab.paper.alignment import Aligned, Alignment, align
from cuvalence.lab.paper.mixtures import PURE, Mixed, Mixing, material_split
from cuvalence.lab.paper.noise import with_noise
from cuvalence.lab.paper.regression import Growing, Representation, grow, predict_test_side
from cuvalence.lab.paper.samples import Samples
from cuvalence.lab.pipeline.tables import Table
from cuvalence.models.forest import GRID, Forest, cumulative, details_of

REPRESENTATIONS: dict[str, Representation] = {
    "spectrum": np.asarray,
    "first derivative": lambda spectra: np.gradient(spectra, axis=1),
    "second derivative": lambda spectra: np.gradient(np.gradient(spectra, axis=1), axis=1),
    "cumulative": cumulative,
}
L3_RANGE = (929.0, 936.0)  # eV on the paper's axis; below it lies the synthetic baseline
CORPUS_SHARES = (0.1, 0.3, 1.0)
UNCHANGED = "as in this report"
BASELINE_IMPORTANCE = "Importance below 929 eV"
SAMPLE_RMSE = "RMSE on the samples"
TRAINING_MATERIALS = "Training materials"


@dataclass(frozen=True)
class Parity(Table):
    """The test side of the paper's split."""

    truth: np.ndarray
    predicted: np.ndarray
    std: np.ndarray  # of the trees


@dataclass(frozen=True)
class NoiseScores(Table):
    level: np.ndarray  # the first is 0
    rmse: np.ndarray  # (levels, seeds)
    r2: np.ndarray


def parity(forest: Forest, mixed: Mixed) -> Parity:
    found = forest.estimate(mixed.spectra[mixed.is_test])
    return Parity(mixed.label[mixed.is_test], found.oxidation_state, details_of(found).std)


def importance_between(forest: Forest, low: float, high: float) -> float:
    return float(forest.trees.importance[(low <= GRID.centres) & (high > GRID.centres)].sum())


def noise_scores(
    forest: Forest, mixed: Mixed, levels: Sequence[float], seeds: int, seed: int
) -> NoiseScores:
    """On the test side, with noise drawn anew for every spectrum."""
    spectra, truth = mixed.spectra[mixed.is_test], mixed.label[mixed.is_test]
    rng = np.random.default_rng(seed)

    def scored(level: float) -> list[float]:
        found = forest.estimate(with_noise(spectra, level, rng))
        scores = rmse_and_r2(found.oxidation_state, truth)
        return [scores[RMSE], scores[R2]]

    noisy = [[scored(level) for _ in range(seeds)] for level in levels]
    table = np.array([[scored(0)] * seeds, *noisy])
    return NoiseScores(np.array([0, *levels], float), table[..., 0], table[..., 1])


def representations(mixed: Mixed, growing: Growing, threads: int) -> ScoreTable:
    scores = {}
    for name, represent in REPRESENTATIONS.items():
        predicted = predict_test_side(grow(mixed, growing, threads, represent), mixed, represent)
        scores[name] = rmse_and_r2(predicted, mixed.label[mixed.is_test])
    return ScoreTable.of(scores)


def weak_points(
    spectra: MaterialSpectra,
    samples: Samples,
    alignment: Alignment,
    mixing: Mixing,
    growing: Growing,
    threads: int,
) -> ScoreTable:
    """Change one thing at a time, and score on materials that training never saw."""
    usual = align(spectra, alignment)
    one_delta = replace(alignment, deltas=[float(np.mean(alignment.deltas))] * 3)
    physical_l2 = replace(spectra, l2=L2_CROSS_SECTION * spectra.l2)
    mp_labels = replace(spectra, label=np.nan_to_num(spectra.mp_label))
    variants = {
        UNCHANGED: (usual, growing),
        "no training noise, as published": (usual, replace(growing, training_noise=0)),
        "one alignment for all states": (align(spectra, one_delta), growing),
        "physical L2 weight": (align(physical_l2, alignment), growing),
        "Materials Project labels": (align(mp_labels, alignment), growing),
    }
    return ScoreTable.of(
        {
            name: _scores(material_split(aligned, mixing, growing.seed), samples, grown, threads)
            for name, (aligned, grown) in variants.items()
        }
    )


def learning_curve(
    aligned: Aligned, samples: Samples, mixing: Mixing, growing: Growing, threads: int
) -> ScoreTable:
    scores = {}
    for share in CORPUS_SHARES:
        table = material_split(aligned, mixing, growing.seed, share)
        size = {TRAINING_MATERIALS: int((~table.is_test & (table.set == PURE)).sum())}
        scores[f"{share:.0%}"] = size | _scores(table, samples, growing, threads)
    return ScoreTable.of(scores)


def _scores(table: Mixed, samples: Samples, growing: Growing, threads: int) -> dict[str, float]:
    forest = grow(table, growing, threads)
    return rmse_and_r2(predict_test_side(forest, table), table.label[table.is_test]) | {
        BASELINE_IMPORTANCE: importance_between(forest, GRID.first, L3_RANGE[0]),
        SAMPLE_RMSE: overall_rmse(forest, samples),
    }
