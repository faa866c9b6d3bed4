import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from simulated import ENERGY, edge, low_loss, mixture, power_law, save_csv

from cuvalence.cli.main import main
from cuvalence.models.correction import ternary_fractions


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for formula in ("Cu", "Cu2O", "CuO"):
        save_csv(f"{formula}.csv", ENERGY, edge(formula))


def table(path="out.csv"):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_bad_files_get_their_rows_and_the_others_are_done(capsys):
    save_csv("flat.csv", ENERGY, power_law())
    assert main(["predict", "missing.csv", "CuO.csv", "flat.csv", "--out", "out.csv"]) == 1
    missing, good, flat = table()
    assert (missing["oxidation_state"], flat["cu2"], flat["status"]) == ("", "", "no Cu edge")
    assert "No such file" in missing["status"]
    assert (good["status"], round(float(good["oxidation_state"]))) == ("ok", 2)
    assert "background removed" in capsys.readouterr().out


def test_folders_run_in_natural_order_and_skip_earlier_tables():
    Path("scans").mkdir()
    for number in (10, 2):
        save_csv(f"scans/s{number}.csv", ENERGY, edge("Cu"))
    Path("scans/photo.jpg").write_text("not data")
    for _ in range(2):
        assert main(["predict", "scans", "--out", "scans/out.json"]) == 0
    assert [row["file"] for row in json.loads(Path("scans/out.json").read_text())] == [
        "scans/s2.csv",
        "scans/s10.csv",
    ]


def test_out_never_replaces_data(capsys):
    before = Path("Cu.csv").read_bytes()
    assert main(["predict", "--out", "Cu.csv", "CuO.csv"]) == 2
    assert Path("Cu.csv").read_bytes() == before
    assert "not a cuvalence table" in capsys.readouterr().err


def test_users_text_stays_text(capsys):
    save_csv("=$x^$.csv", ENERGY, edge("Cu"), edge("CuO"), header="eV,@SUM(A1),\x1b[31m../red")
    assert main(["predict", "=$x^$.csv", "--out", "out.csv", "--plot", "plots"]) == 0
    assert (table()[0]["file"], table()[0]["spectrum"]) == ("'=$x^$.csv", "'@SUM(A1)")
    assert "\x1b" not in capsys.readouterr().out
    assert len(list(Path("plots").glob("*.png"))) == 3  # two spectra and their series


def test_shift_and_low_loss_options():
    loss = np.arange(-20, 60, 0.25)
    save_csv("off.csv", ENERGY + 8, edge("CuO"))
    save_csv("low.csv", loss, low_loss(loss, 0, offset=8))
    assert main(["predict", "off.csv"]) == 1
    assert main(["predict", "off.csv", "--shift", "-8"]) == 0
    assert main(["predict", "off.csv", "--low-loss", "low.csv"]) == 0


def test_forest_gives_tree_statistics_and_a_correction(forest_file, capsys):
    fractions = ternary_fractions(6)
    save_csv("mix.csv", ENERGY, *mixture(fractions), header="")
    common = ["predict", "mix.csv", "--model", str(forest_file), "--standards"]
    assert main([*common, "Cu.csv", "Cu2O.csv", "CuO.csv", "--out", "out.json"]) == 0
    rows = json.loads(Path("out.json").read_text())
    row = rows[0]
    assert row["oxidation_state"] == pytest.approx(np.mean(row["trees"]), abs=1e-3)
    assert row["median"] == pytest.approx(np.median(row["trees"]), abs=1e-3)
    raw, corrected = (
        np.linalg.norm([r[key] for r in rows] - fractions @ range(3))
        for key in ("oxidation_state", "corrected")
    )
    assert corrected < 0.9 * raw
    assert main(["predict", "Cu.csv", "--model", str(forest_file), "--plot", "plots"]) == 0
    assert main([*common, "CuO.csv", "Cu2O.csv", "Cu.csv"]) == 2
    assert "in that order" in capsys.readouterr().err


def test_a_pickle_is_not_a_model(capsys):
    Path("model.pkl").write_bytes(b"\x80\x04N.")
    assert main(["predict", "Cu.csv", "--model", "model.pkl"]) == 2
    assert "not a readable HDF5" in capsys.readouterr().err


def test_predicting_imports_nothing_heavy():
    code = "from cuvalence.cli.main import *; main(['predict', 'Cu.csv']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "matplotlib", "pymatgen", "dask", "hyperspy"}


def test_init_lays_out_a_study_that_needs_no_feff():
    import yaml

    assert main(["init", "study"]) == 0
    assert yaml.safe_load(Path("study/config/config.yaml").read_text())["structures"] == []
    assert list(Path("study/corpus").glob("shard-*.h5"))
    assert main(["init", "study"]) == 2
