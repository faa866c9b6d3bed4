"""The real mp-api client against a server on the loopback interface."""
# ruff: noqa: F811

import pytest
from crystals import COPPER, ROOT, TENORITE
from materials_project_server import KEY, server, spectrum, summary  # noqa: F401

from cuvalence import InputError, storage
from cuvalence.lab.corpus import materials_project, shards, sources
from cuvalence.lab.corpus.materials_project import DownloadSettings
from cuvalence.lab.corpus.plan import PlanSettings


def fetch(server, **settings):
    return materials_project.fetch(DownloadSettings(server.settings["endpoint"], **settings))


def download(server, folder, **settings):
    endpoint = server.settings["endpoint"]
    materials_project.download(folder / "mp.h5", DownloadSettings(endpoint, **settings))
    return folder / "mp.h5"


def test_served_spectra_are_joined_across_id_forms_and_the_rest_go_to_feff(server, tmp_path):
    server.busy = 1
    download(server, tmp_path)
    (entry,) = shards.read_entries([tmp_path / "mp.h5"])
    assert (entry.material.material_id, entry.material.mp_label, entry.sites[0].fermi) == (
        "mp-361",
        1,
        935,
    )
    assert storage.read(tmp_path / "mp.h5")["structures/material_id"].tolist() == [
        "mp-30",
        "mp-704645",
    ]
    assert KEY.encode() not in (tmp_path / "mp.h5").read_bytes()
    assert server.busy == 0


def test_paging(server):
    filler = [{"task_id": f"mp-{n}", "edge": "L3", "spectrum": None} for n in range(1000, 2100)]
    server.documents["xas"] = filler + server.documents["xas"]
    assert len(fetch(server).served) == 1
    assert any(query.get("_skip") == "1000" for _, query in server.requests)


def test_empty_replies_lead_to_no_unfiltered_request(server):
    server.documents["summary"] = []
    assert fetch(server) == materials_project.Fetched()
    assert {route for route, _ in server.requests} == {"summary"}


@pytest.mark.parametrize("ids", [["mp-nx", "mp-5", "mvc-30"], []])
def test_a_corpus_entry_is_recomputed_only_when_asked_for_by_id(server, tmp_path, ids):
    downloads = [download(server, tmp_path, ids=ids)]
    corpus, common = shards.shards(ROOT / "corpus"), ROOT / "config/common_phases.tsv"
    made = sources.make_plan(corpus, [], downloads, common, PlanSettings())
    assert [(job.name, job.preset) for job in made.jobs] == ([("mp-361", "fine")] if ids else [])
    assert made.left_out == dict.fromkeys(ids[1:], "not in the Materials Project")


def test_an_mvc_id_is_not_the_mp_id_of_the_same_number(server):
    server.documents["summary"].append(summary("mvc-30", TENORITE))
    (found,) = fetch(server, ids=["mvc-30"]).to_compute
    assert (found.material_id, found.composition.reduced_formula) == ("mvc-30", "CuO")


def test_a_served_spectrum_of_another_compound_is_not_joined(server):
    server.documents["xas"][0] = spectrum("mp-149", "L3", 935, COPPER)
    fetched = fetch(server)
    assert (len(fetched.served), len(fetched.to_compute)) == (0, 3)


@pytest.mark.parametrize(("key", "message"), [("w" * 32, "401"), ("short", "32-character")])
def test_a_wrong_key_is_explained_and_never_shown(server, monkeypatch, key, message):
    monkeypatch.setenv("MP_API_KEY", key)
    with pytest.raises(InputError, match=message) as caught:
        fetch(server)
    assert key not in str(caught.value)
    assert caught.value.__context__ is None
