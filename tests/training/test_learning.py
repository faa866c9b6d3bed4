import json
from pathlib import Path

import numpy as np
import pytest

import cuvalence
from cuvalence import InputError, storage
from cuvalence.core.records import rows_of
from cuvalence.lab.corpus.shards import shards
from cuvalence.lab.evaluation.unseen import unseen_scores
from cuvalence.lab.training import descent, losses
from cuvalence.lab.training.examples import simulate
from cuvalence.lab.training.origin import origin
from cuvalence.lab.training.recipe import Recipe, read_recipe
from cuvalence.lab.training.specimens import make_pool
from cuvalence.lab.training.theory import Assumptions
from cuvalence.lab.training.train import train
from cuvalence.models import SHIPPED
from cuvalence.models.network import Network
from cuvalence.models.proposal import LOGITS, OUTPUTS, QUANTITIES, Proposal

ROOT = Path(__file__).parents[2]


def sized(assumptions, examples):
    return Assumptions(assumptions.recipe.with_examples(examples), assumptions.calibration)


def test_back_propagation_matches_finite_differences():
    rng = np.random.default_rng(0)
    network = Network(
        [rng.normal(size=(4, 5)), rng.normal(size=(5, 2))], [rng.normal(size=5), np.zeros(2)]
    )
    inputs, direction = rng.normal(size=(7, 4)), rng.normal(size=(7, 2))
    slopes = descent.gradients(network, network.activations(inputs), direction)
    for array, index, slope in (
        (network.weights[0], (2, 3), slopes[0][2, 3]),
        (network.biases[0], 1, slopes[0][-1, 1]),
        (network.weights[1], (4, 0), slopes[1][4, 0]),
    ):
        before = (network(inputs) * direction).sum()
        array[index] += 1e-6
        assert ((network(inputs) * direction).sum() - before) / 1e-6 == pytest.approx(
            slope, abs=1e-4
        )


def test_descent_finds_a_faint_direction_among_correlated_inputs():
    rng = np.random.default_rng(0)
    faint = rng.normal(size=(30_000, 1))
    inputs = rng.normal(size=(30_000, 1)) + 0.1 * faint * np.array([1, -1, 1, -1])
    network = descent.learn(inputs, [32, 1], lambda output, rows: output - faint[rows], 25, rng)
    assert np.std(network(inputs.astype(np.float32)) - faint) < 0.1


def test_the_compositions_gradient_is_that_of_its_loss(phases, assumptions):
    rng = np.random.default_rng(0)
    truth = rows_of(
        simulate(make_pool(phases, 20, assumptions, rng), 30, assumptions.recipe, rng)[1], slice(5)
    )
    output, nudge = rng.normal(size=(5, OUTPUTS)), np.zeros((5, OUTPUTS))
    nudge[:, LOGITS] = 1e-6 * rng.normal(size=nudge[:, LOGITS].shape)

    def loss(output):
        proposal = Proposal.from_output(output)
        errors = (proposal.values - truth.amounts @ QUANTITIES) ** 2
        return (errors @ losses.VALUE_WEIGHTS).sum() - (
            truth.amounts * np.log(proposal.amounts)
        ).sum()

    gradient = losses.proposal_gradient(output, truth, np.ones(5))
    assert loss(output + nudge) - loss(output) == pytest.approx((gradient * nudge).sum(), rel=1e-3)


@pytest.fixture(scope="module")
def brief(phases, assumptions):
    return train(phases, sized(assumptions, 60_000), seed=0)


def test_a_brief_training_learns_and_its_intervals_are_honest(brief, phases, assumptions):
    scores = unseen_scores(brief, phases, sized(assumptions, 6000), 0).by_row()["All"]
    assert scores["RMSE"] < 0.45  # always answering the mean gives 0.7
    assert 0.85 < scores["Coverage"] < 0.99
    assert scores["Least coverage of a fraction"] > 0.85


def test_a_brief_training_learns_the_offsets_sign_and_to_refuse(brief):
    energy = np.arange(900, 970, 0.2)
    cupric = brief.typical_edge("CuO", energy)
    low, high = (cuvalence.predict(energy + move, cupric, model=brief) for move in (-1.5, 1.5))
    assert [low.offset, high.offset] == pytest.approx([-1.5, 1.5], abs=0.6)
    noise = np.random.default_rng(0).normal(1, 0.01, (200, len(energy)))
    assert (cuvalence.predict(energy, noise, model=brief).status == "no Cu edge").mean() > 0.95


def test_a_saved_model_gives_the_same_answers(brief, tmp_path):
    brief.save(tmp_path / "model.h5", {})
    energy = np.arange(900, 970, 0.2)
    first, second = (
        cuvalence.fit(energy, brief.typical_edge("Cu2O", energy), model=model, closest=2)
        for model in (brief, tmp_path / "model.h5")
    )
    assert (first.components == second.components).all()
    assert first.closest.tolist() == second.closest.tolist()
    assert second.provenance.model.endswith(storage.file_digest(tmp_path / "model.h5")[:12])


def test_the_shipped_intervals_cover_every_kind_of_specimen(phases, assumptions):
    table = unseen_scores(cuvalence.load_model(), phases, sized(assumptions, 20_000), 0)
    for name in ("Coverage", "Coverage with elements", "Least coverage of a fraction"):
        assert table.column(name).min() > 0.8, table.by_row()  # 0.85, less this sample's own noise
    assert table.by_row()["All"]["RMSE"] < 0.35
    assert table.by_row()["All"]["Refused"] < 0.08


def test_the_shipped_model_is_not_stale(assumptions):
    data = [*shards(ROOT / "corpus"), ROOT / "config/common_phases.tsv"]
    now, built = (
        origin(ROOT / "workflow/scripts", data, assumptions, 0),
        storage.read(SHIPPED).settings,
    )
    changed = [name for name in now if built.get(name) != now[name]]
    assert not changed, f"{changed} changed; run `snakemake --cores 8 ship_model`"
    assert SHIPPED.stat().st_size < 5e6


def test_the_schema_describes_every_key_of_the_recipe():
    schema = json.loads((ROOT / "workflow/schemas/recipe.schema.json").read_text())
    assert schema == Recipe.model_json_schema(), "regenerate it; see docs/architecture.md"
    sections = [schema, *(part for part in schema["$defs"].values() if "properties" in part)]
    assert all(
        "description" in key for section in sections for key in section["properties"].values()
    )


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("epochs:", "epoch:", "training.epoch"),
        ("    alloy: #", "    aloy: #", "aloy"),
        ("[0.1, 2.2]", "wide", "resolution"),
    ],
)
def test_a_mistake_in_the_recipe_is_named(tmp_path, old, new, named):
    (tmp_path / "recipe.yaml").write_text(
        (ROOT / "config/recipe.yaml").read_text().replace(old, new)
    )
    with pytest.raises(InputError, match=named):
        read_recipe(tmp_path / "recipe.yaml")


def test_a_network_of_the_first_format_opens_and_says_how_to_retrain():
    path = ROOT / "tests/version1/network.h5"
    assert storage.read(path)["estimator/weight_0"].shape == (162, 4)
    with pytest.raises(InputError, match=r"train it again with `snakemake"):
        cuvalence.load_model(path)
