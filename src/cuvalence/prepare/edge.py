"""Second half of the preparation: the background-free edge, its noise and its significance."""

from dataclasses import dataclass

import numpy as np

from cuvalence.prepare import low_loss
from cuvalence.prepare.background import Background, fit_background
from cuvalence.prepare.channels import Layout

QUIET_REGIONS = ((924.0, 927.0), (938.0, 948.0), (956.5, 970.0))  # eV; no sharp Cu features
NOISE_LAG = 0.6  # eV; a detector's blur correlates closer channels
EDGE_START, CONTINUUM_START = 930.0, 938.0  # eV
DETECTION_BIN = 2.0  # eV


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
    noise = _noise(energy, raw, grid.step, layout.axis.step)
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
    significance = _significance(relief[:, covered], noise, grid.step) * _is_filled(energy, raw)
    return Edge(layout, values, background, signal, noise, tilt, relief, contrast, significance)


def without_line(energy: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows less their best straight line, and that line's rise."""
    line = np.array([np.ones_like(energy), (energy - energy.mean()) / np.ptp(energy)], np.float32)
    coefficients = values @ (line.T / np.square(line).sum(axis=1))
    return values - coefficients @ line, coefficients[:, 1]


def _noise(energy: np.ndarray, values: np.ndarray, step: float, channel: float) -> np.ndarray:
    """From second differences of block averages, in the regions where Cu edges are smooth."""
    size = round(max(NOISE_LAG, channel) / step)
    stencil = np.repeat([-1, 2, -1], size) / size
    centre = np.arange(0, len(energy) - 3 * size + 1, max(1, size // 2))
    middle = energy[centre + 3 * size // 2]
    first = centre[np.any([(middle > a) & (middle < b) for a, b in QUIET_REGIONS], axis=0)]
    matrix = np.zeros((len(energy), len(first)), np.float32)
    matrix[first + np.arange(3 * size)[:, None], np.arange(len(first))] = stencil[:, None]
    curvature = values @ matrix
    # Interpolating between channels smooths them, which takes away part of the curvature.
    kept = 1 - 0.68 * min(channel / (size * step), 1) ** 1.3
    variance = np.einsum("ij,ij->i", curvature, curvature) / np.float32(6 * len(first) * kept)
    return np.sqrt(variance * np.float32(size * step))


def _is_filled(energy: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """False for stray counts in vacuum, which are too sparse for their noise to be estimated."""
    continuum = np.abs(raw[:, np.searchsorted(energy, CONTINUUM_START) :])
    filled = continuum > 1e-4 * continuum.max(axis=1, keepdims=True)
    return filled.sum(axis=1) > 0.8 * continuum.shape[1]


def _significance(relief: np.ndarray, noise: np.ndarray, step: float) -> np.ndarray:
    size = round(DETECTION_BIN / step)
    blocks = relief.shape[1] // size
    averaging = np.repeat(np.eye(blocks, dtype=np.float32), size, axis=0) / np.float32(size)
    coarse = relief[:, : blocks * size] @ averaging / noise[:, None]
    chi_square = np.einsum("ij,ij->i", coarse, coarse, dtype=float) * size * step
    return np.sqrt(np.maximum(chi_square - (blocks - 2), 0))
