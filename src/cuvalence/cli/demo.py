"""`cuvalence demo`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from cuvalence import storage
from cuvalence.cli.arguments import add_overwrite_argument
from cuvalence.cli.maps import deliver
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.maps import export
from cuvalence.maps.demo import simulate_particle
from cuvalence.maps.mapping import map_spectrum

DEMO_INPUT = "simulated_particle.hspy"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("cuvalence-demo"),
        metavar="DIR",
        help="default: %(default)s",
    )
    add_overwrite_argument(parser)


def run(options: Namespace) -> int:
    export.check_free(options.out, options.overwrite, [DEMO_INPUT])
    particle, truth = simulate_particle()
    with storage.atomic(options.out / DEMO_INPUT) as scratch:
        axes = (*particle.axes, SeriesAxis("Energy loss", particle.energy, "eV"))
        export.write_hspy(
            scratch, particle.intensity.astype(np.uint16), axes, particle.name, navigation=2
        )
    maps = map_spectrum(particle)
    error = np.sqrt(np.nanmean(np.square(maps.prediction.oxidation_state - truth)))
    print(f"{particle.name}, saved as {options.out / DEMO_INPUT}; RMSE of its map {error:.2f}")
    return deliver(maps, options.out, particle.name, {"file": DEMO_INPUT, "simulated": True})
