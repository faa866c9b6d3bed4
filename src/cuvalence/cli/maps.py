"""`cuvalence map`."""

import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from cuvalence.analysis.files import read_one
from cuvalence.cli.arguments import add_analysis_arguments, add_overwrite_argument, settings_from
from cuvalence.core.errors import InputError, naming, printable
from cuvalence.core.status import Status
from cuvalence.maps import export
from cuvalence.maps.mapping import Maps, map_spectrum


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="folder for the maps"
    )
    parser.add_argument(
        "--average",
        type=int,
        metavar="N",
        help="average over N x N pixels (odd; 1 for none); by default as few as the noise allows",
    )
    add_overwrite_argument(parser)
    add_analysis_arguments(parser, for_series=False)


def run(options: Namespace) -> int:
    chosen = settings_from(options)
    (options.file,) = options.files
    export.check_free(options.out, options.overwrite)
    sources = {path.resolve() for path in (options.file, options.low_loss, options.model) if path}
    if clash := sources & {path.resolve() for path in export.targets(options.out)}:
        raise InputError(
            f"{clash.pop()}: the results would replace this input; choose another --out"
        )
    model = chosen.options.model
    with naming(options.file):
        spectrum = chosen.with_chosen_low_loss(
            read_one(options.file, chosen.selection, chosen.options)
        )
    try:
        maps = map_spectrum(
            spectrum, options.elements, model=model, shift=options.shift, average=options.average
        )
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from error
    settings = {"file": options.file.name, "elements": options.elements, "shift": options.shift}
    return deliver(maps, options.out, options.file.name, settings)


def deliver(maps: Maps, folder: Path, title: str, settings: dict[str, object]) -> int:
    # Matplotlib's import makes many objects that all stay; scanning them takes a tenth of a run.
    gc.disable()
    from cuvalence.plots.overview import overview
    from cuvalence.plots.style import save

    gc.freeze()
    gc.enable()

    export.write_maps(folder, maps, settings)
    save(overview(maps, printable(title)), folder / export.OVERVIEW)
    result = maps.prediction
    print(*result.notes, sep="\n")
    for code in np.flatnonzero(np.bincount(result.code.ravel())):
        where = result.code == code
        print(f"{where.sum():>10,} pixels: {result.status.flat[where.argmax()]}")
    print(f"maps written to {folder}; start with {folder / export.OVERVIEW}")
    return int(not (result.code == Status.OK).any() or (result.code == Status.AXIS_OFF).any())
