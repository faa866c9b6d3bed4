"""Mend missing channels and spikes, in place."""

from collections.abc import Callable

import numpy as np

from cuvalence.prepare.axis import too_wide

SPIKE_SIGMAS = 6.0
CLEAR_SPIKE = 1.6  # times that; a row needs one such before fainter ones are sought
HALF_WINDOW = 4  # channels; a spike may be up to three wide
SPIN_ORBIT_SPLIT = 19.9  # eV
LATEST_PADDING = 922.0  # eV
WHITE_LINE_REGION = (926.0, 939.0)  # eV


def padding(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Channels that no row measured: NaN throughout, or zeros that pad an end of the range."""

    def in_every_row(test: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        found = np.asarray(test(rows[:: max(1, len(rows) // 8)]).all(axis=0))
        found[found] = test(rows[:, found]).all(axis=0)
        return found

    missing, zero = in_every_row(np.isnan), in_every_row(np.logical_not)
    measured = energy[~(missing | zero | np.isnan(energy))]
    if measured.size == 0:
        return np.zeros(len(energy), bool)
    inside = (energy >= measured.min()) & (energy <= measured.max())
    if zero[inside].mean() > 0.1:  # sparse counts, whose zeros are real
        return missing
    # Zeros that run up to the edge are a background that was removed.
    return missing | (
        zero & ~inside & ((energy > measured.max()) | (measured.min() < LATEST_PADDING))
    )


def fill_missing(energy: np.ndarray, rows: np.ndarray) -> tuple[int, np.ndarray]:
    """Interpolate over non-finite channels. Returns how many, and which rows lack too much."""
    hopeless = np.zeros(len(rows), bool)
    with np.errstate(invalid="ignore", over="ignore"):
        damaged = np.flatnonzero(~np.isfinite(rows @ np.ones(len(energy), np.float32)))
    if damaged.size == 0:
        return 0, hopeless
    values, index = rows[damaged], np.arange(len(energy))
    good = np.isfinite(values)
    before = np.maximum.accumulate(np.where(good, index, -1), axis=1)
    after = np.minimum.accumulate(np.where(good, index, len(index))[:, ::-1], axis=1)[:, ::-1]
    padded = np.concatenate([energy, [np.inf, -np.inf]])  # index -1 and len(energy) are "none"
    hopeless[damaged] = too_wide(padded[before], padded[after]).any(axis=1)
    before = np.where(before < 0, after, before).clip(max=len(index) - 1)
    after = np.where(after == len(index), before, after)
    values[~good] = 0
    low, high = np.take_along_axis(values, before, 1), np.take_along_axis(values, after, 1)
    span = np.maximum(energy[after] - energy[before], 1e-9)
    rows[damaged] = low + (high - low) * (energy - energy[before]) / span
    rows[hopeless] = 0
    return int((~good[~hopeless[damaged]]).sum()), hopeless


def remove_spikes(energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Replace narrow outliers of either sign by the local median. Returns the count per row.

    A coarsely sampled white line is just as narrow, but it has a twin at the other edge.
    """
    curvature = _curvature(rows)
    # The mean curvature of Gaussian noise is 1.95 deviations.
    sigma = curvature @ np.full(curvature.shape[1], 1 / (1.95 * curvature.shape[1]), np.float32)
    # White lines bend sharply too, so a quick look comes first, and most rows end here.
    suspects = np.unique(_spikes(energy, rows, curvature, sigma, CLEAR_SPIKE * SPIKE_SIGMAS)[0])
    if suspects.size == 0:
        return np.zeros(len(rows), int)
    # The median is dearer than the mean, but large spikes cannot inflate it and hide small ones.
    curvature = curvature[suspects]
    middle = curvature.shape[1] // 2
    typical = np.partition(curvature, middle, axis=1)[:, middle] / 1.65
    # Among mostly empty channels, single counts are the signal.
    one_count = np.where(curvature > 0, curvature, np.inf).min(axis=1)
    sigma = np.maximum.reduce([typical, one_count, sigma[suspects] / 4])
    row, channel, median = _spikes(energy, rows[suspects], curvature, sigma, SPIKE_SIGMAS)
    rows[suspects[row], channel] = median
    return np.bincount(suspects[row], minlength=len(rows))


def _curvature(rows: np.ndarray) -> np.ndarray:
    """The size of the second difference. One long row is much faster than many short ones."""
    flat, result = rows.ravel(), np.zeros(rows.size, rows.dtype)
    steps = flat[1:] - flat[:-1]
    np.abs(np.subtract(steps[1:], steps[:-1], out=result[:-2]), out=result[:-2])
    return result.reshape(rows.shape)[:, :-2]


def _spikes(
    energy: np.ndarray, rows: np.ndarray, curvature: np.ndarray, sigma: np.ndarray, threshold: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row, channel and local median of the spikes where the curvature passes `threshold` sigmas."""
    row, first = np.divmod(
        np.flatnonzero(curvature > threshold * sigma[:, None]), curvature.shape[1]
    )
    # The middle of a wide spike is flat, and an end channel has no curvature: take neighbours too.
    row, channel = np.divmod(
        np.unique(row * len(energy) + first + np.arange(3)[:, None]), len(energy)
    )
    window = np.sort(_window(rows, row, channel))
    median = window[:, HALF_WINDOW]
    height = rows[row, channel] - median
    # A real peak has flanks; beside a spike, the rest of the window is level.
    flank = np.where(height > 0, window[:, -4] - window[:, 1], window[:, -2] - window[:, 3])
    narrow = np.abs(height) > np.maximum(SPIKE_SIGMAS * sigma[row], 2.5 * flank)
    row, channel, median, height = row[narrow], channel[narrow], median[narrow], height[narrow]
    spike = ~_has_twin(energy, rows, row, channel, height, sigma[row])
    return row[spike], channel[spike], median[spike]


def _window(rows: np.ndarray, row: np.ndarray, channel: np.ndarray) -> np.ndarray:
    centre = channel.clip(HALF_WINDOW, max(rows.shape[1] - 1 - HALF_WINDOW, HALF_WINDOW))
    around = np.minimum(
        centre[:, None] + np.arange(-HALF_WINDOW, HALF_WINDOW + 1), rows.shape[1] - 1
    )
    return rows.take(row[:, None] * rows.shape[1] + around)


def _has_twin(
    energy: np.ndarray,
    rows: np.ndarray,
    row: np.ndarray,
    channel: np.ndarray,
    height: np.ndarray,
    sigma: np.ndarray,
) -> np.ndarray:
    low, high = WHITE_LINE_REGION
    position = energy[channel]
    is_l3 = (position > low) & (position < high)
    is_l2 = (position > low + SPIN_ORBIT_SPLIT) & (position < high + SPIN_ORBIT_SPLIT)
    twin = np.searchsorted(energy, position + np.where(is_l3, 1, -1) * SPIN_ORBIT_SPLIT)
    window = _window(rows, row, twin) * np.sign(height)[:, None]
    higher_side = np.maximum(
        window[:, :2].min(axis=1), window[:, -2:].min(axis=1)
    )  # a step is no peak
    twin_height = window.max(axis=1) - higher_side + sigma
    # Channels finer than about 0.1 eV resolve any real peak, so only coarser ones need this excuse.
    span = energy[(channel + HALF_WINDOW).clip(max=len(energy) - 1)] - position
    strong_enough = twin_height > np.where(is_l3, 0.12, 0.6) * np.abs(height)
    # A scan of L3 alone has no twin to show, and its coarse white line must survive all the same.
    is_alone = is_l3 & (position + SPIN_ORBIT_SPLIT > energy[-1] - 1) & (height > 0) & (span > 1)
    return is_alone | ((is_l3 | is_l2) & (span > 0.5) & strong_enough)
