"""Helpers for the tests of the `cuvalence` command."""

import csv
import subprocess
import sys

import numpy as np
from simulated import ENERGY, mixture, power_law, save_csv

from cuvalence.core.spectrum import SeriesAxis
from cuvalence.exports.images import hspy


def read_table(path="out.csv"):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(name, path="out.csv"):
    return np.array([float(row[name] or "nan") for row in read_table(path)])


def measured(fractions, seed=0, noise=0.02):
    """Mixtures of Cu, Cu2O and CuO on a background, with a little noise."""
    clean = mixture(fractions) + power_law()
    return clean + np.random.default_rng(seed).normal(0, noise, clean.shape)


def save_standards():
    for formula, spectrum in zip(("Cu", "Cu2O", "CuO"), measured(np.eye(3)), strict=True):
        save_csv(f"{formula}.csv", ENERGY, spectrum)


def reduction(count):
    """Fractions as CuO turns to Cu2O and then to Cu."""
    state = np.linspace(2, 0, count)
    return (1 - np.abs(state[:, None] - np.arange(3))).clip(min=0)


def stripes(rows=6, columns=16):
    """Counts for vacuum, Cu, Cu2O and CuO from left to right, and the true states."""
    kinds = np.tile(np.arange(columns) * 4 // columns, (rows, 1))
    clean = 2000 * (np.vstack([0 * ENERGY, mixture(np.eye(3))])[kinds] + power_law())
    return np.random.default_rng(0).poisson(clean), np.array([np.nan, 0, 1, 2])[kinds]


def save_image(path, counts, steps=(0.5, 0.25), units="nm"):
    sizes = zip("yx", counts.shape[:-1], steps, strict=False)
    axes = [SeriesAxis(name, 3 + step * np.arange(size), units) for name, size, step in sizes]
    path.write_bytes(hspy(counts, [*axes, SeriesAxis("Energy", ENERGY, "eV")], "SI", len(axes)))
    return path


def in_new_process(arguments, before="", after="", **options):
    """Runs the command between two pieces of Python."""
    lines = ["import sys", before, "from cuvalence.cli.main import main"]
    lines += [f"status = main({arguments!r})", after, "sys.exit(status)"]
    command = [sys.executable, "-c", "\n".join(lines)]
    return subprocess.run(command, capture_output=True, timeout=120, **options)
