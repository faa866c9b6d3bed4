"""Measured spectra named in a sample sheet, or simulated standards in their place."""

import csv
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import urlopen

import numpy as np

from cuvalence import readers, storage
from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import FWHM_PER_SIGMA, Spectrum
from cuvalence.core.states import STANDARDS
from cuvalence.lab.paper.mixtures import standards
from cuvalence.models.forest import GRID
from cuvalence.storage import Arrays, PathLike

COLUMNS = ("file", "compound", "technique", "oxidation_state", "elements", "standard", "shift_eV")
UNITS = {"energy": "eV", "shift": "eV", "intensity": "as saved"}
LARGEST_DOWNLOAD = 50_000_000  # bytes
STAND_IN_BLUR = 0.8  # eV FWHM; makes the second set of simulated standards differ from the first

Row = dict[str, str]


def read_sheet(path: PathLike) -> list[Row]:
    with open(path, newline="", encoding="utf-8-sig") as sheet:
        reader = csv.DictReader(sheet, delimiter="\t", restval="")
        if missing := [name for name in COLUMNS if name not in (reader.fieldnames or ())]:
            raise InputError(f"{path}: no column {missing[0]!r}; it needs, with tabs: {COLUMNS}")
        return [row for row in reader if row["file"].strip()]


def download(rows: list[Row], url: str, folder: Path) -> None:
    """Fetch the rows that have a checksum. A file is kept only if it matches."""
    for row in rows:
        if not (checksum := row.get("sha256")):
            continue
        target = folder / row["file"]
        if not target.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{row['file']}: lies outside the download folder; fix the sheet")
        if target.exists() and hashlib.sha256(target.read_bytes()).hexdigest() == checksum:
            continue
        try:
            with urlopen(f"{url}/{quote(row['file'])}", timeout=60) as reply:
                content = reply.read(LARGEST_DOWNLOAD)
        except OSError as error:
            raise InputError(f"{row['file']}: {error}; set measured.source to a folder") from error
        if hashlib.sha256(content).hexdigest() != checksum:
            raise InputError(f"{row['file']}: wrong checksum; check measured.url and the sheet")
        with storage.atomic(target) as scratch:
            scratch.write_bytes(content)


def local_files(settings: Mapping[str, Any]) -> list[Path]:
    """The sheet's files that are already in the source folder."""
    paths = (Path(settings["source"], row["file"]) for row in read_sheet(settings["samples"]))
    return [path for path in paths if path.exists()]


def load(settings: Mapping[str, Any], downloads: Path) -> Arrays:
    """A row marked optional is skipped if its file is absent."""
    rows, folder = read_sheet(settings["samples"]), Path(settings["source"])
    if settings["source"] == "download":
        download(rows, settings["url"], folder := downloads)
    rows = [row for row in rows if not row.get("optional") or (folder / row["file"]).exists()]
    return _table(rows, [readers.read(folder / row["file"]) for row in rows], simulated=False)


def simulated(aligned: Arrays) -> Arrays:
    """The held-out Cu, Cu2O and CuO, sharp and blurred, standing in for the two techniques."""
    from scipy.ndimage import gaussian_filter1d

    sharp = aligned["spectra"][standards(aligned)]
    blurred = gaussian_filter1d(sharp, STAND_IN_BLUR / FWHM_PER_SIGMA / GRID.step, mode="nearest")
    rows = [
        dict(zip(COLUMNS, ("", name, technique, str(state), "Cu,O", "yes", "0"), strict=True))
        for technique in ("simulated", "simulated, blurred")
        for state, name in enumerate(STANDARDS)
    ]
    return _table(rows, [Spectrum(GRID.centres, s) for s in (*sharp, *blurred)], simulated=True)


def spectrum_of(samples: Arrays, row: int) -> Spectrum:
    channels = slice(*samples["first_channel"][row : row + 2])
    return Spectrum(samples["energy"][channels], samples["intensity"][channels])


def standard_sets(samples: Arrays) -> dict[str, list[int]]:
    """For each technique, the rows of its Cu(0), Cu(I) and Cu(II) standards."""
    sets = {}
    for technique in dict.fromkeys(samples["technique"][samples["standard"]].tolist()):
        rows = np.flatnonzero(samples["standard"] & (samples["technique"] == technique))
        rows = rows[np.argsort(samples["state"][rows])]
        if samples["state"][rows].tolist() != [0, 1, 2]:
            raise InputError(f"the sample sheet needs one {technique} standard each of 0, 1 and 2")
        sets[technique] = rows.tolist()
    if not sets:
        raise InputError("the sample sheet marks no standards; mark one each of states 0, 1 and 2")
    return sets


def _table(rows: list[Row], spectra: list[Spectrum], simulated: bool) -> Arrays:
    for row, spectrum in zip(rows, spectra, strict=True):
        if spectrum.count != 1:
            raise InputError(f"{row['file']}: holds {spectrum.count} spectra; give one a file")
    return {
        **{
            name: np.array([row[name] for row in rows])
            for name in ("compound", "technique", "elements")
        },
        "state": np.array([row["oxidation_state"] or "nan" for row in rows], float),
        "standard": np.array([row["standard"].lower() == "yes" for row in rows]),
        "shift": np.array([row["shift_eV"] or 0 for row in rows], float),
        "first_channel": np.cumsum([0, *(len(s.energy) for s in spectra)]),
        "energy": np.concatenate([s.energy for s in spectra]),
        "intensity": np.concatenate([s.intensity.ravel() for s in spectra]).astype(float),
        "simulated": np.array(simulated),
    }
