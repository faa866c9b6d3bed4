"""Known answers for the numerical steps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter
from scipy.optimize import nnls

from cuvalence.datasets import store
from cuvalence.datasets.bounds import bounded
from cuvalence.datasets.evidence import Evidence
from cuvalence.datasets.make_up import draw_amounts
from cuvalence.datasets.neighbours import box_sum

SEEDS = st.integers(0, 10_000)


@given(SEEDS, st.integers(1, 6))
def test_bounded_amounts_are_those_of_non_negative_least_squares(seed, count):
    rng = np.random.default_rng(seed)
    design, data = rng.normal(1, 1, (12, count)), rng.normal(0.3, 1, (8, 12))
    free = data @ np.linalg.pinv(design).T
    found = bounded(free, np.linalg.inv(design.T @ design), np.eye(count))
    assert found == pytest.approx(np.array([nnls(design, row)[0] for row in data]), abs=1e-6)


@given(SEEDS, st.integers(1, 7), st.integers(1, 7), st.sampled_from([1, 3, 9]))
def test_box_sums_match_a_uniform_filter(seed, rows, columns, width):
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    expected = uniform_filter(values, width, mode="constant") * width**2
    assert box_sum(values.ravel(), values.shape, width) == pytest.approx(expected.ravel())


def test_the_scratch_file_gives_back_what_it_was_given(monkeypatch):
    monkeypatch.setattr(store, "MEMORY_BYTES", 0)
    monkeypatch.setattr(store, "READ_ROWS", 4)
    values, kept = np.arange(60, dtype=np.float32).reshape(20, 3), store.Store(20, 3)
    kept.write(12, values[12:])
    kept.write(0, values[:12])
    rows = np.array([[19, 0], [5, 5], [6, 13]])
    assert np.array_equal(kept.take(rows), values[rows])
    assert np.array_equal(kept.read(17, 40), values[17:])


def two_corners(impurity, error=0.03):
    """A metal with some Cu(I), and pure Cu(I)."""
    amounts = np.array([[1 - impurity, impurity, 0, 0], [0, 1, 0, 0]])
    return Evidence(amounts, error**2 * np.eye(8), leaning=1.0)


def oxide_in_metal(evidence, shares=((1, 0), (0, 1))):
    shares = np.array(shares, float)
    draws = draw_amounts(evidence, shares, np.arange(2), np.zeros((len(shares), 2, 2)))
    return draws[:, 0, 1].mean()


def test_a_doubtful_impurity_shrinks_and_a_plain_one_stays():
    assert oxide_in_metal(two_corners(0.03)) < 0.015
    assert oxide_in_metal(two_corners(0.2)) == pytest.approx(0.2, abs=0.01)


def test_a_phase_beyond_a_corner_shows_that_it_is_impure():
    assert oxide_in_metal(two_corners(0.03), [(1, 0), (0, 1), (1.1, -0.1)]) > 0.06


def test_conservation_mends_a_miscount_but_not_a_dissolution():
    time = np.linspace(0, 1, 100)
    second = 1 / (1 + np.exp((0.5 - time) / 0.04))
    evidence = two_corners(0).with_count_error(is_well_known=True)

    def ratio(seeming_atoms):
        scans = np.column_stack([1 - second, seeming_atoms * second])
        atoms = evidence.given_conservation(scans, time).amounts.sum(axis=1)
        return atoms[1] / atoms[0]

    assert ratio(1.2) == pytest.approx(1 / 1.2, abs=0.06)
    assert ratio(0.4) == pytest.approx(1, abs=0.15)
