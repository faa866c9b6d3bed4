"""What can be saved of each view: the command's own tables and figures, and the command itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cuvalence.analysis.batch import Batch
from cuvalence.analysis.settings import Settings
from cuvalence.core.result import Fit, Prediction
from cuvalence.exports import regions as tables
from cuvalence.exports.answers import answers_table
from cuvalence.exports.curves import fit_columns, references_table
from cuvalence.exports.methods import command_line
from cuvalence.exports.table import Table
from cuvalence.maps.regions import Line, Region, Shapes
from cuvalence.plots.drawing import Drawing
from cuvalence.plots.fit import fit_figure
from cuvalence.plots.output import encoded
from cuvalence.plots.regions import outlined_map, shape_figure
from cuvalence.plots.series import series_figure
from cuvalence.viewer.contents import Map, Spectra

VECTOR_FORMATS = ("pdf", "svg")
SHAPES_FILE = "regions.json"
AsTyped = Callable[[Path], Path]  # an uploaded file goes by its name, not by where its copy lies


@dataclass(frozen=True)
class Export:
    label: str
    file_name: str
    make: Callable[[], bytes]


def of_fit(title: str, fit: Prediction) -> list[Export]:
    if not isinstance(fit, Fit):
        return []

    def curves() -> Table:
        return Table({"spectrum": [title] * len(fit.energy), **fit_columns(fit)})

    return [_table("This fit", "fit", curves), *_figures("This fit", "fit", fit_figure, fit, title)]


def of_spectra(shown: Spectra, title: str, as_typed: AsTyped) -> list[Export]:
    batch = shown.batch

    def answers() -> Table:
        renamed = tuple(replace(answer, file=as_typed(answer.file)) for answer in batch.answers)
        return answers_table(Batch(renamed, _renamed(batch.settings, as_typed)))

    found = [_table("Answers", "answers", answers)]
    if len(batch.rows) > 1:
        found += _figures("Series", "series", series_figure, batch, title)
    if references := batch.references:
        found.append(_table("References", "references", partial(references_table, references)))
    return found


def of_map(
    shown: Map, shapes: Shapes, quantity: str, chosen: Region | Line | None, as_typed: AsTyped
) -> list[Export]:
    maps, made_by = shown.maps, _renamed(shown.request.settings, as_typed).provenance
    made_by = replace(made_by, options={**made_by.options, "average": shown.request.average})
    fits = {shape: shown.fits[shape] for shape in shapes.all if shape in shown.fits}

    def table(name: str) -> Table:
        return tables.region_tables(maps, fits, made_by)[name]

    found = [_table("Map", "pixels", partial(tables.pixels_table, maps, made_by))]
    found += _figures("Map", quantity, outlined_map, maps, shapes, quantity, shown.file.name)
    if references := maps.prediction.references:
        found.append(_table("References", "references", partial(references_table, references)))
    for kind, label, name in (
        (Region, "Regions", tables.REGIONS),
        (Line, "Profiles", tables.PROFILES),
    ):
        if any(isinstance(shape, kind) for shape in fits):
            found.append(_table(label, Path(name).stem, partial(table, name)))
    if isinstance(chosen, Line) and chosen in fits:
        found += _figures("This profile", "profile", shape_figure, maps, chosen, fits[chosen])
    if shapes.all:
        found.append(Export("Regions and lines, to use again", SHAPES_FILE, shapes.encoded))
    return found


def command_for(shown: Spectra | Map, shapes: Shapes | None, as_typed: AsTyped) -> str:
    request = shown.request
    paths, more = request.paths, []
    if isinstance(shown, Map):
        command, settings = "map", replace(request.settings, series=False, axis_sheet=None)
        more += ["--average", str(request.average)] * (request.average is not None)
        more += ["--regions", SHAPES_FILE] * bool(shapes and shapes.all)
        more += ["--out", "maps"]
    else:
        command, settings = "predict", request.settings
        if shown.images:  # which `predict` would take for so many more spectra
            paths = tuple(dict.fromkeys(answer.file for answer in shown.batch.answers))
        more += ["--out", "answers.csv", "--plot", "figures"]
    more += ["--format", VECTOR_FORMATS[0]]
    return command_line(command, map(as_typed, paths), _renamed(settings, as_typed), more)


def _renamed(settings: Settings, as_typed: AsTyped) -> Settings:
    return replace(settings, standards=tuple((as_typed(f), s) for f, s in settings.standards))


def _table(subject: str, stem: str, make: Callable[[], Table]) -> Export:
    return Export(f"{subject}: table (CSV)", f"{stem}.csv", lambda: make().csv())


def _figures(
    subject: str, stem: str, draw: Callable[..., Drawing], *arguments: object
) -> list[Export]:
    def make(kind: str) -> bytes:
        return encoded(draw(*arguments), kind)

    return [
        Export(f"{subject}: figure ({kind.upper()})", f"{stem}.{kind}", partial(make, kind))
        for kind in VECTOR_FORMATS
    ]
