"""Choose the command, and turn errors into one line each."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from cuvalence.cli.interrupts import exit_status, interruptible
from cuvalence.core.errors import InputError, printable

# Each module of `cuvalence.cli` named here has `add_arguments(parser)` and `run(options) -> int`.
# Only the chosen command's module is imported.
COMMANDS = {
    "predict": ("predict", "state, fractions and their intervals for each spectrum"),
    "map": ("maps", "maps from a spectrum image, line scan or STXM stack"),
    "view": ("view", "look at spectra, series and maps in a browser, also as they arrive"),
    "demo": ("demo", "simulate example data, and map the particle among them"),
    "simulate": ("simulate", "the spectrum of a crystal structure, and its fit to a measurement"),
    "init": ("init", "lay out a folder in which the Snakemake workflow runs"),
}
LIBRARY_SETTINGS = {
    # The commands have threads of their own. On a busy machine, those of BLAS would spin for ten
    # times as long as the work takes.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    # A lock taken for reading would stop an acquisition program from reopening its own file.
    "HDF5_USE_FILE_LOCKING": "FALSE",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """0 if all went well, 1 if some spectrum got no answer, 2 if the command could not run."""
    arguments = sys.argv[1:] if arguments is None else arguments
    _survive_legacy_code_pages()
    try:
        with interruptible():
            with _starting():
                options = _parser(arguments).parse_args(arguments)
            return int(options.run(options))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"cuvalence: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        return exit_status(interrupt)


@contextmanager
def _starting() -> Iterator[None]:
    """Around the first imports. Inside a program that already has NumPy, nothing is changed."""
    if "numpy" in sys.modules:
        yield
        return
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    # What imports create is never garbage, and scanning it takes a fifth of a short run.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _survive_legacy_code_pages() -> None:
    """Redirected output on Windows uses a code page that may lack λ or µ."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"cuvalence {version('cuvalence')}")
        parser.exit()


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cuvalence",
        description="The oxidation state of Cu from L2,3-edge EELS or XAS spectra.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in arguments[:1]:
            module = import_module(f"cuvalence.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
