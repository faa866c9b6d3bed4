"""Random instances of other elements' edges."""

import numpy as np

from cuvalence.lab.training.draws import Random, chance, log_uniform, uniform
from cuvalence.lab.training.recipe import Overlaps
from cuvalence.physics import overlaps

# The first line and the split, in eV, of La M4,5, Ni L2,3, Ce M4,5 and Nd M4,5.
NEIGHBOURS = np.array([(833, 17), (853, 17.5), (883, 18), (979, 22)], np.float32)


def draw_overlap(
    symbol: str, energy: np.ndarray, count: int, settings: Overlaps, rng: Random
) -> np.ndarray:
    """Curves of about unit height, for one of OVERLAPS."""

    def draw(bounds: tuple[float, float]) -> np.ndarray:
        return uniform(rng, bounds, count)

    if symbol == "Pr":
        return overlaps.praseodymium(
            energy - draw(settings.praseodymium_position),
            width=draw(settings.praseodymium_width),
            tails=draw((-0.5, 1.2)).clip(0, 1),
            split=draw(settings.praseodymium_split),
            m4_height=draw(settings.praseodymium_m4_height),
            m5_shoulder=draw(settings.praseodymium_shoulders).clip(0) / 2,
            m4_shoulder=draw(settings.praseodymium_shoulders).clip(0),
            step=draw((-0.05, 0.1)).clip(0),
        )
    if symbol == "Ce":
        above = energy - draw(settings.cerium_position)
        widths = draw(settings.cerium_width), draw(settings.cerium_width)
        return overlaps.cerium(above, draw(settings.cerium_plasmon), *widths)
    heights = rng.uniform(0.5, 1.2, (count, 4)).astype(np.float32)
    return overlaps.titanium(
        energy - draw(settings.titanium_position), draw(settings.titanium_width), heights
    )


def draw_heights(is_there: np.ndarray, settings: Overlaps, rng: Random) -> np.ndarray:
    """In Cu edge steps, as (rows, OVERLAPS); mostly 0. `is_there` has that shape too."""
    odds = np.where(is_there, settings.shown_share, settings.unlisted_share)
    heights = log_uniform(rng, settings.height, odds.size).reshape(odds.shape)
    column = overlaps.OVERLAPS.index("Pr")
    rows = is_there[:, column]
    heights[rows, column] = log_uniform(rng, settings.praseodymium_height, rows.sum())[:, 0]
    return heights * (rng.random(odds.shape) < odds)


def other_edges(
    energy: np.ndarray, offset: np.ndarray, heights: np.ndarray, settings: Overlaps, rng: Random
) -> np.ndarray:
    """The overlaps of these heights, and now and then an edge just outside the range."""
    curves = np.zeros((len(heights), len(energy)), np.float32)
    for symbol, height in zip(overlaps.OVERLAPS, heights.T, strict=True):
        rows = np.flatnonzero(height)
        shapes = draw_overlap(symbol, energy - offset[rows], len(rows), settings, rng)
        curves[rows] += height[rows, None] * shapes
    rows = np.flatnonzero(chance(rng, settings.neighbour_share, len(heights)))
    position, split = NEIGHBOURS[rng.integers(len(NEIGHBOURS), size=len(rows))].T[..., None]
    tail = overlaps.neighbour(energy - position, split, uniform(rng, (1.5, 4), len(rows)))
    curves[rows] += tail * log_uniform(rng, settings.neighbour_height, len(rows))
    return curves
