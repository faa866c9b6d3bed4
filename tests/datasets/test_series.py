from dataclasses import replace

import numpy as np
import pytest
from simulated import edge, mixture
from specimens import PURE, XAS, coverage, reduction, rmse, scans, states

from cuvalence import InputError, Spectrum, Status, fit, predict, read
from cuvalence.analysis.options import Options
from cuvalence.analysis.prediction import analyse
from cuvalence.datasets.results import JointFit
from cuvalence.datasets.saturation import true_shares
from cuvalence.physics.instrument import saturated

DRIFT = 0.5 + 0.3 * np.sin(np.linspace(0, 5, 60))


@pytest.fixture(scope="module")
def reduced():
    return fit(XAS, scans(reduction(), DRIFT), series=True)


def test_a_reduction_is_followed_better_than_scan_by_scan(reduced):
    alone = predict(XAS, scans(reduction(), DRIFT))
    assert rmse(reduced, reduction()) < min(0.04, rmse(alone, reduction()))
    assert coverage(reduced, reduction()) > 0.9


def test_oxide_that_survives_is_not_taken_for_pure_metal(reduced):
    assert reduced.references.make_up[:, :3] == pytest.approx(
        np.array([[0.85, 0.15, 0], [0, 1, 0], [0, 0, 1]]), abs=0.05
    )
    assert reduced.cu1_low[-1] > 0.03
    assert reduced.cu2_high[-1] < 0.05


def test_drift_is_measured_with_its_sign(reduced):
    assert np.std(reduced.drift - DRIFT) < 0.02
    assert reduced.offset == pytest.approx(DRIFT, abs=0.25)


def test_references_are_per_atom_and_free_of_background(reduced):
    references = reduced.references
    expected = mixture(references.make_up[:, :3], references.energy - references.offset)
    assert np.median(np.abs(references.curves - expected)) < 0.06


def test_curves_add_up_and_leave_only_noise(reduced):
    assert isinstance(reduced, JointFit)
    whole = reduced.background + reduced.components.sum(axis=1) + reduced.residual
    assert whole == pytest.approx(reduced.data)
    assert reduced.residual.std() == pytest.approx(0.02, rel=0.15)
    truth = reduction()[12, 2] * edge("CuO", reduced.energy - DRIFT[12])
    assert reduced.components[12, 2].max() == pytest.approx(truth.max(), rel=0.1)


def test_random_error_is_the_scatter_between_repeats():
    fractions = np.random.default_rng(0).dirichlet([2] * 3, 150)
    first, second = (
        predict(XAS, scans(fractions, noise=0.04, seed=s), series=True) for s in (1, 2)
    )
    scatter = np.std(first.oxidation_state - second.oxidation_state) / 2**0.5
    assert np.median(first.random_error) / 1.645 == pytest.approx(scatter, rel=0.3)
    assert (first.random_error < (first.high - first.low) / 2).all()


def test_averaging_keeps_the_first_frame_of_beam_damage():
    cupric = np.exp(-np.arange(60) / 4)
    fractions = np.column_stack([0 * cupric, 1 - cupric, cupric])
    result = predict(XAS, scans(fractions, noise=0.2), series=True)
    assert result.oxidation_state[0] > 1.93
    assert result.averaged[0] == pytest.approx(1)
    assert result.averaged[40] > 8


def test_averaging_does_not_flatten_the_ends_of_a_slow_trend():
    cupric = np.linspace(0.8, 0.2, 200)
    result = predict(
        XAS, scans(np.column_stack([0 * cupric, 1 - cupric, cupric]), noise=0.2), series=True
    )
    assert result.averaged[[0, -1]] == pytest.approx([1, 1])
    assert result.averaged[100] > 8
    assert np.std(result.oxidation_state - cupric) < 0.02


@pytest.mark.parametrize("drift", [np.linspace(-1.5, 1.5, 60), 1.2 * (np.arange(60) > 26)])
def test_large_drift_is_not_taken_for_chemistry(drift):
    assert rmse(predict(XAS, scans(reduction(), drift), series=True), reduction()) < 0.06


def test_l3_alone_is_enough():
    energy = np.arange(926, 941, 0.15)
    result = predict(energy, scans(reduction(), energy=energy), series=True)
    assert rmse(result, reduction()) < 0.07
    assert coverage(result, reduction()) > 0.9


def test_very_few_channels_are_answered_alone():
    energy = np.arange(925, 941.0)
    spectra = scans(reduction(20), energy=energy)
    together, alone = (predict(energy, spectra, series=series) for series in (True, False))
    assert together.oxidation_state == pytest.approx(alone.oxidation_state, abs=0.02, nan_ok=True)
    assert together.fitted_alone.all()


def test_shared_saturation_is_undone():
    mu = mixture(reduction(), XAS)
    spectra = np.random.default_rng(0).normal(1.3 * mu / (1 + 0.3 * mu), 0.01)
    result = predict(XAS, spectra, series=True)
    assert result.references.saturation == pytest.approx(0.3, abs=0.12)
    assert rmse(result, reduction()) < 0.04


def test_a_linear_fit_of_a_saturated_mixture_is_turned_back(reduced):
    energy, truth = reduced.references.energy, np.array([0.2, 0.5, 0.3])
    curves = saturated(mixture(np.vstack([PURE, truth]), energy), np.array(0.4))
    design = np.vstack([curves[:3], np.vander(energy - 945, 3).T])
    seeming = np.linalg.lstsq(design.T, curves[3])[0][:3, None]
    references = replace(reduced.references, curves=curves[:3], saturation=0.4)
    assert np.abs(seeming.ravel() / seeming.sum() - truth).max() > 0.08
    assert true_shares(references, seeming / seeming.sum()).ravel() == pytest.approx(
        truth, abs=0.02
    )


def test_two_phases_of_one_state_coexist():
    share = np.linspace(0, 1, 30)[:, None]
    spectra = share * edge("Cu2O", XAS) + (1 - share) * edge("Cu2S", XAS)
    result = predict(XAS, np.random.default_rng(0).normal(spectra, 0.01), series=True)
    assert len(result.references.names) == 2
    assert result.oxidation_state == pytest.approx(np.ones(30), abs=0.1)


def test_an_empty_or_missing_scan_spoils_no_other():
    spectra = scans(reduction())
    spectra[20], spectra[30] = scans(np.zeros((1, 3))), np.nan
    result = predict(XAS, spectra, series=True)
    assert {i: result.code[i] for i in np.flatnonzero(result.code)} == {
        20: Status.NO_EDGE,
        30: Status.NO_DATA,
    }
    assert np.nanmax(np.abs(result.oxidation_state - states(reduction()))) < 0.1


def test_files_on_different_axes_share_references():
    fractions, items = reduction(24), []
    for number, row in enumerate(fractions):
        energy = (XAS + 0.037 * (number % 5))[:: -1 if number % 2 else 1]
        items.append(Spectrum(energy, scans(row[None], energy=energy, seed=number)[0]))
    items[7] = replace(items[7], energy=items[7].energy - 300)
    results = analyse(items, Options(), series=True)
    assert [result.code for result in results].count(Status.OK) == 23
    assert results[7].fitted_alone
    assert results[0].references is results[-1].references
    found = np.array([result.oxidation_state for result in results])
    assert np.nanmax(np.abs(found - states(fractions))) < 0.08


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_very_short_series_is_still_right(count):
    fractions = PURE[::-1][:count]
    assert rmse(predict(XAS, scans(fractions), series=True), fractions) < 0.06


def test_one_phase_is_not_rounded_to_a_pure_one():
    fractions = np.tile([0.15, 0.85, 0], (20, 1))
    assert coverage(predict(XAS, scans(fractions), series=True), fractions) == 1


def test_a_misplaced_axis_gets_a_shift_that_works():
    energy = np.arange(905, 985, 0.2)
    spectra = scans(reduction(12), energy=energy)
    shift = float(str(predict(energy + 9, spectra, series=True).status[0]).split("--shift")[1])
    assert shift == pytest.approx(-9, abs=0.6)
    assert rmse(predict(energy + 9, spectra, series=True, shift=shift), reduction(12)) < 0.06
    assert Status.OK not in predict(XAS - 6, scans(reduction(12)), series=True).code


def test_a_blank_takes_away_copper_on_the_window():
    window = 0.4 * edge("CuO", XAS) + 2
    spectra = scans(PURE[[1]])[0] + window
    assert predict(XAS, spectra).oxidation_state > 1.15
    cleaned = predict(XAS, spectra, blank=(XAS[::-1], window[::-1]))
    assert cleaned.oxidation_state == pytest.approx(1, abs=0.08)
    with pytest.raises(InputError, match="blank does not cover"):
        predict(XAS, spectra, blank=(XAS + 100, window))


def test_a_doped_cuprate_series_falls_as_it_loses_oxygen(reference):
    films = [read(reference / f"ybco/{name}.dat") for name in ("as_grown", "reduced")]
    ends = np.array([np.interp(XAS, film.energy, film.intensity.ravel()) for film in films])
    ends -= ends[:, :20].mean(axis=1, keepdims=True)
    share = np.linspace(0, 1, 20)[:, None]
    spectra = np.hstack([1 - share, share]) @ (ends / ends[:, -40:].mean(axis=1, keepdims=True))
    result = predict(XAS, np.random.default_rng(0).normal(spectra, 0.01), series=True)
    assert (np.diff(result.oxidation_state[::3]) < 0).all()
    assert result.oxidation_state[[0, -1]] == pytest.approx([2.25, 1.75], abs=0.15)
