"""`cuvalence map`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cuvalence.analysis.folders import expanded
from cuvalence.cli import arguments, terminal
from cuvalence.core.errors import InputError, naming
from cuvalence.core.status import Status
from cuvalence.exports import publish
from cuvalence.exports.curves import references_table
from cuvalence.exports.maps import check_free, write_maps
from cuvalence.exports.methods import map_methods
from cuvalence.exports.seal import sealed
from cuvalence.maps.from_file import map_with, read_map
from cuvalence.maps.mapping import Maps
from cuvalence.plots.maps import overview
from cuvalence.plots.output import FORMATS, encoded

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
    arguments.add_analysis_arguments(parser, for_series=False)


def run(options: Namespace) -> int:
    settings = arguments.settings_from(options)
    files = [file for path in options.files for file in expanded(path)]
    if len(files) != 1:
        raise InputError(f"give one file to map, not {len(files)}")
    (file,) = files
    check_free(options.out, REPORTS, [file, *settings.named_files], options.overwrite)
    spectrum = read_map(file, settings)
    with naming(file):
        maps = map_with(spectrum, settings, options.average)
    reports = {METHODS: map_methods(maps, file, settings, options.average).encode(errors="replace")}
    record = {"file": file.name, **settings.provenance.options}
    return deliver(maps, options.out, file.name, record, options.format, reports)


def deliver(
    maps: Maps,
    folder: Path,
    title: str,
    record: Mapping[str, Any],
    formats: Sequence[str],
    reports: Mapping[str, bytes],
) -> int:
    """Write the maps with their overview and any other `reports`, and say what they hold."""
    result, drawing = maps.prediction, overview(maps, title)
    reports = {**reports, **{f"overview.{kind}": encoded(drawing, kind) for kind in formats}}
    if result.references is not None:
        reports[REFERENCES] = references_table(result.references).csv()
    write_maps(folder, maps, record, [(name, sealed(content)) for name, content in reports.items()])
    for stale in (folder / name for name in REPORTS if name not in reports):
        if publish.is_superseded(stale):
            stale.unlink(missing_ok=True)
    start = folder / f"overview.{formats[0]}"
    terminal.show([*terminal.map_lines(result), f"maps written to {folder}; start with {start}"])
    return int(not (result.code == Status.OK).any() or (result.code == Status.AXIS_OFF).any())
