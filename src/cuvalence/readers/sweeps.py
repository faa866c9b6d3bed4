"""Tables that stack several scans in the same columns."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from cuvalence.core.spectrum import Spectrum
from cuvalence.prepare.axis import bin_weights
from cuvalence.prepare.edge import without_line

COMPARED = np.arange(930.0, 956.0)  # eV
ALIKE = 0.98  # correlation
FEWEST_CHANNELS = 20


def separated(spectrum: Spectrum) -> list[Spectrum]:
    """Sweeps that agree stay together, to be averaged; sweeps that differ are separate spectra."""
    energy = spectrum.energy
    steps = np.diff(energy)
    restarts = np.flatnonzero(np.abs(steps) > COMPARED[-1] - COMPARED[0]) + 1
    parts = [slice(*pair) for pair in pairwise([0, *restarts, len(energy)])]
    if len(parts) < 2 or not all(_is_sweep(energy[part]) for part in parts):
        return [spectrum]
    sweeps = [
        replace(
            spectrum,
            energy=energy[part],
            intensity=spectrum.intensity[..., part],
            name=f"{spectrum.name} sweep {number}".strip(),
        )
        for number, part in enumerate(parts, 1)
    ]
    shapes = np.array([_shape(sweep) for sweep in sweeps])
    if (shapes @ shapes[0]).min() < ALIKE:
        return sweeps
    return [replace(spectrum, notes=(*spectrum.notes, f"{len(sweeps)} sweeps averaged"))]


def _is_sweep(energy: np.ndarray) -> bool:
    return (
        len(energy) >= FEWEST_CHANNELS
        and energy.min() <= COMPARED[1]
        and energy.max() >= COMPARED[-1]
    )


def _shape(sweep: Spectrum) -> np.ndarray:
    energy, first = np.unique(sweep.energy, return_index=True)
    rows = np.nan_to_num(np.atleast_2d(sweep.intensity)[:, first], posinf=0, neginf=0)
    relief = without_line(COMPARED[1:], rows @ bin_weights(energy, COMPARED))[0].ravel()
    return relief / (np.linalg.norm(relief) or 1)
