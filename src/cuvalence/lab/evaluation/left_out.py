"""Scores on measured spectra, each from a model that was calibrated without that source."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import predict_each
from cuvalence.lab.calibration.fitting import calibrate
from cuvalence.lab.calibration.sheet import Sample
from cuvalence.lab.evaluation.cases import Case, cases_of_source
from cuvalence.lab.evaluation.scores import RMSE, ScoreTable, rmse
from cuvalence.lab.training.phases import Phases
from cuvalence.lab.training.recipe import Recipe
from cuvalence.lab.training.theory import Assumptions
from cuvalence.lab.training.train import train
from cuvalence.models.default import FittingModel
from cuvalence.models.protocol import Model

CONFIDENTLY_WRONG = 0.15  # by which an interval misses the label


def model_without(
    source: str,
    samples: Sequence[Sample],
    phases: Phases,
    recipe: Recipe,
    seed: int,
    threads: int = 1,
) -> FittingModel:
    others = [sample for sample in samples if sample.source != source]
    calibration = calibrate(others, phases, recipe.theory)[0]
    return train(phases, Assumptions(recipe, calibration), seed, threads)


def measured_scores(
    models: Mapping[str, Model], samples: Sequence[Sample], seed: int
) -> ScoreTable:
    """`models` holds the one that answers for each source."""
    rng = np.random.default_rng(seed)
    answers: dict[str, list[list[list[float]]]] = defaultdict(list)
    for source, model in models.items():
        groups = cases_of_source([sample for sample in samples if sample.source == source], rng)
        for group, cases in groups.items():
            answers[group] += [_answers(model, case) for case in cases]
    scores = {group: _scores(np.array(rows)) for group, rows in answers.items() if rows}
    return ScoreTable.of(
        scores, "Errors are distances from the label's range; a refusal counts as 1."
    )


def _answers(model: Model, case: Case) -> list[list[float]]:
    """State, interval and label: without elements, then with them."""
    results = (
        predict_each(case.spectrum, Options.checked(model, elements))
        for elements in (None, case.elements)
    )
    return [
        [r.oxidation_state.item(), r.low.item(), r.high.item(), case.lowest, case.highest]
        for r in results
    ]


def _scores(answers: np.ndarray) -> dict[str, float]:
    state, low, high, lowest, highest = answers.T
    miss, is_answered = np.maximum(low - highest, lowest - high), np.isfinite(state)
    return {
        "Cases": len(answers),
        RMSE: rmse(state[0], lowest[0], highest[0]),
        f"{RMSE} with elements": rmse(state[1], lowest[1], highest[1]),
        "Refused": 1 - is_answered.mean(),
        "Coverage": np.mean(miss[is_answered] <= 0),
        "Confidently wrong": np.mean(miss > CONFIDENTLY_WRONG),
        "Median width": np.median((high - low)[is_answered]),
    }
