"""From each site's L3 and L2 to one spectrum for the material."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuvalence.lab.corpus.entries import OK, Site

STEP = 0.1  # eV
ABOVE_FERMI = np.round(np.arange(-10, 45.05, STEP), 1)
SPIN_ORBIT_SPLIT = 19.968  # eV, between FEFF's L2 and L3 Fermi levels
L2_EXTRA_WIDTH = 0.566  # eV FWHM: the L2 hole is shorter lived
L2_CROSS_SECTION = 0.485  # relative to L3
# Pairs of (eV above the Fermi level, ratio): FEFF's L2 for Cu metal divided by its broadened L3.
L2_SHAPE = ((-2.0, 0.95), (0.3, 0.885), (3.0, 0.935), (7.0, 0.96), (15.0, 0.98), (25.0, 0.997))


def resample(energy: np.ndarray, mu: np.ndarray, onto: np.ndarray) -> np.ndarray:
    """Shape-preserving cubic interpolation that holds the end values."""
    from scipy.interpolate import PchipInterpolator  # slow to import, and most jobs do not need it

    energy, first = np.unique(np.asarray(energy, float), return_index=True)
    return PchipInterpolator(energy, mu[first])(np.clip(onto, energy[0], energy[-1]))


def l2_from_l3(above_fermi: np.ndarray, l3: np.ndarray) -> np.ndarray:
    """L2 against energy above its own Fermi level, for rows of L3 on an even grid.

    With no core hole both edges see one potential, so only lifetime and matrix element differ.
    """
    from scipy.signal import fftconvolve

    step, size = above_fermi[1] - above_fermi[0], len(above_fermi)
    edges = (np.arange(-size, size + 2) - 0.5) * step
    lorentzian = np.diff(np.arctan(2 * edges / L2_EXTRA_WIDTH)).astype(l3.dtype)
    padded = np.pad(l3, ((0, 0), (size, size)), "edge")
    broadened = fftconvolve(padded, lorentzian[None] / lorentzian.sum(), "valid", axes=1)
    return broadened * np.interp(above_fermi, *np.transpose(L2_SHAPE)).astype(l3.dtype)


def with_l2(site: Site) -> Site:
    """The site with an L2 derived from its L3, unless FEFF computed one."""
    if site.status != OK or site.l2_mu.size:
        return site
    above_fermi = site.l3_energy - site.fermi
    even = np.arange(above_fermi[0], above_fermi[-1] + STEP, STEP / 2)
    l2 = l2_from_l3(even, resample(above_fermi, site.l3_mu, even)[None])[0]
    return replace(
        site,
        l2_energy=site.l3_energy + SPIN_ORBIT_SPLIT,
        l2_mu=np.interp(above_fermi, even, l2),
        l2_norm=site.l3_norm * L2_CROSS_SECTION,
    )


def l2_with_baseline(energy: np.ndarray, site: Site) -> np.ndarray:
    """L2 on `energy`, continued down by a tenth-power curve to zero where L3 starts."""
    start, first = float(site.l3_energy[0]), float(site.l2_energy[0])
    tail = np.clip((energy - start) / (first - start), 0, 1) ** 10
    return resample(site.l2_energy, site.l2_mu, energy) * tail


def mean_fermi_level(sites: Sequence[Site]) -> float:
    return float(np.average([s.fermi for s in sites], weights=[s.multiplicity for s in sites]))


def average_sites(sites: Sequence[Site]) -> tuple[np.ndarray, np.ndarray]:
    """L3 and L2 weighted by multiplicity, on ABOVE_FERMI from the sites' mean Fermi level.

    Both are NaN below the first energy that every site covers.
    """
    weights = [site.multiplicity for site in sites]
    energy = ABOVE_FERMI + mean_fermi_level(sites)
    l3 = np.average([resample(s.l3_energy, s.l3_mu, energy) for s in sites], 0, weights)
    l2 = np.average([l2_with_baseline(energy, site) for site in sites], 0, weights)
    missing = energy < max(site.l3_energy[0] for site in sites)
    return np.where(missing, np.nan, l3), np.where(missing, np.nan, l2)
