"""Run FEFF10 in the current folder, as a user's own `feff` command would.

Run as a script, so that FEFF's output, time limit and allocator settings belong to a process of
their own. If `scf.inp` is there, the potentials come from that deck instead of `feff.inp`.
"""

from pathlib import Path

import feff10

POTENTIAL_STAGES = ("rdinp", "atomic", "pot")
SPECTRUM_STAGES = ("rdinp", "xsph", "fms", "mkgtr", "path", "genfmt", "ff2x")


def run(deck: str, stages: tuple[str, ...]) -> None:
    chosen = [feff10.Stage.from_name(name) for name in stages]
    feff10.FeffPipeline(feff10.FeffConfig(".", feff10.FeffInput.parse(deck), chosen)).run()


if __name__ == "__main__":
    spectrum_deck, scf = Path("feff.inp").read_text(), Path("scf.inp")
    run(scf.read_text() if scf.exists() else spectrum_deck, POTENTIAL_STAGES)
    if Path("pot.bin").exists():
        run(spectrum_deck, SPECTRUM_STAGES)
