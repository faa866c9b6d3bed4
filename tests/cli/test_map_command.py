import shlex
from pathlib import Path

import hyperspy.api as hs
import numpy as np
import pytest
from command import column, read_table, save_image, save_standards, stripes
from simulated import ENERGY, peak, save_csv

import cuvalence
from cuvalence import storage
from cuvalence.analysis.folders import files_in
from cuvalence.cli.main import main
from cuvalence.core.result import NUMBERS
from cuvalence.maps.mapping import map_spectrum
from cuvalence.maps.regions import Region, Shapes


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(words):
    return main(shlex.split(words))


def test_every_export_holds_the_librarys_map_in_its_orientation_and_scale():
    counts, truth = stripes()
    save_image(Path("a.hspy"), counts)
    assert run("map a.hspy --out out --elements Cu,O --calibrated") == 0
    result = map_spectrum(cuvalence.read("a.hspy"), "Cu,O", calibrated=True).prediction
    assert result.oxidation_state == pytest.approx(truth, abs=0.2, nan_ok=True)
    stored = storage.read("out/maps.h5", "maps")
    for name in (*NUMBERS, "drift", "random_error"):
        assert stored[name] == pytest.approx(getattr(result, name), abs=1e-5, nan_ok=True)
    assert stored["references"] == pytest.approx(result.references.curves, abs=1e-5)
    assert (stored.settings["calibrated"], stored.settings["elements"]) == (True, "Cu,O")
    assert stored.settings["model"] == result.provenance.model
    for kind, scales, units in (("hspy", (0.25, 0.5), "nm"), ("tif", (0.25e-3, 0.5e-3), "µm")):
        signal = hs.load(f"out/cu1.{kind}")
        assert np.array_equal(signal.data, stored["cu1"], equal_nan=True)
        assert [axis.scale for axis in signal.axes_manager.signal_axes] == pytest.approx(scales)
        assert {axis.units for axis in signal.axes_manager.signal_axes} == {units}
    assert {row["reference"] for row in read_table("out/references.csv")} == set(
        result.references.names
    )
    assert (
        "cuvalence map a.hspy --elements Cu,O --calibrated" in Path("out/methods.txt").read_text()
    )


def test_earlier_maps_are_replaced_only_on_request_and_leave_nothing_stale(capsys):
    save_image(Path("a.hspy"), stripes()[0])
    assert run("map a.hspy --out out --format pdf,svg") == 0
    assert run("map a.hspy --out out") == 2
    assert "--overwrite" in capsys.readouterr().err
    with open("out/overview.svg", "a") as file:
        file.write("<!-- annotated -->")
    assert run("map a.hspy --out out --overwrite") == 0
    assert sorted(path.suffix for path in Path("out").glob("overview.*")) == [".png", ".svg"]
    Path("a.hspy").replace("out/signal.hspy")
    assert run("map out/signal.hspy --out out --overwrite") == 2
    assert "would replace this input" in capsys.readouterr().err


def test_a_line_scan_with_standards_given_first():
    counts, truth = stripes(1, 24)
    save_image(Path("line.hspy"), counts[0])
    save_standards()
    assert run("map --standards Cu.csv Cu2O.csv CuO.csv lin?.hspy --out out --format svg") == 0
    states = hs.load("out/oxidation_state.hspy").data
    assert states == pytest.approx(truth[0], abs=0.15, nan_ok=True)
    picture = Path("out/overview.svg").read_text(encoding="utf-8")
    assert ">y (nm)<" in picture
    assert "Cu₂O" in picture


def test_a_blank_is_taken_from_every_pixel_and_the_methods_say_so():
    counts, truth = stripes()
    support = 6000 * peak(ENERGY, 931.2, 1.5)  # where Cu(II) has its line
    save_image(Path("a.hspy"), counts + support)
    save_csv("support.csv", ENERGY, support)
    assert run("map a.hspy --out out --blank support.csv --average 1") == 0
    states = storage.read("out/maps.h5")["oxidation_state"]
    assert states == pytest.approx(truth, abs=0.2, nan_ok=True)
    assert "--blank support.csv --average 1" in Path("out/methods.txt").read_text()


def test_a_map_without_copper_fails_but_still_shows_why(capsys):
    save_image(Path("film.hspy"), stripes(8, 32)[0][:, :8])
    assert run("map film.hspy --out out") == 1
    assert "64 pixels: no Cu edge" in capsys.readouterr().out
    assert Path("out/overview.png").exists()


def test_demo_labels_its_data_as_simulated_and_they_can_be_read():
    assert run("demo --out demo") == 0
    assert storage.read("demo/maps.h5").settings["simulated"]
    assert "simulated_particle.hspy" in Path("demo/methods.txt").read_text()
    assert hs.load("demo/simulated_particle.hspy").axes_manager.navigation_shape == (128, 96)
    assert run("predict demo/simulated_series.csv --out out.csv") == 0
    assert column("time_s")[:2].tolist() == [0, 30]
    assert run("demo --out demo") == 2


def test_saved_regions_are_fitted_and_do_not_outlive_their_map(capsys):
    save_image(Path("a.hspy"), stripes()[0])
    shapes = Shapes((6, 16), (Region("../Cu2O", ((8, 0), (12, 0), (12, 6), (8, 6))),))
    Path("regions.json").write_bytes(shapes.encoded())
    assert run("map a.hspy --out out --regions regions.json") == 0
    assert column("cu1", "out/regions.csv") == pytest.approx([1], abs=0.1)
    (state,) = column("oxidation_state", "out/regions.csv")
    assert f"../Cu2O: Oxidation state {state:.2f}" in capsys.readouterr().out
    assert {"regions.png", "region_1.png"} <= {path.name for path in Path("out").iterdir()}
    assert files_in(["out"]) == [Path("out")]  # none of it passes for data
    assert run("map a.hspy --out out --overwrite") == 0
    assert not list(Path("out").glob("region*"))
