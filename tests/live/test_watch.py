import os
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import ENERGY, mixture, power_law, save_csv

from cuvalence import InputError
from cuvalence.analysis.batch import predict_files, read_file
from cuvalence.analysis.settings import Settings
from cuvalence.live import completeness, follow
from cuvalence.live.watch import Watch


def scan(share_of_cuo, energy=ENERGY):
    return mixture([0, 1 - share_of_cuo, share_of_cuo], energy) + power_law(energy)


def text_of(share_of_cuo, energy=ENERGY):
    lines = (f"{e:.2f},{y:.6f}\n" for e, y in zip(energy, scan(share_of_cuo, energy), strict=True))
    return "energy,intensity\n" + "".join(lines)


class Experiment:
    """A watched folder, with a clock that moves only when it is told to."""

    def __init__(self, folder, **settings):
        self.folder, self.now, self.reads = folder, 0.0, []
        self.settings = Settings(**settings)
        self.watch = Watch([folder], self.settings, self._read, lambda: self.now)
        self.wait(0)

    def _read(self, path, settings):
        self.reads.append(path.name)
        return read_file(path, settings)

    def append(self, name, text):
        with open(self.folder / name, "a") as file:
            file.write(text)

    def wait(self, seconds):
        """Returns the names of all rows so far."""
        self.watch.poll()
        self.now += seconds
        self.watch.poll()
        return [row.file.name for row in self.watch.batch.rows]

    def assert_as_the_command(self):
        expected, found = predict_files([self.folder], self.settings), self.watch.batch
        assert [(r.file, r.label) for r in found.rows] == [(r.file, r.label) for r in expected.rows]
        assert set(found.column("status")) == {"ok"}
        for name in ("oxidation_state", "low", "cu2_high"):
            np.testing.assert_allclose(found.column(name), expected.column(name), atol=1e-3)


@pytest.mark.parametrize("series", [False, True])
def test_new_files_take_their_place_with_the_commands_numbers(tmp_path, series):
    run = Experiment(tmp_path, series=series)
    (tmp_path / "later").mkdir()
    for name, share in (("scan10.csv", 1.0), ("scan2.csv", 0.0), ("later/scan1.csv", 0.5)):
        run.append(name, text_of(share))
        assert name.removeprefix("later/") in run.wait(0.2)
    assert run.wait(100) == ["scan1.csv", "scan2.csv", "scan10.csv"]
    run.assert_as_the_command()


@given(cut=st.integers(0, len(text_of(0.5)) - 40), is_first=st.booleans())
def test_a_file_cut_anywhere_is_waited_for(tmp_path_factory, cut, is_first):
    run, text = Experiment(tmp_path_factory.mktemp("cut")), text_of(0.5)
    if is_first:  # with nothing to compare it with, only the edge's own range is known
        cut = min(cut, text.index("963.00"))
    else:
        run.append("a.csv", text_of(0))
        run.wait(1)
        cut = min(cut, text.index("998.00"))
    run.append("b.csv", text[:cut])
    assert "b.csv" not in run.wait(1.5)
    run.append("b.csv", text[cut:])
    assert run.wait(0.2).count("b.csv") == 1
    run.assert_as_the_command()


def test_a_scan_that_pauses_after_l3_is_waited_for(tmp_path):
    run, text = Experiment(tmp_path), text_of(0.5)
    run.append("a.csv", text[: text.index("945.00")])
    assert run.wait(8) == []
    assert run.watch.waiting == [tmp_path / "a.csv"]
    run.append("a.csv", text[text.index("945.00") : text.index("955.00") + 9])
    assert run.wait(50) == []


def test_short_scans_are_believed_in_the_end_and_then_expected(tmp_path):
    run, energy = Experiment(tmp_path), np.arange(915, 960, 0.25)
    run.append("a.csv", text_of(0, energy).rstrip())
    assert run.wait(completeness.CUT_OFF + 1) == ["a.csv"]
    run.append("b.csv", text_of(1, energy).rstrip())
    assert run.wait(0.2) == ["a.csv", "b.csv"]


def test_an_aborted_scan_does_not_lower_the_bar(tmp_path):
    run, text = Experiment(tmp_path), text_of(0.5)
    run.append("a.csv", text)
    run.wait(1)
    run.append("b.csv", text[: text.index("942.00")])
    assert run.wait(completeness.SHORT + 1) == ["a.csv", "b.csv"]
    run.append("c.csv", text[: text.index("945.00")])
    assert run.wait(8) == ["a.csv", "b.csv"]


def test_reserved_space_is_not_data(tmp_path):
    run = Experiment(tmp_path)
    save_csv(tmp_path / "a.csv", ENERGY, np.where(ENERGY < 958, scan(1), 0))
    assert run.wait(8) == []


def test_a_rewritten_file_replaces_its_answer(tmp_path):
    run = Experiment(tmp_path)
    run.append("a.csv", text_of(0))
    run.wait(1)
    before = run.watch.batch.column("oxidation_state")
    (tmp_path / "a.csv").write_text(text_of(1) + "\n")
    assert run.wait(1) == ["a.csv"]
    assert run.watch.batch.column("oxidation_state") > before + 0.5


def test_a_file_that_never_rests_gives_its_finished_scans(tmp_path):
    run = Experiment(tmp_path)
    for number, share in enumerate([0, 1, 0.5], 1):
        lines = text_of(share).replace(",", " ").splitlines(keepends=True)[1:]
        run.append("a.spec", f"\n#S {number} ascan\n#N 2\n#L energy  intensity\n")
        for start in range(0, len(lines), 6):
            run.append("a.spec", "".join(lines[start : start + 6]))
            run.now += completeness.SETTLED * 0.9
            run.watch.poll()
        assert len(run.watch.batch.rows) == number - 1
    assert len(run.wait(0.2)) == 3
    run.assert_as_the_command()


def test_a_bad_file_gets_its_cause_and_stops_nothing(tmp_path):
    run = Experiment(tmp_path)
    run.append("a.csv", "sample mounted at noon\n")
    run.append("b.csv", text_of(1))
    assert run.wait(1) == ["b.csv"]
    assert run.wait(completeness.SHORT) == ["a.csv", "b.csv"]
    assert run.watch.batch.answers[0].error is not None


def test_old_files_are_answered_at_once(tmp_path):
    short = save_csv(tmp_path / "a.csv", ENERGY[:320], scan(1)[:320])
    os.utime(short, (time.time() - 3600,) * 2)
    assert Experiment(tmp_path).wait(0) == ["a.csv"]


def test_results_standards_and_hidden_files_are_not_data(tmp_path):
    blank = save_csv(tmp_path / "blank.csv", ENERGY, power_law(level=0.1))
    run = Experiment(tmp_path, blank=blank)
    run.append("table.csv", "file,oxidation_state,low,high\n")
    run.append(".a.csv", text_of(1))
    run.append("a.csv.part", text_of(1))
    assert run.wait(100) == []
    (tmp_path / "a.csv.part").rename(tmp_path / "a.csv")
    assert run.wait(0.2) == ["a.csv"]


def test_a_poll_looks_at_few_files_yet_misses_no_change(tmp_path, monkeypatch):
    monkeypatch.setattr(follow, "OTHERS_CHECKED", 5)
    monkeypatch.setattr(follow, "LATEST_CHECKED", 2)
    run = Experiment(tmp_path)
    for number in range(30):
        run.append(f"{number}.csv", text_of(0))
        run.wait(0.2)
    stamp, stamped = follow._stamp, []
    monkeypatch.setattr(follow, "_stamp", lambda name: stamped.append(name) or stamp(name))
    run.watch.poll()
    assert 0 < len(stamped) <= 7
    run.append("3.csv", "\n")
    for _ in range(4):
        run.wait(0.2)
    assert run.reads == [*(f"{number}.csv" for number in range(30)), "3.csv"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="typo: no such folder"):
        Watch([tmp_path / "typo"], Settings())
