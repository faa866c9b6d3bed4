import errno
import io
import tempfile
from dataclasses import replace

import dask.array
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from simulated import ENERGY, edge, low_loss, mixture, power_law, scattered
from specimens import PURE, coverage, image, rmse, states, stripes

from cuvalence import InputError, Spectrum, Status
from cuvalence.core.result import NUMBERS
from cuvalence.datasets import parts, pooling, stack, store
from cuvalence.maps import demo
from cuvalence.maps.mapping import map_spectrum

DRIFT = np.linspace(-0.4, 0.4, 40)


def layered():
    """Stripes, with a CuO layer two pixels wide across the metal."""
    amounts = stripes(40, 48)
    amounts[20:22, 12:24] = PURE[2]
    return amounts


@pytest.fixture(scope="module")
def maps():
    return map_spectrum(image(layered(), 30, DRIFT))


def test_a_30_count_map_is_denoised_without_smearing(maps):
    result = maps.prediction
    assert rmse(result, layered()) < 0.06
    assert coverage(result, layered()) > 0.85
    assert result.oxidation_state[19:23, 12:24].mean(axis=1) == pytest.approx([0, 2, 2, 0], abs=0.1)
    assert result.oxidation_state[:20, 23:25].mean(axis=0) == pytest.approx([0, 1], abs=0.12)
    assert (result.code[:, :12] == Status.NO_EDGE).all()
    assert np.nanstd(result.drift - DRIFT[:, None]) < 0.04
    assert np.nanmedian(result.misfit) < 0.02


def test_a_pixels_fit_has_the_maps_numbers_and_its_own_counts(maps):
    fit = maps.pixel_fit(21, 15)
    for name in NUMBERS:
        assert getattr(fit, name) == getattr(maps.prediction, name)[21, 15]
    counts = image(layered(), 30, DRIFT).intensity[21, 15]
    assert fit.data == pytest.approx(np.interp(fit.energy, ENERGY, counts), abs=0.01)
    assert fit.components[2].max() == pytest.approx(30 * edge("CuO").max(), rel=0.25)
    assert maps.pixel_fit(0, 0).code == Status.NO_EDGE


def test_regions_are_summed_and_fitted(maps):
    labels = np.full((40, 48), -1)
    labels[:, 30:42], labels[:5, :5], labels[:10, 12:24] = 0, 1, 3
    fits = maps.region_fits(labels)
    assert fits.code.tolist() == [Status.OK, Status.NO_EDGE, Status.NO_DATA, Status.OK]
    assert fits.oxidation_state[[0, 3]] == pytest.approx([1.5, 0], abs=0.06)
    assert fits.averaged.tolist() == [480, 25, 0, 120]
    assert fits.residual[0].std() < 1.5 * np.sqrt(fits.data[0].mean())
    assert maps.region_fit(labels == 0).oxidation_state == pytest.approx(1.5, abs=0.06)


def test_a_particle_in_projection_is_not_taken_for_pure_phases():
    particle, truth = demo.simulate_particle((40, 48), 512, 400)
    result = map_spectrum(particle).prediction
    assert np.isnan(result.oxidation_state[np.isnan(truth)]).all()
    assert np.sqrt(np.nanmean(np.square(result.oxidation_state - truth))) < 0.09
    assert np.nanmin(result.references.oxidation_state) == pytest.approx(np.nanmin(truth), abs=0.12)


@pytest.mark.parametrize(("counts", "side"), [(30, 3), (300, 3), (300, 1)])
def test_a_phase_of_few_pixels_survives(counts, side):
    amounts = np.tile(PURE[1], (48, 48, 1))
    amounts[20 : 20 + side, 30 : 30 + side] = PURE[2]
    state = map_spectrum(image(amounts, counts)).prediction.oxidation_state
    assert np.array_equal(state > 1.7, states(amounts) == 2)


def test_a_box_average_mixes_and_its_interval_says_so():
    boxed, plain = (map_spectrum(image(stripes(), 2000), average=n).prediction for n in (5, 1))
    assert boxed.oxidation_state[12, 22:26] == pytest.approx([1.2, 1.4, 1.6, 1.8], abs=0.06)
    assert coverage(boxed, stripes()) > 0.95
    assert (boxed.code[:, :8] == Status.NO_EDGE).all()
    assert plain.oxidation_state[12, 22:26] == pytest.approx([1, 1, 2, 2], abs=0.1)
    assert (boxed.averaged[12, 20], plain.averaged.max()) == (25, 1)


def by_pca(counts):
    rows = counts.reshape(-1, counts.shape[2]) - counts.mean(axis=(0, 1))
    kept = np.linalg.eigh(rows.T @ rows)[1][:, -5:]
    return (rows @ kept @ kept.T).reshape(counts.shape) + counts.mean(axis=(0, 1))


@pytest.mark.parametrize("denoised", [by_pca, lambda counts: gaussian_filter1d(counts, 3)])
def test_denoised_data_get_no_copper_in_their_support(denoised):
    counts = denoised(image(stripes(32, 48), 50).intensity.astype(float))
    result = map_spectrum(Spectrum(ENERGY, counts)).prediction
    assert (result.code[:, :12] == Status.OK).mean() < 0.005
    assert rmse(result, stripes(32, 48)) < 0.2


def test_stray_counts_in_vacuum_are_not_copper():
    amounts = stripes()
    clean = 20 * (mixture(amounts) + amounts.sum(axis=2, keepdims=True) * power_law(level=1)) + 0.01
    result = map_spectrum(Spectrum(ENERGY, np.random.default_rng(0).poisson(clean))).prediction
    assert np.array_equal(result.code == Status.OK, amounts.any(axis=2))


def test_a_bare_support_gets_no_state():
    result = map_spectrum(image(np.zeros((20, 20, 3)), 100)).prediction
    assert (result.code == Status.NO_EDGE).all()
    assert result.references is None


def test_noise_free_pixels_that_all_differ_are_not_averaged():
    rng = np.random.default_rng(0)
    amounts = rng.dirichlet([0.5] * 3, (16, 16)) * rng.uniform(0.5, 1.5, (16, 16, 1))
    assert (
        rmse(map_spectrum(Spectrum(ENERGY, mixture(amounts) + power_law())).prediction, amounts)
        < 0.05
    )


@pytest.mark.parametrize("fault", [np.nan, np.inf, 1e30, 1e9, "noise"])
def test_one_bad_pixel_spoils_nothing_else(fault):
    counts = image(np.tile(PURE[1], (9, 9, 1)), 100).intensity.astype(float)
    counts[4, 4] = (
        np.random.default_rng(0).normal(0, 1e5, len(ENERGY)) if fault == "noise" else fault
    )
    result = map_spectrum(Spectrum(ENERGY, counts), average=3).prediction
    assert np.argwhere(result.code).tolist() == [[4, 4]]
    assert result.code[4, 4] == Status.NO_DATA
    assert np.nanmax(np.abs(result.oxidation_state - 1)) < 0.1


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_units_do_not_matter(scale):
    spectrum = image(stripes(8, 16), 300)
    plain = map_spectrum(spectrum).prediction
    scaled = map_spectrum(replace(spectrum, intensity=spectrum.intensity * scale)).prediction
    assert scaled.oxidation_state == pytest.approx(plain.oxidation_state, abs=0.02, nan_ok=True)
    assert scaled.signal[:, 4:] / scale == pytest.approx(plain.signal[:, 4:], rel=0.05)


@pytest.mark.parametrize("shape", [(12, 16), (1, 192), (192, 1), (192,)])
def test_streaming_in_small_parts_changes_nothing(monkeypatch, shape):
    counts = image(stripes(12, 16).swapaxes(0, 1), 200).intensity.reshape(*shape, -1)
    whole = map_spectrum(Spectrum(ENERGY, counts)).prediction.oxidation_state
    monkeypatch.setattr(store, "MEMORY_BYTES", 0)
    monkeypatch.setattr(stack, "BLOCK_SPECTRA", 100)
    monkeypatch.setattr(pooling, "TILE", 50)
    monkeypatch.setattr(parts, "ROWS_BETWEEN_REPORTS", 70)
    monkeypatch.setattr("cuvalence.datasets.projection.ROWS_AT_A_TIME", 30)
    monkeypatch.setattr("cuvalence.datasets.answers.ROWS_AT_A_TIME", 30)
    lazy = dask.array.from_array(counts, chunks=(*[20] * len(shape), -1))
    streamed = map_spectrum(Spectrum(ENERGY, lazy)).prediction.oxidation_state
    assert streamed == pytest.approx(whole, abs=0.02, nan_ok=True)
    assert np.isfinite(whole).sum() == 144


def test_a_full_disk_is_a_clear_error(monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(store, "MEMORY_BYTES", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(InputError, match=r"scratch space.*No space left"):
        map_spectrum(image(stripes(4, 8), 100))


def test_progress_can_cancel_and_leaves_no_file(monkeypatch, tmp_path):
    def cancel(stage, _):
        if stage != "reading":
            raise KeyboardInterrupt

    monkeypatch.setattr(store, "MEMORY_BYTES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        map_spectrum(image(stripes(4, 8), 100), progress=cancel)
    assert not list(tmp_path.iterdir())


def test_dual_eels_pixels_are_aligned_and_deconvolved_one_by_one():
    drift, loss = np.linspace(-5, 6, 24), np.arange(-20, 70, 0.25)
    pixels = list(zip(np.tile(PURE, (8, 1)), drift, np.linspace(0.1, 1, 24), strict=True))
    core = [scattered(mixture(f, ENERGY - d), ENERGY, t) + power_law(level=1) for f, d, t in pixels]
    low = Spectrum(loss, np.reshape([low_loss(loss, t, d) for _, d, t in pixels], (4, 6, -1)))
    counts = np.random.default_rng(0).poisson(1e4 * np.reshape(core, (4, 6, -1)))
    maps = map_spectrum(Spectrum(ENERGY, counts, low_loss=low))
    assert maps.zero_loss.ravel() == pytest.approx(drift, abs=0.05)
    assert maps.prediction.oxidation_state.ravel() == pytest.approx(np.arange(24) % 3, abs=0.1)
    metal = maps.pixel_fit(3, 3)  # 0.9 mean free paths thick
    single = edge("Cu", metal.energy) + power_law(metal.energy, 1) * np.exp(pixels[21][2])
    ratio = (metal.data / single)[metal.energy > 936]
    assert ratio.max() < 1.12 * ratio.min()
    with pytest.raises(InputError, match="one for each"):
        map_spectrum(Spectrum(ENERGY, counts, low_loss=replace(low, intensity=low.intensity[:2])))


def test_plural_scattering_does_not_oxidise_thick_metal():
    thickness = np.linspace(0.1, 1.2, 24)
    edges = [[scattered(e, ENERGY, t) * np.exp(t) for e in mixture(PURE)] for t in thickness]
    clean = thickness[:, None, None] * (np.repeat(edges, 8, axis=1) + power_law(level=2))
    result = map_spectrum(
        Spectrum(ENERGY, np.random.default_rng(0).poisson(1000 * clean))
    ).prediction
    assert result.oxidation_state[-6:, :8].mean() < 0.13


def test_a_blank_is_subtracted_from_every_pixel():
    spectrum, holder = image(stripes(8, 16), 500), 200 * edge("CuO")
    dirty = replace(spectrum, intensity=spectrum.intensity + holder)
    result = map_spectrum(dirty, blank=(ENERGY, holder)).prediction
    assert result.oxidation_state == pytest.approx(states(stripes(8, 16)), abs=0.12, nan_ok=True)


def test_a_misplaced_axis_gets_a_shift():
    result = map_spectrum(replace(image(stripes(), 200), energy=ENERGY + 12)).prediction
    assert float(str(result.status[0, 20]).split("--shift")[1]) == pytest.approx(-12, abs=0.7)
    assert result.code[0, [0, 20]].tolist() == [Status.NO_EDGE, Status.AXIS_OFF]


def test_arrays_are_checked_as_for_predict():
    energy, counts = image(stripes()[:4], 300)
    in_ev = map_spectrum(Spectrum(energy, counts)).prediction
    in_kev = map_spectrum(Spectrum(energy / 1000, counts.tolist())).prediction
    assert in_kev.oxidation_state == pytest.approx(in_ev.oxidation_state, abs=0.02, nan_ok=True)
    with pytest.raises(InputError, match="as long as the last axis"):
        map_spectrum(Spectrum(energy[1:], dask.array.from_array(counts)))


def test_what_cannot_be_mapped_says_why():
    counts = mixture(stripes(2, 4))
    with pytest.raises(InputError, match="cuvalence predict"):
        map_spectrum(Spectrum(ENERGY, edge("Cu")))
    with pytest.raises(InputError, match="range too short"):
        map_spectrum(Spectrum(ENERGY[:220], counts[..., :220]))
    with pytest.raises(InputError, match="odd number"):
        map_spectrum(Spectrum(ENERGY, counts), average=2)
    with pytest.raises(InputError, match="more than 16,777,216 pixels"):
        map_spectrum(Spectrum(ENERGY, np.broadcast_to(edge("Cu"), (5000, 5000, len(ENERGY)))))


def test_demo_data_are_labelled_as_simulated():
    series = demo.simulate_series()[0]
    made = [demo.simulate_particle((4, 4), 64)[0], demo.simulate_spectrum()[0], series]
    assert all(item.name.startswith("simulated") for item in made + demo.simulate_standards())
    assert series.labels[:2] == ("0 s", "30 s")
