"""The sheet of measured spectra that calibrate the physics and score the model."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cuvalence.analysis.files import read
from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.prepare.axis import Grid, bin_weights
from cuvalence.storage import PathLike

COLUMNS = ("file", "compound", "source", "technique", "lowest", "highest", "elements")
NEEDED, PRE_EDGE_END = (930, 944), 925.0  # eV
PLATEAU = (943.0, 948.0)  # eV; between the edges, where even a scan of L3 alone has a height


@dataclass(frozen=True)
class Sample:
    path: Path
    compound: str
    source: str  # spectra of one source share an energy axis
    lowest: float  # the true state lies between these two
    highest: float
    elements: str
    technique: str
    detection: str  # in lower case; empty if unknown
    credit: str

    @property
    def may_saturate(self) -> bool:
        return self.technique == "XAS" and self.detection in ("", "fluorescence")

    def spectrum(self) -> Spectrum:
        spectrum = read(self.path)
        if spectrum.count != 1:
            raise InputError(f"{self.path}: holds {spectrum.count} spectra; give one a file")
        order = np.argsort(spectrum.energy, kind="stable")
        return Spectrum(spectrum.energy[order], spectrum.intensity.ravel()[order].astype(float))

    def binned(self, grid: Grid) -> Spectrum:
        """On the bins that it covers, less the level of its first few eV."""
        energy, intensity = self.spectrum()
        energy, first, repeats = np.unique(energy.round(2), return_index=True, return_counts=True)
        weights = bin_weights(energy, grid.edges)
        covered = weights.any(axis=0)
        values = (np.add.reduceat(intensity, first) / repeats @ weights)[covered]
        energy = grid.centres[covered]
        if energy.size < 2 or energy[0] > NEEDED[0] or energy[-1] < NEEDED[1]:
            raise InputError(
                f"{self.path}: it must cover {NEEDED[0]} to {NEEDED[1]} eV; drop this row"
            )
        return Spectrum(energy, values - values[energy <= max(PRE_EDGE_END, energy[0])].mean())


def read_samples(sheet: PathLike, folder: PathLike | None = None) -> list[Sample]:
    """Files lie in `folder`, or else by the sheet. `detection` and `credit` are optional."""
    with open(sheet, newline="", encoding="utf-8-sig") as table:
        reader = csv.DictReader(table, delimiter="\t", restval="")
        if missing := [name for name in COLUMNS if name not in (reader.fieldnames or ())]:
            raise InputError(f"{sheet}: no column {missing[0]!r}; it needs, with tabs: {COLUMNS}")
        rows = [row for row in reader if row["file"].strip()]
    try:
        samples = [
            Sample(
                path=Path(folder or Path(sheet).parent, row["file"]),
                compound=row["compound"].strip(),
                source=row["source"],
                lowest=float(row["lowest"]),
                highest=float(row["highest"]),
                elements=row["elements"],
                technique=row["technique"].upper(),
                detection=row.get("detection", "").lower(),
                credit=row.get("credit", ""),
            )
            for row in rows
        ]
    except ValueError as error:
        raise InputError(f"{sheet}: {error}; `lowest` and `highest` must be numbers") from error
    if absent := [sample.path for sample in samples if not sample.path.is_file()]:
        raise InputError(
            f"{absent[0]}: no such file; set calibration.source to the spectra's folder"
        )
    return samples
