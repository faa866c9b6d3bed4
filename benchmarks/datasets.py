"""Speed, error and memory of maps and series, beside eXSpy, in one run. The spectra are simulated.

    python benchmarks/datasets.py [map] [series] [memory] [--scale SHARE]

`memory` needs 6 GB of scratch space. A scale of 0.05 is a quick check.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from speed import best_time, rmse

import cuvalence
from cuvalence import storage
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.states import STANDARDS
from cuvalence.exports import images
from cuvalence.maps.demo import simulate_particle, simulate_series

MAP = (sys.executable, "-m", "cuvalence", "map")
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


def peak_memory(*command):
    """Run it, and return GB."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command[:5]}")
    return usage.ru_maxrss / 1e6


def map_command(scratch, scale):
    """Every pixel holds a random mixture, so none is cheap and averaging gains nothing."""
    energy, rng = np.linspace(820, 1076, 1024, endpoint=False), np.random.default_rng(1)
    edges = np.array([cuvalence.load_model().typical_edge(name, energy) for name in STANDARDS])
    fractions = rng.dirichlet([0.5] * 3, (round(256 * scale), 256))
    phases = 1000 * (edges + 3 * (energy / 930) ** -3)
    cube = np.array([rng.poisson(row @ phases).astype(np.float32) for row in fractions])
    axes = [
        SeriesAxis(n, np.arange(float(s)), "nm") for n, s in zip("yx", cube.shape, strict=False)
    ]
    path, fitted, references = (scratch / name for name in ("cube.hspy", "fit.npy", "edges.npy"))
    path.write_bytes(images.hspy(cube, [*axes, SeriesAxis("Energy loss", energy, "eV")], "cube", 2))
    np.save(references, edges[:, (energy >= 924) & (energy < 966)])

    ours = best_time(lambda: peak_memory(*MAP, path, "--out", scratch / "maps", "--overwrite"))
    theirs = best_time(lambda: peak_memory(sys.executable, "-c", EXSPY, path, references, fitted))
    truth, weights = fractions @ np.arange(3), np.load(fitted)
    our_error = rmse(storage.read(scratch / "maps/maps.h5")["oxidation_state"], truth)
    their_error = rmse(np.tensordot(range(3), weights, 1) / weights.sum(axis=0), truth)
    print(f"map command, {' x '.join(map(str, cube.shape))}: {ours:.2f} s, RMSE {our_error:.3f}")
    print(f"eXSpy with the true references: {theirs:.2f} s, RMSE {their_error:.3f}")
    print(f"ratio of speeds: {theirs / ours:.1f}")


def series(_, scale):
    """In memory; benchmarks/command.py times the command on as many files."""
    scans, truth = simulate_series()
    rows = np.arange(count := round(1000 * scale)) * len(truth) // count
    spectra = np.random.default_rng(0).normal(scans.intensity[rows], 0.02)
    seconds = best_time(lambda: cuvalence.predict(scans.energy, spectra, series=True))
    states = cuvalence.predict(scans.energy, spectra, series=True).oxidation_state
    print(f"{count} scans as a series: {seconds:.2f} s, RMSE {rmse(states, truth[rows]):.3f}")


def memory(scratch, scale):
    """A tenth of 4 GB and all of it, as a square image and as a single row."""
    particle = simulate_particle((100, 100), counts=200)[0]
    rows = particle.intensity[:: max(round(1 / scale), 1)]
    band = np.tile(rows, (1, 10, 1)).reshape(-1, len(particle.energy))
    for columns in (1000, None):
        for copies in (1, 10):
            path, count = scratch / "large.h5", copies * len(band)
            shape = (count // columns, columns) if columns else (1, count)
            with h5py.File(path, "w") as file:
                file["energy"] = particle.energy
                data = file.create_dataset("counts", (*shape, band.shape[1]), "f4")
                for start in range(0, count, len(band)):
                    if columns:
                        first = start // columns
                        data[first : first + len(rows)] = band.reshape(-1, *data.shape[1:])
                    else:
                        data[0, start : start + len(band)] = band
            began = time.perf_counter()
            peak = peak_memory(*MAP, path, "--out", scratch / "large", "--overwrite")
            print(
                f"{path.stat().st_size / 1e9:.1f} GB, {shape[0]:,} x {shape[1]:,} pixels: "
                f"{time.perf_counter() - began:.1f} s, {peak:.2f} GB of memory"
            )


if __name__ == "__main__":
    parts = {"map": map_command, "series": series, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder), arguments.scale)
