"""A miniature run of every rule, with real FEFF."""

import json
import os
import re
import shutil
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
from cuvalence.lab.paper.mixtures import STANDARD_IDS
from cuvalence.lab.pipeline.fingerprint import PACKAGE

BROKEN = "<b>{x}&.cif"
MINIATURE = {
    "structures": [
        "config/structures/CuO-tenorite.cif",
        "config/structures/CuCl-nantokite.cif",
        BROKEN,
    ],
    "common_phases": "common.tsv",
    "mixtures": {"sets": 12, "per_set": 5},
    "forest": {"trees": 5},
    "studies": {"trees": 2},
    "noise": {"seeds": 2},
    "model_examples": 6000,
}


def start(folder, *arguments, library=PACKAGE):
    options = ["--cores", "2", "--configfile", "mini.yaml"]
    return subprocess.Popen(
        [sys.executable, "-m", "snakemake", *arguments, *options],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(library.parent)},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def snakemake(folder, *arguments, succeeds=True, **options):
    process = start(folder, *arguments, **options)
    output = process.communicate()[0]
    assert (process.returncode == 0) == succeeds, output[-3000:]
    return output


def planned(folder, *arguments, **options):
    output = snakemake(folder, "--dry-run", *arguments, **options)
    return set(re.findall(r"output: results/([^\s,]+)", output))


@pytest.fixture(scope="module")
def project(tmp_path_factory, entries):
    folder = tmp_path_factory.mktemp("a project")
    main(["init", str(folder)])
    for shard in shards.shards(folder / "corpus"):
        shard.unlink()
    standards = [e for e in entries if e.material.material_id in STANDARD_IDS]
    some = [e for e in entries if e.material.preset == "fast"][:: len(entries) // 90]
    rare_kinds = [e for e in entries if e.material.label > 2 or e.material.is_cuprate][::3]
    shards.append_shard(folder / "corpus", shards.merged(standards + some + rare_kinds))
    (folder / BROKEN).write_text("not a structure")
    (folder / "common.tsv").write_text(
        "material_id\tpreset\tweight\nmp-30\tmetal\t1\nmp-361\tfine\t1\nmp-704645\tfine\t1\n"
    )
    (folder / "mini.yaml").write_text(yaml.dump(MINIATURE))
    return folder


@pytest.fixture(scope="module")
def finished(project):
    """Killed outright after its first FEFF site, then resumed by the documented step."""
    process, deadline = start(project, "all"), time.monotonic() + 400
    while not (kept := list(project.glob("results/feff/sites/[!.]*.h5"))):
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    written = kept[0].stat().st_mtime_ns
    assert not (project / "results/feff/batch-0.h5").exists()
    assert "cannot be locked" in snakemake(project, "all", succeeds=False)
    snakemake(project, "--unlock")
    snakemake(project, "all")
    assert kept[0].stat().st_mtime_ns == written
    return project


def test_all_gives_metrics_figures_and_a_self_contained_report(finished):
    metrics = json.loads((finished / "results/metrics.json").read_text())
    labels = storage.read(finished / "results/stages/spectra.h5")["label"]
    assert metrics["corpus"]["by_state"]["1"] == (labels == 1).sum() > 20
    assert metrics["forest"]["paper_split"]["r2"] > 0.3 < metrics["forest"]["material_split"]["r2"]
    page = (finished / "results/report.html").read_text(encoding="utf-8")
    figures = {path.stem for path in finished.glob("results/figures/*.pdf")}
    assert set(re.findall(r'<figure id="(\w+)"', page)) == figures
    assert len(figures) == 20
    assert page.count('src="data:image/png;base64,iVBOR') == page.count("src=") == 22
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    assert "<strong>simulated</strong>" in page


def test_each_model_gets_the_standards_that_it_expects(finished):
    """The paper doubles L2; the default model takes it at its true weight."""
    for model, l2_weight in (("forest", 1), ("default", 0.5)):
        stored = storage.read(finished / f"results/stages/{model}_stand_ins.h5")
        metal = slice(stored["first_channel"][1])
        before, after = np.interp([948, 968], stored["energy"][metal], stored["intensity"][metal])
        assert after / before - 1 == pytest.approx(l2_weight, abs=0.25)


def test_own_structures_are_computed_and_shown_and_the_broken_one_is_named(finished):
    spectra = storage.read(finished / "results/stages/spectra.h5")
    live = np.isin(spectra["material_id"], ["CuCl-nantokite", "CuO-tenorite"])
    assert spectra["label"][live].tolist() == [1, 2]
    page = (finished / "results/report.html").read_text(encoding="utf-8")
    assert "spectrum of CuCl-nantokite" in page
    assert "&lt;b&gt;{x}&amp;.cif</td><td>unreadable" in page


def test_a_copy_reruns_nothing_until_a_setting_or_the_library_changes(finished, tmp_path):
    folder = shutil.copytree(finished, tmp_path / "copy")
    library = shutil.copytree(PACKAGE, tmp_path / "src" / "cuvalence")
    for path in folder.rglob("*"):  # the worst case: each file is newer than all made from it
        os.utime(path, (time.time(), 2 * time.time() - path.stat().st_mtime - 3600))
    for path in folder.glob("workflow/**/*.py"):
        path.touch()
    assert planned(folder, "all", library=library) == set()

    figures = library / "lab/report/figures/simulations.py"
    figures.write_text(figures.read_text("utf-8").replace("Test spectra", "Spectra"), "utf-8")
    assert planned(folder, "all", "--config", "noise={seeds: 3}", library=library) == {
        "figures/error_histogram.pdf",
        "studies/noise_scores.h5",
        "studies/forest_robustness.h5",
        "studies/default_robustness.h5",
        "figures/noise_sweep.pdf",
        "figures/noise_comparison.pdf",
        "figures/shift_scans.pdf",
        "metrics.json",
        "report.html",
    }


def test_one_figure_needs_only_its_own_inputs(finished):
    assert planned(finished, "results/figures/noise_sweep.pdf", "--config", "seed=1") == {
        "stages/mixed.h5",
        "models/forest.h5",
        "studies/noise_scores.h5",
        "figures/noise_sweep.pdf",
    }


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("forest={tres: 3}", "'tres' was unexpected"),
        ("model={examples: 40000}", "now in config/recipe.yaml"),
        ("measured={source: config}", "config/samples.tsv: there is no config/Cu_"),
    ],
)
def test_a_faulty_config_stops_before_any_job(project, setting, message):
    assert message in snakemake(project, "--dry-run", "--config", setting, succeeds=False)


def test_snakemakes_own_report(finished):
    snakemake(finished, "--report", "snakemake-report.html")
    assert "noise_sweep.pdf" in (finished / "snakemake-report.html").read_text()


def test_materials_project_and_shard_rules(finished, server):  # noqa: F811
    settings = json.dumps({"endpoint": server.settings["endpoint"]})
    targets = ("results/stages/materials_project.h5", "shard")
    snakemake(finished, *targets, "--config", f"materials_project={settings}")
    assert len(shards.read_entries([finished / "results/stages/materials_project.h5"])) == 1
    assert len(shards.read_entries(shards.shards(finished / "corpus")[1:])) == 2
    records = [*finished.glob("logs/**/*.log"), *finished.glob(".snakemake/**/*")]
    assert not any(KEY.encode() in path.read_bytes() for path in records if path.is_file())
