"""Arguments, and errors as one line each."""

import argparse
import math
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from cuvalence.core.errors import InputError, printable


def main(arguments: Sequence[str] | None = None) -> int:
    """0 if all went well, 1 if some spectrum got no answer, 2 if the command could not run."""
    options = _parser().parse_args(arguments)
    try:
        command = getattr(
            import_module(f"cuvalence.cli.{options.module}"), f"run_{options.command}"
        )
        return int(command(options))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"cuvalence: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def electronvolts(text: str) -> float:
    if not math.isfinite(value := float(text.replace(",", "."))):
        raise ValueError(text)
    return value


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"cuvalence {version('cuvalence')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cuvalence",
        description="The oxidation state of Cu from L2,3-edge EELS or XAS spectra.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(module=module)
        return added

    predict = command("predict", "predict", "state, interval and fractions of each spectrum")
    predict.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="files, or folders of them"
    )
    predict.add_argument("--out", type=Path, metavar="TABLE", help="write a .csv or .json table")
    predict.add_argument("--plot", type=Path, metavar="DIR", help="draw each spectrum and series")
    predict.add_argument(
        "--standards",
        nargs=3,
        type=Path,
        metavar=("CU0", "CU1", "CU2"),
        help="fit the forest's empirical correction to your own three standards",
    )
    mapping = command("map", "maps", "maps from a spectrum image, line scan or STXM stack")
    mapping.add_argument("file", type=Path, metavar="FILE")
    mapping.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="folder for the maps"
    )
    mapping.add_argument(
        "--average",
        type=int,
        metavar="N",
        help="average over N x N pixels (odd; 1 for none); by default as few as the noise allows",
    )
    for shared in (predict, mapping):
        shared.add_argument("--elements", metavar="Cu,O", help="the elements present, as a prior")
        shared.add_argument(
            "--model", type=Path, metavar="PATH", help="a model that the workflow trained"
        )
        shared.add_argument(
            "--shift",
            type=electronvolts,
            default=0.0,
            metavar="EV",
            help="add this to the energies",
        )
        shared.add_argument(
            "--low-loss",
            type=Path,
            metavar="FILE",
            help="low-loss EELS, or 'none' to ignore the file's own",
        )
        shared.add_argument(
            "--dataset", metavar="NAME", help="which data set, sheet or scan of the file"
        )
    for column, meaning in (
        ("energy", "energies"),
        ("signal", "signals, with commas"),
        ("i0", "I0, or 'none'"),
    ):
        predict.add_argument(
            f"--{column}-column", metavar="NAME", help=f"name or number of the {meaning}"
        )

    demo = command("demo", "maps", "simulate a core-shell particle and map it")
    demo.add_argument(
        "--out",
        type=Path,
        default=Path("cuvalence-demo"),
        metavar="DIR",
        help="default: %(default)s",
    )
    for shared in (mapping, demo):
        shared.add_argument("--overwrite", action="store_true", help="replace earlier results")
    init = command("init", "init", "lay out a study in which the Snakemake workflow runs")
    init.add_argument("folder", type=Path, metavar="DIR")
    return parser
