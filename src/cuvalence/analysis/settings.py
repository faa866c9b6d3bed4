"""What to read from files and how to analyse it, as the command and the viewer both set it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cuvalence.analysis import files
from cuvalence.analysis.files import Selection
from cuvalence.analysis.options import Options
from cuvalence.analysis.prediction import as_standards
from cuvalence.core.errors import InputError, naming
from cuvalence.core.records import members
from cuvalence.core.result import Provenance
from cuvalence.core.spectrum import Spectrum
from cuvalence.datasets.blank import blank_on
from cuvalence.datasets.standards import Standard


@dataclass(frozen=True)
class Companions:
    """The contents of the files that the settings name."""

    low_loss: Spectrum | None
    standards: tuple[Standard, ...]
    blank: Spectrum | None
    axis_sheet: list[list[str]]  # its cells


@dataclass(frozen=True)
class Settings:
    options: Options = field(default_factory=Options)
    model_file: Path | None = None  # where `options.model` came from, if it is not the shipped one
    selection: Selection = field(default_factory=Selection)
    low_loss: Path | None = None  # takes the place of each file's own
    ignores_low_loss: bool = False
    series: bool = False  # the spectra of all files share their references
    standards: tuple[tuple[Path, float], ...] = ()  # each with its oxidation state
    blank: Path | None = None
    axis_sheet: Path | None = None  # see `series_axis.from_sheet`
    with_curves: bool = False  # each result is then a `Fit`

    @cached_property
    def companions(self) -> Companions:
        """Read once. Raises `InputError`, with the file's name, if one cannot be used."""
        blank, cells = self._read(self.blank) if self.blank else None, []
        if blank:
            with naming(self.blank):
                blank_on(blank.energy, blank)  # or else every spectrum would get the blame
        if self.axis_sheet:
            with naming(self.axis_sheet):
                cells = files.read_cells(self.axis_sheet)
        return Companions(
            files.read_low_loss(self.low_loss) if self.low_loss else None,
            as_standards([(self._read(file), state) for file, state in self.standards] or None),
            blank,
            cells,
        )

    @property
    def named_files(self) -> list[Path]:
        named = (self.model_file, self.low_loss, self.blank, self.axis_sheet)
        return [*filter(None, named), *(file for file, _ in self.standards)]

    @property
    def provenance(self) -> Provenance:
        """The model, and each option that is set."""
        chosen: dict[str, Any] = members(self.selection) | {
            "model": self.model_file and str(self.model_file),
            "low_loss": "none" if self.ignores_low_loss else self.low_loss and str(self.low_loss),
            "series": self.series,
            "standards": [f"{file}={state:g}" for file, state in self.standards],
            "blank": self.blank and str(self.blank),
            "axis": self.axis_sheet and str(self.axis_sheet),
        }
        common = self.options.provenance
        return replace(common, options={**common.options, **{k: v for k, v in chosen.items() if v}})

    def with_chosen_low_loss(self, spectrum: Spectrum) -> Spectrum:
        if self.low_loss or self.ignores_low_loss:
            return replace(spectrum, low_loss=self.companions.low_loss)
        return spectrum

    def _read(self, file: Path) -> Spectrum:
        """With the specimen's choice of columns, if it has those: it may come from elsewhere."""
        with naming(file):
            try:
                spectrum = files.read_one(file, replace(self.selection, dataset=None), self.options)
            except InputError:
                spectrum = files.read_one(file, Selection(), self.options)
            return replace(files.loaded(spectrum), name=file.stem)
