"""The paper's baseline and energy alignment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.pipeline.tables import Table
from cuvalence.models.forest import GRID

# eV from the Fermi level. The paper's cards start here; other presets start lower and are cut, so
# that the baseline does not reveal the preset.
FIRST_POINT = -2.4
L3_END = 935.0  # eV; below the metal's second peak


@dataclass(frozen=True)
class Alignment:
    """The `alignment` section of the config."""

    core_level: float
    deltas: Sequence[float]
    anchor: float

    def fermi_levels(self, labels: np.ndarray) -> np.ndarray:
        """Where the paper's equation 2 puts the Fermi level, by the nearest integer state."""
        nearest = np.clip(np.floor(labels + 0.5), 0, 2).astype(int)
        return np.asarray(self.deltas)[nearest] - self.core_level


@dataclass(frozen=True)
class Aligned(Table):
    KIND: ClassVar[str] = "aligned"
    UNITS: ClassVar[Mapping[str, str]] = {"energy": "eV", "spectra": "height at 970 eV"}

    material_id: np.ndarray
    formula: np.ndarray
    family: np.ndarray
    label: np.ndarray
    energy: np.ndarray
    spectra: np.ndarray  # (materials, energies)


def with_baseline(energy: np.ndarray, intensity: np.ndarray, anchor: float) -> np.ndarray:
    """The spectrum on the grid, joined to zero at `anchor` by a sixth power."""
    rise = np.clip((GRID.centres - anchor) / max(energy[0] - anchor, 1), 0, 1) ** 6
    return np.interp(GRID.centres, energy, intensity) * rise


def align(computed: MaterialSpectra, settings: Alignment) -> Aligned:
    """The materials below Cu(III), each moved by its label and running from 0 to 1."""
    rows, total, curves = np.flatnonzero(computed.label < 3), computed.total, []
    for row, fermi in zip(rows, settings.fermi_levels(computed.label[rows]), strict=True):
        kept = np.isfinite(total[row]) & (computed.above_fermi >= FIRST_POINT)
        anchor = settings.anchor + fermi - computed.fermi[row]  # the anchor moves with the spectrum
        curve = with_baseline(computed.above_fermi[kept] + fermi, total[row, kept], anchor)
        curves.append((curve - curve[0]) / (curve[-1] - curve[0]))
    return Aligned(
        material_id=computed.material_id[rows],
        formula=computed.formula[rows],
        family=computed.family[rows],
        label=computed.label[rows],
        energy=GRID.centres,
        spectra=np.array(curves, np.float32),
    )


def l3_peaks(spectra: np.ndarray) -> np.ndarray:
    """The energy of each aligned spectrum's L3 maximum."""
    return GRID.centres[spectra[..., GRID.centres < L3_END].argmax(axis=-1)]
