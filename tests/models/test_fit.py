"""The curves, conditions and verdict of a fit."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import savgol_filter
from simulated import ENERGY, edge, low_loss, mixture, peak, power_law, scattered

from cuvalence import Status, fit, load_model, predict
from cuvalence.core.result import NUMBERS
from cuvalence.models.network import Network
from cuvalence.models.verdict import CLASSES, COPPER

FINE = np.arange(915, 970, 0.1)
OXIDES = [0.2, 0.4, 0.4]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def textbook(*lines, energy=FINE):
    """Lorentzians of (position, area, FWHM) on a rising step. It owes nothing to the model."""

    def one_edge(x, extra):
        peaks = sum(
            a * (w + extra) / (2 * np.pi) / ((x - at) ** 2 + (w + extra) ** 2 / 4)
            for at, a, w in lines
        )
        return peaks + 0.6 / (1 + np.exp((936 - x) / 3))

    return one_edge(energy, 0) + 0.45 * one_edge(energy - 19.9, 0.4)


def test_curves_add_up_on_the_inputs_own_channels_and_fields_are_predicts():
    rng = np.random.default_rng(0)
    counts = rng.poisson(2000 * (mixture(rng.dirichlet([1] * 3, (2, 3))) + power_law())).astype(
        float
    )
    result, plain = fit(ENERGY, counts, "Cu,O"), predict(ENERGY, counts, "Cu,O")
    assert result.components.shape == (2, 3, 4, len(result.energy))
    assert (result.data == counts[..., np.isin(ENERGY, result.energy)]).all()
    assert result.background + result.components.sum(axis=-2) + result.residual == pytest.approx(
        result.data
    )
    assert rms(result.residual / np.sqrt(result.data)) == pytest.approx(1, abs=0.2)
    for name in NUMBERS:
        assert getattr(result, name) == pytest.approx(getattr(plain, name), abs=1e-4), name


def test_components_and_background_are_the_true_ones():
    result = fit(ENERGY, 300 * (mixture(OXIDES) + power_law()))
    for state, name in enumerate(("Cu", "Cu2O", "CuO")):
        assert (
            rms(result.components[state] / 300 - OXIDES[state] * edge(name, result.energy)) < 0.08
        )
    assert rms(result.background / 300 - power_law(result.energy)) < 0.05
    assert result.misfit < 0.05


@pytest.mark.parametrize("move", [-2.0, 1.5])
def test_offset_and_resolution_are_reported(move):
    result = predict(FINE + move, gaussian_filter1d(mixture(OXIDES, FINE), 1.4 / 2.355 / 0.1))
    assert result.offset == pytest.approx(move, abs=0.15)
    assert result.resolution == pytest.approx(np.hypot(1.4, 0.5), abs=0.25)
    assert result.low < 1.2 < result.high


@pytest.mark.parametrize("strength", [0.0, 0.5])
def test_saturation_is_reported_and_allowed_for(strength):
    mu = mixture([0, 0.3, 0.7], FINE)
    result = predict(FINE, mu * (1 + strength) / (1 + strength * mu))
    assert result.saturation == pytest.approx(strength, abs=0.25 * strength + 0.04)
    assert result.oxidation_state == pytest.approx(1.7, abs=0.15)


def test_a_thick_specimen_is_fitted_with_or_without_its_low_loss():
    loss, thick = np.arange(-20, 80, 0.25), scattered(mixture(OXIDES), ENERGY, 0.9) + power_law()
    alone, helped = fit(ENERGY, thick), fit(ENERGY, thick, low_loss=(loss, low_loss(loss, 0.9)))
    assert alone.oxidation_state == pytest.approx(1.2, abs=0.25)
    assert helped.oxidation_state == pytest.approx(1.2, abs=0.1)
    for result in (alone, helped):
        assert rms(result.residual) < 0.03 * result.components.sum(axis=0).max()


def test_a_fifth_of_cuprite_in_metal_is_seen_and_its_absence_has_a_limit():
    rng = np.random.default_rng(0)
    bare, skin = (
        predict(FINE, mixture([1 - x, x, 0], FINE) + rng.normal(0, 0.01, len(FINE)))
        for x in (0, 0.2)
    )
    assert skin.cu1 == pytest.approx(0.2, abs=0.06)
    assert skin.cu1_low > 0.03
    assert bare.cu1_low == 0
    assert bare.cu1_high < 0.12


@pytest.mark.parametrize("fractions", [[1, 0, 0], [0, 1, 0], [0, 0, 1], OXIDES])
def test_l3_alone_gets_an_answer_with_a_wider_interval(fractions):
    curve = mixture(fractions, FINE) + np.random.default_rng(0).normal(0, 0.02, (20, len(FINE)))
    kept = (FINE > 927) & (FINE < 940)
    short, whole = predict(FINE[kept], curve[:, kept]), predict(FINE, curve)
    assert short.oxidation_state.mean() == pytest.approx(np.dot(fractions, range(3)), abs=0.17)
    assert np.mean(short.high - short.low) > np.mean(whole.high - whole.low)


def test_a_textbook_white_line_is_cupric():
    assert predict(FINE, textbook((931.1, 9, 1.0))).oxidation_state == pytest.approx(2, abs=0.15)


def test_a_growing_shoulder_reads_as_holes():
    holes = np.array([0.1, 0.2, 0.3])
    curves = [textbook((931.3, 8 * (1 - x), 1.1), (932.7, 8 * x, 1.6)) for x in holes]
    result = predict(FINE, curves, "La,Sr,Cu,O")
    assert result.cu3 == pytest.approx(holes, abs=0.1)
    assert (np.diff(result.oxidation_state) > 0.03).all()


def test_only_a_calibrated_axis_tells_trivalent_copper_from_a_shift():
    line = textbook((932.9, 10, 1.1)) + np.random.default_rng(0).normal(0, 0.25, (20, len(FINE)))
    unsure, sure = predict(FINE, line), predict(FINE, line, calibrated=True)
    assert np.median(unsure.low) < 2 < 2.8 < np.median(unsure.high)
    assert np.median(sure.low) > 2.3


@pytest.mark.parametrize(
    "elements", ["Cu,Zn", "Cu,S", "Cu,Au", "Y,Ba,Cu,O", "Cu,Cl", "Cu,Se", "Pr,Cu,O"]
)
@pytest.mark.parametrize(("formula", "truth"), [("Cu", 0), ("Cu2O", 1)])
def test_listed_elements_do_not_move_a_plain_standard(formula, truth, elements):
    assert predict(FINE, edge(formula, FINE), elements).oxidation_state == pytest.approx(
        truth, abs=0.08
    )


@pytest.mark.parametrize("fractions", [[0, 1, 0], [0, 0, 1]])
def test_listed_praseodymium_goes_into_the_background(fractions):
    overlap = 1.5 * (
        peak(ENERGY, 930, 2.8) + 0.6 * peak(ENERGY, 950, 3) + 0.2 * peak(ENERGY, 946, 3)
    )
    result = fit(ENERGY, mixture(fractions) + overlap, "Pr,Cu,O")
    assert result.oxidation_state == pytest.approx(np.dot(fractions, range(3)), abs=0.2)
    assert np.interp(929.5, result.energy, result.background) == pytest.approx(1.35, abs=0.5)


@pytest.mark.parametrize(
    "correlate",
    [lambda rows: gaussian_filter1d(rows, 2), lambda rows: savgol_filter(rows, 15, 2)],
    ids=["scintillator", "smoothed"],
)
def test_correlated_noise_is_no_edge_but_does_not_hide_one(correlate):
    energy = np.arange(880, 1000, 0.5)
    noise = correlate(np.random.default_rng(0).normal(0, 0.05, (1000, len(energy))))
    assert np.mean(predict(energy, power_law(energy) + noise).code == Status.OK) <= 0.01
    copper = power_law(energy) + gaussian_filter1d(edge("Cu2O", energy), 1)
    assert np.mean(predict(energy, copper + noise).code == Status.OK) > 0.95


@pytest.mark.parametrize(
    ("curve", "cause"),
    [
        (np.gradient(edge("Cu2O", FINE)), "derivative"),
        (5 - edge("CuO", FINE), "upside down"),
        (edge("CuO", 933 + 1.4 * (FINE - 933)), "dispersion"),
        (
            sum(
                h * peak(FINE, at, w)
                for h, at, w in ((1, 934, 3), (0.5, 954, 3.3), (0.4, 942.5, 4.5), (0.35, 962.5, 3))
            ),
            "photoemission",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_suggests_no_shift(curve, cause):
    result = fit(FINE, curve + np.random.default_rng(0).normal(0, 0.002, len(FINE)))
    assert result.code == Status.UNEXPLAINED
    assert cause in result.notes[-1]
    assert np.isnan([getattr(result, name) for name in NUMBERS]).all()
    assert np.isfinite(result.residual).all()


def test_the_fit_refuses_by_itself_what_the_screen_lets_through():
    screen = load_model().screen
    agrees = Network(
        [0 * screen.weights[0][:, :CLASSES]], [20 * np.eye(CLASSES, dtype="f4")[COPPER]]
    )
    rng = np.random.default_rng(0)
    curves = [
        edge("Cu2O", FINE),
        peak(FINE, 945, 2),
        edge("Cu", FINE) + 2 * peak(FINE, 944, 1.5),
        0 * FINE,
    ]
    noisy = curves + gaussian_filter1d(rng.normal(0, 0.02, (4, len(FINE))), 4)
    result = predict(FINE, noisy, model=replace(load_model(), screen=agrees))
    assert (result.code == Status.OK).tolist() == [True, False, False, False]


def test_an_unusable_axis_still_returns_its_data():
    result = fit(ENERGY - 400, edge("CuO"))
    assert result.code == Status.NO_EDGE
    assert (result.data == edge("CuO")).all()
    assert np.isnan(result.components).all()
