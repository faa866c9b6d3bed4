"""Set up .venv from pinned versions, if that is still to do, and run a command in it.

python3 bootstrap.py snakemake --cores 8 all
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PINS = ROOT / "envs" / "requirements.txt"
LIGHTSHOW = "lightshow==1.2.8"  # its own pins are out of date, hence --no-deps


def set_up() -> None:
    stamp = VENV / "installed"
    wanted = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {VENV}; this takes a few minutes, once.", flush=True)
    venv.create(VENV, with_pip=True, symlinks=True)
    install = [str(VENV / "bin" / "python"), "-m", "pip", "install", "--quiet", "--no-deps"]
    if subprocess.call([*install, "-r", str(PINS), LIGHTSHOW, "--editable", str(ROOT)]):
        sys.exit("pip failed; see its message above, then run this command again")
    stamp.write_text(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("cuvalence needs Python 3.11 or later")
    set_up()
    if command := sys.argv[1:]:
        os.environ["PATH"] = f"{VENV / 'bin'}{os.pathsep}{os.environ['PATH']}"
        os.execvp(command[0], command)
