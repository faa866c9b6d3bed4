import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from command import column, measured, read_table, reduction, save_image, save_standards, stripes
from simulated import ENERGY, edge, low_loss, mixture, peak, power_law, save_csv

import cuvalence
from cuvalence.cli.main import main
from cuvalence.core.result import NUMBERS
from cuvalence.live.watch import Watch


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_standards()


def predict(words):
    return main(["predict", *shlex.split(words)])


def save_series(count=12, unit="s"):
    header = ",".join(["energy", *(f"{30 * scan} {unit}" for scan in range(count))])
    save_csv("series.csv", ENERGY, *measured(reduction(count)), header=header)
    return reduction(count) @ range(3)


def test_table_has_the_numbers_of_the_api_and_says_what_made_them():
    assert predict("Cu2O.csv --out out.csv --elements Cu,O --shift 0,5 --calibrated") == 0
    (row,) = read_table()
    result = cuvalence.predict(cuvalence.read("Cu2O.csv"), elements="O", shift=0.5, calibrated=True)
    assert {name: float(row[name]) for name in NUMBERS} == pytest.approx(
        {name: getattr(result, name).item() for name in NUMBERS}, abs=1e-4
    )
    assert (row["version"], row["model"]) == (result.provenance.version, result.provenance.model)
    assert json.loads(row["options"]) == {"elements": "Cu,O", "shift": 0.5, "calibrated": True}
    assert "energies shifted by +0.5 eV" in row["notes"]
    assert row["closest"].startswith("Cu2O (")


def test_bad_files_get_their_rows_and_the_others_are_done(capsys):
    save_csv("flat.csv", ENERGY, power_law())
    assert predict("missing.csv CuO.csv flat.csv --out out.csv") == 1
    missing, good, flat = read_table()
    assert (missing["oxidation_state"], flat["cu2"], flat["status"]) == ("", "", "no Cu edge")
    assert "no such file" in missing["status"].lower()
    assert (good["status"], round(float(good["oxidation_state"]))) == ("ok", 2)
    header, *lines = capsys.readouterr().out.splitlines()
    assert lines[1][header.index("state") :].startswith(f"{float(good['oxidation_state']):.2f}")
    assert lines[2].split(maxsplit=1) == ["flat.csv", "no Cu edge"]


def test_one_refused_spectrum_is_a_sentence_and_not_a_table(capsys):
    save_csv("flat.csv", ENERGY, power_law())
    assert predict("flat.csv") == 1
    assert capsys.readouterr().out.splitlines()[0] == "flat.csv: no Cu edge"


def test_folders_run_in_natural_order_and_pass_over_earlier_results():
    Path("scans").mkdir()
    for number in (10, 2):
        save_csv(f"scans/s{number}.csv", ENERGY, measured([1, 0, 0]))
    Path("scans/photo.jpg").write_text("not data")
    outputs = "--out scans/out.json --curves scans/c.csv --methods scans/m.txt --plot scans"
    assert [predict(f"scans {outputs}") for _ in range(2)] == [0, 0]
    files = [Path(row["file"]).name for row in json.loads(Path("scans/out.json").read_text())]
    assert files == ["s2.csv", "s10.csv"]


def test_curves_add_up_to_the_data_of_the_file():
    assert predict("Cu2O.csv CuO.csv --curves c.csv") == 0
    parts = [column(name, "c.csv") for name in ("background", "cu0", "cu1", "cu2", "cu3")]
    data, fit, residual = (column(name, "c.csv") for name in ("data", "fit", "residual"))
    assert sum(parts) == pytest.approx(fit, abs=1e-5)
    assert fit + residual == pytest.approx(data, abs=1e-5)
    is_cupric = np.array([row["file"] == "CuO.csv" for row in read_table("c.csv")])
    original = np.interp(column("energy_eV", "c.csv"), ENERGY, measured(np.eye(3))[2])
    assert data[is_cupric] == pytest.approx(original[is_cupric], abs=1e-4)
    assert parts[3][is_cupric].sum() > 5 * parts[2][is_cupric].sum()


def test_a_series_has_its_axis_drift_and_references():
    truth = save_series()
    assert predict("series.csv --series --out out.csv --references refs.csv --plot s.svg") == 0
    assert column("time_s").tolist() == list(range(0, 360, 30))
    assert column("oxidation_state") == pytest.approx(truth, abs=0.15)
    assert column("drift") == pytest.approx(0, abs=0.1)
    assert (column("random_error") < column("high") - column("low")).all()
    states = column("oxidation_state", "refs.csv")
    assert (states.min(), states.max()) == pytest.approx((0, 2), abs=0.2)
    assert ">Time (s)<" in Path("s.svg").read_text(encoding="utf-8")


def test_negative_potentials_are_numbers_and_a_sheet_overrides_them():
    save_csv("cv.csv", ENERGY, *measured(reduction(3)), header="eV,0.2 V,-0.392 V,-600 mV")
    assert predict("cv.csv --out out.csv") == 0
    assert column("potential_V").tolist() == [0.2, -0.392, -0.6]
    Path("log.txt").write_text("scan;Temperature (°C)\n0.2 V;25,5\n-600 mV;300\n", "utf-8")
    assert predict("cv.csv --axis log.txt --out out.csv") == 0
    assert column("temperature_C") == pytest.approx([25.5, np.nan, 300], nan_ok=True)


@pytest.mark.parametrize(
    "words",
    [
        "mix.csv --standards Cu.csv Cu2O.csv CuO.csv",
        "--standards Cu.csv Cu2O.csv CuO.csv mix.csv",
        "mix.csv --standards CuO.csv=2 Cu.csv=0",
        "--standards CuO.csv=2 Cu.csv=0,0 mix.csv",
    ],
)
def test_standards_in_each_form(words):
    save_csv("mix.csv", ENERGY, measured([0.6, 0, 0.4], seed=1))
    assert predict(f"{words} --out out.csv") == 0
    assert (column("cu0")[0], column("cu2")[0]) == pytest.approx((0.6, 0.4), abs=0.05)
    assert "CuO.csv=2" in json.loads(read_table()[0]["options"])["standards"]


def test_the_terminal_marks_a_spectrum_that_the_standards_do_not_explain(capsys):
    save_csv("oxide.csv", ENERGY, measured([0, 0, 1], seed=1))
    assert predict("Cu.csv oxide.csv --standards CuO.csv=2") == 0
    _, metal, oxide, *_ = capsys.readouterr().out.splitlines()
    assert ("ok, alone" in metal, "ok, alone" in oxide) == (True, False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("Cu.csv --standards Cu.csv CuO.csv", "give three standards"),
        ("Cu.csv --standards Cu.csv=0 Cu2O.csv", "Cu2O.csv has no state"),
        ("Cu.csv --standards Cu.csv CuO.csv=2", "Cu.csv has no state"),
        ("Cu.csv --standards Cu.csv=metal", "'metal' is not a state"),
        ("Cu.csv --standards Cu.csv=0 CuO.csv=7", "from 0 to 3"),
        ("Cu.csv --standards Cu.csv=0 lost.csv=2", "lost.csv: "),
        ("Cu.csv --blank lost.csv", "lost.csv: "),
        ("Cu.csv --axis lost.csv", "lost.csv: "),
        ("Cu.csv --references r.csv", "needs --series"),
        ("Cu.csv --curves t.xlsx", "end the name in .csv or .json"),
        ("Cu.csv --curves out.csv", "the same name"),
        ("Cu.csv --plot Cu2O.csv/pictures", "Cu2O.csv: is a file"),
        ("Cu.csv --model Cu.csv", "not a readable HDF5"),
        ("--series", "at least one file"),
    ],
)
def test_a_mistaken_command_says_why_and_writes_nothing(words, message, capsys):
    assert predict(f"{words} --out out.csv") == 2
    assert message in capsys.readouterr().err
    assert not Path("out.csv").exists()


def test_blank_is_subtracted_and_not_itself_predicted():
    Path("run").mkdir()
    window = 3 * peak(ENERGY, 931.2, 1.5)  # where Cu(II) has its line
    save_csv("run/cell.csv", ENERGY, window + power_law())
    save_csv("run/metal.csv", ENERGY, window + measured([1, 0, 0]))
    assert predict("run --blank run/cell.csv --out out.csv") == 0
    assert column("cu2") == pytest.approx([0], abs=0.05)


def test_a_shift_may_be_pasted_with_a_typographic_minus():
    assert predict("Cu2O.csv --out out.csv --shift −0,5") == 0
    assert json.loads(read_table()[0]["options"])["shift"] == -0.5


def test_shift_and_low_loss_options():
    loss = np.arange(-20, 60, 0.25)
    save_csv("off.csv", ENERGY + 8, edge("CuO"))
    save_csv("low.csv", loss, low_loss(loss, 0, offset=8))
    assert predict("off.csv") == 1
    assert predict("off.csv --shift -8") == 0
    assert predict("off.csv --low-loss low.csv") == 0


def test_users_text_stays_text(capsys):
    save_csv("=$x^$.csv", ENERGY, *measured(np.eye(3)[:2]), header="eV,@SUM(A1),\x1b[31m../<red>")
    assert predict("'=$x^$.csv' --out out.csv --plot plots --format png,svg") == 0
    assert (read_table()[0]["file"], read_table()[0]["spectrum"]) == ("'=$x^$.csv", "'@SUM(A1)")
    assert "\x1b" not in capsys.readouterr().out
    assert len(list(Path("plots").glob("*.png"))) == 3  # two spectra, and both together
    together = next(Path("plots").glob("*series.svg")).read_text(encoding="utf-8")
    assert ">=$x^$.csv<" in together
    assert "../&lt;red&gt;" in together


def test_a_picture_never_asks_the_model_again(monkeypatch):
    model, calls = type(cuvalence.load_model()), []
    assess = model.assess
    monkeypatch.setattr(model, "assess", lambda *given: calls.append(1) or assess(*given))
    predict("CuO.csv")
    without = len(calls)
    predict("CuO.csv --plot fig.pdf")
    assert len(calls) == 2 * without
    assert Path("fig.pdf").read_bytes().startswith(b"%PDF")


def test_a_spectrum_image_is_summarised_on_the_terminal_and_whole_in_the_table(capsys):
    save_image(Path("image.hspy"), stripes()[0])
    assert predict("image.hspy --out out.csv") == 1
    printed = capsys.readouterr().out
    assert "16 x 6 pixels" in printed
    assert "72 pixels: ok" in printed
    assert len(printed.splitlines()) < 12
    assert column("oxidation_state") == pytest.approx(stripes()[1].ravel(), abs=0.3, nan_ok=True)


def test_a_long_table_is_sampled_but_keeps_its_refusals(capsys):
    spectra = measured(reduction(60), noise=0.1)
    spectra[7] = power_law()
    header = ",".join(["energy", *(f"{scan} s" for scan in range(60))])
    save_csv("long.csv", ENERGY, *spectra, header=header)
    predict("long.csv --out out.csv")
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 35
    assert [line for line in lines if "[7 s]" in line and "no Cu edge" in line]
    assert [line for line in lines if "[59 s]" in line]


def test_methods_name_the_choices_and_a_command_that_repeats_the_run():
    save_csv("-my scan.csv", ENERGY + 1, measured([0, 1, 0]))
    words = "--shift -1 --elements Cu2O --standards Cu.csv Cu2O.csv CuO.csv"
    assert predict(f"'./-my scan.csv' {words} --methods m.txt --out first.csv") == 0
    text = Path("m.txt").read_text(encoding="utf-8")
    for part in (read_table("first.csv")[0]["model"], "Cu2O (state 1)", "Cu, O", "doi:10.1038"):
        assert part in text
    again = text.split("To repeat the run: cuvalence predict ")[1].splitlines()[0]
    assert predict(f"{again} --out out.csv") == 0
    assert read_table() == read_table("first.csv")


def test_forest_gives_tree_statistics_and_a_correction(forest_file, capsys):
    fractions = reduction(9)
    save_csv("mix.csv", ENERGY, *mixture(fractions), header="")
    common = f"mix.csv --model {shlex.quote(str(forest_file))}"
    assert predict(f"{common} --out out.json --plot plots") == 0
    assert "5-95% of trees" in capsys.readouterr().out
    rows = json.loads(Path("out.json").read_text())
    assert rows[0]["oxidation_state"] == pytest.approx(np.mean(rows[0]["trees"]), abs=1e-3)
    assert rows[0]["median"] == pytest.approx(np.median(rows[0]["trees"]), abs=1e-3)
    predict(f"{common} --standards Cu.csv Cu2O.csv CuO.csv --out out.csv")
    raw, corrected = (
        np.sqrt(np.nanmean(np.square(states - fractions @ range(3))))
        for states in ([row["oxidation_state"] for row in rows], column("corrected"))
    )
    assert corrected < raw


def test_watch_keeps_the_table_up_to_date_until_interrupted(monkeypatch, capsys):
    Path("run").mkdir()
    seen = []

    def updates(watch):
        for name in ("Cu.csv", "CuO.csv"):
            Path(name).rename(f"run/{name}")
            while not (update := watch.poll()):
                pass
            yield update
            seen.append(column("oxidation_state").round().tolist())
        raise KeyboardInterrupt

    monkeypatch.setattr(Watch, "updates", updates)
    assert predict("run --watch --out out.csv --plot all.png") == 0
    assert seen == [[0], [0, 2]]
    assert capsys.readouterr().out.count("90% interval") == 1
    assert Path("all.png").exists()


@pytest.mark.parametrize("command", ["predict", "map", "demo"])
def test_the_reference_names_every_option(command, capsys):
    page = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"--[a-z0-9-]+", capsys.readouterr().out)) - {"--help"}
    assert "--format" in options
    assert options <= set(re.findall(r"--[a-z0-9-]+", page))
