"""The spectra that both models are shown on: the sample sheet's, or simulated standards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cuvalence.analysis.files import read
from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import FWHM_PER_SIGMA, Spectrum
from cuvalence.core.states import STANDARDS
from cuvalence.lab.paper.sheet import DOWNLOAD, Measured, Row, download
from cuvalence.lab.pipeline.tables import Table
from cuvalence.models.forest import prepared
from cuvalence.prepare.axis import UnusableAxis

# eV FWHM. Two resolutions stand in for two techniques.
STAND_IN_BLURS = {"simulated, sharp": 0.3, "simulated, blurred": 1.0}


@dataclass(frozen=True)
class Samples(Table):
    """The columns of a sample sheet, and its spectra end to end."""

    KIND: ClassVar[str] = "samples"
    UNITS: ClassVar[Mapping[str, str]] = {"energy": "eV", "shift": "eV", "intensity": "as saved"}

    compound: np.ndarray
    technique: np.ndarray
    elements: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    standard: np.ndarray
    shift: np.ndarray
    first_channel: np.ndarray  # of each spectrum, and then the number of channels
    energy: np.ndarray
    intensity: np.ndarray
    simulated: bool

    def __len__(self) -> int:
        return len(self.compound)

    @property
    def origin(self) -> str:
        return "Simulated standards" if self.simulated else "Measured spectra"

    def name(self, row: int) -> str:
        return f"{self.compound[row]} ({self.technique[row]})"

    def spectrum(self, row: int) -> Spectrum:
        channels = slice(*self.first_channel[row : row + 2])
        return Spectrum(self.energy[channels], self.intensity[channels])

    def standard_sets(self) -> dict[str, list[int]]:
        """For each technique, the rows of its Cu(0), Cu(I) and Cu(II) standards."""
        sets: dict[str, list[int]] = {}
        for row in np.flatnonzero(self.standard).tolist():
            sets.setdefault(str(self.technique[row]), []).append(row)
        return {name: sorted(rows, key=lambda row: self.lowest[row]) for name, rows in sets.items()}


def measured(settings: Measured) -> Samples:
    rows = settings.rows()
    if settings.source == DOWNLOAD:
        download(rows, settings.url, settings.folder)
    spectra = [read(settings.folder / row.file) for row in rows]
    for row, spectrum in zip(rows, spectra, strict=True):
        if spectrum.count != 1:
            raise InputError(f"{row.file}: holds {spectrum.count} spectra; give one a file")
        try:
            prepared(spectrum, np.nan_to_num(row.shift))
        except UnusableAxis as error:
            raise InputError(f"{row.file}: {error}; take it off {settings.samples}") from error
    return _table(rows, spectra, simulated=False)


def stand_ins(energy: np.ndarray, edges: np.ndarray) -> Samples:
    """From simulated Cu, Cu2O and CuO on an even axis."""
    rows, spectra = [], []
    for technique, blur in STAND_IN_BLURS.items():
        for state, (formula, edge) in enumerate(zip(STANDARDS, edges, strict=True)):
            rows.append(Row("", formula, technique, "Cu,O", state, state, standard=True, shift=0))
            spectra.append(blurred(energy, edge, blur))
    return _table(rows, spectra, simulated=True)


def blurred(energy: np.ndarray, intensity: np.ndarray, fwhm: float) -> Spectrum:
    """By a Gaussian of `fwhm` eV, on an even axis."""
    from scipy.ndimage import gaussian_filter1d

    sigma = fwhm / FWHM_PER_SIGMA / (energy[1] - energy[0])
    return Spectrum(energy, gaussian_filter1d(intensity, sigma, mode="nearest"))


def _table(rows: Sequence[Row], spectra: Sequence[Spectrum], simulated: bool) -> Samples:
    return Samples(
        compound=np.array([row.compound for row in rows]),
        technique=np.array([row.technique for row in rows]),
        elements=np.array([row.elements for row in rows]),
        lowest=np.array([row.lowest for row in rows], float),
        highest=np.array([row.highest for row in rows], float),
        standard=np.array([row.standard for row in rows]),
        shift=np.array([row.shift for row in rows], float),
        first_channel=np.cumsum([0, *(len(spectrum.energy) for spectrum in spectra)]),
        energy=np.concatenate([spectrum.energy for spectrum in spectra]),
        intensity=np.concatenate([spectrum.intensity.ravel() for spectrum in spectra], dtype=float),
        simulated=simulated,
    )
