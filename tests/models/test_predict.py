import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from simulated import ENERGY, edge, low_loss, mixture, peak, power_law, scattered

import cuvalence
from cuvalence import InputError, Status, predict

HALF_OXIDISED = mixture([0.2, 0.4, 0.4])


def state(*arguments, **options):
    return predict(*arguments, **options).oxidation_state


@pytest.mark.parametrize(
    "fractions", [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0, 0.5], [0, 0.5, 0.5]]
)
def test_fractions_of_known_mixtures(fractions):
    result = predict(ENERGY, mixture(fractions))
    assert result.status == "ok"
    assert [result.cu0, result.cu1, result.cu2] == pytest.approx(fractions, abs=0.2)
    assert result.oxidation_state == pytest.approx(
        result.cu1 + 2 * result.cu2 + 3 * result.cu3, abs=1e-5
    )
    assert result.low <= np.dot(fractions, range(3)) <= result.high


def test_elements_are_a_prior_and_not_the_answer():
    assert state(ENERGY, edge("Cu"), "Cu,S") < 0.2
    assert state(ENERGY, gaussian_filter1d(edge("Cu"), 2), "Cu,Fe,S") < 0.2
    assert state(ENERGY, edge("Cu2O"), "Cu,Zn,Al,O") == pytest.approx(1, abs=0.15)
    assert state(ENERGY, mixture([0.5, 0, 0.5]), ["Cu", "O"]) == pytest.approx(1, abs=0.2)
    assert state(ENERGY, edge("Cu2S"), "Cu2S") == pytest.approx(1, abs=0.15)
    with pytest.raises(InputError, match="is not an element"):
        predict(ENERGY, edge("Cu"), "Cu,Xx")

    with pytest.raises(InputError, match="write out the formula"):
        predict(ENERGY, edge("Cu"), "YBCO")


def test_results_take_the_shape_of_the_input():
    cube = np.tile(edge("CuO"), (3, 700, 1))
    cube[2, 650] = edge("Cu")
    result = predict(ENERGY, cube)
    assert result.status.shape == result.low.shape == (3, 700)
    assert np.argwhere(result.oxidation_state < 1).tolist() == [[2, 650]]
    assert predict(ENERGY, edge("Cu")).cu0.shape == ()
    assert predict(ENERGY, np.empty((0, len(ENERGY)))).cu0.shape == (0,)


@given(st.floats(-25, 25), st.integers(0, 2**32 - 1))
def test_scale_order_and_units_do_not_matter(exponent, seed):
    order = np.random.default_rng(seed).permutation(len(ENERGY))
    changed = state(ENERGY[order] / 1000, HALF_OXIDISED[order] * 10**exponent)
    assert changed == pytest.approx(state(ENERGY, HALF_OXIDISED), abs=0.005)


@given(st.integers(0, 2**32 - 1), st.floats(0.001, 100), st.floats(0, 0.5))
def test_any_array_gives_ordered_numbers_or_a_cause(seed, noise, missing):
    rng = np.random.default_rng(seed)
    rows = mixture(rng.dirichlet(np.ones(3), 8)) + rng.normal(0, noise, (8, len(ENERGY)))
    rows[rng.random(rows.shape) < missing] = rng.choice([np.nan, np.inf, 1e300])
    result = predict(ENERGY, rows)
    ok = result.status == "ok"
    assert np.isnan(result.oxidation_state[~ok]).all()
    bounds = np.array([0 * ok, result.low, result.oxidation_state, result.high, 3 * ok])
    assert (np.diff(bounds[:, ok], axis=0) >= 0).all()
    assert (result.cu3_high >= result.high - 2 - 1e-5)[ok].all()
    assert (result.cu0_high >= 1 - result.low - 1e-5)[ok].all()
    assert result.fractions.sum(axis=1)[ok] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("formula", ["Cu", "Cu2O", "CuO", "Cu2S"])
@pytest.mark.parametrize(
    ("background", "note"),
    [
        (power_law(level=20), "power law"),
        (3 + 0.01 * (ENERGY - 900), "line"),
        (-2 + 0 * ENERGY, "constant"),
    ],
)
def test_raw_spectrum_matches_its_background_free_twin(formula, background, note):
    raw = predict(ENERGY, edge(formula) + background)
    assert raw.oxidation_state == pytest.approx(state(ENERGY, edge(formula)), abs=0.05)
    assert any(text.startswith("pre-edge background") for text in raw.notes)
    assert note == "constant" or f"pre-edge background: {note}" in raw.notes


@pytest.mark.parametrize("lines", [(834, 850), (855, 872), (883, 901)], ids=["La", "Ni", "Ce"])
def test_edges_just_below_do_no_harm(lines):
    energy = np.arange(800, 1000, 0.25)
    neighbour = sum(12 / (1 + (energy - line) ** 2) + 0.3 * (energy > line) for line in lines)
    clean = mixture([0.2, 0.4, 0.4], energy)
    assert state(energy, clean + neighbour + power_law(energy)) == pytest.approx(
        state(energy, clean), abs=0.15
    )


def test_interval_widens_with_noise():
    rng = np.random.default_rng(0)
    results = [
        predict(ENERGY, HALF_OXIDISED + rng.normal(0, n, (50, len(ENERGY)))) for n in (0.01, 0.4)
    ]
    quiet, noisy = (np.nanmedian(result.high - result.low) for result in results)
    assert noisy > 1.2 * quiet


@pytest.mark.parametrize("energy", [np.arange(929, 965.01, 0.1), np.arange(850.3, 1100, 1.0)])
@pytest.mark.parametrize(("formula", "truth"), [("Cu", 0), ("Cu2O", 1), ("CuO", 2)])
def test_common_short_and_coarse_scans_are_accepted(energy, formula, truth):
    assert state(energy, edge(formula, energy - 1)) == pytest.approx(truth, abs=0.3)


@pytest.mark.parametrize(
    ("energy", "status"),
    [
        (np.arange(920, 937, 0.1), Status.SHORT_RANGE),
        (np.arange(934, 990, 0.1), Status.SHORT_RANGE),
        (np.arange(880, 1000, 3.0), Status.COARSE),
        (np.arange(500, 600, 0.2), Status.NO_EDGE),
        (ENERGY[np.abs(ENERGY - 932) > 2], Status.GAP),
    ],
)
def test_unusable_axes_get_a_cause_and_no_number(energy, status):
    result = predict(energy, edge("CuO", energy))
    assert (result.code, result.status) == (status, status.text)
    assert np.isnan(result.oxidation_state)
    assert "eV" in result.notes[-1]


def test_curves_without_copper_get_no_number():
    rng = np.random.default_rng(1)
    curves = [
        *rng.poisson(1000 * power_law(), (3000, len(ENERGY))),
        *rng.poisson(0.05, (1000, len(ENERGY))),
        power_law(),
        0 * ENERGY,
        7 + 0 * ENERGY,
        ENERGY,
        np.sin(ENERGY / 3),
        peak(ENERGY, 940, 3),
        -edge("CuO"),
    ]
    assert np.isnan(state(ENERGY, curves)).all()


def test_noise_on_a_beamlines_uneven_grid_gets_no_number():
    energy = np.r_[920:928:1.0, 928:938:0.1, 938:966:1.0]
    assert np.isnan(
        state(energy, np.random.default_rng(0).normal(1, 0.01, (3000, len(energy))))
    ).all()


@pytest.mark.parametrize("filler", [0, np.nan])
def test_padded_ends_count_as_a_shorter_range(filler):
    raw, kept = HALF_OXIDISED + power_law(), (ENERGY > 905) & (ENERGY < 960)
    assert state(ENERGY, np.where(kept, raw, filler)) == state(ENERGY[kept], raw[kept])


def test_praseodymium_is_not_taken_for_cupric():
    lines = peak(ENERGY, 931, 2.5) + 0.75 * peak(ENERGY, 951, 2.8) + 0.05 * (ENERGY > 931)
    result = predict(ENERGY, 6 * lines + power_law())
    assert result.code == Status.UNEXPLAINED
    assert "Pr" in result.notes[-1]
    assert state(ENERGY, edge("CuO"), "Pr,Cu,O") == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("elements", [None, "Pr,O"])
def test_praseodymium_alone_is_refused_whatever_its_shape(elements):
    rng = np.random.default_rng(0)
    m5, width, m4 = rng.uniform((929, 2, 0.45), (931.5, 3.4, 0.8), (200, 3)).T[..., None]
    lines = peak(ENERGY, m5, width) + m4 * peak(ENERGY, m5 + 20, width)
    lines += 0.15 * peak(ENERGY, m5 + 16, width) + rng.normal(0, 0.01, lines.shape)
    assert np.isfinite(state(ENERGY, lines, elements)).mean() < 0.03


def test_noisy_lone_peaks_and_bare_steps_are_mostly_refused():
    rng = np.random.default_rng(0)
    centre, noise = rng.uniform(930, 935, (300, 1)), rng.normal(0, 0.12, (300, len(ENERGY)))
    for curves in (2 * peak(ENERGY, centre, 2.5), 1 / (1 + np.exp(centre - ENERGY))):
        assert np.isfinite(state(ENERGY, curves + noise)).mean() < 0.12


@pytest.mark.parametrize("error", [-12, -6.5, 6.5, 15])
@pytest.mark.parametrize("formula", ["Cu", "Cu2O", "CuO"])
def test_a_misplaced_axis_is_reported_with_its_size(formula, error):
    energy = ENERGY + error
    result = predict(energy, edge(formula) + power_law())
    assert result.code == Status.AXIS_OFF
    advice = float(str(result.status).split()[-1])
    assert advice == pytest.approx(-error, abs=1)
    assert state(energy, edge(formula), shift=advice) == pytest.approx(
        state(ENERGY, edge(formula)), abs=0.1
    )


def test_low_loss_corrects_offset_and_thickness():
    loss = np.arange(-20, 80, 0.25)
    thick = scattered(HALF_OXIDISED, ENERGY, 1.5) + power_law()
    result = predict(ENERGY + 7, thick, low_loss=(loss, low_loss(loss, 1.5, offset=7)))
    thin = scattered(HALF_OXIDISED, ENERGY, 0)
    assert result.oxidation_state == pytest.approx(state(ENERGY, thin), abs=0.04)
    assert "zero-loss offset of +7.00 eV corrected" in result.notes
    with pytest.raises(InputError, match="zero-loss peak"):
        predict(ENERGY, thick, low_loss=(ENERGY, thick))


def test_hyperspy_signal_with_energy_on_any_axis():
    import hyperspy.api as hs

    signal = hs.signals.Signal1D(np.tile(mixture(np.eye(3)), (2, 1, 1)))
    axis = signal.axes_manager[-1]
    axis.offset, axis.scale, axis.units = 0.88, 0.00025, "keV"
    for form in (signal, signal.T, signal.as_lazy()):
        assert state(form).round().tolist() == [[0, 1, 2]] * 2


def test_closest_materials_respect_the_elements():
    names = predict(ENERGY, edge("Cu2O"), "Cu,O", closest=3).closest.tolist()
    assert names[0].startswith("Cu2O (")
    assert not any("S" in name for name in names)
    formulas = [name.split()[0] for name in predict(ENERGY, edge("CuO"), closest=3).closest]
    assert formulas[0] == "CuO"
    assert len(set(formulas)) == 3


@pytest.mark.parametrize(
    "arguments", [(ENERGY,), (ENERGY, ENERGY[1:]), (ENERGY, ["a"] * len(ENERGY))]
)
def test_malformed_arguments_raise(arguments):
    with pytest.raises(InputError):
        predict(*arguments)


def test_measured_spectra_read_as_saved(reference):
    rows = [
        line.split("\t")
        for line in (reference / "measured/samples.tsv").read_text().splitlines()[1:]
    ]
    results = [(predict(cuvalence.read(reference / "measured" / row[0])), row[3]) for row in rows]
    assert {str(result.status) for result, _ in results} == {"ok"}
    errors = [result.oxidation_state - float(truth) for result, truth in results if truth]
    assert np.sqrt(np.mean(np.square(errors))) < 0.2


@pytest.mark.parametrize("step", [0.5, 0.7, 1.0])
def test_a_coarse_white_line_without_its_l2_is_no_spike(step):
    energy = np.arange(915.1, 944, step)
    result = predict(
        energy, edge("CuO", energy) + np.random.default_rng(0).normal(0, 0.01, len(energy))
    )
    assert result.oxidation_state == pytest.approx(2, abs=0.25)
    assert not any("spike" in note for note in result.notes)


def test_a_scan_that_skips_from_l3_to_l2_is_read_as_its_l3():
    first, both = ENERGY < 941, (ENERGY < 941) | ((ENERGY > 948) & (ENERGY < 960))
    result = predict(ENERGY[both], HALF_OXIDISED[both])
    assert result.oxidation_state == state(ENERGY[first], HALF_OXIDISED[first])
    assert "only the data before the gap at 940.75 eV were used" in result.notes


def test_an_axis_that_is_wrongly_declared_calibrated_is_pointed_out():
    true, wrong = (predict(ENERGY + error, HALF_OXIDISED, calibrated=True) for error in (0, 1.5))
    assert "drop --calibrated" in wrong.notes[-1]
    assert not any("--calibrated" in note for note in true.notes)
