"""`cuvalence demo`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from cuvalence.analysis.settings import Settings
from cuvalence.cli import arguments, terminal
from cuvalence.cli.maps import METHODS, REPORTS, deliver
from cuvalence.exports import examples
from cuvalence.exports.maps import check_free
from cuvalence.exports.methods import map_methods
from cuvalence.maps.demo import simulate_particle
from cuvalence.maps.from_file import map_with, read_map
from cuvalence.plots.wording import with_subscripts


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("cuvalence-demo"),
        metavar="DIR",
        help="default: %(default)s",
    )
    arguments.add_format_argument(parser)
    arguments.add_overwrite_argument(parser)


def run(options: Namespace) -> int:
    check_free(options.out, [*REPORTS, *examples.NAMES], [], options.overwrite)
    particle, truth = simulate_particle()
    written = examples.write_examples(options.out, particle)
    maps = map_with(read_map(written[0], Settings()), Settings())
    error = np.sqrt(np.nanmean(np.square(maps.prediction.oxidation_state - truth)))
    terminal.show(
        [
            f"simulated data written to {options.out}:",
            *(f"  {path.name}" for path in written),
            f"{particle.name}: its map is off by {error:.2f} in state (root mean square)",
        ]
    )
    record = {"file": examples.PARTICLE, "simulated": True, **Settings().provenance.options}
    reports = {METHODS: map_methods(maps, written[0], Settings()).encode(errors="replace")}
    return deliver(maps, with_subscripts(particle.name), record, reports, options)
