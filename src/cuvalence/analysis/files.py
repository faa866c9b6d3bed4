"""The one way from a file to a `Spectrum` of absorption."""

from dataclasses import dataclass
from pathlib import Path

from cuvalence import readers
from cuvalence.analysis.options import Options
from cuvalence.core.errors import AmbiguousInput, naming
from cuvalence.core.spectrum import Spectrum
from cuvalence.models.protocol import Model
from cuvalence.readers import datasets
from cuvalence.readers.columns import ColumnChoice
from cuvalence.storage import PathLike

SUFFIXES = frozenset(readers.SUFFIXES)
FOLDER_SUFFIXES = frozenset({".zspy"})


@dataclass(frozen=True)
class Selection:
    """The user's overrides, each a name or a number from 1. Signals may be several, with commas."""

    dataset: str | None = None
    energy_column: str | None = None
    signal_column: str | None = None
    i0_column: str | None = None


def read(
    path: PathLike,
    *,
    energy_column: str | None = None,
    signal_column: str | None = None,
    i0_column: str | None = None,
    dataset: str | None = None,
    lazy: bool = False,
    shift: float = 0.0,
    model: Model | PathLike | None = None,
) -> Spectrum:
    """Read the data that cover the Cu edge, with energy in eV along the last axis."""
    selection = Selection(dataset, energy_column, signal_column, i0_column)
    options = Options.checked(model, shift=shift)
    with naming(path):
        spectrum = read_one(Path(path), selection, options)
        return spectrum if lazy else loaded(spectrum)


def read_one(path: Path, selection: Selection, options: Options) -> Spectrum:
    found = read_all(path, selection, options)
    if len(found) > 1:
        raise AmbiguousInput(
            f"several data sets cover the Cu edge; {datasets.listing(found)}",
            datasets=[spectrum.name for spectrum in found],
        )
    return found[0]


def read_all(path: Path, selection: Selection, options: Options) -> list[Spectrum]:
    choice = ColumnChoice(selection.energy_column, selection.signal_column, selection.i0_column)
    return readers.read_all(path, choice, selection.dataset)


def read_low_loss(path: PathLike) -> Spectrum:
    return readers.read_low_loss(path)


def loaded(spectrum: Spectrum) -> Spectrum:
    return readers.loaded(spectrum)
