"""Run FEFF on one deck and read what it leaves."""

import os
import re
import resource
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

DRIVER = (sys.executable, "-P", str(Path(__file__).with_name("feff10_driver.py")))
CANCELLED = {-signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, -signal.SIGKILL}
WORKER_ENVIRONMENT = {
    # FEFF frees and reallocates large arrays at every energy; keeping them halves its time.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class FeffFailure(Exception):
    """FEFF gave no usable spectrum for this deck."""


class FeffTimeout(FeffFailure):
    pass


@dataclass(frozen=True)
class Edge:
    energy: np.ndarray
    mu: np.ndarray
    norm: float  # the cross section that FEFF divided mu by
    fermi: float


def run(folder: Path, command: str | None, time_limit: float) -> None:
    """Run `command`, or the bundled FEFF10, on the folder's `feff.inp`, printing to our stdout."""
    sys.stdout.flush()
    process = psutil.Popen(
        shlex.split(command) if command else DRIVER,
        cwd=folder,
        env=os.environ | WORKER_ENVIRONMENT,
        stdin=subprocess.DEVNULL,
    )
    try:
        status = process.wait(time_limit)
    except psutil.TimeoutExpired:
        raise FeffTimeout(f"time limit of {time_limit:g} s exceeded") from None
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()
    if (
        status in CANCELLED
    ):  # a cancelled job says nothing about the site, so it must not be recorded
        raise InterruptedError(f"FEFF was stopped by signal {-status}")


def cpu_seconds() -> float:
    """CPU time used so far by finished child processes."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def read_result(folder: Path, edge: str) -> tuple[Edge, float]:
    """The spectrum and the absorber's d count. FEFF's exit status proves neither."""
    convergence, xmu, log = folder / "convergence.scf", folder / "xmu.dat", folder / "log1.dat"
    if convergence.exists() and convergence.read_text().split()[-1:] != ["1"]:
        raise FeffFailure("SCF did not converge")
    if not xmu.exists():
        raise FeffFailure("FEFF wrote no spectrum")
    counts = re.findall(
        r"^\s+0\s+2\s+(\d+\.\d+)\s*$", log.read_text() if log.exists() else "", re.M
    )
    return read_xmu(xmu, edge), float(counts[-1]) if counts else np.nan


def read_xmu(path: Path, edge: str) -> Edge:
    text = path.read_text()
    norm = re.search(r"used to normalize mu\s+(\S+)", text)
    if not norm or f"{edge} shell" not in text:
        raise FeffFailure(f"xmu.dat is not an {edge} spectrum")
    try:
        table = np.loadtxt(text.splitlines(), ndmin=2)
        energy, _, k, mu = table.T[:4]
    except ValueError:
        raise FeffFailure("xmu.dat is incomplete") from None
    if not np.isfinite(table).all():
        raise FeffFailure("spectrum is not finite")
    return Edge(energy, mu, float(norm[1]), float(energy[np.argmin(np.abs(k))]))
