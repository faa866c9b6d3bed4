import csv
import json
import sys

import numpy as np
import pytest
from crystals import (
    COPPER,
    CUPRITE,
    DOES_NOT_CONVERGE,
    TENORITE,
    WRITES_A_STEP,
    decks_run,
    fake_feff,
    swapped,
)

import cuvalence
from cuvalence.cli.main import main
from cuvalence.models import shipped_model


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CUPRITE.to("cuprite.cif")
    return tmp_path


def simulate(folder, *arguments, code=WRITES_A_STEP):
    command = fake_feff(folder, code)
    return main(["simulate", *arguments, "--out", "out", "--feff-command", command])


def rows(path):
    with open(path, newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def write_measurement(formula):
    energy = np.arange(920, 968, 0.2)
    noise = np.random.default_rng(0).normal(0, 0.01, len(energy))
    curve = 2 + shipped_model().typical_edge(formula, energy) + noise
    np.savetxt("measured.txt", np.column_stack([energy, curve]))


def test_real_feff_gives_standards_and_a_ranking(folder, capsys):
    COPPER.to("copper.cif")
    write_measurement("Cu2O")
    arguments = ["copper.cif", "cuprite.cif", "--out", "out", "--compare", "measured.txt"]
    assert main(["simulate", *arguments]) == 0
    assert "the data favour cuprite" in capsys.readouterr().out
    assert [row["structure"] for row in rows("out/comparison.csv")] == ["cuprite", "copper"]
    assert len(list(folder.glob("out/*.png"))) == 3
    assert len(list(folder.glob("out/feff/*.h5"))) == 1  # Cu metal comes from the corpus
    assert any("simulated by FEFF" in row["notes"] for row in rows("out/cuprite.csv"))

    written = [float(row["absorption"]) for row in rows("out/cuprite.csv")]
    assert cuvalence.read("out/cuprite.csv").intensity == pytest.approx(np.array(written))
    standards = {"out/copper.csv": 0, "out/cuprite.csv": 1}
    found = cuvalence.predict(cuvalence.read("measured.txt"), standards=standards)
    assert found.oxidation_state == pytest.approx(1, abs=0.15)


def test_bad_structures_are_named_and_an_unlabelled_one_is_simulated(folder, capsys):
    swapped(CUPRITE, O="Sb").scale_lattice(200).to("odd{x}.cif")
    TENORITE.to("fails.cif")
    code = f"if 'CuO' in deck: {DOES_NOT_CONVERGE}\n{WRITES_A_STEP}"
    assert simulate(folder, "typo.cif", "fails.cif", "odd{x}.cif", code=code) == 1
    printed = capsys.readouterr()
    assert "typo.cif: unreadable: No such file" in printed.err
    assert "fails: no spectrum: SCF did not converge" in printed.err
    assert "GUESSED" in printed.out
    assert [path.name for path in folder.glob("out/*.csv")] == ["odd{x}.csv"]


def test_it_shares_the_workflows_cache_and_keeps_earlier_results(folder):
    (folder / "workflow/rules").mkdir(parents=True)
    (folder / "workflow/rules/simulate.smk").touch()
    assert [simulate(folder, "cuprite.cif", "--resolution", r) for r in "12"] == [0, 0]
    assert len(decks_run(folder)) == len(list(folder.glob("results/feff/sites/*.h5"))) == 1
    CUPRITE.copy().scale_lattice(79).to("cuprite.cif")
    simulate(folder, "cuprite.cif")
    assert {p.name for p in folder.glob("out/*.csv")} == {"cuprite.csv", "cuprite-earlier.csv"}


def test_an_id_cannot_lead_out_of_the_folder(folder):
    record = {"material_id": "../up", "structure": CUPRITE.as_dict()}
    (folder / "list.jsonl").write_text(json.dumps(record))
    assert simulate(folder, "list.jsonl") == 0
    assert [path.parent.name for path in folder.rglob("*up.csv")] == ["out"]


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"out/cuprite.csv": "my notes"}, [], "--overwrite"),
        ({"Cuprite.CIF": TENORITE.to(fmt="cif")}, ["Cuprite.CIF"], "two results"),
        ({}, ["--compare", "missing.csv"], "missing.csv"),
    ],
)
def test_mistakes_are_refused_before_feff_starts(folder, capsys, files, arguments, message):
    (folder / "out").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    assert simulate(folder, "cuprite.cif", *arguments) == 2
    assert message in capsys.readouterr().err
    assert not decks_run(folder)
    assert all((folder / name).read_text() == text for name, text in files.items())


def test_without_the_workflow_extra_the_remedy_is_named(folder, capsys, monkeypatch):
    monkeypatch.delitem(sys.modules, "cuvalence.cli.simulate_run", raising=False)
    monkeypatch.delitem(sys.modules, "cuvalence.lab.corpus.structures")
    monkeypatch.setitem(sys.modules, "spglib", None)
    assert simulate(folder, "cuprite.cif") == 2
    assert "`workflow` extra" in capsys.readouterr().err
