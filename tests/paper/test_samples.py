"""The sample sheet, and the studies on its spectra."""

import functools
import hashlib
import threading
from dataclasses import replace
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from simulated import ENERGY, edge, save_csv

from cuvalence import InputError, load_model
from cuvalence.lab.evaluation import forest_on_samples, on_samples
from cuvalence.lab.evaluation.scores import RMSE, ScoreTable, rmse
from cuvalence.lab.paper import samples, sheet
from cuvalence.lab.paper.mixtures import standards
from cuvalence.lab.pipeline.template import TEMPLATE

SHEET = """file,compound,technique,oxidation_state,elements,standard,shift_eV,optional
CuO.csv,CuO,XAS,2,CuO,yes,-1,
Cu.csv,Cu,XAS,0 to 0.2,CuO,Yes ,-1,
Cu2O.csv,Cu2O,XAS,1,CuO,yes,-1,
Cu2O.csv,other,XAS,1,,no,,
absent.csv,CuS,XAS,,,no,,yes
""".replace(",", "\t")


@pytest.fixture
def with_sheet(tmp_path):
    for formula in ("Cu", "Cu2O", "CuO"):
        save_csv(tmp_path / f"{formula}.csv", ENERGY, edge(formula))

    def settings(text=SHEET, encoding="utf-8"):
        (tmp_path / "sheet.tsv").write_text(text, encoding)
        return sheet.Measured(str(tmp_path), str(tmp_path / "sheet.tsv"), "")

    return settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sheet_as_spreadsheets_save_it(with_sheet, encoding, tmp_path):
    settings = with_sheet(SHEET.replace("0.2", "0,2") + "\t\t\t\n", encoding)
    samples.measured(settings).save(tmp_path / "samples.h5")
    table = samples.Samples.load(tmp_path / "samples.h5")
    assert table.standard_sets() == {"XAS": [1, 2, 0]}
    assert (table.lowest.tolist(), table.highest.tolist()) == ([2, 0, 1, 1], [2, 0.2, 1, 1])
    assert table.shift == pytest.approx([-1, -1, -1, np.nan], nan_ok=True)
    assert table.spectrum(2).intensity == pytest.approx(edge("Cu2O"), abs=1e-6)
    assert table.simulated is False


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\t", ",", "no column 'file'"),
        ("Yes ", "no", r"XAS standards have the states \[2.0, 1.0\]"),
        ("es", "no", "there is no .*absent.csv|no standards"),
        ("0 to 0.2", "metal", "line 3: .*'metal'"),
        ("CuO.csv", "typo.csv", "there is no .*typo.csv"),
    ],
)
def test_a_faulty_sheet_is_named_with_its_fault(with_sheet, old, new, cause):
    with pytest.raises(InputError, match=f"sheet.tsv.*({cause})"):
        with_sheet(SHEET.replace(old, new)).rows()


def test_the_forest_is_scored_on_the_papers_axis_and_only_where_that_is_known(
    with_sheet, forest_file
):
    table, forest = samples.measured(with_sheet()), load_model(forest_file)
    moved = replace(table, energy=table.energy + 2, shift=table.shift - 2)
    scores, moved_scores = (on_samples.scores_by_case(forest, t) for t in (table, moved))
    assert moved_scores.values == pytest.approx(scores.values, abs=0.01)
    assert on_samples.UNALIGNED not in scores.rows
    default = on_samples.scores_by_case(load_model(), table).by_row()
    assert list(default) == [*scores.rows, on_samples.UNALIGNED]
    assert default[on_samples.UNALIGNED][RMSE] < 0.1


def test_a_series_passes_through_the_standards_own_readings(aligned, forest_file):
    forest = load_model(forest_file)
    table = samples.stand_ins(aligned.energy, aligned.spectra[standards(aligned)])
    series = on_samples.series(forest, table)
    at_integers = series.state[np.isin(series.truth, (0, 1, 2))]
    alone = forest_on_samples.readings(forest, table).trees.mean(axis=1)
    assert at_integers == pytest.approx(alone, abs=0.01)


def test_errors_count_from_the_nearer_end_of_a_range_and_a_refusal_as_one():
    predicted = np.array([0.3, 0.75, 0.1, np.nan])
    expected = np.sqrt((0 + 0.3**2 + 0.1**2 + 1) / 4)
    assert rmse(predicted, np.full(4, 0.2), np.full(4, 0.45)) == pytest.approx(expected)


def test_a_score_that_a_row_lacks_is_nan():
    table = ScoreTable.of({"a": {"x": 1}, "b": {"y": 2, "x": 3}})
    assert table.column("x").tolist() == [1, 3]
    assert table.column("y") == pytest.approx([np.nan, 2], nan_ok=True)


def test_download_keeps_only_files_that_match_their_checksum(tmp_path):
    (tmp_path / "a b.csv").write_text("spectrum")
    row = sheet.Row("a b.csv", "Cu", "XAS", sha256=hashlib.sha256(b"spectrum").hexdigest())
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, folder = f"http://127.0.0.1:{server.server_port}", tmp_path / "downloads"
        with pytest.raises(InputError, match="wrong checksum"):
            sheet.download([replace(row, sha256="0" * 64)], url, folder)
        with pytest.raises(InputError, match="outside the download folder"):
            sheet.download([replace(row, file="../a b.csv")], url, folder)
        assert not folder.exists()
        sheet.download([row], url, folder)
        server.shutdown()
    assert (folder / "a b.csv").read_text() == "spectrum"


def test_the_shipped_sheet_matches_the_papers_files(reference):
    settings = sheet.Measured(str(reference / "measured"), TEMPLATE / "config/samples.tsv", "")
    listed = {row.file: row.sha256 for row in settings.rows() if row.sha256}
    assert len(listed) == 14
    assert listed.items() <= settings.digests().items()
    assert samples.measured(settings).standard_sets() == {"EELS": [0, 1, 2], "XAS": [3, 4, 5]}
