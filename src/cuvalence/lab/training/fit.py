"""Fit the default model and calibrate its interval."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cuvalence.core.spectrum import Spectrum
from cuvalence.core.threads import map_in_threads, single_blas_thread
from cuvalence.lab.training import instrument, theory
from cuvalence.lab.training.descent import learn
from cuvalence.lab.training.examples import make_examples
from cuvalence.lab.training.phases import Phases, split
from cuvalence.lab.training.specimens import make_pool
from cuvalence.models.fractions import (
    BOUNDS,
    GRID,
    LARGEST_AXIS_ERROR,
    LOGITS,
    OFFSET,
    STATES,
    TYPICAL_OFFSET,
    VERDICTS,
    FractionModel,
)
from cuvalence.models.network import Network, softmax
from cuvalence.prepare.source import make_source
from cuvalence.storage import Arrays

COVERAGE = 0.9
# Narrower than 90%, so that calibration widens them: pure phases then fall inside, not on the rim.
QUANTILES = np.array([0.08, 0.92], np.float32)
STATE_WEIGHT, OFFSET_WEIGHT = 2.0, 0.1  # beside the fractions' cross-entropy
ESTIMATOR_DECAY = 0.3  # strong, so that no random starting weight acts on measured spectra
JUDGE_DECAY = 0.1  # more blurs the line between Cu and its impostors
JUDGE_PASSES = 3  # for each epoch; it has fewer examples, and trains while the estimator does
CHECK_EXAMPLES = 40_000
LIBRARY_RESOLUTION = 0.7  # eV
LIBRARY_DRAWS = 24


def train(phases: Phases, settings: Mapping[str, Any], seed: int) -> FractionModel:
    """`settings` is the `model` section of the config."""
    training, calibration, _ = split(phases, settings, seed)
    model = train_on(training, calibration, settings, seed)
    return replace(model, library=_library(phases, settings, np.random.default_rng(seed)))


def train_on(
    training: Phases, calibration: Phases, settings: Mapping[str, Any], seed: int
) -> FractionModel:
    """The networks and margins, without the library of materials."""
    rng, count = np.random.default_rng([seed, 1]), settings["examples"]
    with single_blas_thread():
        pool = make_pool(training, max(count // 60, 200), settings, rng)
        copper = make_examples(pool, count, settings, rng)
        others = make_examples(pool, count // 5, settings, rng, impostors=True)
        streams = rng.spawn(2)
        jobs = (
            lambda: _fit_estimator(copper, settings, streams[0]),
            lambda: _fit_judge(copper, others, settings, streams[1]),
        )
        estimator, judge = map_in_threads(lambda job: job(), jobs)
        model = FractionModel(estimator, judge, np.zeros(2, np.float32), {})
        return replace(model, margins=_margins(model, unseen_examples(calibration, settings, rng)))


def unseen_examples(
    phases: Phases, settings: Mapping[str, Any], rng: np.random.Generator
) -> Arrays:
    """Specimens of uncommon phases alone, each state as often as it is uncommon in training."""
    odds = settings["specimens"]
    rarity = 1 - np.array(odds["common_share"]) + 1e-6
    hosts, guests = rarity * odds["host_states"], rarity / rarity.max() * odds["guest_states"]
    settings = {
        **settings,
        "specimens": {**odds, "host_states": hosts / hosts.sum(), "guest_states": guests},
    }
    count = min(CHECK_EXAMPLES, settings["examples"])
    return make_examples(
        make_pool(phases, max(count // 20, 200), settings, rng), count, settings, rng
    )


def estimator_gradient(output: np.ndarray, fractions: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Of cross-entropy, squared errors of state and offset, and pinball loss on the bounds."""
    predicted, truth = softmax(output[:, LOGITS]), (fractions @ STATES)[:, None]
    state = (predicted @ STATES)[:, None]
    gradient = np.empty_like(output)
    by_state = 2 * STATE_WEIGHT * (state - truth) * predicted * (STATES - state)
    gradient[:, LOGITS] = predicted - fractions + by_state
    gradient[:, BOUNDS] = (output[:, BOUNDS] > truth) - QUANTILES
    gradient[:, OFFSET] = 2 * OFFSET_WEIGHT * (output[:, OFFSET] - offset)
    return gradient


def _fit_estimator(
    examples: Arrays, settings: Mapping[str, Any], rng: np.random.Generator
) -> Network:
    inputs = np.hstack([examples["features"], examples["element_rows"]])

    def loss(output: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return estimator_gradient(output, examples["fractions"][rows], examples["offset"][rows])

    layers = [*settings["layers"], OFFSET + 1]
    return learn(inputs, layers, loss, settings["epochs"], ESTIMATOR_DECAY, rng)


def _fit_judge(
    copper: Arrays, others: Arrays, settings: Mapping[str, Any], rng: np.random.Generator
) -> Network:
    in_range = np.abs(copper["offset"] - TYPICAL_OFFSET) < LARGEST_AXIS_ERROR
    share = np.flatnonzero(in_range)[: 2 * len(others["verdict"])]
    inputs = np.vstack([copper["features"][share], others["features"]])
    targets = np.eye(len(VERDICTS), dtype=np.float32)[
        np.append(copper["verdict"][share], others["verdict"])
    ]
    layers, epochs = [*settings["judge_layers"], len(VERDICTS)], JUDGE_PASSES * settings["epochs"]
    return learn(
        inputs, layers, lambda out, rows: softmax(out) - targets[rows], epochs, JUDGE_DECAY, rng
    )


def _margins(model: FractionModel, examples: Arrays) -> np.ndarray:
    """Conformal calibration: how far the bounds must move to hold COVERAGE of unseen truths."""
    output = model.estimator(np.hstack([examples["features"], examples["element_rows"]]))
    (low, high), truth = output[:, BOUNDS].T, examples["fractions"] @ STATES
    excess, stated = np.maximum(low - truth, truth - high), examples["element_rows"][:, 0] > 0
    return np.array(
        [np.quantile(excess[stated == side], COVERAGE) for side in (False, True)], np.float32
    )


def _library(phases: Phases, settings: Mapping[str, Any], rng: np.random.Generator) -> Arrays:
    """Each formula as it would typically be measured: its commonest phase's mean realisation."""
    phases = phases[np.argsort(-phases.popularity, kind="stable")]
    phases = phases[np.sort(np.unique(phases.formula, return_index=True)[1])]
    draws = [theory.realise(phases, settings["theory"], rng) for _ in range(LIBRARY_DRAWS)]
    spectra = np.mean(draws, axis=0)
    energy = np.arange(915, 970, GRID.step)
    measured = Spectrum(energy, spectra @ instrument.response(energy, LIBRARY_RESOLUTION))
    names = [
        f"{formula} ({name})"
        for formula, name in zip(phases.formula, phases.material_id, strict=True)
    ]
    prepared = make_source(measured, GRID).prepared()[1].values / instrument.EDGE_STEP
    return {
        "name": np.array(names),
        "elements": phases.elements,
        "state": phases.state,
        "common": np.log1p(phases.popularity),
        "spectra": prepared.astype(np.float16),
    }
