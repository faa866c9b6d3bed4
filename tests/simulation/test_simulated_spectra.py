"""Spectra and rankings from the corpus's real FEFF output."""

from dataclasses import replace

import numpy as np
import pytest
from crystals import ROOT

import cuvalence
from cuvalence.lab.corpus import shards, spectra
from cuvalence.lab.simulation import comparison, figures, inputs
from cuvalence.lab.simulation.compound import make_compound
from cuvalence.lab.simulation.spectrum import ENERGY, Conditions, simulate

IDS = {
    "Cu": "mp-30",
    "Cu2O": "mp-361",
    "CuO": "CuO-tenorite",
    "Cu4O3": "mp-1478",
    "CuS": "mp-504",
    "LaCuSO": "mp-6088",
    "LaCuSeO": "mp-552488",
    "YBa2Cu3O7": "mp-20674",
    "YBa2Cu3O6": "mp-22215",
}


@pytest.fixture(scope="module")
def assumptions():
    return inputs.shipped_assumptions()


@pytest.fixture(scope="module")
def named():
    by_id = {e.material.material_id: e for e in shards.read_entries(shards.shards(ROOT / "corpus"))}
    renamed = [changed(by_id[IDS[name]], material_id=name) for name in IDS]
    return dict(zip(IDS, spectra.checked(renamed), strict=True))


def changed(entry, **fields):
    return replace(entry, material=replace(entry.material, **fields))


def polymorph(entry):
    """The same FEFF spectrum, but with bonds too long for the standard's own corrections."""
    longer = [replace(row, distances=row.distances * 1.08) for row in entry.neighbours]
    return replace(changed(entry, material_id="polymorph"), neighbours=longer)


def peak(curve):
    return ENERGY[np.nanargmax(curve)]


def ranked(named, assumptions, spectrum, names, calibrated=False):
    measurement = comparison.measurement_from(cuvalence.fit(*spectrum), calibrated, assumptions)
    return comparison.rank([make_compound(named[name]) for name in names], measurement, assumptions)


def noisy(named, assumptions, name, conditions, noise=0.02):
    curve = simulate(make_compound(named[name]), assumptions, conditions).absorption
    background = 3 - 0.01 * (ENERGY - 920)
    return ENERGY, 500 * (
        curve + background + np.random.default_rng(0).normal(0, noise, len(curve))
    )


@pytest.mark.parametrize(("name", "tabulated"), [("CuO", 931.2), ("Cu2O", 933.7)])
def test_the_white_line_is_where_it_is_measured_and_raw_feffs_is_not(
    named, assumptions, name, tabulated
):
    found = simulate(make_compound(named[name]), assumptions, Conditions())
    assert peak(found.absorption) == pytest.approx(tabulated, abs=0.3)
    assert peak(found.raw_feff) > tabulated + 1
    step = (ENERGY >= 962) & (ENERGY <= 966)
    assert found.absorption[step].mean() == pytest.approx(1, abs=0.02)
    assert found.raw_feff[step].mean() == pytest.approx(1, abs=0.2)


def test_the_band_is_narrower_for_a_calibrated_standard_than_for_its_polymorph(named, assumptions):
    own, other = (
        simulate(make_compound(entry), assumptions, Conditions())
        for entry in (named["Cu2O"], polymorph(named["Cu2O"]))
    )
    assert (own.compound.kinds.tolist(), other.compound.kinds.tolist()) == (
        ["Cu2O"],
        ["ionic Cu(I)"],
    )
    assert 0.02 < np.mean(own.high - own.low) < 0.7 * np.mean(other.high - other.low)


def test_a_small_cluster_of_copper_does_not_claim_the_standards_precision(named):
    assert make_compound(named["Cu"]).kinds == ["Cu"]
    assert make_compound(changed(named["Cu"], preset="fast")).kinds == ["alloy"]


def test_each_site_of_paramelaconite_has_its_own_state(named, assumptions):
    found = simulate(make_compound(named["Cu4O3"]), assumptions, Conditions(saturation=0.5))
    by_bonds = {n[-3:]: part for n, part in zip(found.site_names, found.site_parts, strict=True)}
    assert peak(by_bonds["4 O"]) < 932 < 933 < peak(by_bonds["2 O"])
    assert [part[-60] for part in found.site_parts] == pytest.approx([0.5, 0.5], abs=0.03)


def test_the_instrument_blurs_saturates_and_scatters(named, assumptions):
    plain, blurred, saturated, thick = (
        simulate(make_compound(named["CuO"]), assumptions, Conditions(**settings)).absorption
        for settings in ({}, {"resolution": 2}, {"saturation": 1}, {"thickness": 1})
    )
    assert blurred.max() < 0.7 * plain.max()
    assert blurred.sum() == pytest.approx(plain.sum(), rel=0.01)
    assert 1.5 < saturated.max() < 2  # mu (1 + s) / (1 + s mu) never reaches 1 + 1 / s
    assert thick[ENERGY > 955].mean() > 1.3 * plain[ENERGY > 955].mean()


@pytest.mark.parametrize(("name", "guess"), [("Cu", 0), ("LaCuSO", 1), ("Cu2O", 1), ("CuO", 2)])
def test_without_a_label_the_state_is_guessed_from_the_bonds_or_given(named, name, guess):
    unlabelled = changed(named[name], label=np.nan)
    guessed, given = make_compound(unlabelled), make_compound(unlabelled, 3.0)
    assert (guessed.state, "GUESSED" in guessed.state_origin) == (guess, True)
    assert given.kinds == ["Cu(III)"]


def test_a_failed_site_is_named_in_the_reports_figure(named, assumptions):
    first, second = named["CuS"].sites
    partly = replace(named["CuS"], sites=[first, replace(second, status="SCF did not converge")])
    wholly = replace(named["Cu"], sites=partly.sites[1:])
    drawn = figures.own_structure_figures([partly, wholly], assumptions)
    assert list(drawn) == ["CuS"]
    assert "MISSING" in drawn["CuS"].get_supxlabel()


def test_ranking_finds_the_structure_and_the_conditions(named, assumptions):
    spectrum = noisy(named, assumptions, "Cu2O", Conditions(offset=-1.1, resolution=1.2))
    ranking = ranked(named, assumptions, spectrum, ["CuO", "Cu", "Cu2O"])
    best = ranking.matches[0]
    assert ranking.verdict == "Of these candidates, the data favour Cu2O."
    assert (best.conditions.offset, best.conditions.resolution) == pytest.approx(
        (-1.1, 1.2), abs=0.25
    )
    assert [match.is_adequate for match in ranking.matches] == [True, False, False]


def test_a_vague_candidate_does_not_win_by_fitting_anything(named, assumptions):
    both = {"Cu2O": named["Cu2O"], "polymorph": polymorph(named["Cu2O"])}
    ranking = ranked(both, assumptions, noisy(named, assumptions, "Cu2O", Conditions()), both)
    assert list(map(ranking.verdict_on, ranking.matches)) == ["best", "disfavoured"]
    assert ranking.matches[0].compound.name == "Cu2O"


def test_alike_structures_cannot_be_told_apart(named, assumptions):
    spectrum = noisy(named, assumptions, "LaCuSO", Conditions(), noise=0.1)
    ranking = ranked(named, assumptions, spectrum, ["LaCuSO", "CuO", "LaCuSeO"])
    assert {match.compound.name for match in ranking.contenders} == {"LaCuSO", "LaCuSeO"}
    assert ranking.verdict.startswith("The data cannot tell")


def test_the_best_of_wrong_candidates_is_not_endorsed(named, assumptions):
    spectrum = noisy(named, assumptions, "CuO", Conditions())
    ranking = ranked(named, assumptions, spectrum, ["Cu", "Cu2O"], calibrated=True)
    assert ranking.verdict.startswith("No candidate fits")
    assert "best" not in map(ranking.verdict_on, ranking.matches)


def test_a_curve_without_an_edge_is_refused(named, assumptions):
    flat = np.random.default_rng(0).normal(100, 1, len(ENERGY))
    with pytest.raises(cuvalence.InputError, match="no Cu edge"):
        ranked(named, assumptions, (ENERGY, flat), ["Cu"])


@pytest.mark.parametrize(
    ("file", "truth"), [("pirx/Cu.txt", "Cu"), ("ybco/reduced.dat", "YBa2Cu3O6")]
)
def test_measured_spectra_favour_their_own_structure(named, assumptions, reference, file, truth):
    names = ["Cu", "Cu2O", "CuO", "YBa2Cu3O6", "YBa2Cu3O7"]
    ranking = ranked(named, assumptions, cuvalence.read(reference / file), names)
    assert [match.compound.name for match in ranking.contenders] == [truth]
