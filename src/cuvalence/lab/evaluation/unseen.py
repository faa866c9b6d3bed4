"""The default model on simulated materials that neither trained it nor calibrated its intervals."""

import numpy as np

from cuvalence.core.records import concatenated, rows_of
from cuvalence.core.result import Estimate
from cuvalence.core.status import Status
from cuvalence.core.threads import single_blas_thread
from cuvalence.lab.evaluation.scores import RMSE, ScoreTable, rmse
from cuvalence.lab.training.draws import Random
from cuvalence.lab.training.examples import Truth, simulate
from cuvalence.lab.training.phases import Phases, split
from cuvalence.lab.training.specimens import IS_CUPRATE, IS_STANDARD, make_pool
from cuvalence.lab.training.theory import Assumptions
from cuvalence.lab.training.train import pool_size
from cuvalence.models.default import FittingModel
from cuvalence.models.proposal import QUANTITIES
from cuvalence.models.verdict import LARGEST_OFFSET
from cuvalence.physics.kinds import KINDS, STATE_OF_KIND
from cuvalence.prepare.source import make_source

SPECTRA, ON_ONE_AXIS = 40_000, 100
COVERAGE = "Coverage"


def unseen_scores(
    model: FittingModel, phases: Phases, assumptions: Assumptions, seed: int
) -> ScoreTable:
    recipe, rng = assumptions.recipe, np.random.default_rng([seed, 2])
    count, unseen = min(SPECTRA, recipe.training.examples), split(phases, recipe.training, seed)[2]
    pool = make_pool(unseen, pool_size(10 * count), assumptions, rng)

    def on_one_axis(rng: Random) -> tuple[Estimate, Truth]:
        raw, truth = simulate(pool, ON_ONE_AXIS, recipe, rng)
        edge = make_source(raw, model.grid).prepared()[1]
        return model.assess_with_hints(edge, truth.hints).estimate, truth

    with single_blas_thread():
        found, truths = zip(*map(on_one_axis, rng.spawn(-(-count // ON_ONE_AXIS))), strict=True)
    estimate, truth = concatenated(found), concatenated(truths)
    in_range = np.abs(truth.conditions[:, 0]) < LARGEST_OFFSET
    scores = {
        name: _scores(rows_of(estimate, rows & in_range), rows_of(truth, rows & in_range))
        for name, rows in _specimens(truth.amounts).items()
        if (rows & in_range).any()
    }
    note = (
        f"{count:,} simulated measurements of {len(set(unseen.material_id)):,} materials, under "
        "all the distortions of training. Cu, Cu2O and CuO are new draws of materials that were "
        "trained on. Coverage is that of the 90% interval; refused spectra are not scored."
    )
    return ScoreTable.of(scores, note)


def _specimens(amounts: np.ndarray) -> dict[str, np.ndarray]:
    is_pure, main = amounts.max(axis=1) > 0.999, amounts.argmax(axis=1)
    state, is_other = (
        np.array(list(STATE_OF_KIND.values()))[main],
        ~(IS_STANDARD | IS_CUPRATE)[main],
    )
    only_standards = ~amounts[:, ~IS_STANDARD].any(axis=1)
    is_cuprate = amounts[:, IS_CUPRATE].any(axis=1)
    return {
        "All": np.ones(len(amounts), bool),
        "Cu, Cu2O or CuO": only_standards & is_pure,
        "Their mixtures": only_standards & ~is_pure,
        "Other mixtures": ~only_standards & ~is_cuprate & ~is_pure,
        "Cuprates": is_cuprate,
        "Alloys": is_pure & (main == KINDS.index("alloy")),
        "Other Cu(I) compounds": is_pure & is_other & (state == 1),
        "Other Cu(II) compounds": is_pure & is_other & (state == 2),
        "Cu(III) oxides": is_pure & is_other & (state == 3),
    }


def _scores(estimate: Estimate, truth: Truth) -> dict[str, float]:
    values, is_answered = (truth.amounts @ QUANTITIES).round(5), estimate.code == Status.OK
    state, fractions = values[:, 0], values[:, 1:]
    covered = (estimate.low <= state) & (state <= estimate.high)
    fractions_covered = (estimate.fractions_low <= fractions) & (
        fractions <= estimate.fractions_high
    )
    calibrated, listed = truth.hints[:, :2].T
    scores = {"Refused": 1 - is_answered.mean()}
    for suffix, hinted in (
        ("", ~calibrated & ~listed),
        (" with elements", ~calibrated & listed),
        (" if calibrated", calibrated & ~listed),
    ):
        if (rows := hinted & is_answered).any():
            scores[RMSE + suffix] = rmse(estimate.oxidation_state[rows], state[rows])
            scores[COVERAGE + suffix] = covered[rows].mean()
    if is_answered.any():
        scores["Least coverage of a fraction"] = fractions_covered[is_answered].mean(axis=0).min()
    return scores
