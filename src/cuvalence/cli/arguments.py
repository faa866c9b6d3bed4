"""Options that several commands share, and the settings that they stand for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from pathlib import Path

from cuvalence.analysis.files import Selection
from cuvalence.analysis.numerals import number
from cuvalence.analysis.options import Options
from cuvalence.analysis.settings import Settings
from cuvalence.core.errors import InputError
from cuvalence.core.states import STANDARDS
from cuvalence.plots.output import FORMATS

CLOSEST = 3  # similar materials named for each spectrum


def add_analysis_arguments(parser: ArgumentParser, *, for_series: bool = True) -> None:
    """Everything that `settings_from` reads. The command must have a list of paths, `files`."""
    known = parser.add_argument_group("what you know")
    known.add_argument("--elements", metavar="Cu,O", help="the elements present, as a prior")
    known.add_argument(
        "--calibrated",
        action="store_true",
        help="the energies, after any shift, are true to 0.3 eV (CuO at 931.2 eV)",
    )
    known.add_argument(
        "--shift", type=number, default=0.0, metavar="EV", help="add this to the energies"
    )
    if for_series:
        known.add_argument(
            "--series",
            action="store_true",
            help="the spectra are of one specimen: fit them to references learned from them all",
        )
        known.add_argument(
            "--axis",
            type=Path,
            metavar="SHEET",
            help="two columns: each file or spectrum, and its time, potential or temperature",
        )
    else:
        parser.set_defaults(series=False, axis=None)
    known.add_argument(
        "--standards",
        nargs="+",
        default=[],
        metavar="FILE[=STATE]",
        help="fit your own standards: three files for Cu(0), Cu(I) and Cu(II), or any number of "
        "FILE=STATE",
    )
    known.add_argument(
        "--blank", type=Path, metavar="FILE", help="subtract this empty cell or support"
    )
    known.add_argument(
        "--low-loss", type=Path, metavar="FILE", help="low-loss EELS; 'none' ignores the file's own"
    )
    known.add_argument(
        "--model", type=Path, metavar="PATH", help="a model that the workflow trained"
    )
    add_selection_arguments(parser)


def add_selection_arguments(parser: ArgumentParser) -> None:
    reading = parser.add_argument_group("what to read, where a file leaves a choice")
    reading.add_argument("--dataset", metavar="NAME", help="data set, sheet or scan")
    for column, meaning in (
        ("energy", "energies"),
        ("signal", "signals, with commas"),
        ("i0", "I0, or 'none'"),
    ):
        reading.add_argument(
            f"--{column}-column", metavar="NAME", help=f"name or number of the {meaning}"
        )


def add_format_argument(parser: _ActionsContainer) -> None:
    def formats(text: str) -> list[str]:
        kinds = list(dict.fromkeys(kind.strip(". ") for kind in text.lower().split(",")))
        if not set(kinds) <= set(FORMATS):
            raise ArgumentTypeError(f"choose among {', '.join(FORMATS)}, with commas")
        return kinds

    parser.add_argument(
        "--format",
        type=formats,
        default=["png"],
        metavar=",".join(FORMATS),
        help="of the pictures: one or several (default: png)",
    )


def add_overwrite_argument(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files even where something would be lost"
    )


def selection_from(options: Namespace) -> Selection:
    return Selection(
        options.dataset, options.energy_column, options.signal_column, options.i0_column
    )


def settings_from(options: Namespace) -> Settings:
    """Also moves to `options.files` any inputs that `--standards` swallowed by coming first."""
    standards = _standards(options.standards)
    if rest := options.standards[len(standards) :]:
        if options.files:
            raise InputError(f"the standard {rest[0]} has no state; give each as FILE=STATE")
        options.files = list(map(Path, rest))
    ignores_low_loss = str(options.low_loss) == "none"
    return Settings(
        options=Options.checked(
            options.model, options.elements, options.shift, options.calibrated, CLOSEST
        ),
        model_file=options.model,
        selection=selection_from(options),
        low_loss=None if ignores_low_loss else options.low_loss,
        ignores_low_loss=ignores_low_loss,
        series=options.series,
        standards=tuple(standards),
        blank=options.blank,
        axis_sheet=options.axis,
    )


def _standards(words: list[str]) -> list[tuple[Path, float]]:
    """Those words at the start that are FILE=STATE; if there are none, the first three."""
    stated = [_with_state(word) for word in words]
    if not any(stated):
        if 0 < len(words) < len(STANDARDS):
            raise InputError(
                "give three standards in the order Cu(0), Cu(I), Cu(II), or each as FILE=STATE"
            )
        return [(Path(word), float(state)) for state, word in enumerate(words[: len(STANDARDS)])]
    count = [*stated, None].index(None)
    if any(stated[count:]):
        raise InputError(f"the standard {words[count]} has no state; give each as FILE=STATE")
    return [standard for standard in stated if standard]


def _with_state(word: str) -> tuple[Path, float] | None:
    file, _, state = word.rpartition("=")
    if not file or Path(word).exists():
        return None
    try:
        return Path(file), number(state)
    except ValueError:
        raise InputError(
            f"{word}: no such file, and {state!r} is not a state from 0 to 3"
        ) from None
