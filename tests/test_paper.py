import functools
import hashlib
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

from cuvalence import InputError, load_model
from cuvalence.lab.evaluation import standards
from cuvalence.lab.paper import alignment, mixtures, samples
from cuvalence.lab.paper.regression import grow
from cuvalence.models.forest import GRID, Forest, cumulative, summarise

MIXING = {"sets": 12, "per_set": 5, "test_share": 0.25}


def tagged(count=30):
    """Materials whose "spectra" are unit vectors, so that a mixture shows its ingredients."""
    formula = np.array(["Cu", "Cu2O", "CuO", *(f"X{n}" for n in range(3, count))])
    return {"spectra": np.eye(count), "label": np.arange(count) % 3.0, "formula": formula}


def test_standards_peak_where_the_papers_do(aligned):
    l3 = aligned["spectra"][mixtures.standards(aligned)][:, GRID.centres < 935]
    assert GRID.centres[l3.argmax(axis=1)] == pytest.approx([932.7, 932.8, 930.2], abs=0.5)


def test_equation_two_and_the_baseline(config):
    levels = alignment.fermi_levels(np.array([0, 1, 1.4, 1.5, 2.3]), config["alignment"])
    assert levels == pytest.approx([932.24, 932.51, 932.51, 930.05, 930.05], abs=0.005)
    curve = alignment.with_baseline(np.array([929.0, 980.0]), np.array([2.0, 2.0]), 925)
    assert curve[[0, 20, 40, 400]] == pytest.approx([0, 2 / 64, 2, 2])


@given(st.integers(0, 10_000))
def test_paper_split_keeps_sets_whole_and_standards_out(seed):
    materials = tagged()
    table = mixtures.paper_split(materials, MIXING, seed)
    assert len(table["label"]) == 27 + 60
    assert table["spectra"] @ materials["label"] == pytest.approx(table["label"], abs=1e-5)
    assert not table["spectra"][:, :3].any()
    assert all(len(set(table["is_test"][table["set"] == n])) == 1 for n in range(12))


@given(st.integers(0, 10_000))
def test_material_split_shares_no_ingredient(seed):
    table = mixtures.material_split(tagged(), MIXING, seed)
    train, test = (table["spectra"][table["is_test"] == side].any(axis=0) for side in (False, True))
    assert not (train & test).any()
    assert (train | test).sum() == 27


def test_stored_forest_predicts_exactly_what_scikit_learn_does(aligned, tmp_path):
    features, labels = cumulative(aligned["spectra"][:130]), np.random.default_rng(0).random(130)
    regressor = RandomForestRegressor(20, max_features=10, random_state=0).fit(
        features[:90], labels[:90]
    )
    Forest.from_sklearn(regressor).save(tmp_path / "forest.h5", {})
    forest = load_model(tmp_path / "forest.h5")
    for rows in (features, features[:1], features[:7]):
        assert np.array_equal(forest.predict(rows), regressor.predict(rows))
    with h5py.File(tmp_path / "forest.h5", "r+") as file:
        file["forest/left_child"][0] = 10**8
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "forest.h5")


def test_the_forest_does_not_depend_on_the_core_count():
    table = mixtures.paper_split(tagged(), MIXING, 0)
    one, two = (grow(table, 6, 0, threads).arrays for threads in (1, 2))
    assert all(np.array_equal(one[name], two[name]) for name in one)


def test_a_mixture_series_passes_through_the_standards_own_readings(aligned, forest_file):
    forest, default, table = load_model(forest_file), load_model(), samples.simulated(aligned)
    alone = standards.scans(forest, default, table)["trees"].mean(axis=1)
    series = standards.mixture_series(forest, default, table, table)
    at_integers = series["forest_oxidation_state"][:, np.isin(series["truth"], (0, 1, 2))]
    assert at_integers.ravel() == pytest.approx(alone, abs=0.01)


def test_tree_statistics():
    summary = summarise(np.array([[0, 0, 0.05, 1, 2], [1, 1, 1, 1, 1.0]]))
    assert summary["oxidation_state"] == pytest.approx([0.61, 1])
    assert summary["median"] == pytest.approx([0.05, 1])
    assert summary["mode"] == pytest.approx([0.1, 1.1])


def test_download_keeps_only_files_that_match_their_checksum(tmp_path):
    (tmp_path / "a b.csv").write_text("spectrum")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, folder = f"http://127.0.0.1:{server.server_port}", tmp_path / "downloads"
        with pytest.raises(InputError, match="wrong checksum"):
            samples.download([{"file": "a b.csv", "sha256": "0" * 64}], url, folder)
        assert not folder.exists()
        samples.download(
            [{"file": "a b.csv", "sha256": hashlib.sha256(b"spectrum").hexdigest()}], url, folder
        )
        server.shutdown()
    assert (folder / "a b.csv").read_text() == "spectrum"


def test_the_sample_sheet_matches_the_papers_files(reference, config, tmp_path):
    from conftest import ROOT

    sheet = ROOT / config["measured"]["samples"]
    for row in filter(lambda row: row["sha256"], samples.read_sheet(sheet)):
        assert (
            hashlib.sha256((reference / "measured" / row["file"]).read_bytes()).hexdigest()
            == row["sha256"]
        )
    table = samples.load({"source": reference / "measured", "samples": sheet}, tmp_path)
    assert samples.standard_sets(table) == {"EELS": [0, 1, 2], "XAS": [3, 4, 5]}
