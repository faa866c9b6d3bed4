"""Wall and processor time of the whole `cuvalence predict` command, each run in a new process.

    python benchmarks/command.py [SCALE]

SCALE multiplies the numbers of files; 0.05 is a quick check. The spectra are simulated.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cuvalence.maps.demo import simulate_series

REPEATS = 3


def write_scans(folder, count):
    """One noisy XAS scan of a reduction in each file."""
    folder.mkdir()
    series, rng = simulate_series()[0], np.random.default_rng(0)
    for number in range(count):
        scan = rng.normal(series.intensity[number * len(series.intensity) // count], 0.02)
        columns = np.column_stack([series.energy, scan])
        path = folder / f"scan_{30 * number}s.csv"
        np.savetxt(path, columns, "%.6g", ",", header="energy,intensity", comments="")
    return folder


def report(name, *arguments):
    """The best of a few runs."""
    times = []
    for _ in range(REPEATS):
        start, before = time.perf_counter(), os.times()
        command = [sys.executable, "-m", "cuvalence", *map(str, arguments)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        after = os.times()
        busy = sum(after[2:4]) - sum(before[2:4])  # the children's user and system time
        times.append((time.perf_counter() - start, busy))
    wall, processor = np.min(times, axis=0)
    print(f"{name:44}{wall:6.2f} s, {processor:6.2f} s of processor time", flush=True)


def main(scale):
    many, drawn = max(round(1000 * scale), 2), max(round(200 * scale), 2)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        large, small = write_scans(scratch / "large", many), write_scans(scratch / "small", drawn)
        one, table = small / "scan_0s.csv", ("--out", scratch / "table.csv", "--overwrite")
        report("one file", "predict", one)
        report("one file, with its picture as PNG", "predict", one, "--plot", scratch / "fit.png")
        report("one file, with its picture as PDF", "predict", one, "--plot", scratch / "fit.pdf")
        report(f"{many} files", "predict", large, *table)
        report(f"{many} files as a series", "predict", large, "--series", *table)
        report(
            f"{drawn} files, with a picture of each", "predict", small, "--plot", scratch / "png"
        )


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1.0)
