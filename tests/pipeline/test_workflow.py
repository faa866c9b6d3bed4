"""A miniature run of every rule, with real FEFF."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import yaml
from materials_project_server import KEY, server  # noqa: F401

from cuvalence import storage
from cuvalence.cli.main import main
from cuvalence.lab.corpus import shards

MINIATURE = {
    "structures": [
        "config/structures/CuO-tenorite.cif",
        "config/structures/CuCl-nantokite.cif",
        "broken.cif",
    ],
    "common_phases": "common.tsv",
    "mixtures": {"sets": 12, "per_set": 5},
    "forest": {"trees": 5},
    "studies": {"trees": 2, "examples": 2000},
    "noise": {"seeds": 2},
    "model": {"examples": 20_000, "layers": [32], "judge_layers": [16]},
}


def start(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "snakemake",
        *arguments,
        "--cores",
        "2",
        "--configfile",
        "mini.yaml",
    ]
    return subprocess.Popen(
        command,
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def snakemake(folder, *arguments, succeeds=True):
    process = start(folder, *arguments)
    output = process.communicate()[0]
    assert (process.returncode == 0) == succeeds, output[-3000:]
    return output


def planned(folder, *arguments):
    return set(re.findall(r"output: (results/[^\s,]+)", snakemake(folder, "--dry-run", *arguments)))


@pytest.fixture(scope="module")
def study(tmp_path_factory, entries):
    folder = tmp_path_factory.mktemp("a study")
    main(["init", str(folder)])
    for shard in shards.shards(folder / "corpus"):
        shard.unlink()
    standards = [e for e in entries if e.material.material_id in ("mp-30", "mp-361", "mp-704645")]
    shards.append_shard(
        folder / "corpus",
        standards + [e for e in entries if e.material.preset == "fast"][:: len(entries) // 90],
    )
    (folder / "broken.cif").write_text("not a structure")
    (folder / "common.tsv").write_text(
        "material_id\tpreset\tweight\nmp-30\tmetal\t1\nmp-361\tfine\t1\nmp-704645\tfine\t1\n"
    )
    (folder / "mini.yaml").write_text(yaml.dump(MINIATURE))
    return folder


@pytest.fixture(scope="module")
def finished(study):
    """Killed outright after its first FEFF site, then resumed."""
    process, deadline = start(study, "all"), time.monotonic() + 200
    while not (kept := list(study.glob("results/feff/sites/[!.]*.h5"))):
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    written = kept[0].stat().st_mtime_ns
    assert not (study / "results/feff/batch-0.h5").exists()
    snakemake(study, "all")
    assert kept[0].stat().st_mtime_ns == written
    return study


def test_all_gives_metrics_figures_and_a_self_contained_report(finished):
    metrics = json.loads((finished / "results/metrics.json").read_text())
    assert metrics["corpus"]["materials"] == sum(metrics["corpus"]["by_state"].values())
    assert set(metrics["corpus"]["by_state"]) == {"0", "1", "2", "3", "mixed"}
    assert metrics["forest"]["paper_split"]["r2"] > 0.3 < metrics["forest"]["material_split"]["r2"]
    figures = list(finished.glob("results/figures/*.pdf"))
    page = (finished / "results/report.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") == len(figures) == 20
    assert "<strong>simulated</strong>" in page


def test_live_structures_are_computed_and_the_broken_one_is_named(finished):
    spectra = storage.read(finished / "results/stages/spectra.h5")
    live = np.isin(spectra["material_id"], ["CuCl-nantokite", "CuO-tenorite"])
    assert spectra["label"][live].tolist() == [1, 2]
    assert "broken.cif: unreadable" in (finished / "logs/plan.log").read_text()


def test_a_changed_setting_reruns_only_what_depends_on_it(finished):
    assert planned(finished, "all", "--config", "noise={seeds: 3}") == {
        "results/studies/noise_scores.h5",
        "results/figures/noise_sweep.pdf",
        "results/metrics.json",
        "results/report.html",
    }


def test_one_figure_needs_only_its_own_inputs(finished):
    rebuilt = planned(finished, "results/figures/noise_sweep.pdf", "--config", "seed=1")
    assert "results/models/forest.h5" in rebuilt
    assert "results/models/default.h5" not in rebuilt


def test_a_misspelt_key_is_named(study):
    assert "'tres' was unexpected" in snakemake(
        study, "--dry-run", "--config", "forest={tres: 3}", succeeds=False
    )


def test_snakemakes_own_report(finished):
    snakemake(finished, "--report", "snakemake-report.html")
    assert "noise_sweep.pdf" in (finished / "snakemake-report.html").read_text()


def test_materials_project_and_shard_rules(finished, server):  # noqa: F811
    settings = json.dumps({"endpoint": server.settings["endpoint"]})
    snakemake(
        finished,
        "results/stages/materials_project.h5",
        "shard",
        "--config",
        f"materials_project={settings}",
    )
    assert len(shards.read_entries([finished / "results/stages/materials_project.h5"])) == 1
    assert len(shards.read_entries(shards.shards(finished / "corpus")[1:])) == 2
    records = [*finished.glob("logs/**/*.log"), *finished.glob(".snakemake/**/*")]
    assert not any(KEY.encode() in path.read_bytes() for path in records if path.is_file())
