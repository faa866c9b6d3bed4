"""What the page shows, and how the library is asked for it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from cuvalence.analysis import batch
from cuvalence.analysis.batch import Answer, Batch, DataSet, SpectrumImage
from cuvalence.analysis.folders import files_in
from cuvalence.analysis.settings import Settings
from cuvalence.core.errors import InputError, naming
from cuvalence.core.progress import with_progress
from cuvalence.core.result import Fit
from cuvalence.core.spectrum import Image
from cuvalence.live.watch import POLL_SECONDS, Watch
from cuvalence.maps.from_file import map_with, read_map
from cuvalence.maps.mapping import Maps
from cuvalence.maps.regions import Line, Region, Size

Grid = tuple[Path, Size]
LARGEST_PICTURE = 1024  # pixels along a side; of more, every n-th is drawn


@dataclass(frozen=True)
class Request:
    """The arguments of a command."""

    paths: tuple[Path, ...]
    settings: Settings
    average: int | None = None
    watch: bool = False


@dataclass(frozen=True, eq=False)
class Spectra:
    """One spectrum or a series; none yet, if a watched folder is empty."""

    request: Request
    batch: Batch
    images: tuple[Path, ...] = ()  # spectrum images among the files, which are not in the batch
    waiting: tuple[Path, ...] = ()  # half-written files

    @property
    def count(self) -> int:
        return len(self.batch.rows)

    @property
    def has_fit(self) -> bool:
        return any(answer.error is None for answer in self.batch.answers)

    @property
    def file(self) -> Path | None:
        return self.batch.answers[0].file if self.batch.answers else None

    @property
    def unusable_file(self) -> Path | None:
        return next((answer.file for answer in self.batch.answers if answer.error), None)


@dataclass(frozen=True, eq=False)
class Map:
    request: Request
    maps: Maps
    survey: Image | None
    fits: dict[Region | Line, Fit] = field(default_factory=dict)  # of the shapes summed so far

    unusable_file = None

    @property
    def file(self) -> Path:
        return self.request.paths[0]

    @property
    def grid(self) -> Grid:
        """What shapes are drawn on: it stays the same when the map is refitted."""
        return self.file, self.maps.prediction.code.shape


@dataclass(frozen=True, eq=False)
class Problem:
    request: Request
    error: InputError
    unusable_file: Path | None = None  # if one file is to blame
    file = None


Contents = Spectra | Map | Problem
_read = partial(batch.read_file, images=False)


def load(request: Request) -> Iterator[Contents | None]:
    """The contents, and more each time that a watched folder changes. None while it does not."""
    settings = replace(request.settings, with_curves=True)
    if request.watch:
        yield from _watched(request, Watch(request.paths, settings, _read))
        return
    files = files_in(request.paths, settings.named_files)
    items = [item for file in with_progress(files, "reading") for item in _read(file, settings)]
    values = sum(item.spectrum.intensity.size for item in items if isinstance(item, DataSet))
    if values > batch.MAX_CURVE_VALUES:
        raise InputError(
            f"these spectra have more than {batch.MAX_CURVE_VALUES:,} channels in all; "
            "open fewer, or use `cuvalence predict`"
        )
    spectra = _without_images(request, batch.predict_read(items, settings))
    answers = spectra.batch.answers
    if values or len(files) > 1:
        yield spectra
    if not values and spectra.images:
        yield _mapped(replace(request, paths=spectra.images[:1]))
    elif not values and len(files) == 1:
        yield Problem(request, _named(answers[0]), answers[0].file)


def _watched(request: Request, watch: Watch) -> Iterator[Spectra | None]:
    shown = Spectra(request, watch.batch)
    yield shown
    while True:
        if watch.poll():
            shown = _without_images(request, watch.batch, tuple(watch.waiting))
            yield shown
        elif tuple(watch.waiting) != shown.waiting:
            shown = replace(shown, waiting=tuple(watch.waiting))
            yield shown
        yield None
        time.sleep(POLL_SECONDS)


def _without_images(request: Request, found: Batch, waiting: tuple[Path, ...] = ()) -> Spectra:
    images = tuple(a.file for a in found.answers if isinstance(a.error, SpectrumImage))
    answers = tuple(a for a in found.answers if not isinstance(a.error, SpectrumImage))
    return Spectra(request, replace(found, answers=answers), images, waiting)


def _named(answer: Answer) -> InputError:
    assert answer.error is not None
    answer.error.args = (f"{answer.file}: {answer.error}",)
    return answer.error


def _mapped(request: Request) -> Map | Problem:
    (file,) = request.paths
    try:
        spectrum = read_map(file, request.settings)
        with naming(file):
            maps = map_with(spectrum, request.settings, request.average)
    except InputError as error:
        return Problem(request, error, file)
    return Map(request, maps, spectrum.survey and _thinned(spectrum.survey))


def stride_for(shape: tuple[int, ...]) -> int:
    return -(-max(shape[:2]) // LARGEST_PICTURE)


def _thinned(image: Image) -> Image:
    kept = slice(None, None, stride_for(image.values.shape))
    axes = tuple(replace(axis, values=axis.values[kept]) for axis in image.axes)
    return Image(np.asarray(image.values[kept, kept], np.float32), image.name, axes)
