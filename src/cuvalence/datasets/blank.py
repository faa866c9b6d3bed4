"""Subtract the spectrum of an empty cell or support."""

from dataclasses import replace

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.prepare.axis import L3_REGION

SUBTRACTED = "blank subtracted"


def blank_on(energy: np.ndarray, blank: Spectrum) -> np.ndarray:
    """The mean of the blank's spectra at these energies; NaN where it was not measured."""
    mean = np.asarray(blank.intensity, float).reshape(-1, len(blank.energy)).mean(axis=0)
    known = np.flatnonzero(np.isfinite(mean) & np.isfinite(blank.energy))
    known = known[np.argsort(blank.energy[known])]
    measured = blank.energy[known]
    if not known.size or measured[0] > L3_REGION[0] or measured[-1] < L3_REGION[1]:
        raise InputError("the blank does not cover the Cu edge; measure it over the same range")
    reach = np.median(np.diff(measured))  # two scans of one range seldom end on the same energy
    inside = (energy >= measured[0] - reach) & (energy <= measured[-1] + reach)
    return np.where(inside, np.interp(energy, measured, mean[known]), np.nan)


def without_blank(spectrum: Spectrum, blank: Spectrum | None) -> Spectrum:
    if blank is None:
        return spectrum
    intensity = spectrum.intensity - blank_on(spectrum.energy, blank)
    return replace(spectrum, intensity=intensity, notes=(*spectrum.notes, SUBTRACTED))
