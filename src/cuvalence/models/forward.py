"""The forward model: from a composition, through specimen and instrument, to the measured bins.

Curves are compared as coefficients of cosines that are orthogonal to every parabola. That fits the
smooth background for free, and sorts the residual from broad to fine.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from cuvalence.physics import instrument
from cuvalence.prepare.channels import Layout

BACKGROUND_TERMS = 3
FINEST = 0.5  # eV; the shortest half wave that is compared
PLASMON = instrument.plasmon_matrix(21.0, 14.0)  # a typical one; the background takes up the rest


@dataclass(frozen=True)
class Shapes:
    """For each kind of Cu site and then each overlap: a mean curve, and the ways that it varies."""

    means: np.ndarray  # (parts, ENERGY)
    modes: np.ndarray  # (parts, modes, ENERGY): principal components, each of one deviation

    @cached_property
    def mode_sizes(self) -> np.ndarray:
        return np.linalg.norm(self.modes, axis=2)


@dataclass(frozen=True)
class Projection:
    """The matrices of one energy axis."""

    half_wave: np.ndarray  # eV, of each cosine
    from_bins: np.ndarray  # (covered bins, cosines)
    to_channels: np.ndarray  # from `instrument.transformed` to the channels of the layout
    to_bins: np.ndarray  # from the same to the covered bins
    to_cosines: np.ndarray


@lru_cache(maxsize=4)
def projection(layout: Layout) -> Projection:
    energy, channels = layout.grid.centres[layout.covered], layout.axis.energy
    span = len(energy) * layout.grid.step
    spacing = max(span / len(layout.fitted_energy), FINEST)
    order = np.arange(BACKGROUND_TERMS, max(int(span / spacing), BACKGROUND_TERMS + 2))
    cosines = np.cos(np.pi * np.outer((np.arange(len(energy)) + 0.5) / len(energy), order))
    basis = np.linalg.qr(np.hstack([background_terms(energy), cosines]))[0]
    from_bins = basis[:, BACKGROUND_TERMS:].astype(np.float32)

    weights = layout.weights[:, len(layout.pre_edge) - 1 :][:, layout.covered]
    first, last = np.flatnonzero(weights.any(axis=1))[[0, -1]]
    fitted = layout.fitted_channels
    used = slice(min(first, fitted.start), max(last + 1, fitted.stop))
    sampling = instrument.sampling(channels[used])
    to_bins = sampling @ weights[used]
    to_channels = sampling[:, fitted.start - used.start : fitted.stop - used.start]
    return Projection(span / order, from_bins, to_channels, to_bins, to_bins @ from_bins)


def background_terms(energy: np.ndarray) -> np.ndarray:
    return np.vander((energy - 940) / 20, BACKGROUND_TERMS, increasing=True)


def detected(mu: np.ndarray, conditions: np.ndarray, whole: np.ndarray | None = None) -> np.ndarray:
    """`instrument.transformed` of absorption `mu`, under CONDITIONS along the last axis.

    If `mu` is one part of a specimen, it saturates as that specimen's `whole` absorption does.
    """
    offset, resolution, saturation, thickness = (conditions[..., [n]] for n in range(4))
    mu = mu * instrument.saturation_factor(mu if whole is None else whole, saturation)
    mu = instrument.scattered(mu, thickness, PLASMON)
    return instrument.transformed(mu, instrument.transfer(offset, resolution))
