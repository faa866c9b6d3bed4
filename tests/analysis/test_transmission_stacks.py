import h5py
import numpy as np
import pytest
from simulated import edge, peak, power_law

from cuvalence import read
from cuvalence.readers import limits

ENERGY = np.arange(905, 985, 0.25)
BEAM = 1e6 * (1 + 0.1 * np.sin(ENERGY / 7))
DENSITY = np.zeros((12, 15, len(ENERGY)))
DENSITY[:, 5:10], DENSITY[:, 10:] = (0.2 + 0.25 * edge(name, ENERGY) for name in ("Cu2O", "CuO"))


def saved(path, expected, energy=ENERGY, seed=0, **others):
    counts = np.random.default_rng(seed).poisson(expected)
    with h5py.File(path, "w") as file:
        file.update(counts=np.moveaxis(counts, 2, 0), energy=energy, **others)
    return path, counts


@pytest.mark.parametrize(("error", "shift"), [(0, 0), (12, -12), (12, 0)])
@pytest.mark.parametrize("lazy", [False, True])
def test_open_beam_serves_as_i0(tmp_path, monkeypatch, lazy, error, shift):
    monkeypatch.setattr(limits, "EAGER_BYTES", 0 if lazy else 10**9)
    beam = BEAM * (1 - 0.01 * edge("CuO", ENERGY))  # with Cu on the optics
    path, _ = saved(tmp_path / "a.h5", beam * np.exp(-DENSITY), ENERGY + error)
    spectrum = read(path, lazy=True, shift=shift)
    assert isinstance(spectrum.intensity, np.ndarray) != lazy
    np.testing.assert_allclose(spectrum.intensity, DENSITY, atol=0.02)
    assert "the brightest pixels as I0" in spectrum.notes[-1]


def test_a_particle_of_a_few_pixels(tmp_path):
    density = np.zeros((30, 30, len(ENERGY)))
    density[4:7, 8:11] = DENSITY[0, -1]
    spectrum = read(saved(tmp_path / "a.h5", BEAM * np.exp(-density))[0])
    np.testing.assert_allclose(spectrum.intensity, density, atol=0.02)


def test_a_film_with_no_hole_is_not_its_own_i0(tmp_path):
    density = DENSITY[:, 5:]
    spectrum = read(saved(tmp_path / "a.h5", 1e6 * np.exp(-density))[0])
    assert np.ptp(spectrum.intensity - density) < 0.04


def test_the_stored_i0_comes_before_the_open_beam(tmp_path):
    density = DENSITY + 0.02 * edge("Cu", ENERGY)
    path, _ = saved(tmp_path / "a.h5", BEAM * np.exp(-density), white_spectrum=BEAM)
    np.testing.assert_allclose(read(path).intensity, density, atol=0.02)


def test_a_pixel_that_passes_nothing_has_no_value(tmp_path):
    expected = BEAM * np.exp(-DENSITY)
    expected[3, 7] = 0
    is_missing = np.isnan(read(saved(tmp_path / "a.h5", expected)[0]).intensity).all(axis=2)
    assert np.argwhere(is_missing).tolist() == [[3, 7]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "curve",
    [0 * ENERGY, peak(ENERGY, 931, 3), edge("CuO", ENERGY - 9), -edge("CuO", ENERGY) / 50],
    ids=["no edge", "another edge", "Cu off its axis", "a faint dip in one pixel"],
)
def test_a_map_of_energy_loss_is_never_converted(tmp_path, curve, seed):
    rng = np.random.default_rng(seed)
    thickness = rng.uniform(0.2, 1, (12, 15, 1))
    where = thickness == thickness.min() if curve.min() < -0.01 else thickness > 0.6
    expected = 10 ** rng.uniform(0.5, 4) * thickness * (power_law(ENERGY) + where * curve)
    path, counts = saved(tmp_path / "a.h5", expected, seed=seed)
    assert np.array_equal(read(path).intensity, counts)


@pytest.mark.parametrize(
    "expected",
    [
        1e6 * (1 + 0.06 * np.sin(ENERGY * 1.5)) * (1 + DENSITY / 5),
        1e4 * (power_law(ENERGY) + 4 * DENSITY + 6 * peak(ENERGY, 931.2, 1.5)),
    ],
    ids=["under a rippled beam", "on a support with a line of its own"],
)
def test_an_upright_edge_that_only_the_ratio_shows_is_not_converted(tmp_path, expected):
    path, counts = saved(tmp_path / "a.h5", expected)
    assert np.array_equal(read(path).intensity, counts)


def test_an_axis_of_energy_loss_rules_out_transmission(tmp_path):
    path, counts = saved(tmp_path / "a.h5", BEAM * np.exp(-DENSITY))
    with h5py.File(path, "a") as file:
        file.move("energy", "energy_loss")
    assert np.array_equal(read(path).intensity, counts)
