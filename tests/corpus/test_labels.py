from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from crystals import COPPER, CUPRITE, ROOT, TENORITE, candidate, shipped, swapped
from hypothesis import given
from hypothesis import strategies as st
from pymatgen.core import Composition, Lattice, Structure

from cuvalence.lab.corpus import bonding, labels, shards, sites
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.lab.corpus.entries import Entry
from cuvalence.lab.corpus.neighbours import neighbours_of


def surroundings(structure):
    return neighbours_of(structure, candidate(structure).copper_sites(), "test")


def labelled(structure):
    material = sites.describe(replace(candidate(structure), mp_label=0), "fast")
    return labels.labelled(Entry(material, [], surroundings(structure))).material


def perovskite(a):
    positions = [[0.5] * 3, [0] * 3, [0.5, 0, 0]]
    return Structure.from_spacegroup("Pm-3m", Lattice.cubic(a), ["La", "Cu", "O"], positions)


@pytest.fixture(scope="module")
def corpus():
    found = shards.read_entries(shards.shards(ROOT / "corpus"))
    return {entry.material.material_id: entry for entry in found}


@pytest.mark.parametrize(
    ("structure", "label", "kind", "is_cuprate"),
    [
        (COPPER, 0, "metal", False),
        (swapped(CUPRITE, O="Zn"), 0, "metal", False),
        (CUPRITE, 1, "ionic", False),
        (swapped(TENORITE, O="Te").scale_lattice(170), 1, "covalent", False),
        (TENORITE, 2, "ionic", False),  # its squares share corners, but at 146 degrees
        (shipped("Nd1.75Ce0.25CuO4"), 1.75, "ionic", True),
        (shipped("La1.75Sr0.25CuO4"), 2.25, "ionic", True),
        (perovskite(3.85), 3, "ionic", False),  # octahedra have no plane to polarise
        (swapped(perovskite(3.85), La="Al"), np.nan, "ionic", False),
        (perovskite(4.4), np.nan, "ionic", False),  # too long for Cu(III)
        (swapped(CUPRITE, O="F"), np.nan, "ionic", False),  # no valence explains it
    ],
)
def test_label_and_bonding(structure, label, kind, is_cuprate):
    found = labelled(structure)
    assert found.label == pytest.approx(label, nan_ok=True)
    assert (found.bonding, found.is_cuprate) == (kind, is_cuprate)


def test_the_materials_projects_rule():
    found = [labels.mp_label(s) for s in (COPPER, CUPRITE, TENORITE, swapped(CUPRITE, O="Zn"))]
    assert found == pytest.approx([0, 1, 2, np.nan], nan_ok=True)


def test_neighbours_of_tenorite_are_the_published_ones():
    (site,) = surroundings(TENORITE)
    assert site.symbols.tolist() == ["O"] * 6 + ["Cu"] * 4
    assert site.distances[:6:2] == pytest.approx([1.951, 1.961, 2.784], abs=0.001)
    assert site.bridge_angles == pytest.approx([108.85] * 2 + [145.8] * 2 + [0] * 6, abs=0.1)
    assert bonding.bond_valence_sum([site]) == pytest.approx(2.0, abs=0.05)


@given(st.tuples(*[st.floats(-2, 2)] * 3), st.integers(1, 2))
def test_neighbours_do_not_depend_on_the_choice_of_cell(origin, repeats):
    moved = TENORITE * (repeats, 1, 1)
    moved.translate_sites(range(len(moved)), origin, to_unit_cell=False)
    (found,), (expected,) = neighbours_of(moved, {0: 1}, "test"), surroundings(TENORITE)
    assert found.distances == pytest.approx(expected.distances)
    assert found.bridge_angles == pytest.approx(expected.bridge_angles)


def test_charge_balance_and_ligand_holes():
    assert labels.balanced_states(Composition("CuFeO2")) == {1, 2}
    assert labels.balanced_states(Composition("NaCuO2")) == {3}
    assert labels.balanced_states(Composition("KCuTeO6")) == set()
    holes = [labels.has_ligand_holes(Composition(f)) for f in ("CuS", "CuFeS2", "Cu2S", "CuInSe2")]
    assert holes == [True, True, False, False]


@pytest.mark.parametrize("has_neighbours", [True, False])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mp-6088", ("LaCuSO", 1, "S", "covalent", False)),
        ("mp-20525", ("CuSO4", 2, "O", "ionic", False)),
        ("mp-510281", ("FeCuO2", 1, "O", "ionic", False)),
        ("mp-2258", ("Cu3Au", 0, "Au,Cu", "metal", False)),
        ("mp-20674", ("Ba2YCu3O7", 2.333, "O", "ionic", True)),
        ("mp-4541", ("NaCuO2", 3, "O", "ionic", False)),
    ],
)
def test_bonding_follows_the_ligands_or_else_the_formula(corpus, name, expected, has_neighbours):
    entry = corpus[name] if has_neighbours else replace(corpus[name], neighbours=[])
    m = labels.labelled(entry).material
    assert (m.formula, m.label, m.ligands, m.bonding, m.is_cuprate) == expected


def test_editing_a_rule_relabels_a_stored_material(corpus, monkeypatch):
    monkeypatch.setattr(labels, "CUPRIC_BOND_SUM", 0.5)
    delafossite = corpus["mp-510281"]
    assert (delafossite.material.label, labels.labelled(delafossite).material.label) == (1, 2)


def test_the_shipped_corpus_is_small_and_has_every_common_phase_and_state(corpus):
    assert sum(path.stat().st_size for path in shards.shards(ROOT / "corpus")) < 25e6
    assert all(len(entry.neighbours) == len(entry.sites) for entry in corpus.values())
    common = [corpus[name] for name in read_common_phases(ROOT / "config/common_phases.tsv")]
    assert all(entry.good_sites for entry in common)
    states = Counter(round(labels.labelled(entry).material.label) for entry in common)
    assert min(states[state] for state in range(4)) >= 5
