"""Alignment, mixtures and noise."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuvalence.lab.corpus import spectra
from cuvalence.lab.paper import mixtures
from cuvalence.lab.paper.alignment import Aligned, Alignment, align, l3_peaks, with_baseline
from cuvalence.lab.paper.mixtures import Mixing
from cuvalence.lab.paper.noise import with_noise

MIXING = Mixing(sets=12, per_set=5, test_share=0.25)


def tagged(count=30):
    """Materials whose "spectra" are unit vectors, so that a mixture shows its ingredients."""
    names = np.array(["Cu", "Cu2O", "CuO", *(f"X{n}" for n in range(3, count))])
    return Aligned(names, names, names, np.arange(count) % 3.0, np.arange(count), np.eye(count))


def test_standards_peak_where_the_papers_do(aligned):
    peaks = l3_peaks(aligned.spectra[mixtures.standards(aligned)])
    assert peaks == pytest.approx([932.7, 932.8, 930.2], abs=0.3)


def test_equation_two_and_the_baseline(config):
    levels = Alignment(**config["alignment"]).fermi_levels(np.array([0, 1, 1.4, 1.5, 2.3]))
    assert levels == pytest.approx([932.24, 932.51, 932.51, 930.05, 930.05], abs=0.005)
    curve = with_baseline(np.array([929.0, 980.0]), np.array([2.0, 2.0]), 925)
    assert curve[[0, 20, 40, 400]] == pytest.approx([0, 2 / 64, 2, 2])


def test_cu_iii_is_dropped(entries, config):
    three = spectra.averaged(spectra.checked([e for e in entries if e.good_sites][:3]))
    kept = align(replace(three, label=np.array([2.5, 3, 0])), Alignment(**config["alignment"]))
    assert kept.material_id.tolist() == three.material_id[[0, 2]].tolist()


@given(st.integers(0, 10_000))
def test_paper_split_keeps_sets_whole_and_standards_out(seed):
    materials = tagged()
    table = mixtures.paper_split(materials, MIXING, seed)
    assert len(table.label) == 27 + 60
    assert table.spectra @ materials.label == pytest.approx(table.label, abs=1e-5)
    assert not table.spectra[:, :3].any()
    assert all(len(set(table.is_test[table.set == n])) == 1 for n in range(12))
    assert table.is_test.sum() == 7 + 15


@given(st.integers(0, 10_000))
def test_material_split_shares_no_ingredient(seed):
    table = mixtures.material_split(tagged(), MIXING, seed)
    training, test = (table.spectra[table.is_test == side].any(axis=0) for side in (False, True))
    assert not (training & test).any()
    assert (training.sum(), test.sum()) == (21, 6)


def test_noise_averages_down_from_the_papers_channels_to_the_grid():
    noise = with_noise(np.zeros((100, 451)), 0.2, np.random.default_rng(0))
    assert noise.std() == pytest.approx(0.2 * (0.03 / 0.1) ** 0.5, rel=0.02)
    assert abs(noise.mean()) < 0.002
    assert abs(np.corrcoef(noise[0], noise[1])[0, 1]) < 0.2
