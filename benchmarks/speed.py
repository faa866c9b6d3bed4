"""Speed and memory of prediction and maps, beside scikit-learn and eXSpy, in one run.

    python benchmarks/speed.py [api] [command] [map] [memory] [planning]

`api` needs results/models/forest.h5 from the workflow. `memory` writes a 4 GB scratch file.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

import cuvalence
from cuvalence import storage
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.exports.images import hspy
from cuvalence.maps.demo import simulate_particle
from cuvalence.models.forest import cumulative

COMMAND = (sys.executable, "-m", "cuvalence")
EXSPY = """
import sys, numpy as np, exspy, hyperspy.api as hs
signal, references = hs.load(sys.argv[1]), np.load(sys.argv[2])
signal.set_signal_type("EELS")
edge = signal.remove_background((890.0, 925.0), "Power law", fast=True, show_progressbar=False)
edge = hs.signals.Signal1D(edge.isig[924.0:966.0].data)
model = edge.create_model()
for reference in references:
    pattern = hs.signals.Signal1D(reference)
    component = hs.model.components1D.ScalableFixedPattern(pattern, interpolate=False)
    component.xscale.free = component.shift.free = False
    model.append(component)
model.multifit(optimizer="lstsq", show_progressbar=False)
np.save(sys.argv[3], [component.yscale.map["values"] for component in model])
"""


def best_time(action, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command):
    """Returns the peak memory in GB."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command[:5]}")
    return usage.ru_maxrss / 1e6


def full_cube(size=256):
    """Every pixel holds a random mixture, so that none is cheap. Returns the three phases too."""
    particle, truth = simulate_particle((24, 32), counts=1e7)
    phases = np.array([particle.intensity[truth == state].mean(axis=0) / 1e4 for state in range(3)])
    rng = np.random.default_rng(1)
    fractions = rng.dirichlet([0.5] * 3, (size, size))
    cube = np.array([rng.poisson(row @ phases).astype(np.float32) for row in fractions])
    return particle.energy, cube, fractions @ np.arange(3), phases


def api(_):
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.tree import DecisionTreeRegressor

    energy, cube, truth, _ = full_cube()
    forest = cuvalence.load_model("results/models/forest.h5")
    peer = RandomForestRegressor(len(forest.compiled_trees), n_jobs=-1)
    peer.estimators_, peer.n_outputs_ = [], 1
    for tree, _ in forest.compiled_trees:  # the same trees, without fitting them again
        peer.estimators_.append(DecisionTreeRegressor())
        vars(peer.estimators_[-1]).update(tree_=tree, n_outputs_=1)
    spectra = storage.read("results/stages/mixed.h5")["spectra"]
    features = np.resize(cumulative(spectra).astype(np.float32), (truth.size, spectra.shape[1]))
    ours = truth.size / best_time(lambda: cuvalence.predict(energy, cube))
    theirs = truth.size / best_time(lambda: peer.predict(features))
    stored = truth.size / best_time(lambda: forest.predict(features))
    error = np.sqrt(np.mean((cuvalence.predict(energy, cube).oxidation_state - truth) ** 2))
    print(f"predict, raw 256 x 256 x 1024: {ours:,.0f} spectra/s, RMSE {error:.3f}")
    print(f"scikit-learn's bare predict: {theirs:,.0f} spectra/s; ratio {ours / theirs:.1f}")
    print(f"the forest loaded from HDF5: {stored:,.0f} spectra/s")
    single = best_time(lambda: cuvalence.predict(energy, cube[0, 0]), 200)
    print(f"one spectrum: {1000 * single:.2f} ms")


def command(scratch):
    energy, cube, _, _ = full_cube(32)
    (scratch / "files").mkdir()
    for number, counts in enumerate(cube.reshape(-1, len(energy))[:1000]):
        table = np.column_stack([energy + number / 2000, counts])  # no two share an axis
        np.savetxt(
            scratch / f"files/{number}.csv", table, "%.7g", ",", header="energy,counts", comments=""
        )
    for name, arguments in {
        "one CSV, cold start": ("predict", scratch / "files/0.csv"),
        "one CSV with --plot": ("predict", scratch / "files/0.csv", "--plot", scratch / "plots"),
        "1,000 CSV files": ("predict", scratch / "files", "--out", scratch / "table.csv"),
        "demo": ("demo", "--out", scratch / "demo", "--overwrite"),
    }.items():
        print(f"{name}: {best_time(lambda: run(*COMMAND, *arguments), 2):.2f} s")  # noqa: B023


def map_command(scratch):
    energy, cube, truth, phases = full_cube()
    axes = [SeriesAxis(name, np.arange(256.0), "nm") for name in "yx"]
    path, fitted = scratch / "cube.hspy", scratch / "fitted.npy"
    axes.append(SeriesAxis("Energy loss", energy, "eV"))
    path.write_bytes(hspy(cube, axes, "simulated", navigation=2))
    background = phases[:, :1] * (energy / energy[0]) ** -3
    np.save(scratch / "references.npy", (phases - background)[:, (energy >= 924) & (energy < 966)])
    ours = best_time(lambda: run(*COMMAND, "map", path, "--out", scratch / "maps", "--overwrite"))
    theirs = best_time(
        lambda: run(sys.executable, "-c", EXSPY, path, scratch / "references.npy", fitted)
    )
    weights = np.load(fitted)
    states = (
        storage.read(scratch / "maps/maps.h5")["oxidation_state"],
        np.tensordot(range(3), weights, 1) / weights.sum(axis=0),
    )
    errors = [np.sqrt(np.mean((state - truth) ** 2)) for state in states]
    print(f"map command: {ours:.2f} s, RMSE {errors[0]:.3f}")
    print(
        f"eXSpy, true references: {theirs:.2f} s, RMSE {errors[1]:.3f}; ratio {theirs / ours:.1f}"
    )


def memory(scratch):
    particle, _ = simulate_particle((100, 1000), counts=200)
    for copies in (1, 10):
        with h5py.File(scratch / "large.h5", "w") as file:
            file["energy"] = particle.energy
            data = file.create_dataset("counts", (100 * copies, 1000, 1024), "f4")
            for start in range(0, len(data), 100):
                data[start : start + 100] = particle.intensity
        start = time.perf_counter()
        peak = run(*COMMAND, "map", scratch / "large.h5", "--out", scratch / "large", "--overwrite")
        size = (scratch / "large.h5").stat().st_size / 1e9
        print(f"{size:.1f} GB file: {time.perf_counter() - start:.1f} s, {peak:.2f} GB of memory")


def planning(scratch):
    import json

    from cuvalence.lab.corpus.structures import read_structures

    run(*COMMAND, "init", scratch / "study")
    seeds, _ = read_structures([scratch / "study/config/structures"])
    with open(scratch / "many.jsonl", "w") as file:
        for number in range(10_000):
            seed = seeds[number % len(seeds)]
            lattice = (np.array(seed.lattice) * (1 + number / 1e6)).tolist()
            print(
                json.dumps(vars(replace(seed, material_id=f"x-{number}", lattice=lattice))),
                file=file,
            )
    snakemake = (
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        scratch / "study/Snakefile",
        "-d",
        scratch / "study",
    )
    options = (
        "--cores",
        "2",
        "--quiet",
        "all",
        "--config",
        f"structures=[{scratch / 'many.jsonl'}]",
        "--",
    )
    steps = ((*snakemake, *options, "plan"), (*snakemake, "--dry-run", *options, "all"))
    print(
        f"planning 10,000 materials: {best_time(lambda: [run(*step) for step in steps], 1):.1f} s"
    )


if __name__ == "__main__":
    parts = {
        "api": api,
        "command": command,
        "map": map_command,
        "memory": memory,
        "planning": planning,
    }
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))
