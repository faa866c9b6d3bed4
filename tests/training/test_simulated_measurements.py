"""What training shows the networks must be what its labels say."""

from dataclasses import replace

import numpy as np
import pytest

from cuvalence.core.states import STANDARDS
from cuvalence.core.status import Cause
from cuvalence.lab.training import measurement, theory
from cuvalence.lab.training.examples import simulate
from cuvalence.lab.training.impostors import draw_impostors
from cuvalence.lab.training.phases import site_kinds, split
from cuvalence.lab.training.specimens import draw_specimens, make_pool
from cuvalence.models.verdict import CLASSES, COPPER, FIRST_CAUSE
from cuvalence.physics.instrument import ENERGY, plasmon_matrix
from cuvalence.physics.kinds import KINDS

CHANNELS = np.arange(900, 970, 0.1)
SETUP = measurement.Setup(CHANNELS, False, plasmon_matrix(20, 10), np.ones(1), 0.0)


@pytest.fixture(scope="module")
def pool(phases, assumptions):
    return make_pool(phases, 200, assumptions, np.random.default_rng(0))


def peak(curves, low, high, energy=ENERGY):
    inside = (energy > low) & (energy < high)
    weights = np.maximum(curves[..., inside], 0) ** 12
    return weights @ energy[inside] / weights.sum(axis=-1)


@pytest.mark.parametrize(
    ("kind", "l3", "tolerance"),
    [
        ("CuO", 931.2, 0.05),
        ("Cu2O", 933.8, 0.2),
        ("Cu(III)", 932.9, 0.2),
        ("cuprate hole", 932.7, 0.3),
    ],
)
def test_lines_lie_at_their_tabulated_energies(pool, kind, l3, tolerance):
    spectra = pool.spectra[KINDS.index(kind)]
    assert np.median(peak(spectra, 925, 940)) == pytest.approx(l3, abs=tolerance)
    assert np.median(peak(spectra, 945, 956)) == pytest.approx(l3 + 19.9, abs=0.5)


def test_standards_vary_far_less_than_other_compounds(pool):
    spread = dict(zip(KINDS, pool.spectra.std(axis=1).mean(axis=1), strict=True))
    assert 0 < spread["Cu"] < spread["alloy"] / 3
    assert 0 < spread["Cu2O"] < spread["ionic Cu(I)"] / 3


def test_a_specimen_is_its_kinds_in_the_stated_amounts(pool, assumptions):
    marks = np.broadcast_to(
        np.eye(len(KINDS), len(ENERGY), dtype=np.float32)[:, None], pool.spectra.shape
    )
    drawn = draw_specimens(
        replace(pool, spectra=marks), 4000, assumptions.recipe, np.random.default_rng(1)
    )
    assert drawn.spectra[:, : len(KINDS)] == pytest.approx(drawn.amounts)
    assert drawn.amounts.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert drawn.amounts.any(axis=0).all()
    shares = [series.share for series in assumptions.recipe.specimens.series]
    assert np.bincount(drawn.series) / 4000 == pytest.approx(shares, abs=0.025)


def test_each_condition_does_what_its_label_says(pool, assumptions):
    settings = assumptions.recipe.instrument.model_copy(
        update={"l2_gain": 0, "dispersion_error": 0}
    )
    conditions = np.float32(
        [[0, 0.3, 0, 0], [2, 0.3, 0, 0], [0, 2, 0, 0], [0, 0.3, 1, 0], [0, 0.3, 0, 1]]
    )
    cupric = np.tile(pool.spectra[KINDS.index("CuO")].mean(axis=0), (5, 1))
    plain, moved, blurred, saturated, thick = measurement.edges(
        cupric, conditions, SETUP, settings, np.random.default_rng(0)
    )
    assert peak(moved, 925, 940, CHANNELS) == pytest.approx(933.2, abs=0.05)
    assert blurred.max() < 0.6 * plain.max()
    assert blurred.sum() == pytest.approx(plain.sum(), rel=0.01)
    assert 1.6 < saturated.max() < 2
    assert thick[-1] > 1.4 * plain[-1]
    assert thick.max() == pytest.approx(plain.max(), rel=0.02)


@pytest.mark.parametrize("kernel", [np.ones(1), np.array([0.25, 0.5, 0.25])])
def test_noise_has_its_stated_size_per_ev_however_it_is_correlated(assumptions, kernel):
    settings = assumptions.recipe.instrument.model_copy(update={"background_error": (1e-9, 1e-9)})
    setup, count = replace(SETUP, noise_kernel=kernel), 300
    raw = measurement.raw_spectra(
        np.zeros((count, 700), np.float32),
        np.full((count, 1), 0.1),
        setup,
        settings,
        np.random.default_rng(0),
    )
    over_five_ev = raw.reshape(count, -1, 50).mean(axis=2)
    assert over_five_ev.std(axis=1, ddof=1).mean() * 5**0.5 == pytest.approx(0.1, rel=0.07)


def test_only_a_calibrated_axis_is_sure_to_be_close(pool, assumptions):
    _, truth = simulate(pool, 2000, assumptions.recipe, np.random.default_rng(0))
    offset, calibrated = np.abs(truth.conditions[:, 0]), truth.hints[:, 0]
    assert offset[calibrated].max() <= 0.3
    assert np.mean(offset[~calibrated] > 1) > 0.25
    assert not truth.hints[~truth.hints[:, 1], 2:].any()


def test_impostors_are_never_labelled_copper(pool, assumptions):
    copper = np.tile(pool.spectra[KINDS.index("CuO"), 0], (600, 1))
    curves, labels = draw_impostors(copper, assumptions.recipe.overlaps, np.random.default_rng(0))
    assert set(labels) == set(range(CLASSES)) - {COPPER}
    assert (curves[labels == FIRST_CAUSE + Cause.UPSIDE_DOWN] == -copper[0]).all()
    assert np.abs(curves - copper).max(axis=1).min() > 0.5
    _, truth = simulate(pool, 200, assumptions.recipe, np.random.default_rng(0), impostors=True)
    assert COPPER not in truth.label


def test_mixed_valent_materials_give_a_site_for_each_state(phases):
    assert site_kinds(1.5, "ionic", False, False) == {"ionic Cu(I)": 0.5, "Cu(II)": 0.5}
    assert site_kinds(1.0, "covalent", True, False) == {"Cu(I) with holes": 1.0}
    doped = phases[phases.formula == "Ba2YCu3O7"]
    shares = dict(zip(doped.kind, doped.share, strict=True))
    assert shares == pytest.approx(
        {"cuprate Cu(I)": 0, "cuprate Cu(II)": 2 / 3, "cuprate hole": 1 / 3}, abs=0.001
    )
    assert sorted(phases.kind[np.isin(phases.kind, STANDARDS)]) == sorted(STANDARDS)


def test_unseen_formulas_are_not_trained_on(phases, assumptions):
    parts = [
        set(part.formula) - set(STANDARDS) for part in split(phases, assumptions.recipe.training, 0)
    ]
    assert min(map(len, parts)) > 150
    assert not (parts[0] & parts[1] or parts[0] & parts[2] or parts[1] & parts[2])
    assert set(phases.formula[phases.popularity > 0]) - set(STANDARDS) <= parts[0]


def test_draws_scatter_about_the_typical_spectrum(phases, assumptions):
    cuprite = phases[np.repeat(np.flatnonzero(phases.kind == "Cu2O"), 400)]
    errors = theory.draw_errors(400, assumptions, np.random.default_rng(0))
    draws = theory.corrected(cuprite, assumptions.calibration, errors)
    typical = theory.corrected(cuprite[np.arange(1)], assumptions.calibration)[0]
    assert np.median(draws, axis=0) == pytest.approx(typical, rel=0.08, abs=0.02)
