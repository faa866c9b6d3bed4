"""Cost and accuracy of each FEFF preset against the paper's cards, and the error of derived L2.

Takes one to two hours of CPU time; finished sites are kept in results/benchmarks, so it resumes.

    python benchmarks/feff_presets.py [--feff9 FOLDER] [MATERIAL ...]

With --feff9, FEFF 9 output at the paper's cards (Cu_L3_xmu.dat, TbCu5_L3.dat) is the reference for
those two.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from pymatgen.core import Lattice, Structure

from cuvalence.lab.corpus import decks, edges, sites, structures

CACHE = Path("results/benchmarks")
TENORITE = Path(__file__).parents[1] / "config/structures/CuO-tenorite.cif"
WINDOW = np.arange(-2, 38, 0.1)  # eV from the Fermi level


def cubic(group, a, **positions):
    symbols = [name.rstrip("_") for name in positions]
    return Structure.from_spacegroup(group, Lattice.cubic(a), symbols, list(positions.values()))


ORIGIN, QUARTER, CENTRE = [0, 0, 0], [0.25] * 3, [0.5] * 3
COMPARED = {
    "Cu": cubic("Fm-3m", 3.6213, Cu=ORIGIN),
    "TbCu5": cubic("F-43m", 7.04659, Cu=QUARTER, Tb=ORIGIN, Cu_=[0.623748] * 3),
    "Cu2O": cubic("Pn-3m", 4.2696, Cu=QUARTER, O=ORIGIN),
    "Cu3VS4": cubic("P-43m", 5.393, Cu=[0.5, 0, 0], V=ORIGIN, S=[0.2372] * 3),
}
FOR_L2 = {
    **COMPARED,
    "CuO": structures.read_structures([TENORITE])[0][0].structure(),
    "CuZn": cubic("Pm-3m", 2.954, Cu=ORIGIN, Zn=CENTRE),
    "CuCl": cubic("F-43m", 5.4057, Cu=ORIGIN, Cl=QUARTER),
    "Cu3N": cubic("Pm-3m", 3.817, Cu=[0.5, 0, 0], N=ORIGIN),
    "Cu2Se": cubic("Fm-3m", 5.76, Cu=QUARTER, Se=ORIGIN),
    "KCuF3": cubic("Pm-3m", 4.07, Cu=ORIGIN, K=CENTRE, F=[0.5, 0, 0]),
}


def site(name, preset, compute_l2=False):
    """The Cu site of lowest multiplicity."""
    primitive = structures.from_structure(FOR_L2[name], name, "user", True).primitive()
    multiplicities = decks.copper_sites(primitive)
    index = min(multiplicities, key=multiplicities.get)
    calculation = sites.Calculation.of(preset, compute_l2=compute_l2)
    return sites.cached_site(primitive, index, calculation, CACHE)


def l3(found):
    return edges.resample(found.l3_energy - found.fermi, found.l3_mu, WINDOW)


def feff9_l3(folder, name):
    file = {"Cu": "Cu_L3_xmu.dat", "TbCu5": "TbCu5_L3.dat"}.get(name)
    if folder is None or file is None:
        return None
    table = np.loadtxt(folder / file)
    k, mu = (2, 3) if table.shape[1] > 3 else (1, 2)
    return edges.resample(
        table[:, 0] - table[np.abs(table[:, k]).argmin(), 0], table[:, mu], WINDOW
    )


def compare(name, feff9):
    reference = feff9_l3(feff9, name)
    for preset in ("paper", "metal", "fine", "fast"):
        found = site(name, preset)
        if found.status != "ok":
            print(f"{name:7}{preset:6} {found.status}")
            continue
        reference = l3(found) if reference is None else reference
        difference = 100 * np.sqrt(np.mean((l3(found) - reference) ** 2))
        print(f"{name:7}{preset:6}{found.cpu_seconds:7.1f} CPU s for L3{difference:6.2f}% RMS")


def derived_l2(name):
    found = site(name, "fast", compute_l2=True)
    if found.status != "ok":
        return print(f"{name:7} {found.status}")
    error = edges.with_l2(replace(found, l2_mu=np.empty(0))).l2_mu - found.l2_mu
    largest, rms = np.abs(error).max() / found.l2_mu.max(), np.sqrt(np.mean(error**2))
    return print(
        f"{name:7}derived L2: at most {largest:.1%} of the peak, {rms:.1%} RMS of the step"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("materials", nargs="*", default=list(FOR_L2))
    parser.add_argument("--feff9", type=Path)
    options = parser.parse_args()
    for material in options.materials:
        if material in COMPARED:
            compare(material, options.feff9)
        derived_l2(material)
