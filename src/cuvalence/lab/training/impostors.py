"""Curves that are not a Cu edge, for teaching the screening network."""

from collections.abc import Callable

import numpy as np

from cuvalence.core.status import Cause
from cuvalence.lab.training.draws import Random, chance, log_uniform, ripples, uniform
from cuvalence.lab.training.overlaps import draw_overlap
from cuvalence.lab.training.recipe import Overlaps
from cuvalence.models.verdict import FIRST_CAUSE, NOTHING
from cuvalence.physics.curves import gaussian, pseudo_voigt, ramp, sample_rows, soft_step
from cuvalence.physics.instrument import ENERGY, STEP


def draw_impostors(
    copper: np.ndarray, overlaps: Overlaps, rng: Random, shows_l2: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """One impostor for each of the given Cu spectra, and its class."""
    makers: tuple[tuple[float, int, Callable[[np.ndarray, Random], np.ndarray]], ...] = (
        (4.0, NOTHING, _featureless),
        (1.5, FIRST_CAUSE + Cause.UNKNOWN, _random_features),
        (1.0 * shows_l2, FIRST_CAUSE + Cause.UNKNOWN, _lone_edge),
        (1.5, FIRST_CAUSE + Cause.OTHER_EDGE, lambda rows, rng: _other_edge(rows, overlaps, rng)),
        (1.0, FIRST_CAUSE + Cause.DERIVATIVE, _derivative),
        (0.7, FIRST_CAUSE + Cause.PHOTOEMISSION, _photoemission),
        (0.7, FIRST_CAUSE + Cause.UPSIDE_DOWN, lambda rows, _: -rows),
        (0.7 * shows_l2, FIRST_CAUSE + Cause.DISPERSION, _wrong_dispersion),
    )
    odds = np.array([weight for weight, _, _ in makers])
    chosen = rng.choice(len(makers), len(copper), p=odds / odds.sum())
    curves = np.empty_like(copper)
    for number, (_, _, make) in enumerate(makers):
        curves[chosen == number] = make(copper[chosen == number], rng)
    return curves, np.array([label for _, label, _ in makers])[chosen]


def _featureless(copper: np.ndarray, rng: Random) -> np.ndarray:
    slow, quick = (ripples(rng, ENERGY, length, len(copper)) for length in (14.0, 1.5))
    return (
        chance(rng, 0.25, len(copper))
        * 0.5
        * (slow + log_uniform(rng, (0.01, 1), len(copper)) * quick)
    )


def _random_features(copper: np.ndarray, rng: Random) -> np.ndarray:
    curves, count = np.zeros_like(copper), len(copper)
    for odds in (1.0, 0.5, 0.3):
        above, width = ENERGY - uniform(rng, (922, 962), count), log_uniform(rng, (0.7, 12), count)
        peak = width * pseudo_voigt(above, width, uniform(rng, (0, 1), count))
        feature = uniform(rng, (-1.5, 4), count).clip(0) * peak
        feature += uniform(rng, (-0.5, 1), count).clip(0) * soft_step(above, width)
        curves += feature * chance(rng, odds, count)
    return curves


def _lone_edge(copper: np.ndarray, rng: Random) -> np.ndarray:
    """A step, perhaps with a peak, where L3 would be, and nothing where L2 would."""
    count = len(copper)
    above, width = ENERGY - uniform(rng, (929, 937), count), log_uniform(rng, (0.8, 5), count)
    peak = uniform(rng, (-3, 3), count).clip(0) * gaussian(above, width)
    return peak + np.where(
        chance(rng, 0.5, count), ramp(above + width, 2 * width), soft_step(above, width)
    )


def _other_edge(copper: np.ndarray, settings: Overlaps, rng: Random) -> np.ndarray:
    count = len(copper)
    symbol = rng.choice(["Pr", "Ce", "Ti"], (count, 1), p=(0.7, 0.1, 0.2))
    curves = sum(
        (symbol == s) * draw_overlap(s, ENERGY, count, settings, rng) for s in ("Pr", "Ce", "Ti")
    )
    # Half have some Cu beneath, too little to read.
    return (curves + uniform(rng, (-0.1, 0.1), count).clip(0) * copper) * uniform(
        rng, (1, 8), count
    )


def _derivative(copper: np.ndarray, rng: Random) -> np.ndarray:
    """First and second derivatives, and differences between two specimens."""
    count = len(copper)
    first = np.gradient(copper, STEP, axis=1)
    second = np.gradient(first, STEP, axis=1) * np.where(chance(rng, 0.7, count), 1, -1)
    difference = copper - np.roll(copper, 1, axis=0)
    return np.select(
        [chance(rng, 0.5, count), chance(rng, 0.6, count)], [first, second], difference
    )


def _photoemission(copper: np.ndarray, rng: Random) -> np.ndarray:
    """Cu 2p lines on a Shirley background: narrow for d10, and with shake-up satellites for d9."""
    count = len(copper)

    def doublet(above: np.ndarray, width: np.ndarray) -> np.ndarray:
        tails, weight = uniform(rng, (-0.3, 0.8), count).clip(0), uniform(rng, (0.42, 0.56), count)
        return pseudo_voigt(above, width, tails) + weight * pseudo_voigt(
            above - 19.85, 1.15 * width, tails
        )

    narrow = doublet(ENERGY - 932.5, uniform(rng, (0.8, 1.7), count))
    above, width = ENERGY - uniform(rng, (933.3, 935), count), uniform(rng, (2, 3.8), count)
    satellites = sum(
        uniform(rng, (0.6, 1.2), count)
        * gaussian(
            above - position - uniform(rng, (-0.8, 0.8), count),
            wide * uniform(rng, (0.8, 1.3), count),
        )
        for position, wide in ((7.5, 3.0), (9.9, 2.0), (28.5, 2.7))
    )
    cupric = doublet(above, width) + uniform(rng, (0.2, 0.6), count) * satellites / width
    share = uniform(rng, (-0.3, 2), count).clip(0, 1)
    lines = uniform(rng, (3, 10), count) * (share * cupric + (1 - share) * narrow)
    return lines + uniform(rng, (0.01, 0.06), count) * np.cumsum(lines, axis=1) * STEP


def _wrong_dispersion(copper: np.ndarray, rng: Random) -> np.ndarray:
    count = len(copper)
    scale = log_uniform(rng, (1.15, 2), count) ** np.where(chance(rng, 0.5, count), 1, -1)
    return sample_rows(ENERGY, copper, 933 + (ENERGY - 933) * scale)
