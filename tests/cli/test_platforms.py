"""The start, signals, and what can be tried of Windows on any system."""

import os
import signal
import time
from pathlib import Path

import pytest
from command import in_new_process, read_table, save_image, save_standards, stripes

from cuvalence.cli import maps
from cuvalence.cli.main import main
from cuvalence.exports import images

AS_ON_WINDOWS = """
import os, signal
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp", "termios", "pty"]))
for name in ("fork", "sched_getaffinity", "killpg", "getuid", "setsid", "mkfifo"):
    vars(os).pop(name, None)
for name in ("SIGKILL", "SIGHUP", "SIGALRM", "SIGPIPE"):
    vars(signal).pop(name, None)
"""


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_standards()
    save_image(Path("image.hspy"), stripes()[0])


def test_the_default_outputs_import_nothing_heavy_and_keep_blas_to_one_thread():
    after = """
main(["map", "image.hspy", "--out", "maps"])
import threadpoolctl
print(max([pool["num_threads"] for pool in threadpoolctl.threadpool_info()] or [1]), *sys.modules)
"""
    plain = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    run = in_new_process(["predict", "Cu.csv", "--plot", "p"], after=after, env=plain, text=True)
    threads, *loaded = run.stdout.splitlines()[-1].split()
    assert (threads, run.returncode) == ("1", 0)
    assert "PIL" in loaded
    assert not {*loaded} & {"scipy", "sklearn", "matplotlib", "pymatgen", "dask", "hyperspy"}


def test_wildcards_a_legacy_code_page_and_no_posix_modules():
    Path("CuO.csv").rename("Cu λ 5µm.csv")
    run = in_new_process(
        ["predict", "Cu*.csv", "--out", "out.csv", "--plot", "plots", "--methods", "m.txt"],
        before=AS_ON_WINDOWS,
        after='status += main(["map", "*.hspy", "--out", "maps", "--average", "3"])',
        env=os.environ | {"PYTHONIOENCODING": "cp437", "LC_ALL": "C.UTF-8"},
    )
    assert (run.returncode, run.stderr) == (0, b"")
    assert "Cu \\u03bb 5µm.csv" in run.stdout.decode("cp437")
    assert {row["file"] for row in read_table()} == {"Cu.csv", "Cu2O.csv", "Cu λ 5µm.csv"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_no_file(number, monkeypatch):
    monkeypatch.setattr(images, "hspy", lambda *_: signal.raise_signal(number))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # off in a background job
    try:
        assert main(["map", "image.hspy", "--out", "maps"]) == 128 + number
    finally:
        signal.signal(signal.SIGINT, usual)
    assert not list(Path("maps").iterdir())


def test_a_signal_that_lands_in_a_finaliser_is_not_swallowed(monkeypatch):
    class Handle:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def long_work(*_):
        Handle()
        for _ in range(3000):
            time.sleep(0.01)

    monkeypatch.setattr(maps, "map_with", long_work)
    assert main(["map", "image.hspy", "--out", "maps"]) == 128 + signal.SIGTERM
