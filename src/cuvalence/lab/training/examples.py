"""Training examples: simulated raw spectra, put through the same preparation as a user's."""

from dataclasses import dataclass, replace

import numpy as np

from cuvalence.core.records import assign, transformed
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Cause
from cuvalence.core.threads import map_in_threads
from cuvalence.lab.training import measurement, overlaps
from cuvalence.lab.training.draws import Random, chance, log_uniform
from cuvalence.lab.training.impostors import draw_impostors
from cuvalence.lab.training.recipe import Recipe
from cuvalence.lab.training.specimens import Pool, draw_specimens
from cuvalence.models.features import GRID, element_flags, spectrum_features
from cuvalence.models.verdict import COPPER, FIRST_CAUSE
from cuvalence.physics.overlaps import OVERLAPS
from cuvalence.prepare.source import make_source

ON_ONE_AXIS = 600  # spectra
MISPLACED_SHARE, MISPLACED = 0.18, (6.0, 26.0)  # of the impostors; and eV, beyond doubt too far
L2_REACH = 958.0  # eV; a shorter scan cannot show that the dispersion is wrong


@dataclass(frozen=True)
class Truth:
    amounts: np.ndarray  # (rows, KINDS)
    conditions: np.ndarray  # (rows, CONDITIONS)
    overlaps: np.ndarray  # (rows, OVERLAPS)
    noise: np.ndarray  # per eV, in edge steps
    series: np.ndarray  # an index into the recipe's
    label: np.ndarray  # the screening network's class
    hints: np.ndarray  # as `hint_features` makes them


@dataclass(frozen=True)
class Examples:
    inputs: np.ndarray  # the spectrum's features, then the hints
    truth: Truth


def simulate(
    pool: Pool, count: int, recipe: Recipe, rng: Random, impostors: bool = False
) -> tuple[Spectrum, Truth]:
    """Raw spectra on one random energy axis."""
    drawn, settings = draw_specimens(pool, count, recipe, rng), recipe.instrument
    setup = measurement.draw_setup(settings, rng, may_smooth=impostors)
    calibrated = chance(rng, recipe.specimens.with_calibration, count)
    listed = chance(rng, recipe.specimens.with_elements, count)
    conditions = measurement.draw_conditions(setup, calibrated, settings, rng)
    heights = overlaps.draw_heights(drawn.flags[:, -len(OVERLAPS) :], recipe.overlaps, rng)
    mu, label = drawn.spectra, np.full(count, COPPER, np.int8)
    if impostors:
        mu, label = draw_impostors(mu, recipe.overlaps, rng, setup.energy[-1] > L2_REACH)
        conditions[:, 0], heights = conditions[:, 0].clip(-1, 1), 0 * heights
    signal = measurement.edges(mu, conditions, setup, settings, rng)
    if impostors:
        rows = np.flatnonzero(chance(rng, MISPLACED_SHARE, count))
        moved = replace(setup, energy=setup.energy + rng.choice([-1, 1]) * rng.uniform(*MISPLACED))
        signal[rows] = measurement.edges(
            drawn.spectra[rows], conditions[rows], moved, settings, rng
        )
        label[rows] = FIRST_CAUSE + Cause.UNKNOWN
        # Otherwise, listing Pr would itself tell the screen that there is Cu.
        holds_it = (label == FIRST_CAUSE + Cause.OTHER_EDGE) & (rng.random(count) < 0.6)
        drawn.flags[holds_it] |= element_flags(["Pr"])
    energy = setup.energy.astype(np.float32)
    signal += overlaps.other_edges(energy, conditions[:, :1], heights, recipe.overlaps, rng)
    noise = log_uniform(rng, settings.noise, count)
    raw = Spectrum(setup.energy, measurement.raw_spectra(signal, noise, setup, settings, rng))
    hints = np.hstack([calibrated, listed, listed & drawn.flags])
    return raw, Truth(
        drawn.amounts, conditions, heights, noise[:, 0], drawn.series.astype(np.int8), label, hints
    )


def make_examples(
    pool: Pool, count: int, recipe: Recipe, rng: Random, impostors: bool = False, threads: int = 1
) -> Examples:
    """About `count` examples."""

    def on_one_axis(rng: Random) -> Examples:
        raw, truth = simulate(pool, ON_ONE_AXIS, recipe, rng, impostors)
        features = spectrum_features(make_source(raw, GRID).prepared()[1])
        return Examples(np.concatenate([features, truth.hints], 1, dtype=np.float16), truth)

    # Joining the parts at the end would need their memory twice.
    streams = rng.spawn(-(-count // ON_ONE_AXIS))
    size = len(streams) * ON_ONE_AXIS
    examples = transformed(on_one_axis(rng), lambda a: np.empty((size, *a.shape[1:]), a.dtype))

    def fill(number: int) -> None:
        rows = slice(number * ON_ONE_AXIS, (number + 1) * ON_ONE_AXIS)
        assign(examples, rows, on_one_axis(streams[number]))

    map_in_threads(fill, range(len(streams)), threads)
    return examples
