"""The files, settings and results. They outlive a page, so reloading it loses nothing."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cuvalence.analysis.files import Choices, Selection, choices
from cuvalence.analysis.folders import natural_key
from cuvalence.core.errors import InputError, printable
from cuvalence.core.progress import with_progress
from cuvalence.core.result import Fit
from cuvalence.maps.regions import Line, Region, Shapes, read_shapes
from cuvalence.viewer.contents import Contents, Grid, Map, Problem, Request, Spectra, load
from cuvalence.viewer.transfers import Downloads, Uploads
from cuvalence.viewer.work import Job, Lane

Source = tuple[Path, ...]  # files or folders that are shown together
QUICK = 0.3  # seconds
MOST_LISTED = 300  # of one source's files, in the menu


class Workspace:
    """Its methods run in the server's event loop. The page can only name what is in `sources`."""

    def __init__(self, request: Request, scratch: Path, shapes: Shapes | None = None) -> None:
        self.request = request  # what was last asked for
        self.contents: Contents | None = None  # what is shown, which may still be an earlier answer
        self.notice = ""
        self.sources: dict[Source, Selection] = {}
        self.offers: dict[Source, Choices] = {}
        self.listeners: list[Callable[[], object]] = []
        self.uploads, self.downloads = Uploads(scratch), Downloads()
        self._watched = request.paths if request.watch else None
        self._given_shapes = shapes
        self.shapes: dict[Grid, Shapes] = {}
        self._lanes = Lane(), Lane(), Lane(), Lane()
        self._analysis, self._sums, self._exports, self._listing = self._lanes
        if request.paths:
            self.sources[request.paths] = request.settings.selection
        self._list([file for file, _ in request.settings.standards], Selection())

    @property
    def busy(self) -> Job | None:
        jobs = (lane.job for lane in self._lanes)
        return next((job for job in jobs if job and job.busy_since), None)

    @property
    def is_watching(self) -> bool:
        return self.request.watch and self._analysis.job is not None

    @property
    def files(self) -> list[Path]:
        """The sources that could serve as standards. The list only ever grows at its end."""
        return [paths[0] for paths in self.sources if len(paths) == 1 and not paths[0].is_dir()]

    def label(self, source: Source) -> str:
        first = printable(source[0].name or source[0].resolve().name)
        return first if len(source) == 1 else f"{first} and {len(source) - 1:,} more"

    def as_typed(self, path: Path) -> Path:
        return Path(self.uploads.without_folder(str(path)))

    def open(self, paths: Sequence[Path]) -> None:
        """Show dropped files; or draw a dropped file of regions on the map that is shown."""
        if isinstance(self.contents, Map) and [path.suffix for path in paths] == [".json"]:
            self._open_shapes(paths[0], self.contents)
            return
        source = tuple(sorted(paths, key=natural_key))
        self.sources.setdefault(source, Selection())
        self.choose(source)

    def keep(self, paths: Sequence[Path]) -> None:
        """List files without showing them, so that they can be chosen as standards."""
        self._list(paths, Selection())
        self._changed()

    def open_demo(self) -> None:
        from cuvalence.exports.examples import write_examples
        from cuvalence.maps.demo import simulate_particle

        def opened(paths: list[Path]) -> None:
            self.keep(paths)
            self.choose((paths[0],))

        folder = self.uploads.folder / "demo" / "cuvalence-demo"
        self._analysis.start(
            "simulating",
            lambda: [write_examples(folder, simulate_particle()[0])],
            opened,
            self.tell,
        )

    def choose(self, source: Source) -> None:
        settings = replace(self.request.settings, selection=self.sources[source])
        watch = source == self._watched
        self.ask(replace(self.request, paths=source, settings=settings, watch=watch))

    def ask(self, request: Request) -> None:
        self.request, self.notice = request, ""
        if request.paths:
            self.sources[request.paths] = request.settings.selection
            self._analysis.start(
                "fitting",
                lambda: load(request),
                self._show,
                lambda error: self._show(Problem(request, error)),
            )
        self._changed()

    def cancel(self) -> None:
        """Go back to what is shown. Shapes that were not summed stay, and are once chosen."""
        for lane in self._lanes:
            if lane.job and lane.job.busy_since:
                lane.cancel()
        self.request = self.contents.request if self.contents else replace(self.request, paths=())
        self.notice = "Cancelled."
        self._changed()

    def draw(self, shapes: Shapes) -> None:
        """Keep these shapes on the map that is shown, and fit any that are new."""
        shown = self.contents
        assert isinstance(shown, Map)
        self.shapes[shown.grid] = shapes
        new = [shape for shape in shapes.all if shape not in shown.fits]

        def fitted() -> Iterator[dict[Region | Line, Fit]]:
            return ({shape: shape.fit(shown.maps)} for shape in with_progress(new, "summing"))

        def store(fits: dict[Region | Line, Fit]) -> None:
            shown.fits.update(fits)
            self._changed()

        self._sums.start("summing", fitted, store, self.tell)
        # Most sums are quick, and the page is then drawn once, with their results.
        asyncio.get_running_loop().call_later(QUICK if new else 0, self._changed)

    def export(self, name: str, make: Callable[[], bytes], fetch: Callable[[str], object]) -> None:
        """`fetch` gets the address of the finished file."""

        def offer(content: bytes) -> None:
            fetch(self.downloads.offer(name, content))

        self._exports.start("exporting", lambda: [make()], offer, self.tell)

    def tell(self, notice: object) -> None:
        self.notice = str(notice)
        self._changed()

    def close(self) -> None:
        for lane in self._lanes:
            lane.cancel()
        for lane in self._lanes:
            lane.close()

    def _show(self, contents: Contents) -> None:
        self.contents, self.request = contents, contents.request
        source, selection = self.request.paths, self.request.settings.selection
        self.sources[source] = selection
        if isinstance(contents, Spectra):
            answers = contents.batch.answers
            unusable = [answer.file for answer in answers if answer.error]
            usable = [] if self.request.watch else [answer.file for answer in answers]
            self._list([*contents.images, *unusable, *usable][:MOST_LISTED], selection)
        elif isinstance(contents, Map):
            self._redraw(contents)
        if source not in self.offers and (file := contents.unusable_file or contents.file):
            self._find_choices(source, file)
        self._changed()

    def _find_choices(self, source: Source, file: Path) -> None:
        def store(found: Choices) -> None:
            self.offers[source] = found
            self._changed()

        options, nothing = self.request.settings.options, Choices((), ())
        self._listing.start(
            "reading", lambda: [choices(file, options)], store, lambda _: store(nothing)
        )

    def _open_shapes(self, path: Path, shown: Map) -> None:
        """They join any that are there."""
        present = self.shapes[shown.grid]
        try:
            saved = read_shapes(path)
            saved.check_fits(present.map_shape)
        except InputError as error:
            self.tell(error)
        else:
            self.draw(present.holding(dict.fromkeys([*present.all, *saved.all])))

    def _redraw(self, shown: Map) -> None:
        size = shown.maps.prediction.code.shape
        shapes = self.shapes.get(shown.grid, self._given_shapes or Shapes(size))
        try:
            shapes.check_fits(size)
        except InputError as error:
            self.notice, shapes = str(error), Shapes(size)
        self.draw(shapes)

    def _list(self, files: Sequence[Path], selection: Selection) -> None:
        for file in files:
            self.sources.setdefault((file,), selection)

    def _changed(self) -> None:
        for listener in self.listeners:
            listener()
