from copy import deepcopy

import numpy as np
import pytest
from conftest import ROOT

from cuvalence import load_model, parallel, storage
from cuvalence.core.elements import GROUP_OF, group_flags
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.lab.evaluation.default_model import ABLATIONS, overridden
from cuvalence.lab.training import descent, fit, phases, rows, specimens, theory
from cuvalence.models import SHIPPED
from cuvalence.models.fractions import STATES
from cuvalence.models.network import softmax


@pytest.fixture(scope="module")
def pure(material_spectra, config):
    return phases.from_spectra(material_spectra, read_common_phases(ROOT / config["common_phases"]))


def test_backpropagation_matches_finite_differences():
    rng = np.random.default_rng(0)
    network = descent.random_network([4, 8, 8, 6], rng)
    network.weights[:] = [weight.astype(float) for weight in network.weights]
    inputs, fractions, offset = (
        rng.normal(size=(5, 4)),
        rng.dirichlet(np.ones(3), 5),
        rng.normal(size=5),
    )

    def loss():
        output, truth = network(inputs), fractions @ STATES
        predicted, miss = softmax(output[:, :3]), truth[:, None] - output[:, 3:5]
        return (
            -(fractions * np.log(predicted)).sum()
            + fit.STATE_WEIGHT * np.square(predicted @ STATES - truth).sum()
            + (miss * (fit.QUANTILES - (miss < 0))).sum()
            + fit.OFFSET_WEIGHT * np.square(output[:, 5] - offset).sum()
        )

    layers = network.activations(inputs)
    analytic = descent.gradients(
        network, layers, fit.estimator_gradient(layers[-1], fractions, offset)
    )[0]
    for index in np.ndindex(analytic.shape):
        before = loss()
        network.weights[0][index] += 1e-7
        assert (loss() - before) / 1e-7 == pytest.approx(analytic[index], abs=1e-4)


def test_a_faint_difference_between_correlated_inputs_is_learnt():
    rng = np.random.default_rng(0)
    shared, faint = 30 * rng.normal(size=(20_000, 1)) + 50, rng.normal(size=(20_000, 1))
    inputs = np.hstack([shared, shared + faint]).astype(np.float32)
    network = descent.learn(inputs.copy(), [32, 1], lambda out, at: out - faint[at], 10, 0.3, rng)
    assert np.std(network(inputs) - faint) < 0.1


def test_opening_a_gap_moves_features_and_keeps_their_weight():
    x = theory.ABOVE_ONSET
    peaks = np.exp(-np.square(x - np.array([[3.0], [20.0]])))
    moved = theory._with_gap(peaks, np.full((2, 1), 3.0), np.full((2, 1), 6.0))
    assert moved.sum(axis=1) == pytest.approx(peaks.sum(axis=1), rel=0.01)
    assert x[moved[1].argmax()] == pytest.approx(23, abs=theory.STEP)


def test_removing_lifetime_width_gives_the_narrower_line():
    x = np.arange(-2000.0, 2000.0)
    narrowed = rows.rebroadened(rows.lorentzian(x, 12.0)[None] / 12, np.zeros((1, 1)), 4.0)
    assert narrowed[0] == pytest.approx(rows.lorentzian(x, 8.0) / 8, abs=1e-3)


def test_a_satellite_moves_its_share_of_the_weight_up_by_the_loss():
    x, settings = theory.ABOVE_ONSET, {"satellite_loss": [12, 12], "satellite_width": [3, 3]}
    line = rows.gaussian(x, 1.0)[None]
    moved = theory._with_satellite(line, np.array([[0.2]]), settings, np.random.default_rng(0))[0]
    assert moved[x > 5].sum() / line.sum() == pytest.approx(0.2, abs=0.005)
    assert moved.sum() == pytest.approx(line.sum(), rel=0.01)
    assert np.average(x[x > 5], weights=moved[x > 5]) == pytest.approx(12, abs=0.1)


def test_half_the_phases_get_a_vacancy_peak_below_the_edge(config):
    settings = config["model"]["theory"]
    peaks = theory._vacancy_peak(1000, settings, np.random.default_rng(0))
    present = peaks[peaks.any(axis=1)]
    assert len(present) == pytest.approx(500, abs=50)
    assert present.max() <= settings["vacancy_height"]
    assert (theory.ABOVE_ONSET[present.argmax(axis=1)] < 0).all()


def test_converted_specimens_list_their_precursor_and_alloys_their_partners(config):
    is_standard = np.tile([True, False], (3, 1))
    groups = ~is_standard[..., None] & group_flags(["Zn"])
    pool = specimens.Pool(np.zeros((3, 2, 1), np.float32), groups, is_standard)
    odds, rng = config["model"]["specimens"] | {"unbound_elements": 0}, np.random.default_rng(0)

    def share_with_zinc(**changes):
        listed = specimens.draw_specimens(pool, 4000, odds | changes, rng).element_rows
        return listed[:, 1 + GROUP_OF["Zn"]].mean()

    assert share_with_zinc(oxide_series=1, converted_share=0) == 0
    assert share_with_zinc(oxide_series=1, converted_share=0.6) == pytest.approx(0.3, abs=0.03)
    alloys = {"oxide_series": 0, "host_states": [1, 0, 0], "alloys_with_elements": 0.9}
    assert share_with_zinc(**alloys) == pytest.approx(0.9, abs=0.03)


def test_standards_are_hosts_only_in_their_series(config):
    is_standard = np.tile([True, False], (3, 1))
    pool = specimens.Pool(
        is_standard[..., None].astype(np.float32), np.zeros((3, 2, 15), bool), is_standard
    )
    odds, rng = config["model"]["specimens"] | {"mixed_others": 0}, np.random.default_rng(0)
    others = specimens.draw_specimens(pool, 3000, odds | {"oxide_series": 0}, rng)
    series = specimens.draw_specimens(pool, 3000, odds | {"oxide_series": 1}, rng)
    assert not others.spectra.any()
    assert series.spectra == pytest.approx(1)
    assert series.fractions.mean(axis=0) == pytest.approx(1 / 3, abs=0.02)


def test_no_formula_is_on_two_sides_and_common_phases_train(pure, config):
    training, calibration, test = (
        set(part.formula) for part in phases.split(pure, config["model"], 0)
    )
    assert not (training & calibration or training & test or calibration & test)
    assert set(pure.formula[pure.popularity > 0]) <= training
    without = phases.split(pure, config["model"] | {"leave_out": ["CuO"]}, 0)
    assert not any("CuO" in part.formula for part in without)


def test_every_cupric_phase_gets_a_white_line(pure, config):
    cupric = pure[pure.state == 2]
    spectra = theory.realise(cupric, config["model"]["theory"], np.random.default_rng(0))
    assert theory.ENERGY[spectra.argmax(axis=1)] == pytest.approx(930.2, abs=1.2)
    assert spectra.max(axis=1).min() > 2 > np.quantile(cupric.l3.max(axis=1), 0.2)


def test_specimens_are_atom_weighted_mixtures(config):
    pool = specimens.Pool(
        np.tile(np.eye(3, dtype=np.float32)[:, None], (1, 4, 1)),
        np.zeros((3, 4, 15), bool),
        np.ones((3, 4), bool),
    )
    drawn = specimens.draw_specimens(
        pool, 500, config["model"]["specimens"], np.random.default_rng(0)
    )
    assert drawn.spectra == pytest.approx(drawn.fractions)
    assert 0.2 < (drawn.fractions.max(axis=1) < 1).mean() < 0.6


def test_training_learns_and_does_not_depend_on_the_thread_count(pure, config, monkeypatch):
    settings, models = (
        config["model"] | {"examples": 12_000, "layers": [48], "judge_layers": [8]},
        [],
    )
    training, calibration, test = phases.split(pure, settings, 0)
    for threads in (1, 2):
        monkeypatch.setattr(parallel, "MAX_THREADS", threads)
        models.append(fit.train_on(training, calibration, settings, 0))
    assert np.array_equal(models[0].estimator.weights[0], models[1].estimator.weights[0])
    examples = fit.unseen_examples(test, settings, np.random.default_rng(1))
    state = models[0].estimate(examples["features"], examples["element_rows"])["oxidation_state"]
    assert np.corrcoef(state, examples["fractions"] @ STATES)[0, 1] > 0.75


def test_a_study_laid_out_by_version_0_1_still_trains(pure, config):
    settings = deepcopy(config["model"]) | {"examples": 4000, "layers": [8], "judge_layers": [8]}
    del settings["specimens"]["alloys_with_elements"], settings["specimens"]["converted_share"]
    added = ("gap_reach", "cuo_", "excess_lifetime_width", "satellite_", "vacancy_")
    settings["theory"] = {k: v for k, v in settings["theory"].items() if not k.startswith(added)}
    model = fit.train_on(*phases.split(pure, settings, 0)[:2], settings, 0)
    assert np.isfinite(model.margins).all()
    ablated = overridden(settings, ABLATIONS["no satellites"])
    assert ablated["theory"]["satellite_share"]["ionic"] == [0, 0]


def test_shipped_model_is_small_and_follows_the_config(config):
    assert SHIPPED.stat().st_size < 5e6
    assert storage.read(SHIPPED).settings == config["model"] | {"seed": config["seed"]}
    assert load_model(SHIPPED).margins.tolist() == load_model().margins.tolist()
