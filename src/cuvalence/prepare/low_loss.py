"""What a low-loss spectrum tells: the zero of energy, and the plural scattering."""

from dataclasses import dataclass

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.prepare.axis import FINEST_STEP, Grid, bin_weights

ZERO_LOSS_SEARCH = 15.0  # eV either side of zero
ELASTIC_HALF_WIDTH = 3.0  # eV
SHORTEST_RANGE = 25.0  # eV; it must hold the plasmon
PEAK_CONTRAST = 6.0  # the highest of many channels of noise is under 5 times their mean size
THICKEST = 3.0  # mean free paths; deconvolution amplifies noise by about exp(thickness)


@dataclass(frozen=True)
class Scattering:
    offset: np.ndarray  # eV, per row: where the zero-loss peak lies
    kernel: np.ndarray  # per row: elastic counts, then those in each step of loss; 0 if too thick
    has_peak: np.ndarray


def is_low_loss(energy: np.ndarray) -> bool:
    reaches_plasmon = np.fmin.reduce(energy) < 0 < SHORTEST_RANGE < np.fmax.reduce(energy)
    return bool(reaches_plasmon and np.sum(np.abs(energy) < ZERO_LOSS_SEARCH) > 2)


def shift_rows(energy: np.ndarray, rows: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Move each row down in energy by its offset, holding the end values."""
    position = np.interp(energy + offset[:, None], energy, np.arange(len(energy)))
    left = position.astype(np.intp).clip(max=len(energy) - 2)
    low, high = np.take_along_axis(rows, left, 1), np.take_along_axis(rows, left + 1, 1)
    return low + (high - low) * (position - left).astype(np.float32)


def analyse(energy: np.ndarray, rows: np.ndarray, grid: Grid) -> Scattering:
    """Find each row's zero-loss peak, and bin the losses that can affect an edge on `grid`."""
    if not is_low_loss(energy):
        raise InputError(
            f"the low-loss spectrum covers {np.nanmin(energy):g} to {np.nanmax(energy):g} eV; "
            f"it must include the zero-loss peak and reach {SHORTEST_RANGE:g} eV"
        )
    losses = grid.edges[1:] - grid.first
    order = np.argsort(energy)
    order = order[
        (energy[order] > -ZERO_LOSS_SEARCH) & (energy[order] < losses[-1] + ZERO_LOSS_SEARCH)
    ]
    energy = energy[order]
    rows = np.nan_to_num(rows[:, order].astype(np.float32), posinf=0, neginf=0)
    offset = _zero_loss_position(energy, rows)
    inelastic = losses > ELASTIC_HALF_WIDTH
    edges = np.append(-ELASTIC_HALF_WIDTH, losses[np.argmax(inelastic) :])
    counts = shift_rows(energy, rows, offset) @ (bin_weights(energy, edges) * np.diff(edges))
    kernel = np.zeros((len(rows), len(losses)), np.float32)
    kernel[:, 0], kernel[:, len(losses) - counts.shape[1] + 1 :] = counts[:, 0], counts[:, 1:]
    has_peak = (kernel[:, 0] > 0) & _stands_out(energy, rows, offset)
    is_thin = np.abs(kernel).sum(axis=1) < np.exp(THICKEST) * kernel[:, 0]
    return Scattering(offset * has_peak, kernel * (is_thin & has_peak)[:, None], has_peak)


def has_zero_loss_peak(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """False for rows of dark noise, or with the peak blanked or outside the range."""
    order = np.argsort(energy)
    order = order[(energy[order] > -ZERO_LOSS_SEARCH) & (energy[order] < 2 * ZERO_LOSS_SEARCH)]
    rows = np.nan_to_num(rows[:, order].astype(np.float32), posinf=0, neginf=0)
    return _stands_out(energy[order], rows, _zero_loss_position(energy[order], rows))


def _stands_out(energy: np.ndarray, rows: np.ndarray, position: np.ndarray) -> np.ndarray:
    """Whether the peak is several times the level on both of its sides, be that noise or signal."""
    near = energy < ZERO_LOSS_SEARCH + 2 * ELASTIC_HALF_WIDTH
    distance, rows = (energy[near] - position[:, None]).astype(np.float32), rows[:, near]
    top = np.where(np.abs(distance) <= ELASTIC_HALF_WIDTH, rows, 0).max(axis=1, initial=0)
    level = np.zeros(len(rows))
    for side in (-distance, distance):
        flank = (side > ELASTIC_HALF_WIDTH) & (side <= 2 * ELASTIC_HALF_WIDTH)
        mean = np.einsum("ij,ij->i", np.abs(rows), flank) / np.maximum(flank.sum(axis=1), 1)
        level = np.maximum(level, mean)
    return top > PEAK_CONTRAST * level


def _zero_loss_position(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    near = rows[:, energy < ZERO_LOSS_SEARCH]
    # The smaller of two neighbours cannot be a one-channel spike.
    top = np.minimum(near[:, 1:], near[:, :-1]).argmax(axis=1)
    reach = max(2, round(0.75 / max(float(np.median(np.diff(energy))), FINEST_STEP)))
    around = (top[:, None] + np.arange(1 - reach, reach + 1)).clip(0, len(energy) - 1)
    weights = np.take_along_axis(rows, around, 1).clip(min=0).astype(float)
    weights = np.square(weights / np.maximum(weights.max(axis=1, keepdims=True), 1e-30)) + 1e-12
    return (weights * energy[around]).sum(axis=1) / weights.sum(axis=1)


def remove_plural_scattering(edge: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Fourier-ratio deconvolution that keeps the resolution. Rows with no kernel are unchanged."""
    bins = edge.shape[1]
    elastic = kernel[:, :1]
    kernel = kernel / np.where(elastic > 0, elastic, 1)
    kernel[:, 0] = 1
    # Losses only move intensity upward, so damping both curves leaves the result exact and stops
    # the end of the edge from wrapping round to its start.
    damping = np.exp(-3 * np.arange(bins) / bins).astype(np.float32)
    size = 1 << (3 * bins).bit_length()
    ratio = np.fft.rfft(edge * damping, size) / np.fft.rfft(kernel * damping, size)
    return np.fft.irfft(ratio, size)[:, :bins] / damping
