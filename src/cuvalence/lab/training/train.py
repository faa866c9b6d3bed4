"""Train the default model and calibrate its intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cuvalence.core.records import rows_of
from cuvalence.core.threads import map_in_threads, single_blas_thread
from cuvalence.lab.training.descent import learn
from cuvalence.lab.training.draws import Random
from cuvalence.lab.training.examples import Examples, make_examples
from cuvalence.lab.training.losses import TAIL, proposal_gradient
from cuvalence.lab.training.phases import Phases, split
from cuvalence.lab.training.recipe import Recipe
from cuvalence.lab.training.shapes import make_library, make_shapes
from cuvalence.lab.training.specimens import make_pool
from cuvalence.lab.training.theory import Assumptions
from cuvalence.models import verdict
from cuvalence.models.default import FittingModel
from cuvalence.models.features import ARE_LISTED
from cuvalence.models.network import Network, softmax
from cuvalence.models.proposal import OUTPUTS, QUANTITIES, Proposal

EXAMPLES_PER_SHAPE, SMALLEST_POOL = 200, 300
MARGIN_EXAMPLES = 120_000
LEAST_MARGIN = 0.015  # about the network's own precision; it lets an interval reach 0 or 1
LARGEST_MARGIN = 3.0
PURE_TAIL = 0.09  # a pure phase is missed on one side only, that of its look-alike
FAINTEST_SCREENED = 0.16  # noise per eV; a fainter edge would teach the screen to accept noise


def train(phases: Phases, assumptions: Assumptions, seed: int, threads: int = 1) -> FittingModel:
    """The result does not depend on the number of threads."""
    recipe, rng = assumptions.recipe, np.random.default_rng([seed, 1])
    training, unseen, _ = split(phases, recipe.training, seed)
    count, checks = recipe.training.examples, min(MARGIN_EXAMPLES, recipe.training.examples)
    with single_blas_thread():
        pool = make_pool(training, pool_size(count), assumptions, rng, threads)
        copper = make_examples(pool, count, recipe, rng, threads=threads)
        shapes, streams = make_shapes(pool, assumptions, rng), rng.spawn(2)

        def screen_and_checks() -> tuple[Network, Examples]:
            impostors = make_examples(pool, count // 4, recipe, streams[1], impostors=True)
            unseen_pool = make_pool(unseen, pool_size(10 * checks), assumptions, streams[1])
            return _screen(copper, impostors, recipe, streams[1]), make_examples(
                unseen_pool, checks, recipe, streams[1]
            )

        jobs: list[Callable[[], Any]] = [
            lambda: _proposer(copper, recipe, streams[0]),
            screen_and_checks,
        ]
        proposer, (screen, examples) = map_in_threads(lambda job: job(), jobs, threads)
        margins = _margins(proposer, examples)
        return FittingModel(proposer, screen, margins, shapes, make_library(phases, assumptions))


def pool_size(examples: int) -> int:
    return max(examples // EXAMPLES_PER_SHAPE, SMALLEST_POOL)


def _proposer(examples: Examples, recipe: Recipe, rng: Random) -> Network:
    caution = np.array([series.caution for series in recipe.specimens.series], np.float32)

    def loss(output: np.ndarray, rows: np.ndarray) -> np.ndarray:
        truth = rows_of(examples.truth, rows)
        return proposal_gradient(output, truth, caution[truth.series])

    return learn(
        examples.inputs, [*recipe.training.layers, OUTPUTS], loss, recipe.training.epochs, rng
    )


def _screen(copper: Examples, impostors: Examples, recipe: Recipe, rng: Random) -> Network:
    is_clear = copper.truth.noise < FAINTEST_SCREENED
    is_clear &= np.abs(copper.truth.conditions[:, 0]) < verdict.LARGEST_OFFSET + 0.5
    rows = np.flatnonzero(is_clear)[: 2 * len(impostors.inputs)]
    inputs = np.empty((len(rows) + len(impostors.inputs), copper.inputs.shape[1]), np.float16)
    copper.inputs.take(rows, axis=0, out=inputs[: len(rows)], mode="clip")  # without a copy
    inputs[len(rows) :] = impostors.inputs
    labels = np.append(copper.truth.label[rows], impostors.truth.label)
    targets = np.eye(verdict.CLASSES, dtype=np.float32)
    layers = [*recipe.training.screen_layers, verdict.CLASSES]
    return learn(
        inputs,
        layers,
        lambda out, rows: softmax(out) - targets[labels[rows]],
        recipe.training.epochs,
        rng,
    )


def _margins(proposer: Network, examples: Examples) -> np.ndarray:
    """Conformal calibration on unseen materials: without and with elements, for each kind."""
    proposal = Proposal.from_output(proposer(examples.inputs.astype(np.float32)))
    truth = examples.truth
    error = proposal.values - truth.amounts @ QUANTITIES
    excesses = np.array([error - proposal.below, -error - proposal.above]) - LEAST_MARGIN
    in_range = np.abs(truth.conditions[:, 0]) < verdict.LARGEST_OFFSET
    is_listed = truth.hints[:, ARE_LISTED]
    is_pure = truth.amounts > 0.999
    margins = [
        [_margins_of_side(side[rows], proposal.amounts[rows], is_pure[rows]) for side in excesses]
        for rows in (in_range & ~is_listed, in_range & is_listed)
    ]
    return (np.clip(margins, 0, LARGEST_MARGIN) + LEAST_MARGIN).astype(np.float32)


def _margins_of_side(excess: np.ndarray, proposed: np.ndarray, is_pure: np.ndarray) -> np.ndarray:
    """For each kind, the least that covers the answers that lean to it, and its pure phases too.

    An answer gets a kind's margin in proportion to the `proposed` amount of that kind.
    """
    margins = []
    for weights, pure in zip(proposed.T + 1e-12, is_pure.T, strict=True):
        margin = np.quantile(excess, 1 - TAIL, axis=0, weights=weights, method="inverted_cdf")
        if pure.any():
            needed = np.quantile(excess[pure] / weights[pure, None], 1 - PURE_TAIL, axis=0)
            margin = np.maximum(margin, needed)
        margins.append(margin)
    return np.array(margins)
