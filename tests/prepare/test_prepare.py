import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import ENERGY, edge, low_loss, power_law, scattered

from cuvalence import Spectrum
from cuvalence.models.features import GRID
from cuvalence.prepare import repair
from cuvalence.prepare.axis import bin_weights
from cuvalence.prepare.source import make_source

seeds = st.integers(0, 2**32 - 1)


def prepared(energy, intensity, **fields):
    return make_source(Spectrum(energy, np.asarray(intensity), **fields), GRID).prepared()[1]


@given(seeds, st.integers(20, 3000))
def test_bin_averages_are_exact_for_a_line_on_any_axis(seed, channels):
    energy = np.sort([920, 970, *np.random.default_rng(seed).uniform(920, 970, channels)])
    assert (energy - 900) @ bin_weights(energy, GRID.edges) == pytest.approx(
        GRID.centres - 900, abs=1e-3
    )


@given(st.floats(1.5, 6), st.floats(0.5, 50))
def test_a_power_law_is_extrapolated(exponent, level):
    background = level * (ENERGY / 930) ** -exponent
    fitted = prepared(ENERGY, background + (ENERGY > 932)).background
    assert fitted.at(ENERGY)[0, ENERGY < 966] == pytest.approx(background[ENERGY < 966], rel=2e-3)


def test_nothing_is_removed_from_a_background_free_edge():
    assert not prepared(ENERGY, edge("Cu2O")).background.at(ENERGY).any()


@pytest.mark.parametrize("step", [0.03, 0.1, 0.25, 0.5, 1.0, 1.5])
def test_noise_is_estimated_per_ev_at_any_dispersion(step):
    energy = np.arange(900, 975, step)
    noise = np.random.default_rng(0).normal(0, 1, (400, len(energy)))
    assert np.sqrt(np.mean(prepared(energy, noise).noise ** 2)) == pytest.approx(step**0.5, rel=0.2)


@given(seeds, st.integers(1, 3), st.floats(2, 1e4))
def test_spikes_are_removed_anywhere(seed, width, height):
    rng = np.random.default_rng(seed)
    energy = np.arange(890, 970, 0.1)
    clean = edge("Cu", energy) + rng.normal(0, 0.02, len(energy))
    rows = clean.astype(np.float32)[None].copy()
    start = rng.integers(len(energy) - width + 1)
    rows[0, start : start + width] += height
    assert repair.remove_spikes(energy, rows)[0] == width
    assert np.abs(rows[0] - clean).max() < 0.4


@given(seeds, st.sampled_from([0.05, 0.1, 0.25, 0.5, 1.0, 1.5]), st.floats(0, 0.1))
def test_the_sharpest_white_line_is_not_a_spike(seed, step, noise):
    rng = np.random.default_rng(seed)
    energy = np.arange(890, 970, step) + rng.random()
    lines = 12 / (1 + ((energy - 931) / 0.3) ** 2) + 3.5 / (1 + ((energy - 950.9) / 0.55) ** 2)
    rows = (lines + rng.normal(0, noise, len(energy))).astype(np.float32)[None]
    assert repair.remove_spikes(energy, rows)[0] == 0


def test_missing_channels_are_interpolated_unless_they_hide_the_edge():
    rows = np.tile(ENERGY - 880, (3, 1)).astype(np.float32)
    rows[0, 5::7] = rows[1, (ENERGY > 930) & (ENERGY < 935)] = rows[2] = np.nan
    assert repair.fill_missing(ENERGY, rows)[1].tolist() == [False, True, True]
    assert rows[0, :-7] == pytest.approx(ENERGY[:-7] - 880, abs=1e-3)


def test_deconvolution_restores_the_thin_edge_pixel_by_pixel():
    loss, offsets = np.arange(-20, 80, 0.25), (-1.0, 0.0, 1.5)
    lows = np.array([low_loss(loss, 1.0, offset) for offset in offsets])
    lows[0, 20] = 5  # a spike, taller than the zero-loss peak
    thick = [
        scattered(edge("CuO", ENERGY - offset), ENERGY, 1.0) + power_law() for offset in offsets
    ]
    restored = prepared(ENERGY, thick, low_loss=Spectrum(loss, lows)).values
    thin = prepared(ENERGY, scattered(edge("CuO"), ENERGY, 0)).values[0]
    assert restored / restored.mean(axis=1, keepdims=True) == pytest.approx(
        np.tile(thin / thin.mean(), (3, 1)), abs=0.15
    )
