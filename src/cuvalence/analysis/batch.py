"""From files to answers: the work of `cuvalence predict`, as a function."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from cuvalence.analysis import files, series_axis
from cuvalence.analysis.assembly import assemble
from cuvalence.analysis.folders import files_in
from cuvalence.analysis.prediction import analyse
from cuvalence.analysis.series_axis import Placement, SpectrumName
from cuvalence.analysis.settings import Settings
from cuvalence.core.errors import InputError, naming
from cuvalence.core.progress import with_progress
from cuvalence.core.records import members, transformed
from cuvalence.core.result import Estimate, Prediction
from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.core.status import Status
from cuvalence.datasets.blank import without_blank
from cuvalence.datasets.results import References
from cuvalence.prepare.source import check_low_loss_shape
from cuvalence.storage import PathLike

MAX_SPECTRA = 300_000  # in one file
MAX_CURVE_VALUES = 20_000_000  # channels of one batch; each brings seven values of curves
GROUP_FILES, GROUP_VALUES = 250, 5_000_000  # read before the model is called
SHARED_ARRAYS = ("energy", "edge_energy")  # of a result: the others have a row for each spectrum
Result = TypeVar("Result", bound=Prediction)


class SpectrumImage(InputError):
    """A file that was not read as a list of spectra, because it should be mapped."""


@dataclass(frozen=True)
class Answer:
    """The spectra of one data set of one file. A file that cannot be used has one, refused."""

    file: Path
    labels: tuple[str, ...]  # one for each spectrum
    result: Prediction  # its arrays have one row for each spectrum
    shape: tuple[int, ...] = ()  # of the data set, less its energy axis
    axes: tuple[SeriesAxis, ...] = ()  # the data set's own
    error: InputError | None = None  # why the file could not be used


@dataclass(frozen=True)
class Row:
    """One spectrum of a batch."""

    answer: Answer
    index: int

    @property
    def file(self) -> Path:
        return self.answer.file

    @property
    def label(self) -> str:
        return self.answer.labels[self.index]

    @property
    def result(self) -> Prediction:
        """Of this spectrum alone."""
        return per_spectrum(self.answer.result, lambda array: array[self.index, ...])


@dataclass(frozen=True)
class Batch:
    answers: tuple[Answer, ...]
    settings: Settings

    @cached_property
    def rows(self) -> list[Row]:
        return [Row(answer, i) for answer in self.answers for i in range(len(answer.labels))]

    @cached_property
    def placement(self) -> Placement | None:
        return _placement(self.answers, self.settings)

    @property
    def axis(self) -> SeriesAxis | None:
        """The time, potential, temperature, position or running number of each row, or NaN."""
        return self.placement.axis if self.placement else None

    @property
    def references(self) -> References | None:
        """Those that a series shares, or the standards."""
        found = (getattr(answer.result, "references", None) for answer in self.answers)
        return next(filter(None, found), None)

    @property
    def common_notes(self) -> tuple[str, ...]:
        """Those that hold for every file that got an answer."""
        results = (answer.result for answer in self.answers)
        notes = [result.notes for result in results if (result.code == Status.OK).any()] or [()]
        return tuple(note for note in notes[0] if all(note in others for others in notes))

    def column(self, name: str) -> np.ndarray:
        """A field of the results, such as "cu1" or "drift", for each row; NaN if it has none."""
        parts = (getattr(answer.result, name, None) for answer in self.answers)
        return np.concatenate(
            [
                np.full(len(answer.labels), np.nan) if part is None else part
                for answer, part in zip(self.answers, parts, strict=True)
            ]
        )


@dataclass(frozen=True)
class DataSet:
    """One data set of one file, ready for analysis."""

    file: Path
    labels: tuple[str, ...]
    spectrum: Spectrum

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.spectrum.intensity.shape[:-1])

    @property
    def axes(self) -> tuple[SeriesAxis, ...]:
        return self.spectrum.axes


def predict_files(
    paths: Iterable[PathLike], settings: Settings | None = None, most_curves: float = math.inf
) -> Batch:
    """Answer every spectrum in these files and folders. A bad file gets a row with its cause.

    To spare memory, later files get no curves once `most_curves` spectra have them.
    Raises `InputError` only if the settings, or a file that they name, cannot be used.
    """
    settings = settings or Settings()
    answers: list[Answer] = []
    curve_values = done = 0
    for group in _groups(files_in(paths, settings.named_files), settings):
        curve_values += sum(i.spectrum.intensity.size for i in group if isinstance(i, DataSet))
        has_room = curve_values <= MAX_CURVE_VALUES and done < most_curves
        done += sum(len(item.labels) for item in group if isinstance(item, DataSet))
        answers += _answered(group, settings, settings.with_curves and has_room)
    return Batch(tuple(answers), settings)


def read_file(file: Path, settings: Settings, *, images: bool = True) -> Sequence[DataSet | Answer]:
    """The file's data sets; or if it cannot be used, one refused answer with the cause.

    Without `images`, a spectrum image is not loaded, and its cause is a `SpectrumImage`.
    """
    blank = settings.companions.blank
    try:
        spectra = files.read_all(file, settings.selection, settings.options)
        if not images and any(np.sum(np.greater(s.intensity.shape[:-1], 1)) > 1 for s in spectra):
            raise SpectrumImage("this is a spectrum image; use `cuvalence map`")
        if sum(spectrum.count for spectrum in spectra) > MAX_SPECTRA:
            raise InputError(f"more than {MAX_SPECTRA:,} spectra; use `cuvalence map`")
        spectra = [files.loaded(settings.with_chosen_low_loss(spectrum)) for spectrum in spectra]
        for spectrum in spectra:
            check_low_loss_shape(spectrum)
        return [
            DataSet(file, _labels(s, len(spectra) > 1), without_blank(s, blank)) for s in spectra
        ]
    except Exception as error:  # whatever is wrong with one file, the others deserve their answers
        return [_refused(file, error, settings)]


def predict_read(items: Sequence[DataSet | Answer], settings: Settings) -> Batch:
    """As `predict_files`, for what `read_file` gave."""
    return Batch(tuple(_answered(items, settings, settings.with_curves)), settings)


def per_spectrum(result: Result, change: Callable[[np.ndarray], np.ndarray]) -> Result:
    """The result with `change` applied to each array that has a row for each spectrum."""
    changed = members(result)
    for name, value in changed.items():
        if isinstance(value, np.ndarray) and name not in SHARED_ARRAYS:
            changed[name] = change(value)
    changed["forest"] = result.forest and transformed(result.forest, change)
    return type(result)(**changed)


def _groups(paths: Sequence[Path], settings: Settings) -> Iterator[list[DataSet | Answer]]:
    """Enough at a time to share the cost of calling the model; a series comes whole."""
    group: list[DataSet | Answer] = []
    values = 0
    for path in with_progress(paths, "reading" if settings.series else "predicting"):
        items = read_file(path, settings)
        group += items
        values += sum(item.spectrum.intensity.size for item in items if isinstance(item, DataSet))
        if not settings.series and (len(group) >= GROUP_FILES or values >= GROUP_VALUES):
            yield group
            group, values = [], 0
    yield group


def _answered(
    items: Sequence[DataSet | Answer], settings: Settings, with_curves: bool
) -> list[Answer]:
    usable = {i: item for i, item in enumerate(items) if isinstance(item, DataSet)}
    order = list(usable)
    if settings.series:
        order = [order[i] for i in _acquisition_order(list(usable.values()), settings)]
    found = dict(
        zip(order, _analysed([usable[i] for i in order], settings, with_curves), strict=True)
    )
    return [item if isinstance(item, Answer) else found[i] for i, item in enumerate(items)]


def _analysed(data_sets: list[DataSet], settings: Settings, with_curves: bool) -> list[Answer]:
    if not data_sets:
        return []
    try:
        results = analyse(
            [data_set.spectrum for data_set in data_sets],
            settings.options,
            series=settings.series,
            standards=settings.companions.standards,
            with_curves=with_curves,
        )
    except Exception as error:
        if settings.series or (settings.standards and isinstance(error, InputError)):
            raise  # no one file is to blame
        if len(data_sets) == 1:
            return [_refused(data_sets[0].file, error, settings)]
        return [answer for one in data_sets for answer in _analysed([one], settings, with_curves)]
    return [
        Answer(data_set.file, data_set.labels, _flat(result), data_set.shape, data_set.axes)
        for data_set, result in zip(data_sets, results, strict=True)
    ]


def _refused(file: Path, error: Exception, settings: Settings) -> Answer:
    if not isinstance(error, InputError):
        error = InputError(f"cuvalence failed on this file ({error!r}); please report it")
    result = assemble(Estimate.empty(1, Status.NO_DATA), (1,), (), settings.options.provenance)
    error.__traceback__ = error.__cause__ = error.__context__ = None  # they hold the file's data
    return Answer(file, ("",), replace(result, status=np.array([str(error)])), error=error)


def _flat(result: Prediction) -> Prediction:
    count, depth = result.code.size, result.code.ndim
    return per_spectrum(result, lambda array: array.reshape(count, *array.shape[depth:]))


def _labels(spectrum: Spectrum, named: bool) -> tuple[str, ...]:
    shape = spectrum.intensity.shape[:-1]
    labels = spectrum.labels or [",".join(map(str, index)) for index in np.ndindex(shape)]
    prefix = spectrum.name if named else ""
    return tuple(label if label == prefix else f"{prefix} {label}".strip() for label in labels)


def _acquisition_order(data_sets: Sequence[DataSet], settings: Settings) -> Sequence[int]:
    """A shell lists scan10 before scan2, and a folder 0.2V before 0.15V."""
    placement = _placement(data_sets, settings) if len(data_sets) > 1 else None
    if placement is None or placement.rank is None:
        return range(len(data_sets))
    first_rows = np.cumsum([0, *(len(data_set.labels) for data_set in data_sets[:-1])])
    return list(np.argsort(placement.rank[first_rows], kind="stable"))


def _placement(items: Sequence[DataSet | Answer], settings: Settings) -> Placement | None:
    """Files that could not be read, and spectrum images, get no place."""
    is_placed = [len(item.shape) < 2 and not getattr(item, "error", None) for item in items]
    placed = [item for item, is_in in zip(items, is_placed, strict=True) if is_in]
    names = [SpectrumName(item.file, label) for item in placed for label in item.labels]
    own_axes = [item.axes[0] for item in placed if item.axes]
    found: Placement | None
    if not names:
        return None
    if settings.axis_sheet:
        with naming(settings.axis_sheet):
            found = series_axis.from_sheet(settings.companions.axis_sheet, names)
    elif len(own_axes) == len(placed) and len({(a.name, a.units) for a in own_axes}) == 1:
        values = np.concatenate([axis.values for axis in own_axes])
        found = Placement(series_axis.named_by_units(replace(own_axes[0], values=values)))
    elif (found := series_axis.from_names(names)) is None:
        return None
    rows = np.repeat(is_placed, [len(item.labels) for item in items])

    def for_all_rows(values: np.ndarray) -> np.ndarray:
        filled = np.full(len(rows), np.nan)
        filled[rows] = values
        return filled

    axis = replace(found.axis, values=for_all_rows(found.axis.values))
    return Placement(axis, None if found.rank is None else for_all_rows(found.rank))
