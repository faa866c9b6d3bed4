"""`cuvalence simulate`: its options, which can be shown without the workflow extra."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from cuvalence.analysis.numerals import number
from cuvalence.cli.arguments import (
    add_format_argument,
    add_overwrite_argument,
    add_selection_arguments,
)
from cuvalence.core.errors import InputError
from cuvalence.lab.corpus.presets import PRESETS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "structures",
        nargs="+",
        type=Path,
        metavar="STRUCTURE",
        help="CIF, POSCAR or JSON lines files, or folders of them",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    add_format_argument(parser)
    add_overwrite_argument(parser)

    theory = parser.add_argument_group("the calculation")
    theory.add_argument(
        "--state", type=_between(0, 3), help="the mean state of Cu, in place of the rules' label"
    )
    theory.add_argument("--preset", choices=PRESETS, help="FEFF's cluster sizes (default: fast)")
    theory.add_argument("--feff-command", metavar="COMMAND", help="your own FEFF9 or FEFF10")
    theory.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        help="keeps finished sites (default: in --out)",
    )

    instrument = parser.add_argument_group("the instrument to simulate")
    for name, highest, default, meaning in (
        ("resolution", 5, 0.5, "FWHM in eV (default: 0.5)"),
        ("saturation", 10, 0.0, "of fluorescence yield, as `predict` reports it"),
        ("thickness", 2, 0.0, "in mean free paths, for EELS that is not deconvolved"),
    ):
        instrument.add_argument(
            f"--{name}", type=_between(0, highest), default=default, help=meaning
        )

    measured = parser.add_argument_group("comparing with a measurement")
    measured.add_argument(
        "--compare", type=Path, metavar="MEASURED", help="fit each structure to it, and rank them"
    )
    usual = "as for `predict`"
    measured.add_argument("--calibrated", action="store_true", help=usual)
    measured.add_argument("--shift", type=number, default=0.0, metavar="EV", help=usual)
    add_selection_arguments(parser)


def _between(lowest: float, highest: float) -> Callable[[str], float]:
    def bounded_number(text: str) -> float:
        if not lowest <= (value := number(text)) <= highest:
            raise ArgumentTypeError(f"give a number from {lowest} to {highest}")
        return value

    return bounded_number


def run(options: Namespace) -> int:
    try:
        from cuvalence.cli.simulate_run import simulate_structures
    except ModuleNotFoundError as error:
        raise InputError(
            f"simulate needs {error.name}; install cuvalence with its `workflow` extra"
        ) from error
    return simulate_structures(options)
