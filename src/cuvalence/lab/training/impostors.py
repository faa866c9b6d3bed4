"""Curves that are not a Cu edge where it belongs, for teaching the model to refuse."""

from collections.abc import Callable

import numpy as np

from cuvalence.lab.training.rows import (
    chance,
    gaussian,
    log_uniform,
    lorentzian,
    ripples,
    sample_rows,
    soft_step,
    uniform,
)
from cuvalence.lab.training.theory import ENERGY

NO_EDGE, UNEXPLAINED = 1, 2  # indices into the model's VERDICTS
LOW_AXIS = (-21.0, -1.5)  # eV beyond the lowest offset that training allows
HIGH_AXIS = (1.5, 12.0)  # and beyond the highest


def draw_impostors(
    copper: np.ndarray, offset_range: list[float], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One impostor for each of the given Cu spectra, and its verdict."""
    makers: tuple[tuple[int, float, Callable[[np.ndarray], np.ndarray]], ...] = (
        (NO_EDGE, 2, lambda rows: _featureless(len(rows), rng)),
        (UNEXPLAINED, 2, lambda rows: _praseodymium(rows, rng)),
        (UNEXPLAINED, 2, lambda rows: _random_features(len(rows), rng)),
        (UNEXPLAINED, 1, lambda rows: _wrong_dispersion(rows, rng)),
        (UNEXPLAINED, 0.5, np.negative),
        (UNEXPLAINED, 3, lambda rows: _misplaced(rows, offset_range, rng)),
    )
    odds = np.array([weight for _, weight, _ in makers])
    kinds = rng.choice(len(makers), len(copper), p=odds / odds.sum())
    curves = np.empty_like(copper)
    for kind, (_, _, make) in enumerate(makers):
        curves[kinds == kind] = make(copper[kinds == kind])
    return curves, np.array([verdict for verdict, _, _ in makers])[kinds]


def _featureless(count: int, rng: np.random.Generator) -> np.ndarray:
    slow, quick = (ripples(rng, ENERGY, length, count) for length in (12.0, 1.5))
    return chance(rng, 0.5, count) * (slow + log_uniform(rng, (0.01, 1), count) * quick)


def _peak(centre: np.ndarray, width: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    share = uniform(rng, (-0.5, 1.5), len(centre)).clip(0, 1)
    return share * lorentzian(ENERGY - centre, width) + (1 - share) * gaussian(
        ENERGY - centre, width
    )


def _praseodymium(copper: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """M5 and M4: wider than Cu(II)'s lines, nearer each other in height, and with shoulders."""
    count = len(copper)
    m5, width = uniform(rng, (928.5, 933), count), uniform(rng, (1.3, 5), count)
    m4, ratio = m5 + uniform(rng, (19, 21), count), uniform(rng, (0.48, 1.1), count)
    shoulders = uniform(rng, (-0.2, 0.45), count).clip(0)
    lines = _peak(m5, width, rng) + ratio * _peak(m4, width * uniform(rng, (0.85, 1.3), count), rng)
    lines += shoulders * (_peak(m5 - 2.7, width, rng) + ratio * _peak(m4 - 4.3, width, rng))
    steps = soft_step(ENERGY - m5, width) + 0.7 * soft_step(ENERGY - m4, width)
    curve = (lines + uniform(rng, (-0.03, 0.15), count).clip(0) * steps) * uniform(
        rng, (4, 15), count
    )
    return curve + copper * chance(rng, 0.25, count) * uniform(rng, (0, 0.7), count)


def _random_features(count: int, rng: np.random.Generator) -> np.ndarray:
    curves = np.zeros((count, len(ENERGY)), np.float32)
    for odds in (1.0, 0.5, 0.3):
        centre, width = uniform(rng, (922, 962), count), log_uniform(rng, (0.7, 12), count)
        feature = uniform(rng, (-2, 6), count).clip(0) * _peak(centre, width, rng)
        feature += uniform(rng, (-0.7, 1.5), count).clip(0) * soft_step(ENERGY - centre, width)
        curves += feature * chance(rng, odds, count)
    return curves


def _wrong_dispersion(copper: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    scale = log_uniform(rng, (1.15, 2), len(copper)) ** np.where(
        chance(rng, 0.5, len(copper)), 1, -1
    )
    return sample_rows(ENERGY, copper, 933 + (ENERGY - 933) * scale)


def _misplaced(
    copper: np.ndarray, offset_range: list[float], rng: np.random.Generator
) -> np.ndarray:
    count = len(copper)
    low = offset_range[0] + uniform(rng, LOW_AXIS, count)
    high = offset_range[1] + uniform(rng, HIGH_AXIS, count)
    return sample_rows(ENERGY, copper, ENERGY - np.where(chance(rng, 0.5, count), low, high))
