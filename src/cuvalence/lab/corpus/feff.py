"""Run FEFF on one deck and read what it leaves."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from cuvalence.core.errors import printable
from cuvalence.lab.corpus.entries import NOT_CONVERGED
from cuvalence.lab.corpus.program import FeffUnavailable, Program

OUTPUT = "output.log"  # what FEFF printed, in the deck's folder
CANCELLING_SIGNALS = ("SIGTERM", "SIGINT", "SIGHUP", "SIGKILL")  # by name: Windows lacks two
CANCELLED = {-number for number in signal.Signals if number.name in CANCELLING_SIGNALS}
WORKER_ENVIRONMENT = {
    # FEFF frees and reallocates large arrays at every energy; keeping them halves its time.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class FeffFailure(Exception):
    """FEFF gave no usable spectrum for this deck. `output` is the end of what it printed."""

    output = ""


class FeffTimeout(FeffFailure):
    pass


@dataclass(frozen=True)
class ComputedEdge:
    energy: np.ndarray
    mu: np.ndarray
    norm: float  # the cross section that FEFF divided mu by
    fermi: float


def compute(
    program: Program, folder: Path, edge: str, time_limit: float
) -> tuple[ComputedEdge, float]:
    """Run the folder's `feff.inp`, and return the spectrum and the absorber's d count."""
    try:
        _run(program, folder, time_limit)
        return _read_result(folder, edge)
    except FeffFailure as failure:
        lines = (folder / OUTPUT).read_text("utf-8", errors="replace").strip().splitlines()
        failure.output = "\n".join(map(printable, lines[-12:]))
        raise


def _run(program: Program, folder: Path, time_limit: float) -> None:
    with open(folder / OUTPUT, "a") as output:
        try:
            process = psutil.Popen(
                program.arguments,
                cwd=folder,
                env=os.environ | WORKER_ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise FeffUnavailable(f"FEFF cannot be started: {error}") from None
        try:
            status = process.wait(time_limit)
        except psutil.TimeoutExpired:
            raise FeffTimeout(f"time limit of {time_limit:g} s exceeded") from None
        finally:
            _kill_with_children(process)
        if status in CANCELLED:  # which says nothing about the site, so it must not be recorded
            raise InterruptedError(f"FEFF was stopped by signal {-status}")
        if status:
            print(f"\n(exit status {int(status)})", file=output)


def _kill_with_children(process: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def cpu_seconds() -> float:
    """CPU time used so far by finished child processes. Windows does not count it."""
    times = os.times()
    return times.children_user + times.children_system


def _read_result(folder: Path, edge: str) -> tuple[ComputedEdge, float]:
    """FEFF exits with status 0 after most failures, so only its files can tell."""
    convergence, xmu, log = folder / "convergence.scf", folder / "xmu.dat", folder / "log1.dat"
    if convergence.exists() and convergence.read_text().split()[-1:] == ["0"]:
        raise FeffFailure(NOT_CONVERGED)
    if not xmu.exists():
        raise FeffFailure("FEFF wrote no spectrum")
    # Rows of potential, angular momentum and electrons: the absorber is 0, and d is 2.
    counts = re.findall(
        r"^\s+0\s+2\s+(\d+\.\d+)\s*$", log.read_text() if log.exists() else "", re.M
    )
    return read_xmu(xmu, edge), float(counts[-1]) if counts else np.nan


def read_xmu(path: Path, edge: str) -> ComputedEdge:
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
    return ComputedEdge(energy, mu, float(norm[1]), float(energy[np.argmin(np.abs(k))]))
