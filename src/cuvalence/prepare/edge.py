"""Second half of the preparation: the edge above its extrapolated background, and its noise."""

from dataclasses import dataclass, field

import numpy as np

from cuvalence.core.records import SHARED
from cuvalence.prepare import low_loss
from cuvalence.prepare.background import Background, fit_background
from cuvalence.prepare.channels import Layout
from cuvalence.prepare.noise import noise_per_ev

EDGE_START, CONTINUUM_START = 930.0, 937.0  # eV


@dataclass(frozen=True)
class Edge:
    layout: Layout = field(metadata=SHARED)
    values: np.ndarray  # on the grid: zero below the data, and level above them
    as_measured: np.ndarray  # the covered bins of `values`, before any deconvolution
    pre_edge: np.ndarray  # its bins, less the background
    kernel: np.ndarray | None  # the plural scattering that was removed
    background: Background
    signal: np.ndarray  # mean height above the background
    noise: np.ndarray  # standard deviation of an average over 1 eV, were the noise white
    is_filled: np.ndarray  # false for stray counts in vacuum, too sparse to show their noise


def extract(layout: Layout, binned: np.ndarray, kernel: np.ndarray | None = None) -> Edge:
    """`binned` comes from `channels.to_bins`; `kernel` from `low_loss.analyse`."""
    covered, grid = layout.covered, layout.grid
    pre_edge, on_grid = np.split(binned, [len(layout.pre_edge) - 1], axis=1)
    energy, raw = grid.centres[covered], on_grid[:, covered]
    noise = noise_per_ev(raw, layout.noise_matrix)
    above_edge = (energy >= EDGE_START).astype(np.float32)
    above_edge /= above_edge.sum()
    pre_edge_noise = noise / np.sqrt(np.float32(layout.pre_edge[1] - layout.pre_edge[0]))
    background = fit_background(layout.pre_edge_centres, pre_edge, pre_edge_noise, raw @ above_edge)

    values = as_measured = raw - background.at(energy)
    if len(energy) < len(grid.centres):
        values = np.zeros(on_grid.shape, np.float32)
        values[:, covered] = as_measured
        last_ev = as_measured[:, -round(1 / grid.step) :]
        values[:, covered.stop :] = last_ev.mean(axis=1, keepdims=True)
    if kernel is not None:
        values = low_loss.remove_plural_scattering(values, kernel).astype(np.float32)
    return Edge(
        layout=layout,
        values=values,
        as_measured=as_measured,
        pre_edge=pre_edge - background.at(layout.pre_edge_centres),
        kernel=kernel,
        background=background,
        signal=as_measured @ above_edge,
        noise=np.maximum(noise, 1e-5 * np.abs(background.level) + 1e-18),  # float32's rounding
        is_filled=_is_filled(energy, raw),
    )


def without_line(energy: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows less their best straight line, and that line's rise."""
    line = np.array([np.ones_like(energy), (energy - energy.mean()) / np.ptp(energy)], np.float32)
    coefficients = values @ (line.T / np.square(line).sum(axis=1))
    return values - coefficients @ line, coefficients[:, 1]


def _is_filled(energy: np.ndarray, raw: np.ndarray) -> np.ndarray:
    continuum = np.abs(raw[:, np.searchsorted(energy, CONTINUUM_START) :])
    filled = continuum > 1e-4 * continuum.max(axis=1, keepdims=True)
    return np.count_nonzero(filled, axis=1) > 0.8 * continuum.shape[1]
