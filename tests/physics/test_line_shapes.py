"""Each correction to FEFF, on bands whose answer is known."""

import numpy as np
import pytest

from cuvalence.physics.curves import gaussian, soft_step
from cuvalence.physics.instrument import CONTINUUM, ENERGY, STEP
from cuvalence.physics.line_shapes import (
    ABOVE_FERMI,
    KNOTS,
    LIFETIME,
    PARAMETERS,
    LineShape,
    absorption,
    bands,
)

BARE = soft_step(ABOVE_FERMI, LIFETIME)
WITH_BUMP = BARE + 0.5 * gaussian(ABOVE_FERMI - 12, 2.0)
NEUTRAL = dict.fromkeys(PARAMETERS, 0.0) | {
    "onset": 933.0,
    "line_width": 1.0,
    "satellite_width": 1.0,
    "stretch": 1.0,
    "fine_structure": 1.0,
    "drain_reach": 3.0,
    "split": 20.0,
    "l2_weight": 0.5,
    "l2_line_weight": 0.4,
}
L3_STEP = 2 / 3


def spectrum(feff=BARE, ripple=0.0, polarisation=1.0, **changes):
    row = np.array([[*(NEUTRAL | changes).values(), *np.broadcast_to(ripple, len(KNOTS))]])
    return absorption(feff[None], LineShape.from_rows(row), polarisation)[0]


def at(energy, curve):
    return np.interp(energy, ENERGY, curve)


def area(curve, low, high):
    return curve[(low < ENERGY) & (high > ENERGY)].sum() * STEP


def peak_between(curve, low, high):
    inside = (low < ENERGY) & (high > ENERGY)
    return np.average(ENERGY[inside], weights=np.maximum(curve[inside], 0) ** 4)


def test_bare_bands_give_two_steps_in_the_ratio_of_the_edges():
    curve = spectrum(onset=932.0, continuum_start=1.0)
    assert curve[CONTINUUM].mean() == pytest.approx(1)
    assert at([922, 933, 943, 953], curve) == pytest.approx([0, 1 / 3, 2 / 3, 5 / 6], abs=0.015)


def test_lines_have_their_area_at_both_edges():
    lines = spectrum(line_area=9.0, onset=931.2, split=19.8) - spectrum(onset=931.2, split=19.8)
    assert [peak_between(lines, 925, 940), peak_between(lines, 945, 960)] == pytest.approx(
        [931.2, 951], abs=0.02
    )
    assert [area(lines, 925, 940), area(lines, 945, 960)] == pytest.approx([6, 2.4], rel=0.03)


def test_a_satellite_lies_at_its_distance_from_the_onset():
    added = spectrum(satellite_area=1.5, satellite_position=4.0) - spectrum()
    assert peak_between(added, 925, 950) == pytest.approx(937, abs=0.05)
    assert area(added, 925, 950) == pytest.approx(1.5 * L3_STEP, rel=0.05)


def test_polarisation_scales_the_lines_alone():
    powder, in_plane = (spectrum(line_area=9.0, polarisation=p) - spectrum() for p in (1.0, 1.5))
    assert in_plane == pytest.approx(1.5 * powder, abs=0.02)


@pytest.mark.parametrize(
    ("change", "position"), [({}, 945), ({"stretch": 1.1}, 946.2), ({"gap": 2.0}, 947)]
)
def test_stretch_and_gap_move_the_bands(change, position):
    structure = spectrum(WITH_BUMP, **change) - spectrum(**change)
    assert peak_between(structure, 938, 952) == pytest.approx(position, abs=0.05)


def test_damping_and_broadening_lower_the_fine_structure():
    def height(**change):
        curve = spectrum(WITH_BUMP, **change)
        return at(945, curve) / at(939, curve) - 1

    assert height() == pytest.approx(0.5, abs=0.03)
    assert height(fine_structure=0.4) == pytest.approx(0.2, abs=0.03)
    assert height(phonon_width=2.0) == pytest.approx(0.5 / 2**0.5, abs=0.03)
    assert height(excess_lifetime=0.3) > 1.1 * height()


def test_drain_rise_and_ripple_scale_the_continuum():
    def ratio(energy, **change):
        changed, plain = spectrum(**change), spectrum()
        return at(energy, changed) / at(energy, plain) / (at(948, changed) / at(948, plain))

    assert ratio(936, drain=0.5) == pytest.approx(1 - 0.5 / np.e, abs=0.01)
    assert ratio(939, rise=0.3) == pytest.approx(1.06 / 1.15, abs=0.01)
    assert ratio(941, ripple=0.2 * (KNOTS == 8)) == pytest.approx(1.2, abs=0.02)


def test_feffs_own_white_line_is_cut_off_only_for_a_d_hole():
    above_fermi = np.arange(-10, 45, 0.1)
    l3 = np.where(
        above_fermi < -2.5, np.nan, soft_step(above_fermi, 0.6) + 5 * gaussian(above_fermi, 1.0)
    )
    assert bands(above_fermi, l3, has_d_hole=False).max() > 5
    assert bands(above_fermi, l3, has_d_hole=True).max() < 1
