import os
from pathlib import Path

import numpy as np
import pytest
from command import measured, reduction, save_image, save_standards, stripes
from simulated import ENERGY, power_law, save_csv

import cuvalence
from cuvalence.analysis import batch, files
from cuvalence.analysis.batch import SpectrumImage, predict_files, read_file
from cuvalence.analysis.folders import files_in
from cuvalence.analysis.settings import Settings
from cuvalence.core.progress import reporting_to


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("930,1\n")


def found(*paths):
    return [path.as_posix() for path in files_in(paths)]


def test_each_file_of_a_batch_gets_the_answer_and_notes_that_it_gets_alone():
    spiked = measured([0, 1, 0])
    spiked[250] += 40
    spectra = [measured([1, 0, 0]), spiked, 1e-20 * measured([0, 0, 1]), power_law()]
    spectra.append(np.interp(ENERGY - 9, ENERGY, measured([0, 0, 1])))
    paths = [save_csv(f"{number}.csv", ENERGY, s) for number, s in enumerate(spectra)]
    rows = predict_files(paths).rows
    for path, row in zip(paths, rows, strict=True):
        alone = cuvalence.predict(cuvalence.read(path))
        assert (row.result.status, row.result.notes) == (alone.status, alone.notes)
        assert row.result.fractions == pytest.approx(alone.fractions, abs=0.01, nan_ok=True)
    assert ["spike" in " ".join(row.result.notes) for row in rows] == [0, 1, 0, 0, 0]
    assert "try --shift" in str(rows[4].result.status)


def test_files_on_one_axis_share_a_call_of_the_model(monkeypatch):
    paths = [save_csv(f"{n}.csv", ENERGY, s) for n, s in enumerate(measured(reduction(6)))]
    model, calls = type(cuvalence.load_model()), []
    assess = model.assess
    monkeypatch.setattr(model, "assess", lambda *given: calls.append(1) or assess(*given))
    assert (predict_files(paths).column("status") == "ok").all()
    assert len(calls) == 1


@pytest.mark.parametrize(("module", "step"), [(files, "read_all"), (batch, "analyse")])
def test_a_file_that_crashes_a_step_loses_only_its_own_row(module, step, monkeypatch):
    save_standards()
    save_csv("bad.csv", ENERGY[1:], measured([1, 0, 0])[1:])
    real = getattr(module, step)

    def crashing(subject, *others, **keywords):
        is_file = isinstance(subject, Path)
        if subject.stem == "bad" if is_file else any(s.energy[0] > ENERGY[0] for s in subject):
            raise MemoryError
        return real(subject, *others, **keywords)

    monkeypatch.setattr(module, step, crashing)
    result = predict_files(["Cu.csv", "bad.csv", "CuO.csv"])
    assert result.column("oxidation_state") == pytest.approx([0, np.nan, 2], abs=0.2, nan_ok=True)
    assert "MemoryError" in result.column("status")[1]


def test_a_series_of_files_is_analysed_in_its_order_whatever_the_shell_gave(monkeypatch):
    fractions, given, real = reduction(12), [], batch.analyse
    for scan, spectrum in enumerate(measured(fractions)):
        save_csv(f"film_{10 * scan}s.csv", ENERGY + 0.001 * scan, spectrum)
    paths = [*sorted(Path().iterdir()), Path("lost_5s.csv")]
    monkeypatch.setattr(batch, "analyse", lambda s, *a, **k: given.extend(s) or real(s, *a, **k))
    result = predict_files(paths, Settings(series=True))
    assert np.all(np.diff([spectrum.energy[0] for spectrum in given]) > 0)
    assert [row.file for row in result.rows] == paths
    times, states = result.axis.values, result.column("oxidation_state")
    assert times[:3].tolist() == [0, 100, 10]
    assert states == pytest.approx(2 - times / 55, abs=0.15, nan_ok=True)
    assert result.references is not None


def test_a_listener_hears_of_progress_and_can_cancel():
    save_standards()
    shares = []

    class Cancelled(Exception):
        pass

    def listener(_, share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled), reporting_to(listener):
        predict_files(["."])
    assert shares == pytest.approx([0, 1 / 3, 2 / 3])
    assert len(predict_files(["."]).rows) == 3


def test_an_image_can_be_left_for_mapping():
    image = save_image(Path("image.hspy"), stripes()[0])
    line = save_image(Path("line.hspy"), stripes()[0][0])
    assert isinstance(read_file(image, Settings(), images=False)[0].error, SpectrumImage)
    assert read_file(line, Settings(), images=False)[0].shape == (16,)
    assert predict_files([line]).axis.values[:2].tolist() == [3, 3.5]


def test_linked_folders_are_followed_once():
    touch("run/a.csv", "elsewhere/b.csv", "run/.hidden/c.csv", "run/~$open.xlsx")
    Path("run/linked").symlink_to("../elsewhere", target_is_directory=True)
    Path("elsewhere/loop").symlink_to("../run", target_is_directory=True)
    Path("run/unmounted").symlink_to("../nowhere", target_is_directory=True)
    assert found("run") == ["run/a.csv", "run/linked/b.csv", "run/unmounted"]


def test_an_unreadable_subfolder_gets_a_row_with_the_cause(monkeypatch):
    touch("run/locked/b.csv")
    save_csv("run/a.csv", ENERGY, measured([1, 0, 0]))
    real = os.listdir

    def listdir(folder):  # permissions would not stop an administrator
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "listdir", listdir)
    good, locked = predict_files(["run"]).rows
    assert (good.result.status, locked.file) == ("ok", Path("run/locked"))
    assert "Permission denied" in str(locked.result.status)


def test_wildcards_are_expanded_unless_a_file_has_that_name():
    touch("s10.csv", "s2.csv", "t[1].csv", "t1.csv", "day/s1.csv")
    assert found("s*.csv", "d?y") == ["s2.csv", "s10.csv", "day/s1.csv"]
    assert found("t[1].csv", "t[1].*", "*.dm4") == ["t[1].csv", "t[1].csv", "*.dm4"]


def test_data_with_a_header_like_ours_are_still_read():
    Path("long.csv").write_text("spectrum,energy_eV,intensity\n1,930,1\n")
    Path("curves.csv").write_text("file,spectrum,energy_eV,data,fit,background\n")
    assert found(".") == ["long.csv"]


def test_a_folder_of_maps_gives_only_its_input():
    touch("m/maps.h5", "m/oxidation_state.tif", "m/oxidation_state.hspy", "m/input.hspy")
    touch("other/maps.h5", "other/a.zspy/.zgroup")
    assert found("m", "other") == ["m/input.hspy", "other/a.zspy", "other/maps.h5"]
