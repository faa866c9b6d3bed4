"""Second half of the preparation: the background-free edge, its noise and its significance."""

from dataclasses import dataclass

import numpy as np

from cuvalence.prepare import low_loss
from cuvalence.prepare.background import Background, fit_background
from cuvalence.prepare.channels import Layout

EDGE_START, CONTINUUM_START = 930.0, 938.0  # eV


@dataclass(frozen=True)
class Edge:
    layout: Layout
    values: np.ndarray  # on the grid: zero below the data, and level above them
    background: Background
    signal: np.ndarray  # mean height above the background
    noise: np.ndarray  # standard deviation of an average over 1 eV
    tilt: np.ndarray  # the straight line through the edge: its rise across the data
    relief: np.ndarray  # the edge less that line, which no error of background can change
    contrast: np.ndarray  # the relief's root mean square
    significance: np.ndarray  # the relief's structure in standard deviations of the noise


def extract(layout: Layout, binned: np.ndarray, kernel: np.ndarray | None = None) -> Edge:
    """`binned` comes from `channels.to_bins`; `kernel` from `low_loss.analyse`."""
    covered, grid = layout.covered, layout.grid
    pre_edge, on_grid = np.split(binned, [len(layout.pre_edge) - 1], axis=1)
    energy, raw = grid.centres[covered], on_grid[:, covered]
    noise = layout.gauge.noise(raw)
    above_edge = (energy >= EDGE_START).astype(np.float32)
    above_edge /= above_edge.sum()
    pre_edge_noise = noise / np.sqrt(np.float32(layout.pre_edge[1] - layout.pre_edge[0]))
    background = fit_background(layout.pre_edge_centres, pre_edge, pre_edge_noise, raw @ above_edge)

    values = np.zeros(on_grid.shape, np.float32)
    values[:, covered] = raw - background.at(energy)
    if covered.stop < len(grid.centres):
        last_ev = slice(covered.stop - round(1 / grid.step), covered.stop)
        values[:, covered.stop :] = values[:, last_ev].mean(axis=1, keepdims=True)
    signal = values[:, covered] @ above_edge
    if kernel is not None:
        values = low_loss.remove_plural_scattering(values, kernel)

    relief = np.zeros_like(values)
    relief[:, covered], tilt = without_line(energy, values[:, covered])
    contrast = np.sqrt(np.einsum("ij,ij->i", relief, relief) / np.float32(len(energy)))
    noise = np.maximum(noise, 1e-5 * np.abs(background.level) + 1e-18)  # float32's rounding
    significance = layout.gauge.significance(relief[:, covered], noise) * _is_filled(energy, raw)
    return Edge(layout, values, background, signal, noise, tilt, relief, contrast, significance)


def without_line(energy: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows less their best straight line, and that line's rise."""
    line = np.array([np.ones_like(energy), (energy - energy.mean()) / np.ptp(energy)], np.float32)
    coefficients = values @ (line.T / np.square(line).sum(axis=1))
    return values - coefficients @ line, coefficients[:, 1]


def _is_filled(energy: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """False for stray counts in vacuum, which are too sparse for their noise to be estimated."""
    continuum = np.abs(raw[:, np.searchsorted(energy, CONTINUUM_START) :])
    filled = continuum > 1e-4 * continuum.max(axis=1, keepdims=True)
    return filled.sum(axis=1) > 0.8 * continuum.shape[1]
