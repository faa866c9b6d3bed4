"""The gate that keeps unphysical site spectra out of training."""

from dataclasses import replace

import numpy as np

from cuvalence.lab.corpus.entries import OK, Entry, Site

NEEDED_RANGE = (-2.0, 38.0)  # eV from the Fermi level
CONTINUUM = (25.0, 38.0)  # eV from the Fermi level
CONTINUUM_HEIGHT = (0.6, 1.6)  # edge steps
TALLEST_WHITE_LINE = 40.0  # edge steps; about twice what one whole d hole gives
LOWEST_INTENSITY = -0.05
D_COUNT = (8.8, 10.1)  # electrons
FERMI_LEVEL = (925.0, 945.0)  # eV


def gated(site: Site) -> Site:
    """The site, with a reason as its status if it fails."""
    return replace(site, status=_objection(site) or OK) if site.status == OK else site


def usable_share(entry: Entry) -> float:
    """The share of a material's Cu atoms whose spectra pass the gate."""
    passes = [gated(site).status == OK for site in entry.sites]
    return float(np.average(passes, weights=[site.multiplicity for site in entry.sites]))


def _objection(site: Site) -> str | None:
    energy, mu = site.l3_energy - site.fermi, site.l3_mu
    if energy[0] > NEEDED_RANGE[0] or energy[-1] < NEEDED_RANGE[1]:
        return "energy range too short"
    continuum = mu[(energy > CONTINUUM[0]) & (energy < CONTINUUM[1])].mean()
    checks = {
        "negative absorption": mu.min() > LOWEST_INTENSITY,
        "unphysical continuum": CONTINUUM_HEIGHT[0] < continuum < CONTINUUM_HEIGHT[1],
        "unphysical white line": mu.max() < TALLEST_WHITE_LINE,
        "unphysical d count": np.isnan(site.d_count) or D_COUNT[0] < site.d_count < D_COUNT[1],
        "unphysical Fermi level": FERMI_LEVEL[0] < site.fermi < FERMI_LEVEL[1],
    }
    return next((reason for reason, passed in checks.items() if not passed), None)
