import json
import shlex
import sys
from dataclasses import replace

import numpy as np
import pytest
from conftest import ROOT
from pymatgen.core import Composition, Lattice, Structure

from cuvalence.lab.corpus import (
    decks,
    edges,
    feff,
    labels,
    plan,
    quality,
    shards,
    sites,
    structures,
)
from cuvalence.lab.corpus.common_phases import CommonPhase, read_common_phases
from cuvalence.lab.corpus.presets import PRESETS

CUPRITE = Structure.from_spacegroup(
    "Pn-3m", Lattice.cubic(4.2696), ["Cu", "O"], [[0.25] * 3, [0] * 3]
)
COPPER = Structure.from_spacegroup("Fm-3m", Lattice.cubic(3.615), ["Cu"], [[0, 0, 0]])
TENORITE = structures.read_structures([ROOT / "config/structures/CuO-tenorite.cif"])[0][
    0
].structure()


def swapped(structure, **elements):
    return structure.copy().replace_species(elements)


def candidate(structure, name="test", known=True):
    return structures.from_structure(structure, name, "user", known)


def command(tmp_path, code):
    (tmp_path / "feff.py").write_text(code)
    return shlex.join([sys.executable, str(tmp_path / "feff.py")])


@pytest.mark.parametrize(
    ("structure", "vetted", "materials_project"),
    [
        (COPPER, 0, 0),
        (CUPRITE, 1, 1),
        (TENORITE, 2, 2),
        (swapped(CUPRITE, O="Zn"), 0, np.nan),
        (swapped(TENORITE, O="Te").scale_lattice(170), 1, 1),
        (swapped(CUPRITE, O="F"), np.nan, np.nan),  # a salt that no valence explains is not Cu(0)
    ],
)
def test_labels(structure, vetted, materials_project):
    found = (
        labels.vetted_label(structure.composition, lambda: structure).state,
        labels.mp_label(structure),
    )
    assert found == pytest.approx((vetted, materials_project), nan_ok=True)


def test_charge_balance_and_ligand_holes():
    assert labels.balanced_states(Composition("CuFeO2")) == {1, 2}
    assert labels.balanced_states(Composition("KCuTeO6")) == set()
    holes = [labels.has_ligand_holes(Composition(f)) for f in ("CuS", "CuFeS2", "Cu2S", "CuInSe2")]
    assert holes == [True, True, False, False]


def test_bad_structures_are_named_and_the_others_go_on(tmp_path):
    CUPRITE.to(tmp_path / "good.cif")
    (tmp_path / "POSCAR").write_text(COPPER.to(fmt="poscar"))
    swapped(CUPRITE, Cu="Ag").to(tmp_path / "silver.cif")
    swapped(COPPER, Cu={"Cu": 0.7, "Zn": 0.3}).to(tmp_path / "brass.cif")
    (tmp_path / "broken.cif").write_text("data_x\n_cell_length_a five")
    (tmp_path / "more.jsonl").write_text(
        json.dumps({"material_id": "x", "structure": TENORITE.as_dict()}) + "\n{oops\n"
    )
    found, problems = structures.read_structures([tmp_path])
    assert sorted(c.composition.reduced_formula for c in found) == ["Cu", "Cu2O", "CuO"]
    causes = {name.rpartition("/")[2]: cause.split()[0] for name, cause in problems.items()}
    assert causes == {
        "silver.cif": "contains",
        "brass.cif": "disordered",
        "broken.cif": "unreadable:",
        "more.jsonl:2": "unreadable:",
    }


def test_plan_puts_common_phases_first_and_skips_finished_ones(tmp_path):
    named = {
        "rare": (COPPER, False),
        "seen": (swapped(CUPRITE, O="Zn"), True),
        "done": (TENORITE, True),
        "common": (CUPRITE, True),
    }
    candidates = [candidate(structure, name, known) for name, (structure, known) in named.items()]
    settings = {"preset": "fast", "batch_size": 5, "quotas": {"0": 1, "2": 5}, "max_sites": 2}
    made = plan.make_plan(
        candidates, {("done", "fast")}, {"common": CommonPhase("fine", 1)}, settings
    )
    assert [
        [(job.candidate.material_id, job.preset) for job in batch] for batch in made.batches
    ] == [[("common", "fine")], [("seen", "fast")]]
    plan.write_plan(tmp_path / "plan.h5", made, settings)
    assert plan.read_batch(tmp_path / "plan.h5", 1) == made.batches[1]


def test_paper_preset_writes_the_papers_cards_and_the_cells_composition(tmp_path):
    cards = decks.site_cards(CUPRITE, 0, PRESETS["paper"], retry=False)
    deck = (
        decks.write_deck(tmp_path, CUPRITE, 0, "L2", cards, PRESETS["paper"]) / "feff.inp"
    ).read_text()
    rows = [" ".join(line.split()) for line in deck.splitlines()]
    expected = [
        "COREHOLE NONE",
        "S02 0",
        "EXCHANGE 0 0.0 0.0 2",
        "SCF 7.0 0 100 0.2 3",
        "FMS 9.0 0",
        "XANES 4 0.04 0.1",
        "RPATH -1",
        "EDGE L2",
    ]
    assert set(expected) <= set(rows)
    assert sorted(row.split()[2:6] for row in rows if " -1 -1 " in row) == [
        ["Cu", "-1", "-1", "0.0001"],
        ["Cu", "-1", "-1", "4"],
        ["O", "-1", "-1", "2"],
    ]


def test_real_feff_gives_both_edges_once(tmp_path, monkeypatch):
    calculation = sites.Calculation("fast", compute_l2=True)
    (site,) = sites.compute_material(candidate(CUPRITE), calculation, tmp_path).sites
    assert (quality.gated(site).status, site.multiplicity) == ("ok", 4)
    assert site.l2_norm / site.l3_norm == pytest.approx(edges.L2_CROSS_SECTION, abs=0.01)
    assert 9.3 < site.d_count < 9.8
    derived = edges.with_l2(replace(site, l2_mu=np.empty(0)))
    assert derived.l2_energy == pytest.approx(site.l2_energy, abs=0.02)
    assert derived.l2_mu == pytest.approx(site.l2_mu, abs=0.06 * float(site.l2_mu.max()))
    monkeypatch.delattr(feff, "run")
    (again,) = sites.compute_material(candidate(CUPRITE, "renamed"), calculation, tmp_path).sites
    assert (again.material_id, again.l3_mu.tolist()) == ("renamed", site.l3_mu.tolist())


def test_failed_site_is_retried_gently_and_then_recorded(tmp_path):
    code = f"""
open({str(tmp_path / "seen")!r}, "a").writelines(x for x in open("feff.inp") if x.startswith("SCF"))
open("convergence.scf", "w").write("20 -5.0 0.3 0.9 0")
"""
    site = sites.compute_site(
        CUPRITE, 0, sites.Calculation("fast", command=command(tmp_path, code))
    )
    assert site.status == "SCF did not converge"
    assert [line.split()[4] for line in (tmp_path / "seen").read_text().splitlines()] == [
        "0.2",
        "0.05",
    ]


def test_time_limit_is_a_status_but_cancellation_is_not(tmp_path, monkeypatch):
    cancelled = sites.Calculation(
        "fast", command=command(tmp_path, "import os; os.kill(os.getpid(), 15)")
    )
    with pytest.raises(InterruptedError):
        sites.compute_material(candidate(CUPRITE), cancelled, tmp_path / "cache")
    assert not (tmp_path / "cache").exists()
    monkeypatch.setitem(PRESETS, "fast", replace(PRESETS["fast"], time_limit=0.2))
    slow = sites.Calculation("fast", command=command(tmp_path, "import time; time.sleep(60)"))
    assert "time limit" in sites.compute_site(CUPRITE, 0, slow).status


def test_site_average_weights_by_multiplicity():
    energy = np.linspace(930, 985, 50)

    def flat(height, multiplicity):
        curves = {
            "l3_energy": energy,
            "l3_mu": 0 * energy + height,
            "l2_energy": energy + 20,
            "l2_mu": 0 * energy + height,
        }
        return shards.Site("x", 0, multiplicity, "ok", "{}", 935.0, **curves)

    l3, l2 = edges.average_sites([flat(1, 3), flat(5, 1)])
    at = {x: np.searchsorted(edges.ABOVE_FERMI, x - 0.01) for x in (-6, 5, 30)}
    assert np.isnan(l3[at[-6]])
    assert (l3[at[5]], l2[at[30]], l2[at[5]]) == pytest.approx((2, 2, 2 * 0.5**10))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda s: {"l3_mu": s.l3_mu - 0.3}, "negative"),
        (lambda s: {"l3_mu": s.l3_mu * 3}, "continuum"),
        (lambda s: {"d_count": 7.0}, "d count"),
    ],
)
def test_quality_gate_gives_a_reason(entries, change, reason):
    site = next(e.sites[0] for e in entries if e.material.material_id == "mp-30")
    assert quality.gated(site).status == "ok"
    assert reason in quality.gated(replace(site, **change(site))).status


def test_shipped_corpus_is_small_and_holds_the_common_phases(material_spectra):
    assert sum(path.stat().st_size for path in shards.shards(ROOT / "corpus")) < 25e6
    assert set(read_common_phases(ROOT / "config/common_phases.tsv")) <= set(
        material_spectra["material_id"]
    )
    assert set(material_spectra["family"][material_spectra["label"] == 0]) == {"intermetallic"}


def test_feff9_output_is_read_and_edges_cannot_be_swapped(reference):
    l3 = feff.read_xmu(reference / "feff9/Cu_L3_xmu.dat", "L3")
    assert (l3.norm, l3.fermi) == (6.7454e-3, l3.energy[10])
    with pytest.raises(feff.FeffFailure, match="not an L3"):
        feff.read_xmu(reference / "feff9/Cu_L2_xmu.dat", "L3")
