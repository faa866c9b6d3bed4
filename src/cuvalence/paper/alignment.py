"""The paper's baseline and energy alignment."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.models.forest import GRID
from cuvalence.storage import Arrays

UNITS = {"energy": "eV", "spectra": "edge step"}
# eV from the Fermi level. The paper's cards start here; other presets start lower and are cut, so
# that the baseline does not reveal the preset.
FIRST_POINT = -2.4


def fermi_levels(labels: np.ndarray, settings: Mapping[str, Any]) -> np.ndarray:
    """Where equation 2 puts the Fermi level, by the nearest integer state."""
    nearest = np.clip(np.floor(labels + 0.5), 0, 2).astype(int)
    return np.asarray(settings["deltas"])[nearest] - settings["core_level"]


def with_baseline(energy: np.ndarray, intensity: np.ndarray, anchor: float) -> np.ndarray:
    """The spectrum on the grid, joined to zero at `anchor` by a sixth power."""
    rise = np.clip((GRID.centres - anchor) / (energy[0] - anchor), 0, 1) ** 6
    return np.interp(GRID.centres, energy, intensity) * rise


def align(
    above_fermi: np.ndarray, spectra: np.ndarray, labels: np.ndarray, settings: Mapping[str, Any]
) -> np.ndarray:
    aligned = np.empty((len(spectra), len(GRID.centres)), np.float32)
    for row, spectrum, fermi in zip(aligned, spectra, fermi_levels(labels, settings), strict=True):
        kept = np.isfinite(spectrum) & (above_fermi >= FIRST_POINT)
        row[:] = with_baseline(above_fermi[kept] + fermi, spectrum[kept], settings["anchor"])
    return aligned


def aligned_table(spectra: Arrays, settings: Mapping[str, Any]) -> Arrays:
    aligned = align(spectra["above_fermi"], spectra["total"], spectra["label"], settings)
    described = {name: spectra[name] for name in ("material_id", "formula", "family", "label")}
    return described | {"energy": GRID.centres, "spectra": aligned}
