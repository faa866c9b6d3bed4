"""The one way from a file to a `Spectrum` of absorption.

Only `read` and `read_low_loss` put the file's name in their errors; see `core.errors.naming`.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from cuvalence.analysis import data_sets
from cuvalence.analysis.channels import spectra_of
from cuvalence.analysis.channels.energy import groups_of
from cuvalence.analysis.channels.selection import Selection, column_names, is_called, with_chosen_i0
from cuvalence.analysis.options import Options
from cuvalence.core.errors import AmbiguousInput, InputError, naming
from cuvalence.core.spectrum import Spectrum
from cuvalence.models.protocol import Model
from cuvalence.prepare.axis import covers_edge
from cuvalence.readers import FOLDER_SUFFIXES, SUFFIXES, limits, read_cells, read_contents
from cuvalence.readers.scans import MOST_LENDERS, Contents, Scan
from cuvalence.storage import PathLike

__all__ = [
    "FOLDER_SUFFIXES",
    "SUFFIXES",
    "Choices",
    "Selection",
    "choices",
    "loaded",
    "read",
    "read_all",
    "read_cells",
    "read_low_loss",
    "read_one",
]

MAX_LOADED_VALUES = 1_000_000_000


@dataclass(frozen=True)
class Choices:
    """The names that a `Selection` can take for one file."""

    columns: tuple[str, ...]
    datasets: tuple[str, ...]


@dataclass
class _Found:
    contents: Contents
    spectra: list[Spectrum] = field(default_factory=list)
    series: list[Spectrum] = field(default_factory=list)  # the same, stacked where they can be
    problems: list[tuple[Scan, InputError]] = field(default_factory=list)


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
    """Read the absorption that covers the Cu edge, with energy in eV along the last axis.

    Parameters
    ----------
    energy_column, signal_column, i0_column, dataset
        A name or a number from 1, to override the automatic choice. Signals may be several, with
        commas, and ``i0_column="none"`` stops the division.
    lazy
        Leave large data on disk, as a Dask array.
    shift, model
        As for `predict`. They only help to tell the signal from I0, and transmission from
        absorption: the energies are returned as the file has them.

    Raises `InputError` if the file cannot be used or holds several candidates.
    """
    selection = Selection(dataset, energy_column, signal_column, i0_column)
    options = Options.checked(model, shift=shift)
    with naming(path):
        spectrum = read_one(_as_path(path), selection, options)
        return spectrum if lazy else loaded(spectrum)


def read_one(path: Path, selection: Selection, options: Options) -> Spectrum:
    """Large data stay on disk. Raises `AmbiguousInput` if there are several data sets."""
    found = _spectra(path, selection, options)
    chosen = _chosen(found, selection, options)
    if len(chosen) > 1:
        offered = data_sets.on_edge(found.spectra, options.shift) or found.spectra
        raise data_sets.ambiguous("several data sets cover the Cu edge", offered, found.spectra)
    return _completed(chosen, found, options)[0]


def read_all(path: Path, selection: Selection, options: Options) -> list[Spectrum]:
    """Every data set that covers the Cu edge. Large data stay on disk."""
    found = _spectra(path, selection, options)
    return _completed(_chosen(found, selection, options), found, options)


def read_low_loss(path: PathLike) -> Spectrum:
    with naming(path):
        found = _spectra(_as_path(path), Selection(), Options())
        if found.problems and not found.spectra:
            raise found.problems[0][1]
        usable = list(filter(data_sets.holds_zero_loss, data_sets.low_loss_among(found.spectra)))
        if len(usable) != 1:
            raise InputError(
                f"{len(usable)} data sets hold a zero-loss peak and the plasmon; "
                "give a file with one"
            )
        return usable[0]


def choices(path: Path, options: Options) -> Choices:
    """Raises `InputError` only if the file itself cannot be read."""
    found = _spectra(path, Selection(), options)
    columns = (name for scan in found.contents.scans for name in column_names(scan))
    failed = (scan.name for scan, _ in found.problems if scan.name)
    return Choices(tuple(dict.fromkeys(columns)), (*data_sets.names_of(found.spectra), *failed))


def loaded(spectrum: Spectrum) -> Spectrum:
    """The same spectrum in memory."""
    values = spectrum.intensity
    if not isinstance(values, np.ndarray):
        limits.check_limit(values.size, MAX_LOADED_VALUES, "values", "use `cuvalence map`")
    low_loss = spectrum.low_loss and loaded(spectrum.low_loss)
    with limits.reading("array"):
        return replace(spectrum, intensity=np.asarray(values), low_loss=low_loss)


def _as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError("is not a path; give a file's name")
    return Path(path)


@np.errstate(all="ignore")  # files hold zeros, NaN and infinities anywhere
def _spectra(path: Path, selection: Selection, options: Options) -> _Found:
    found = _Found(read_contents(path))
    for scan in found.contents.scans:
        try:
            whole = with_chosen_i0(scan, found.contents.scans[:MOST_LENDERS], selection)
            spectra = spectra_of(whole, selection, options)
        except InputError as error:
            found.problems.append((scan, error))
        else:
            found.spectra += spectra
            found.series += data_sets.stacked(spectra, scan.name)
    return found


def _chosen(found: _Found, selection: Selection, options: Options) -> list[Spectrum]:
    """A sheet or scan that holds no spectrum is passed over, as long as another holds one."""
    problems = sorted(found.problems, key=lambda pair: not _spans_edge(pair[0], options.shift))
    if selection.dataset is not None:
        wanted = str(selection.dataset).strip()
        named = [error for scan, error in problems if is_called(scan.name, wanted)]
        if chosen := data_sets.called(found.spectra, wanted):
            return data_sets.on_edge(chosen, options.shift) or chosen
        if named or not found.spectra:
            raise (named or [problems[0][1]])[0]
        raise data_sets.ambiguous(f"no data set {wanted!r}", found.spectra, found.spectra)
    for scan, error in problems:
        if isinstance(error, AmbiguousInput) and _spans_edge(scan, options.shift):
            raise error
    if chosen := data_sets.on_edge(found.series, options.shift):
        return chosen
    if problems:
        raise problems[0][1]
    return [data_sets.nearest_to_edge(found.series)]  # to get the verdict on its range


@np.errstate(all="ignore")
def _spans_edge(scan: Scan, shift: float) -> bool:
    """Whether it has an energy that does, as a motor's scan or a sheet of notes has not."""
    with suppress(InputError):
        return any(covers_edge(g.energy.in_ev() + shift) for g in groups_of(scan, Selection()))
    return False


@np.errstate(all="ignore")
def _completed(chosen: list[Spectrum], found: _Found, options: Options) -> list[Spectrum]:
    others = list(found.spectra)
    for scan, _ in found.problems:  # columns chosen for the edge need not be in the low loss
        with suppress(InputError):
            others += spectra_of(scan, Selection(), options)
    low_loss = [s for s in data_sets.low_loss_among(others) if not covers_edge(s.energy)]
    with_low_loss = (data_sets.with_low_loss(spectrum, low_loss) for spectrum in chosen)
    return [data_sets.with_survey(spectrum, found.contents.images) for spectrum in with_low_loss]
