from dataclasses import replace

import numpy as np
import pytest
from simulated import ENERGY, edge, low_loss, mixture, power_law

from cuvalence import InputError, Spectrum, Status
from cuvalence.datasets import store as cube
from cuvalence.maps.demo import simulate_particle
from cuvalence.maps.mapping import map_spectrum


def stripes(rows=6, columns=12):
    """Vacuum, Cu, Cu2O and CuO from left to right, and the true states."""
    kinds = np.tile(np.arange(columns) * 4 // columns, (rows, 1))
    return np.vstack([0 * ENERGY, mixture(np.eye(3))])[kinds], np.array([np.nan, 0, 1, 2])[kinds]


@pytest.mark.parametrize(("counts", "averaged"), [(3000, False), (40, True)])
def test_particle_is_mapped_and_its_vacuum_masked(counts, averaged):
    particle, truth = simulate_particle((48, 64), 512, counts)
    maps = map_spectrum(particle)
    state = maps.prediction.oxidation_state
    assert (np.median(maps.prediction.averaged[np.isfinite(truth)]) > 10) or not averaged
    assert np.isnan(state[np.isnan(truth)]).all()
    assert np.isfinite(state[np.isfinite(truth)]).mean() > 0.95
    assert np.sqrt(np.nanmean((state - truth) ** 2)) < 0.25


def test_copper_free_support_beside_a_particle_is_masked():
    edges, truth = stripes(24, 48)
    counts = np.random.default_rng(0).poisson(200 * (edges + power_law()))
    result = map_spectrum(Spectrum(ENERGY, counts), average=5).prediction
    assert (result.code[np.isnan(truth)] == Status.NO_EDGE).mean() > 0.99


@pytest.mark.parametrize("fault", [np.nan, np.inf, 1e30, 1e9, "noise"])
def test_one_bad_pixel_spoils_nothing_else(fault):
    rng = np.random.default_rng(0)
    counts = rng.poisson(100 * (edge("Cu2O") + power_law()), (9, 9, len(ENERGY))).astype(float)
    clean = map_spectrum(Spectrum(ENERGY, counts), average=3).prediction.oxidation_state
    counts[4, 4] = rng.normal(0, 1e5, len(ENERGY)) if fault == "noise" else fault
    state = map_spectrum(Spectrum(ENERGY, counts), average=3).prediction.oxidation_state
    assert np.argwhere(np.isnan(state)).tolist() == [[4, 4]]
    assert np.nanmax(np.abs(state - clean)) < 0.15


def test_streaming_through_a_scratch_file_changes_nothing(monkeypatch):
    particle, _ = simulate_particle((20, 30), 512, 100)
    whole = map_spectrum(particle, average=3).prediction.oxidation_state
    monkeypatch.setattr(cube, "MEMORY_BYTES", 0)
    assert map_spectrum(particle, average=3).prediction.oxidation_state == pytest.approx(
        whole, abs=1e-3, nan_ok=True
    )


def test_dual_eels_pixels_are_aligned_one_by_one():
    drift, loss = np.linspace(-5, 6, 24).reshape(4, 6), np.arange(-20, 70, 0.25)
    core = np.array([[edge("Cu2O", ENERGY - d) + power_law() for d in row] for row in drift])
    low = Spectrum(loss, np.array([[low_loss(loss, 0, d) for d in row] for row in drift]))
    maps = map_spectrum(Spectrum(ENERGY, core, low_loss=low))
    assert maps.zero_loss == pytest.approx(drift, abs=0.05)
    assert maps.prediction.oxidation_state == pytest.approx(np.ones((4, 6)), abs=0.15)
    with pytest.raises(InputError, match="one for each"):
        map_spectrum(Spectrum(ENERGY, core, low_loss=replace(low, intensity=low.intensity[:2])))


def test_what_cannot_be_mapped_says_why():
    with pytest.raises(InputError, match="cuvalence predict"):
        map_spectrum(Spectrum(ENERGY, edge("Cu")))
    with pytest.raises(InputError, match="range too short"):
        map_spectrum(Spectrum(ENERGY[:220], stripes()[0][..., :220]))
    with pytest.raises(InputError, match="more than 16,777,216 pixels"):
        map_spectrum(Spectrum(ENERGY, np.broadcast_to(edge("Cu"), (5000, 5000, len(ENERGY)))))
