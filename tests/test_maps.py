from dataclasses import replace

import h5py
import hyperspy.api as hs
import numpy as np
import pytest
import tifffile
from simulated import ENERGY, edge, low_loss, mixture, power_law, save_dm

from cuvalence import InputError, Spectrum, Status, predict, storage
from cuvalence.cli.main import main
from cuvalence.maps import cube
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
    assert (maps.width > 1) == averaged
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
    monkeypatch.setattr(cube, "BAND_PIXELS", 40)
    assert map_spectrum(particle, average=3).prediction.oxidation_state == pytest.approx(
        whole, abs=1e-3, nan_ok=True
    )


def test_unaveraged_map_equals_predict():
    particle, _ = simulate_particle((12, 16), 512, 2000)
    mapped = map_spectrum(particle, average=1).prediction
    assert mapped.oxidation_state == pytest.approx(
        predict(particle).oxidation_state, abs=1e-4, nan_ok=True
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


def test_transmission_stack_is_converted(tmp_path):
    edges, truth = stripes()
    beam = 1e6 * (1 + 0.1 * np.sin(ENERGY / 7) - 0.01 * edge("CuO"))  # with Cu on the optics
    density = 0.25 * edges + 0.2 * np.isfinite(truth)[..., None]
    with h5py.File(tmp_path / "stack.h5", "w") as file:
        counts = np.random.default_rng(0).poisson(beam * np.exp(-density))
        file.update(counts=np.moveaxis(counts, 2, 0), energy=ENERGY)
    assert main(["map", str(tmp_path / "stack.h5"), "--out", str(tmp_path / "out")]) == 0
    assert storage.read(tmp_path / "out/maps.h5")["oxidation_state"] == pytest.approx(
        truth, abs=0.2, nan_ok=True
    )


def test_transmission_stack_on_a_misplaced_axis_gets_a_shift():
    counts = np.random.default_rng(0).poisson(1e6 * np.exp(-0.25 * stripes()[0]))
    notes = map_spectrum(Spectrum(ENERGY + 12, counts)).prediction.notes
    assert float(notes[-1].split("--shift")[1]) == pytest.approx(-12, abs=1.5)


def test_outputs_keep_orientation_and_calibration(tmp_path, capsys):
    edges, truth = stripes()
    axes = [(880, 0.25, "eV"), (0, 0.5, "nm"), (3, 0.25, "nm")]
    path = save_dm(tmp_path / "a.dm4", [("SI", np.moveaxis(edges, 2, 0), axes)])
    command = ["map", str(path), "--out", str(tmp_path / "out")]
    assert main(command) == 0
    signal = hs.load(tmp_path / "out/oxidation_state.hspy")
    assert signal.data == pytest.approx(truth, abs=0.2, nan_ok=True)
    assert [(a.scale, a.offset, a.units) for a in signal.axes_manager.signal_axes] == [
        (0.25, 3, "nm"),
        (0.5, 0, "nm"),
    ]
    with tifffile.TiffFile(tmp_path / "out/oxidation_state.tif") as tiff:
        assert np.array_equal(tiff.asarray(), signal.data, equal_nan=True)
        assert (tiff.asarray().dtype, tiff.pages[0].resolution) == (np.float32, (4, 2))
        assert tiff.imagej_metadata["unit"] == "nm"
    assert main(command) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert main([*command, "--overwrite"]) == 0


def test_line_scan(tmp_path):
    edges, truth = stripes()
    path = save_dm(tmp_path / "a.dm3", [("line", edges[0], [(0, 2, "nm"), (880, 0.25, "eV")])])
    assert main(["map", str(path), "--out", str(tmp_path / "out")]) == 0
    signal = hs.load(tmp_path / "out/oxidation_state.hspy")
    assert signal.data == pytest.approx(truth[0], abs=0.2, nan_ok=True)


def test_what_cannot_be_mapped_says_why():
    with pytest.raises(InputError, match="cuvalence predict"):
        map_spectrum(Spectrum(ENERGY, edge("Cu")))
    with pytest.raises(InputError, match="range too short"):
        map_spectrum(Spectrum(ENERGY[:240], stripes()[0][..., :240]))
    with pytest.raises(InputError, match="more than 16,777,216 pixels"):
        map_spectrum(Spectrum(ENERGY, np.broadcast_to(edge("Cu"), (5000, 5000, len(ENERGY)))))


def test_demo_is_labelled_as_simulated(tmp_path):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert storage.read(tmp_path / "maps.h5").settings["simulated"]
    assert hs.load(tmp_path / "simulated_particle.hspy").axes_manager.navigation_shape == (128, 96)
    assert (tmp_path / "overview.png").stat().st_size > 20_000
