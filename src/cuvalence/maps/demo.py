"""A simulated core-shell particle, for a first result without any data."""

import numpy as np

from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.models import shipped_model

RADII = np.array([0.42, 0.66, 0.86])  # of the Cu core and the two shells, in half-heights
PIXEL = 0.5  # nm
ENERGY_RANGE = (820.0, 1076.0)  # eV
BACKGROUND, EXPONENT = 3.0, 3.0  # in edge steps at 930 eV


def simulate_particle(
    shape: tuple[int, int] = (96, 128), channels: int = 1024, counts: float = 400.0, seed: int = 0
) -> tuple[Spectrum, np.ndarray]:
    """A raw EELS spectrum image of a Cu/Cu2O/CuO slice in vacuum, and its true state (NaN outside).

    The edges are the shipped model's FEFF-based spectra; `counts` is the edge step in one channel.
    """
    model = shipped_model()
    energy = np.linspace(*ENERGY_RANGE, channels, endpoint=False)
    background = BACKGROUND * (energy / 930) ** -EXPONENT
    phases = np.array([model.typical_edge(n, energy) for n in ("Cu", "Cu2O", "CuO")]) + background

    y, x = ((np.arange(size) - (size - 1) / 2) / (min(shape) / 2) for size in shape)
    angle = np.arctan2(y[:, None], x)[..., None]
    outline = RADII * (1 + 0.06 * np.cos(3 * angle + np.arange(3)) + 0.03 * np.sin(5 * angle))
    inside = np.clip((outline - np.hypot(y[:, None], x / 1.15)[..., None]) / 0.08 + 0.5, 0, 1)
    inside[..., 2] = inside[..., 2] > 0.5
    amounts = np.diff(inside, axis=2, prepend=0).clip(min=0)

    rng = np.random.default_rng(seed)
    cube = np.empty((*shape, channels), np.float32)
    for row, row_amounts in zip(cube, amounts, strict=True):
        row[:] = rng.poisson((counts * row_amounts @ phases).clip(min=0.05))
    with np.errstate(invalid="ignore"):
        truth = amounts @ np.arange(3) / amounts.sum(axis=2)
    axes = tuple(
        SeriesAxis(name, np.arange(size) * PIXEL, "nm")
        for name, size in zip("yx", shape, strict=True)
    )
    return Spectrum(energy, cube, "simulated Cu / Cu2O / CuO particle", axes=axes), truth
