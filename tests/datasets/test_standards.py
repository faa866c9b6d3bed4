import numpy as np
import pytest
from simulated import edge, mixture, save_csv
from specimens import PURE, XAS, coverage, image, reduction, rmse, scans, stripes

from cuvalence import InputError, Spectrum, Status, fit, predict
from cuvalence.analysis.options import Options
from cuvalence.analysis.prediction import analyse, as_standards
from cuvalence.maps.mapping import map_spectrum

WIDE = np.arange(915, 975, 0.1)
STANDARDS = [(WIDE, curve) for curve in mixture(PURE, WIDE)]
MIXTURES = np.random.default_rng(0).dirichlet([1] * 3, 20)


def test_each_spectrum_is_fitted_at_its_own_shift():
    shifts = np.linspace(-3, 3, 20)
    result = fit(XAS, scans(MIXTURES, shifts), standards=STANDARDS)
    assert result.fractions[:, :3] == pytest.approx(MIXTURES, abs=0.05)
    assert result.drift == pytest.approx(shifts, abs=0.05)
    assert result.residual.std() == pytest.approx(0.02, rel=0.15)
    assert (result.averaged == 1).all()


def test_a_series_with_standards_needs_no_pure_scan():
    fractions = 0.2 + 0.4 * reduction()
    assert (
        rmse(predict(XAS, scans(fractions, 0.4), series=True, standards=STANDARDS), fractions)
        < 0.015
    )


def test_raw_standards_are_brought_to_equal_atoms(tmp_path):
    raw = np.array([[3e4], [500], [7e3]]) * (mixture(PURE, WIDE) + 5 - 0.01 * (WIDE - 915))
    paths = [save_csv(tmp_path / f"{n}.csv", WIDE, curve) for n, curve in enumerate(raw)]
    result = predict(XAS, scans(MIXTURES), standards={paths[2]: 2, paths[0]: 0, paths[1]: 1})
    assert rmse(result, MIXTURES) < 0.04
    assert result.references.oxidation_state == pytest.approx([2, 0, 1])


def test_sharp_standards_serve_a_blurred_instrument():
    kernel = np.exp(-0.5 * np.square(np.arange(-20, 21) / 5))
    spectra = [np.convolve(row, kernel / kernel.sum(), "valid") for row in mixture(MIXTURES, WIDE)]
    noisy = np.random.default_rng(0).normal(spectra, 0.01)
    assert rmse(predict(WIDE[20:-20], noisy, standards=STANDARDS), MIXTURES) < 0.03


def test_oxidised_metal_is_named_and_allowed_for():
    tarnished = Spectrum(WIDE, mixture([0.6, 0.4, 0], WIDE), "foil")
    truth = np.array([[0.6, 0.4, 0], [0.3, 0.5, 0.2]])
    result = predict(XAS, scans(truth), standards=[tarnished, *STANDARDS[1:]])
    assert any(note.startswith("foil is given as 0") for note in result.notes)
    assert coverage(result, truth) == 1
    stated = [(tarnished, 0.4), (STANDARDS[1], 1), (STANDARDS[2], 2)]
    result = predict(XAS, scans(truth), standards=stated)
    assert rmse(result, truth) < 0.03
    assert not any("is given as" in note for note in result.notes)


def test_what_the_standards_lack_is_fitted_alone():
    result = predict(
        XAS, scans(PURE[[0, 1, 1, 2]]), standards=[(STANDARDS[0], 0), (STANDARDS[1], 1)]
    )
    assert result.fitted_alone.tolist() == [False, False, False, True]
    assert result.oxidation_state == pytest.approx([0, 1, 1, 2], abs=0.1)


@pytest.mark.parametrize("series", [False, True])
def test_no_shift_puts_one_states_line_on_anothers(series):
    result = predict(XAS, scans(PURE[[1] * 4]), standards=[(STANDARDS[2], 2)], series=series)
    assert result.oxidation_state == pytest.approx(np.ones(4), abs=0.1)


def test_a_loose_fit_is_no_surer_than_the_model():
    fractions = np.array([[0, 0.3, 0.7]])
    close = scans(fractions)
    loose = close + 0.38 * np.exp(-np.square((XAS - 941) / 2))
    result = predict(XAS, np.vstack([close, loose]), standards=STANDARDS)
    alone = predict(XAS, np.vstack([close, loose]))
    assert not result.fitted_alone.any()
    assert result.misfit[0] < 0.08 < result.misfit[1]
    assert result.high[0] - result.low[0] < alone.high[0] - alone.low[0]
    for side, sign in (("low", -1), ("high", 1)):
        for name in (side, f"fractions_{side}"):
            assert np.all(sign * (getattr(result, name)[1] - getattr(alone, name)[1]) > -0.005)


def test_a_scan_left_out_of_a_series_keeps_the_standards():
    items = [Spectrum(XAS, scans(MIXTURES)), Spectrum(XAS[:220], scans(MIXTURES[:1])[0, :220])]
    short = analyse(items, Options(), series=True, standards=as_standards(STANDARDS))[1]
    assert not short.fitted_alone
    assert "not fitted with the series" in short.notes[0]


def test_standards_find_no_copper_in_noise():
    assert (predict(XAS, scans(np.zeros((50, 3))), standards=STANDARDS).code != Status.OK).all()


@pytest.mark.parametrize("series", [False, True])
def test_standards_do_not_hide_a_misplaced_axis(series):
    energy = np.arange(900, 990, 0.2)
    result = predict(
        energy - 12, scans(reduction(6), energy=energy), standards=STANDARDS, series=series
    )
    assert Status.OK not in result.code
    assert "--shift 12" in result.status[-1] or "--shift 11.9" in result.status[-1]


def test_a_map_takes_standards():
    result = map_spectrum(image(stripes(), 100, drift=1.5), standards=STANDARDS).prediction
    assert result.references.are_standards
    assert rmse(result, stripes()) < 0.04
    assert (result.code[:, :8] == Status.NO_EDGE).all()


@pytest.mark.parametrize(
    ("standards", "message"),
    [
        (STANDARDS[::-1], "wrong order"),
        (STANDARDS[:2], "three standards"),
        ([(STANDARDS[0], 4)], "from 0 to 3"),
        ([((WIDE + 300, edge("Cu", WIDE)), 0)], "cannot serve as a standard"),
        ("Cu.csv", "as a list"),
    ],
)
def test_unusable_standards_say_why(standards, message):
    with pytest.raises(InputError, match=message):
        predict(XAS, scans(PURE), standards=standards)
