"""The speed of `predict` and `fit`, beside scikit-learn and Larch, in one run.

    python benchmarks/speed.py [predict] [fit] [planning]

`predict` needs results/models/forest.h5 from the workflow. `fit` needs `pip install xraylarch`;
if that lives in another environment, set LARCH_PYTHON to its interpreter.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import cuvalence
from cuvalence.core.states import STANDARDS
from cuvalence.models.forest import GRID, Forest, cumulative

ENERGY = np.linspace(820, 1076, 1024, endpoint=False)
LARCH = """
import sys, time, numpy as np
from larch import Group
from larch.math import lincombo_fit
energy, references, spectra = np.load(sys.argv[1]).values()
parts = [
    Group(energy=energy, norm=curve, filename=f"cu{n}", groupname=f"cu{n}")
    for n, curve in enumerate(references)
]
start, states = time.perf_counter(), []
for spectrum in spectra:
    found = lincombo_fit(Group(energy=energy, norm=spectrum), parts, xmin=924, xmax=966,
                         minvals=[0] * 3, maxvals=[1] * 3, vary_e0=True)
    states.append(np.dot(list(found.weights.values()), range(3)))
print(len(spectra) / (time.perf_counter() - start), *states)
"""


def best_time(action, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def rmse(states, truth):
    return np.sqrt(np.mean(np.square(np.nan_to_num(states - truth, nan=1.0))))


def mixtures(energy, count):
    """Edges of random mixtures, their true states, and the three references."""
    references = np.array([cuvalence.load_model().typical_edge(n, energy) for n in STANDARDS])
    fractions = np.random.default_rng(1).dirichlet([0.5] * 3, count)
    return fractions @ references, fractions @ np.arange(3), references


def as_scikit_learn(forest):
    """The same trees, without fitting them again."""
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.tree import DecisionTreeRegressor
    from sklearn.tree._tree import NODE_DTYPE, Tree

    trees, peer = forest.trees, RandomForestRegressor(len(forest.trees.first_node) - 1, n_jobs=-1)
    peer.estimators_, peer.n_outputs_ = [], 1
    for part in map(slice, trees.first_node[:-1], trees.first_node[1:]):
        nodes = np.zeros(len(trees.value[part]), NODE_DTYPE)
        for name in ("left_child", "right_child", "feature", "threshold"):
            nodes[name] = getattr(trees, name)[part]
        tree = Tree(len(trees.importance), np.ones(1, np.intp), 1)
        values = trees.value[part].astype(float).reshape(-1, 1, 1)
        tree.__setstate__(
            {"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": values}
        )
        peer.estimators_.append(DecisionTreeRegressor())
        vars(peer.estimators_[-1]).update(tree_=tree, n_outputs_=1)
    return peer


def predict(_):
    edges, truth, _ = mixtures(ENERGY, 256 * 256)
    cube = np.random.default_rng(2).poisson(1000 * (edges + 3 * (ENERGY / 930) ** -3)).astype("f4")
    peer = as_scikit_learn(Forest.load("results/models/forest.h5"))
    features = cumulative(mixtures(GRID.centres + 1, len(truth))[0]).astype(np.float32)
    ours = len(truth) / best_time(lambda: cuvalence.predict(ENERGY, cube))
    theirs = len(truth) / best_time(lambda: peer.predict(features), 2)
    error = rmse(cuvalence.predict(ENERGY, cube).oxidation_state, truth)
    print(f"predict, raw 256 x 256 x 1024: {ours:,.0f} spectra/s, RMSE {error:.3f}")
    print(f"scikit-learn's bare predict: {theirs:,.0f} spectra/s; ratio {ours / theirs:.1f}")
    print(
        f"one spectrum: {1000 * best_time(lambda: cuvalence.predict(ENERGY, cube[0]), 200):.2f} ms"
    )


def fit(scratch):
    energy = np.arange(920, 970, 0.1)
    edges, truth, references = mixtures(energy, 4096)
    for noise in (0.02, 0.002):  # the cleaner a spectrum, the further its fit is refined
        spectra = edges + np.random.default_rng(2).normal(0, noise, edges.shape)
        np.savez(scratch / "spectra.npz", energy, references, spectra[:200])
        python = os.environ.get("LARCH_PYTHON", sys.executable)
        printed = subprocess.check_output([python, "-c", LARCH, scratch / "spectra.npz"], text=True)
        theirs, *states = map(float, printed.splitlines()[-1].split())
        ours = len(truth) / best_time(lambda: cuvalence.fit(energy, spectra), 3)  # noqa: B023
        error = rmse(cuvalence.fit(energy, spectra).oxidation_state, truth)
        print(f"noise {noise}: fit with curves {ours:,.0f} spectra/s, RMSE {error:.3f}")
        print(
            f"  Larch, given the true references: {theirs:,.0f} spectra/s, "
            f"RMSE {rmse(np.array(states), truth[:200]):.3f}; ratio {ours / theirs:.0f}"
        )


def planning(scratch):
    from cuvalence.lab.corpus.structures import read_structures

    folder = scratch / "project"
    subprocess.run([sys.executable, "-m", "cuvalence", "init", folder], check=True)
    seeds, _ = read_structures(sorted((folder / "config/structures").glob("Cu*.cif")))
    with open(scratch / "many.jsonl", "w") as file:
        for number in range(10_000):
            seed = seeds[number % len(seeds)]
            lattice = (np.array(seed.lattice) * (1 + number / 1e6)).tolist()
            print(
                json.dumps(vars(replace(seed, material_id=f"x-{number}", lattice=lattice))),
                file=file,
            )
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "2", "--quiet", "all"]
    snakemake += ["--config", f"structures=[{scratch / 'many.jsonl'}]"]
    steps = ([*snakemake, "--", "plan"], [*snakemake, "--dry-run", "--", "all"])
    seconds = best_time(lambda: [subprocess.run(step, cwd=folder, check=True) for step in steps], 1)
    print(f"planning 10,000 materials: {seconds:.1f} s")


if __name__ == "__main__":
    parts = {"predict": predict, "fit": fit, "planning": planning}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))
