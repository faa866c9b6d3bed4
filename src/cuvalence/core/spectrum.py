"""Spectra with their energy axis, as `read` returns them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

FWHM_PER_SIGMA = 2.3548  # of a Gaussian


@dataclass(frozen=True)
class SeriesAxis:
    """An axis other than energy: a position, a time or a potential."""

    name: str
    values: np.ndarray
    units: str = ""

    @property
    def step(self) -> float:
        return float((self.values[-1] - self.values[0]) / max(len(self.values) - 1, 1)) or 1.0


@dataclass(frozen=True)
class Image:
    """A picture of the specimen that was saved beside its spectra."""

    values: Any  # (rows, columns): a NumPy array, or a Dask array if read lazily
    name: str
    axes: tuple[SeriesAxis, ...]


@dataclass(frozen=True)
class Spectrum:
    """One or more spectra on one energy axis. Unpacks as `energy, intensity`."""

    energy: np.ndarray  # eV
    intensity: Any  # (..., channels): a NumPy array, or a Dask array if read lazily
    name: str = ""
    labels: tuple[str, ...] = ()  # one for each spectrum, where the file names them
    axes: tuple[SeriesAxis, ...] = ()  # for the leading dimensions, where the file has them
    low_loss: "Spectrum | None" = None
    notes: tuple[str, ...] = ()
    survey: Image | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.energy, self.intensity))

    @property
    def count(self) -> int:
        return int(np.prod(self.intensity.shape[:-1]))
