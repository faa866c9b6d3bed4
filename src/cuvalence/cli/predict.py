"""`cuvalence predict`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cuvalence.analysis.batch import predict_files
from cuvalence.cli.arguments import add_analysis_arguments, settings_from
from cuvalence.core.result import NUMBERS
from cuvalence.core.status import Status
from cuvalence.exports import table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="files or folders")
    parser.add_argument("--out", type=Path, metavar="TABLE", help="write a .csv or .json table")
    add_analysis_arguments(parser)


def run(options: Namespace) -> int:
    if options.out:
        table.check_target(options.out)
    batch = predict_files(options.files, settings_from(options))
    columns = {name: batch.column(name).tolist() for name in (*NUMBERS, "status")}
    rows = [
        {"file": str(row.file), "spectrum": row.label, "notes": list(row.answer.result.notes)}
        | {name: values[number] for name, values in columns.items()}
        for number, row in enumerate(batch.rows)
    ]
    if options.out:
        table.write_table(options.out, rows)
    print(*table.readable(rows), sep="\n")
    return int((batch.column("code") != Status.OK).any())
