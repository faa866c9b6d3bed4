"""The paper's baseline and energy alignment."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.models.forest import GRID
from cuvalence.storage import Arrays

UNITS = {"energy": "eV", "spectra": "height at 970 eV"}
# eV from the Fermi level. The paper's cards start here; other presets start lower and are cut, so
# that the baseline does not reveal the preset.
FIRST_POINT = -2.4
L3_END = 935.0  # eV; short of the metal's second peak


def fermi_levels(labels: np.ndarray, settings: Mapping[str, Any]) -> np.ndarray:
    """Where equation 2 puts the Fermi level, by the nearest integer state."""
    nearest = np.clip(np.floor(labels + 0.5), 0, 2).astype(int)
    return np.asarray(settings["deltas"])[nearest] - settings["core_level"]


def with_baseline(energy: np.ndarray, intensity: np.ndarray, anchor: float) -> np.ndarray:
    """The spectrum on the grid, joined to zero at `anchor` by a sixth power."""
    rise = np.clip((GRID.centres - anchor) / max(energy[0] - anchor, 1), 0, 1) ** 6
    return np.interp(GRID.centres, energy, intensity) * rise


def align(spectra: Arrays, settings: Mapping[str, Any]) -> np.ndarray:
    """Each material's `total`, moved by its `label`, running from 0 to 1 across the grid."""
    aligned = []
    levels = zip(spectra["fermi"], fermi_levels(spectra["label"], settings), strict=True)
    for total, (computed, fermi) in zip(spectra["total"], levels, strict=True):
        kept = np.isfinite(total) & (spectra["above_fermi"] >= FIRST_POINT)
        anchor = settings["anchor"] + fermi - computed  # the baseline is added before the move
        curve = with_baseline(spectra["above_fermi"][kept] + fermi, total[kept], anchor)
        aligned.append((curve - curve[0]) / (curve[-1] - curve[0]))
    return np.array(aligned, np.float32)


def l3_peaks(aligned: np.ndarray) -> np.ndarray:
    """The energy of each aligned spectrum's L3 maximum."""
    return GRID.centres[aligned[..., GRID.centres < L3_END].argmax(axis=-1)]


def aligned_table(spectra: Arrays, settings: Mapping[str, Any]) -> Arrays:
    aligned = align(spectra, settings)
    described = {name: spectra[name] for name in ("material_id", "formula", "family", "label")}
    return described | {"energy": GRID.centres, "spectra": aligned}
