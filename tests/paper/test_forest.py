import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from cuvalence import InputError, load_model
from cuvalence.core.records import members
from cuvalence.lab.evaluation.forest_on_simulations import L3_RANGE, importance_between
from cuvalence.lab.evaluation.scores import rmse
from cuvalence.lab.paper.mixtures import Mixing, paper_split
from cuvalence.lab.paper.regression import Growing, grow, predict_test_side
from cuvalence.lab.paper.trees import TrainingSet, grow_tree, joined
from cuvalence.models.forest import LEAF, Forest, Trees, cumulative, smooth, summarise


@pytest.fixture(scope="module")
def mixed(aligned):
    return paper_split(aligned, Mixing(sets=30, per_set=10, test_share=0.75), 0)


@given(st.integers(0, 10_000), st.sampled_from([4, 1_000_000]))
def test_every_node_is_split_as_well_as_scikit_learn_splits_it(seed, distinct_values):
    """Node by node, since whole trees part ways wherever two splits are equally good."""
    rng = np.random.default_rng(seed)
    features = rng.integers(distinct_values, size=(20, 19)).astype(float)
    labels = rng.random(20).round(1)
    counts = rng.multinomial(20, [1 / 20] * 20)
    tree = grow_tree(TrainingSet.of(features, labels), counts, rng)

    waiting = [(0, np.repeat(np.arange(20), counts))]
    while waiting:
        node, rows = waiting.pop()
        x, y = features[rows], labels[rows]
        assert tree.value[node] == pytest.approx(y.mean())
        least = np.square(DecisionTreeRegressor(max_depth=1).fit(x, y).predict(x) - y).sum()
        if tree.left_child[node] == LEAF:
            assert y.var() * len(y) == pytest.approx(least, abs=1e-9)
            continue
        left = x[:, tree.feature[node]] <= tree.threshold[node]
        error = y[left].var() * left.sum() + y[~left].var() * (~left).sum()
        assert error == pytest.approx(least, abs=1e-6)
        waiting += [(tree.left_child[node], rows[left]), (tree.right_child[node], rows[~left])]


def test_without_training_noise_it_is_scikit_learns_forest(mixed):
    features, test = cumulative(smooth(mixed.spectra)), mixed.is_test
    theirs = RandomForestRegressor(20, random_state=0).fit(features[~test], mixed.label[~test])
    ours = grow(mixed, Growing(trees=20, training_noise=0, seed=0))
    errors = [
        rmse(predicted, mixed.label[test])
        for predicted in (predict_test_side(ours, mixed), theirs.predict(features[test]))
    ]
    assert errors[0] == pytest.approx(errors[1], rel=0.05)
    assert np.cumsum(ours.trees.importance) == pytest.approx(
        np.cumsum(theirs.feature_importances_), abs=0.2
    )
    assert importance_between(ours, 925, L3_RANGE[0]) > 0.5  # the leak that the noise is for


def test_the_default_training_noise_moves_the_importance_to_l3(mixed, config):
    forest = grow(mixed, Growing(10, config["forest"]["training_noise"], seed=0))
    assert importance_between(forest, 925, L3_RANGE[0]) < 0.05
    assert importance_between(forest, *L3_RANGE) > 0.6


def test_the_forest_does_not_depend_on_the_core_count(mixed):
    few = replace(mixed, is_test=np.arange(len(mixed.label)) % 50 > 0)
    one, two = (members(grow(few, Growing(25, 0.04, 0), threads).trees) for threads in (1, 2))
    assert len(one["first_node"]) == 26
    assert all(np.array_equal(one[name], two[name]) for name in one)


def test_given_scikit_learns_trees_it_predicts_exactly_the_same(aligned, tmp_path):
    features = cumulative(aligned.spectra)  # over 2,048 rows, so more than one block
    theirs = RandomForestRegressor(20, max_features=10, random_state=0)
    theirs.fit(features[:200], np.random.default_rng(0).random(200))
    trees = [
        Trees(
            *(t.children_left, t.children_right, t.feature, t.threshold, t.value.ravel()),
            first_node=np.array([0, t.node_count]),
            importance=np.zeros(451),
        )
        for t in (estimator.tree_ for estimator in theirs.estimators_)
    ]
    Forest(joined(trees)).save(tmp_path / "forest.h5", {})
    ours = load_model(tmp_path / "forest.h5")
    on_thresholds = np.tile(trees[0].threshold[:40, None], 451)
    for rows in (features, features[:1], features[:7], on_thresholds):
        assert np.array_equal(ours.predict(rows), theirs.predict(rows))


def test_a_forest_of_release_0_2_predicts_what_it_learned():
    """It was grown on constant features of 0, 0.25 and 0.5, labelled 0, 1 and 2."""
    path = Path(__file__).parents[1] / "version1" / "forest.h5"
    forest = load_model(path)
    assert forest.predict(np.tile([[0.1], [0.25], [0.9]], 451)).tolist() == [0, 1, 2]
    assert forest.label == f"forest {hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"


@pytest.mark.parametrize("child", [0, 10**8])
def test_a_tree_that_loops_or_points_outside_is_refused(forest_file, tmp_path, child):
    forest = load_model(forest_file)
    forest.trees.left_child[0] = child
    forest.save(tmp_path / "forest.h5", {})
    with pytest.raises(InputError, match=r"forest\.h5: damaged"):
        load_model(tmp_path / "forest.h5")


def test_tree_statistics():
    summary = summarise(np.array([[0, 0, 0.05, 1, 2], [1, 1, 1, 1, 1.0]]))
    assert summary.oxidation_state == pytest.approx([0.61, 1])
    assert summary.forest.median == pytest.approx([0.05, 1])
    assert summary.forest.mode == pytest.approx([0.1, 1.1])
