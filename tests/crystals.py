"""Small crystal structures, and a stand-in for a user's own FEFF."""

import shlex
import sys
from pathlib import Path

from pymatgen.core import Lattice, Structure

from cuvalence.lab.corpus import structures

ROOT = Path(__file__).parents[1]
CUPRITE = Structure.from_spacegroup(
    "Pn-3m", Lattice.cubic(4.2696), ["Cu", "O"], [[0.25] * 3, [0] * 3]
)
COPPER = Structure.from_spacegroup("Fm-3m", Lattice.cubic(3.615), ["Cu"], [[0, 0, 0]])


def shipped(name):
    return structures.read_structures([ROOT / f"config/structures/{name}.cif"])[0][0].structure()


TENORITE = shipped("CuO-tenorite")

# Writes a smooth step in the layout of xmu.dat. It is no simulation: use it to test plumbing.
WRITES_A_STEP = """
import math
with open("xmu.dat", "w") as xmu:
    print("# L3 shell, used to normalize mu 6.7e-3", file=xmu)
    for e in range(-5, 50):
        print(935 + e, e, e, 0.5 + math.atan(e) / math.pi, file=xmu)
"""
DOES_NOT_CONVERGE = 'open("convergence.scf", "w").write("20 -5.0 0.3 0.9 0")'


def swapped(structure, **elements):
    return structure.copy().replace_species(elements)


def candidate(structure, name="test", known=True, source="user"):
    return structures.from_structure(structure, name, source, known)


def fake_feff(folder, code=WRITES_A_STEP):
    """A command that runs `code` with the input in `deck`, and notes each call."""
    script = folder / "fake_feff.py"
    note = f"open({str(folder / 'calls')!r}, 'a').write(deck + '\\0')"
    script.write_text(f"deck = open('feff.inp').read()\n{note}\n{code}")
    return shlex.join([sys.executable, "-S", str(script)])


def decks_run(folder):
    calls = folder / "calls"
    return calls.read_text().split("\0")[:-1] if calls.exists() else []
