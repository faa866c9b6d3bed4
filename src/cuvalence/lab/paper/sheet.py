"""The sample sheet: measured spectra with known states, for the report's figures and scores."""

import csv
import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from charset_normalizer import from_bytes

from cuvalence import storage
from cuvalence.analysis.numerals import number
from cuvalence.core.errors import InputError

COLUMNS = ("file", "compound", "technique", "oxidation_state", "elements", "standard", "shift_eV")
DOWNLOAD = "download"  # in place of a folder
DOWNLOADS = Path("results/downloads")
LARGEST_DOWNLOAD = 50_000_000  # bytes


@dataclass(frozen=True)
class Row:
    file: str
    compound: str
    technique: str
    elements: str = ""
    lowest: float = math.nan  # the range of its oxidation state, if known
    highest: float = math.nan
    standard: bool = False
    shift: float = math.nan  # eV that bring it onto the paper's axis, if known
    optional: bool = False
    sha256: str = ""


@dataclass(frozen=True)
class Measured:
    """The `measured` section of the config, when it has a source."""

    source: str
    samples: str
    url: str

    @property
    def folder(self) -> Path:
        return DOWNLOADS if self.source == DOWNLOAD else Path(self.source)

    def rows(self) -> list[Row]:
        """The sheet's rows whose files are at hand or can be downloaded. Checks the whole sheet."""
        rows = []
        for row in read_sheet(self.samples):
            if (self.folder / row.file).exists() or (self.source == DOWNLOAD and row.sha256):
                rows.append(row)
            elif not row.optional:
                raise InputError(
                    f"{self.samples}: there is no {self.folder / row.file}; correct the row or "
                    "measured.source, or put `yes` under `optional`"
                )
        check_standards(rows, self.samples)
        return rows

    def digests(self) -> dict[str, str]:
        """The SHA-256 of each file, so that the workflow notices a change."""
        return {
            row.file: (self.source == DOWNLOAD and row.sha256)
            or storage.file_digest(self.folder / row.file)
            for row in self.rows()
        }


def read_sheet(path: storage.PathLike) -> list[Row]:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file; correct measured.samples")
    text = str(from_bytes(Path(path).read_bytes()).best() or "")
    reader = csv.DictReader(text.splitlines(), delimiter="\t", restval="")
    if missing := [name for name in COLUMNS if name not in (reader.fieldnames or ())]:
        raise InputError(f"{path}: no column {missing[0]!r}; it needs, with tabs: {COLUMNS}")
    rows = []
    for cells in reader:
        try:
            rows.append(_row({name: cell.strip() for name, cell in cells.items() if name}))
        except ValueError as error:
            raise InputError(
                f"{path}, line {reader.line_num}: {error}; oxidation_state takes a number or a "
                "range such as `1 to 1.2`, and shift_eV a number"
            ) from error
    return [row for row in rows if row.file]


def check_standards(rows: Sequence[Row], path: storage.PathLike) -> None:
    standards = [row for row in rows if row.standard]
    if not standards:
        raise InputError(f"{path}: no standards; put `yes` under `standard` for states 0, 1 and 2")
    for technique in dict.fromkeys(row.technique for row in standards):
        states = [row.lowest for row in standards if row.technique == technique]
        if not all(map(math.isfinite, states)) or sorted(map(round, states)) != [0, 1, 2]:
            raise InputError(
                f"{path}: the {technique} standards have the states {states}; "
                "mark one each of 0, 1 and 2"
            )


def download(rows: Sequence[Row], url: str, folder: Path) -> None:
    """Fetch the rows that have a checksum. A file is kept only if it matches."""
    for row in (row for row in rows if row.sha256):
        target = folder / row.file
        if not target.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{row.file}: lies outside the download folder; fix the sheet")
        if target.exists() and storage.file_digest(target) == row.sha256:
            continue
        try:
            with urlopen(f"{url}/{quote(row.file)}", timeout=60) as reply:
                content = reply.read(LARGEST_DOWNLOAD)
        except OSError as error:
            raise InputError(f"{row.file}: {error}; set measured.source to a folder") from error
        if hashlib.sha256(content).hexdigest() != row.sha256:
            raise InputError(f"{row.file}: wrong checksum; check measured.url and the sheet")
        with storage.atomic(target) as scratch:
            scratch.write_bytes(content)


def _row(cells: dict[str, str]) -> Row:
    states = [_number(text) for text in re.split("to|-|–", cells["oxidation_state"])]
    shift, standard = _number(cells["shift_eV"]), cells["standard"].lower() == "yes"
    return Row(
        file=cells["file"],
        compound=cells["compound"],
        technique=cells["technique"],
        elements=cells["elements"],
        lowest=min(states),
        highest=max(states),
        standard=standard,
        shift=0.0 if standard and math.isnan(shift) else shift,
        optional=cells.get("optional", "").lower() not in ("", "no"),
        sha256=cells.get("sha256", "").lower(),
    )


def _number(text: str) -> float:
    return math.nan if text.lower() in ("", "nan") else number(text)
