"""`cuvalence predict`."""

import math
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cuvalence.analysis.batch import Batch, predict_files
from cuvalence.analysis.folders import files_in
from cuvalence.analysis.settings import Settings
from cuvalence.cli import arguments, terminal
from cuvalence.core.errors import InputError
from cuvalence.core.status import Status
from cuvalence.exports import answers, curves, publish, table

MOST_PRINTED = {"with a table": 40, "without": 300}  # rows
WATCHED_NAME_WIDTH = 36  # characters, so that rows printed at different times line up
OUTPUTS = ("out", "plot", "curves", "references", "methods")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="files, or folders")
    parser.add_argument(
        "--watch", action="store_true", help="follow the folders as they fill, until Ctrl-C"
    )
    writing = parser.add_argument_group("what to write")
    for name, metavar, meaning in (
        ("out", "TABLE", "the answers, as .csv or .json"),
        ("plot", "DIR", "each fit and series; or one picture, if it ends in .png, .pdf or .svg"),
        ("curves", "TABLE", "each spectrum's data, background, components and residual"),
        ("references", "TABLE", "the references fitted with --series or --standards"),
        ("methods", "FILE", "a methods paragraph with its citations"),
    ):
        writing.add_argument(f"--{name}", type=Path, metavar=metavar, help=meaning)
    arguments.add_format_argument(writing)
    arguments.add_overwrite_argument(writing)
    arguments.add_analysis_arguments(parser)


def run(options: Namespace) -> int:
    settings = arguments.settings_from(options)
    settings = replace(settings, with_curves=bool(options.plot or options.curves))
    _check(options, settings)
    if options.watch:
        batch = _watched(options, settings)
    else:
        batch = predict_files(options.files, settings, _most_curves(options))
    remarks: list[str] = []
    try:
        for remark in _write(batch, options) if batch.answers else ():
            remarks.append(remark)  # one by one, so that those before a failure are shown
    finally:
        most_rows = MOST_PRINTED["with a table" if options.out else "without"]
        terminal.show(
            [*(() if options.watch else terminal.batch_lines(batch, most_rows)), *remarks]
        )
    return int(any((answer.result.code != Status.OK).any() for answer in batch.answers))


def _check(options: Namespace, settings: Settings) -> None:
    """Before the work, so that none is wasted."""
    if not options.files:
        raise InputError("give at least one file or folder of spectra")
    if options.references and not (settings.series or settings.standards):
        raise InputError("--references needs --series or --standards")
    targets = [path.resolve() for name in OUTPUTS if (path := getattr(options, name))]
    if len(set(targets)) < len(targets):
        raise InputError("two of the outputs have the same name; give each its own")
    if foreign := {path for path in targets if path.is_file() and not publish.is_superseded(path)}:
        inputs = [*files_in(options.files), *settings.named_files]
        if clash := next((path for path in inputs if path.resolve() in foreign), None):
            raise InputError(f"{clash}: the results would replace this input; choose another name")
    if options.out:
        answers.check_answers_target(options.out, options.overwrite)
    for path in filter(None, (options.curves, options.references)):
        table.check_suffix(path)
    for path in filter(None, (options.curves, options.references, options.methods)):
        publish.check_replaceable(path, options.overwrite)
    if options.plot:
        from cuvalence.cli import pictures

        pictures.check_target(options.plot, options.overwrite)


def _most_curves(options: Namespace) -> float:
    if options.curves or not options.plot:
        return math.inf
    from cuvalence.cli.pictures import MOST_FITS

    return MOST_FITS


def _watched(options: Namespace, settings: Settings) -> Batch:
    """Prints each answer as it comes, and keeps the table up to date."""
    from cuvalence.live.watch import Watch

    watch, is_first = Watch(options.files, settings), True
    terminal.show(["watching; Ctrl-C ends it"])
    with suppress(KeyboardInterrupt):
        for new in watch.updates():
            try:
                remarks = list(_write_answers(watch.batch, options))
            except InputError as error:  # such as a table that is open in a spreadsheet
                remarks = [str(error)]
            terminal.show([*terminal.table_lines(new.rows, is_first, WATCHED_NAME_WIDTH), *remarks])
            is_first = False
    terminal.show(f"{path}: looks half-written, and was not read" for path in watch.waiting)
    return watch.batch


def _write_answers(batch: Batch, options: Namespace) -> Iterator[str]:
    if options.out and (aside := answers.write_answers(options.out, batch, options.overwrite)):
        yield f"the earlier table may hold answers that this one lacks, and is now {aside}"


def _write(batch: Batch, options: Namespace) -> Iterator[str]:
    """Yields lines for the user."""
    inputs = "\n".join(map(os.path.abspath, options.files))

    def written(path: Path, content: bytes) -> Iterator[str]:
        if aside := publish.publish(path, content, inputs, options.overwrite):
            yield f"the earlier {path.name}, of other data, is now {aside}"

    yield from _write_answers(batch, options)
    if all(answer.error for answer in batch.answers):
        return
    if options.plot:
        from cuvalence.cli.pictures import write_pictures

        yield from write_pictures(batch, inputs, options.plot, options.format, options.overwrite)
    if options.methods:
        from cuvalence.exports.methods import batch_methods

        text = batch_methods(batch, options.files)
        yield from written(options.methods, text.encode(errors="replace"))
    if options.references and batch.references is None:
        yield f"{options.references} was not written: these spectra gave no references"
    elif options.references and batch.references:
        references = curves.references_table(batch.references)
        yield from written(options.references, references.encoded(options.references))
    if options.curves:
        yield from written(options.curves, curves.curves_table(batch).encoded(options.curves))
