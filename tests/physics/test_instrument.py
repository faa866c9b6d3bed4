"""Each distortion against an answer that is known in closed form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuvalence.physics import curves, instrument, overlaps
from cuvalence.physics.instrument import ENERGY, STEP

CHANNELS = np.arange(919, 971, 0.05)
PEAK = np.exp(-0.5 * ((ENERGY.astype(float) - 935) / 0.6) ** 2)[None]


def column(value):
    return np.full((1, 1), float(value))


def recorded(response):
    return (instrument.transformed(PEAK, response) @ instrument.sampling(CHANNELS))[0]


def moments(energy, curve):
    mean = np.average(energy, weights=curve)
    return (
        curve.sum() * (energy[1] - energy[0]),
        mean,
        np.average((energy - mean) ** 2, weights=curve),
    )


@given(st.floats(-5, 5), st.floats(0, 2.5))
def test_offset_moves_a_peak_up_and_resolution_adds_its_variance(offset, resolution):
    area, centre, variance = moments(
        CHANNELS, recorded(instrument.transfer(column(offset), column(resolution)))
    )
    assert area == pytest.approx(0.6 * np.sqrt(2 * np.pi), rel=1e-3)
    assert centre == pytest.approx(935 + offset, abs=0.005)
    assert variance == pytest.approx(0.36 + resolution**2 / (8 * np.log(2)), abs=0.02)


def test_a_field_emitters_tail_lies_on_the_high_side():
    curve = recorded(instrument.tails(column(0), column(1), column(0.4)))
    _, centre, variance = moments(CHANNELS, curve)
    assert variance == pytest.approx(0.36 + 0.4**2, abs=0.01)
    assert centre > CHANNELS[curve.argmax()] > 935 - 0.01


def test_a_scintillator_spreads_its_share_as_a_lorentzian():
    curve = recorded(instrument.tails(column(0.2), column(2), column(0)))
    expected = 0.2 * 0.6 * np.sqrt(2 * np.pi) / (np.pi * (1 + 8**2))
    assert np.interp(943, CHANNELS, curve) == pytest.approx(expected, rel=0.1)


def test_saturation_keeps_the_step_and_flattens_a_white_line():
    mu = np.array([[0.0, 0.5, 1.0, 7.0]])
    assert instrument.saturated(mu, column(0.5))[0] == pytest.approx([0, 0.6, 1, 7 / 3])
    assert instrument.saturated(mu, column(0)) == pytest.approx(mu)


@pytest.mark.parametrize("thickness", [0.3, 1.0])
def test_plural_scattering_adds_poisson_weighted_copies_one_plasmon_higher(thickness):
    added = (
        instrument.scattered(PEAK, column(thickness), instrument.plasmon_matrix(20, 2)) - PEAK
    )[0]
    once, twice = (np.abs(ENERGY - 935 - loss) < 10 for loss in (20, 40))
    assert added.min() >= 0
    assert added[ENERGY < 931].max() < 1e-9
    assert ENERGY[added.argmax()] == pytest.approx(955, abs=1)
    assert added[once].sum() / PEAK.sum() == pytest.approx(thickness, rel=0.1)
    assert added[twice].sum() / PEAK.sum() == pytest.approx(thickness**2 / 2, rel=0.25)


def test_measured_losses_repeat_the_spectrum():
    kernel = np.zeros((2, 140))
    kernel[0, [0, 50]] = 400, 100
    scattered, unchanged = instrument.with_losses(np.vstack([PEAK, PEAK]), kernel)
    assert scattered == pytest.approx((PEAK + 0.25 * np.roll(PEAK, 50))[0], abs=1e-9)
    assert unchanged == pytest.approx(PEAK[0], abs=1e-9)


def test_a_step_is_read_back_without_ringing_from_the_ends():
    step = curves.soft_step(ENERGY.astype(float) - 933, 1.5)[None]
    read = instrument.transformed(
        step, instrument.transfer(column(0), column(0))
    ) @ instrument.sampling(CHANNELS)
    assert read[0] == pytest.approx(curves.soft_step(CHANNELS - 933, 1.5), abs=2e-3)


@given(st.floats(0.6, 3), st.floats(0, 1), st.floats(-0.5, 2))
def test_a_line_has_unit_area_and_its_stated_width(width, tails, skew):
    x = np.arange(-1500, 1500, 0.01)
    line = curves.pseudo_voigt(x, width, tails, skew)
    above_half = x[line > line.max() / 2]
    assert line.sum() * 0.01 == pytest.approx(1, abs=0.005)
    assert np.ptp(above_half) == pytest.approx(width, abs=0.025)
    assert above_half[-1] == pytest.approx(-above_half[0] * (1 + skew), abs=0.04)


def test_rows_are_sampled_at_their_own_energies():
    rows = np.array([ENERGY, -2 * ENERGY], float)
    at = np.array([[900.0, 930.07], [955.55, 940.0]])
    expected = [[ENERGY[0], 930.07], [-1911.1, -1880]]
    assert curves.sample_rows(ENERGY.astype(float), rows, at) == pytest.approx(
        np.array(expected), abs=STEP / 100
    )


def test_overlapping_edges_lie_where_they_should():
    def peaks(curve):
        return CHANNELS[1:-1][(np.diff(np.sign(np.diff(curve[0]))) < 0) & (curve[0, 1:-1] > 0.1)]

    c = column
    praseodymium = overlaps.praseodymium(
        CHANNELS - c(930), c(2), c(0), c(20), c(0.6), c(0), c(0.5), c(0)
    )
    assert peaks(praseodymium) == pytest.approx([930, 945.9, 950], abs=0.1)
    assert peaks(overlaps.cerium(CHANNELS - c(883), c(32), c(5), c(5))) == pytest.approx(
        [933], abs=0.1
    )
    titanium = overlaps.titanium(CHANNELS - c(916), c(2), np.ones((1, 4)))
    assert peaks(titanium) == pytest.approx([920, 926.7, 931], abs=0.1)
