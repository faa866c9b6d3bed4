"""The page's Python side, for what a browser cannot be made to meet on cue."""

import asyncio
import threading
from dataclasses import replace

import numpy as np
import pytest
from bokeh.document import Document
from simulated import ENERGY, mixture, power_law, save_csv, save_dm

from cuvalence.analysis.options import Options
from cuvalence.analysis.settings import Settings
from cuvalence.core.progress import with_progress
from cuvalence.maps.regions import Region, Shapes
from cuvalence.viewer import contents, messages
from cuvalence.viewer.contents import Map, Request
from cuvalence.viewer.page import Page
from cuvalence.viewer.workspace import Workspace

CUO = mixture([0, 0, 1]) + power_law()


def save_map(path, *names):
    cube = np.random.default_rng(0).poisson(300 * CUO[:, None, None], (len(ENERGY), 6, 8))
    axes = [(880, 0.25, "eV"), (0, 1, "nm"), (0, 1, "nm")]
    return save_dm(path, [(name, cube, axes) for name in names])


async def settled(workspace):
    while workspace.busy:
        await asyncio.sleep(0.01)
    return workspace


async def opened(folder, *paths):
    workspace = Workspace(Request((), Settings()), folder / "scratch")
    workspace.open(paths)
    return await settled(workspace)


def page_of(workspace):
    document = Document()
    Page(workspace, document)
    return document


def test_long_work_shows_progress_and_can_be_cancelled(tmp_path, monkeypatch):
    has_begun, may_go_on, steps, load = threading.Event(), threading.Event(), [], contents.load

    def slow_load(request):
        for step in with_progress(range(4), "denoising"):
            steps.append(step)
            if step == 1:
                has_begun.set()
                may_go_on.wait()
        yield from load(request)

    async def scenario():
        workspace = await opened(tmp_path, save_csv(tmp_path / "a.csv", ENERGY, CUO))
        shown = workspace.contents
        monkeypatch.setattr("cuvalence.viewer.workspace.load", slow_load)
        monkeypatch.setattr(messages, "BRIEF", -1)
        workspace.ask(replace(shown.request, settings=Settings(Options(shift=3))))
        await asyncio.to_thread(has_begun.wait)
        status = messages.status(workspace)
        workspace.cancel()
        may_go_on.set()
        await asyncio.to_thread(workspace.close)
        assert 'Denoising <progress value="0.25">' in status
        assert steps == [0, 1]
        assert (workspace.contents, workspace.request) == (shown, shown.request)

    asyncio.run(scenario())


def test_an_ambiguous_file_offers_its_data_sets(tmp_path):
    async def scenario():
        workspace = await opened(tmp_path, save_map(tmp_path / "a.dm4", "before", "after"))
        assert "Choose what to read" in messages.in_place_of_a_fit(workspace)
        (select,) = [
            m for m in page_of(workspace).models if "dataset" in getattr(m, "css_classes", ())
        ]
        assert [label for _, label in select.options] == ["automatic", "before", "after"]
        select.value = "after"
        assert isinstance((await settled(workspace)).contents, Map)

    asyncio.run(scenario())


def test_a_map_among_spectra_is_kept_out_of_their_series_and_command(tmp_path):
    async def scenario():
        image = save_map(tmp_path / "map.dm4", "EELS")
        save_csv(tmp_path / "a.csv", ENERGY, CUO, CUO, header="energy,0 s,5 s")
        workspace = await opened(tmp_path, tmp_path)
        assert (workspace.contents.count, workspace.contents.images) == (2, (image,))
        command = page_of(workspace).get_model_by_name("command").children[0].tags[0]
        assert f"predict {tmp_path / 'a.csv'} --out" in command
        assert (image,) in workspace.sources

    asyncio.run(scenario())


def test_saved_regions_are_drawn_if_they_are_of_this_map(tmp_path):
    async def scenario():
        workspace = await opened(tmp_path, save_map(tmp_path / "a.dm4", "EELS"))
        region, path = Region("corner", ((-1, -1), (4, -1), (-1, 4))), tmp_path / "regions.json"
        path.write_bytes(Shapes((8, 6), (region,)).encoded())
        workspace.open([path])
        assert "drawn on 6 × 8 pixels" in messages.notices(workspace)
        path.write_bytes(Shapes((6, 8), (region,)).encoded())
        workspace.open([path])
        fit = (await settled(workspace)).contents.fits[region]
        assert fit.oxidation_state == pytest.approx(2, abs=0.15)

    asyncio.run(scenario())


def test_a_cyclic_sweep_is_laid_out_in_its_order(tmp_path):
    async def scenario():
        header = "energy,0.4 V,0 V,-0.4 V,0.1 V"
        path = save_csv(tmp_path / "a.csv", ENERGY, CUO, CUO, power_law(), CUO, header=header)
        tracks = page_of(await opened(tmp_path, path)).get_model_by_name("tracks").data
        assert tracks["x"].tolist() == [0, 1, 2, 3]
        assert np.isnan(tracks["oxidation_state"]).tolist() == [False, False, True, False]

    asyncio.run(scenario())
