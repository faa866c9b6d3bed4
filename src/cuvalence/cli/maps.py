"""`cuvalence map`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cuvalence.analysis.folders import expanded
from cuvalence.cli import arguments, regions, terminal
from cuvalence.core.errors import InputError, naming
from cuvalence.core.status import Status
from cuvalence.exports import publish
from cuvalence.exports.curves import references_table
from cuvalence.exports.maps import check_free, write_maps
from cuvalence.exports.methods import map_methods
from cuvalence.exports.seal import sealed
from cuvalence.maps.from_file import map_with, read_map
from cuvalence.maps.mapping import Maps
from cuvalence.maps.regions import read_shapes
from cuvalence.plots.maps import overview
from cuvalence.plots.output import FORMATS, encoded
from cuvalence.plots.wording import in_words

METHODS, REFERENCES = "methods.txt", "references.csv"
REPORTS = (METHODS, REFERENCES, *(f"overview.{kind}" for kind in FORMATS))


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --out DIR [options]"
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="the data to map")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="folder for the maps"
    )
    arguments.add_format_argument(parser)
    arguments.add_overwrite_argument(parser)
    parser.add_argument(
        "--average",
        type=int,
        metavar="N",
        help="average over N x N pixels (odd; 1 for none); by default a pixel is averaged only "
        "with neighbours that agree with it",
    )
    parser.add_argument(
        "--regions",
        type=Path,
        metavar="FILE",
        help="also fit the regions and lines saved by `view`",
    )
    arguments.add_analysis_arguments(parser, for_series=False)


def run(options: Namespace) -> int:
    settings = arguments.settings_from(options)
    files = [file for path in options.files for file in expanded(path)]
    if len(files) != 1:
        raise InputError(f"give one file to map, not {len(files)}")
    (file,) = files
    shapes = read_shapes(options.regions) if options.regions else None
    names = [*REPORTS, *(regions.file_names(shapes, options.format) if shapes else ())]
    check_free(options.out, names, [file, *settings.named_files], options.overwrite)
    spectrum = read_map(file, settings)
    with naming(file):
        if shapes:
            shapes.check_fits(spectrum.intensity.shape[:-1])
        maps = map_with(spectrum, settings, options.average)
    reports = {METHODS: map_methods(maps, file, settings, options.regions).encode(errors="replace")}
    if shapes:
        fits = shapes.fit(maps)
        made_by = settings.provenance
        reports |= regions.contents(maps, shapes, fits, file.name, made_by, options.format)
        terminal.show(f"{r.name}: {in_words(fits[r])[0]}" for r in shapes.regions)
    record = {"file": file.name, **settings.provenance.options}
    return deliver(maps, file.name, record, reports, options)


def deliver(
    maps: Maps,
    title: str,
    record: Mapping[str, Any],
    reports: Mapping[str, bytes],
    options: Namespace,
) -> int:
    """Write the maps with their overview and any other `reports`, and say what they hold."""
    folder, formats, result = options.out, options.format, maps.prediction
    reports = dict(reports)
    if result.references is not None:
        reports[REFERENCES] = references_table(result.references).csv()

    def with_overview() -> dict[str, bytes]:
        drawing = overview(maps, title)
        pictures = {f"overview.{kind}": encoded(drawing, kind) for kind in formats}
        return {name: sealed(content) for name, content in (reports | pictures).items()}

    with ThreadPoolExecutor(1) as beside:  # drawing takes as long as writing the arrays
        others = beside.submit(with_overview)
        write_maps(folder, maps, record, others.result)
    if options.overwrite:
        _remove_stale(folder, others.result())
    start = folder / f"overview.{formats[0]}"
    terminal.show([*terminal.map_lines(result), f"maps written to {folder}; start with {start}"])
    return int(not (result.code == Status.OK).any() or (result.code == Status.AXIS_OFF).any())


def _remove_stale(folder: Path, written: Collection[str]) -> None:
    """An earlier run's untouched reports would pass for part of this one."""
    for path in list(folder.iterdir()):
        is_report = path.name in REPORTS or regions.FILE_NAME.fullmatch(path.name)
        if is_report and path.name not in written and publish.is_superseded(path):
            path.unlink()
