"""The background under the edge, extrapolated from the pre-edge bins of every row at once."""

from dataclasses import dataclass

import numpy as np

KINDS = ("none", "constant", "line", "power law")
# eV. The longest window that is smooth is used; the later ones clear the edges of Ce and Ni.
WINDOW_STARTS = (888.0, 906.0, 915.0)
SHORTEST_SLOPE_WINDOW = 2.5  # eV
SHORTEST_RISING_WINDOW = 9.0  # eV; in less, a rise is the tail of the white line
EXPONENTS = (1.0, 10.0)  # of the power laws found in EELS
LARGEST_TAIL = 0.04  # of the edge's mean height; so much of a rise may be the white line's tail
NEGLIGIBLE = 0.03  # of the edge's mean height


@dataclass(frozen=True)
class Background:
    """`level * (E / pivot) ** -exponent + slope * (E - pivot)`; a row uses one of the two terms."""

    kind: np.ndarray  # index into KINDS
    pivot: np.ndarray
    level: np.ndarray
    slope: np.ndarray
    exponent: np.ndarray

    def at(self, energy: np.ndarray) -> np.ndarray:
        ones, logarithm = np.ones(len(energy), np.float32), np.log(energy / 925).astype(np.float32)
        power = np.column_stack([self.exponent * np.log(self.pivot / 925), -self.exponent])
        curve = np.exp(power @ np.array([ones, logarithm]))
        curve *= self.level[:, None]
        if self.slope.any():
            curve += self.slope[:, None] * (energy.astype(np.float32) - self.pivot[:, None])
        return curve


def fit_background(
    energy: np.ndarray, values: np.ndarray, noise: np.ndarray, post_edge: np.ndarray
) -> Background:
    """Choose a power law, a line, a constant or nothing, from the data alone.

    `noise` is the deviation of one pre-edge bin and `post_edge` the mean above the edge. The fit is
    linear, so negative counts do no harm: a power law is matched to its level and slope.
    """
    height = np.abs(post_edge - values[:, -1])
    chosen, by_bin = None, np.ascontiguousarray(values.T)  # long rows suit NumPy best
    for start in reversed(WINDOW_STARTS):
        inside = energy >= min(start, energy[-1])
        fit, roughness = _fit_window(energy[inside], by_bin[np.argmax(inside) :])
        is_smooth = roughness < 1.6 * noise + 0.003 * height
        chosen = fit if chosen is None else np.where(is_smooth, fit, chosen)
    assert chosen is not None
    pivot, level, slope, spread, span = chosen

    # An insignificant slope would only add noise, so it fades out smoothly.
    slope = slope * (1 - np.exp(-np.square(np.minimum(_ratio(slope * spread, 2 * noise), 9))))
    slope *= span >= np.where(slope > 0, SHORTEST_RISING_WINDOW, SHORTEST_SLOPE_WINDOW)
    slope -= np.clip(slope, 0, LARGEST_TAIL * height / np.maximum(span, 1))
    exponent = _ratio(slope * pivot, level)
    is_power = (level > 0) & (slope < 0) & (exponent > EXPONENTS[0]) & (exponent < EXPONENTS[1])
    is_gone = np.abs(level) + np.abs(slope) * span / 2 < NEGLIGIBLE * np.abs(post_edge)
    kind = np.select([is_gone, is_power, slope != 0], [0, 3, 2], 1)
    # The window's mean lies above the curve at the pivot.
    bow = (
        1
        + (kind == 3)
        * exponent.clip(max=10)
        * (exponent.clip(max=10) + 1)
        * (span / pivot) ** 2
        / 24
    )
    return Background(
        kind, pivot, (kind > 0) * level / bow, (kind == 2) * slope, np.where(kind == 3, exponent, 0)
    )


def _fit_window(energy: np.ndarray, by_bin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of pivot, level, slope, lever arm and span; and the residual left by a gentle curve."""
    pivot, span = energy.mean(), energy[-1] - energy[0]
    offset = (energy - pivot).astype(np.float32)
    spread = np.sqrt(offset @ offset)
    level = np.full(len(energy), 1 / len(energy), np.float32) @ by_bin
    residual = by_bin - level
    slope = (offset / max(spread**2, 1e-9)) @ residual
    exponent = np.where(slope < 0, _ratio(slope * pivot, level), 0).clip(max=EXPONENTS[1])
    curvature = (level * exponent * (exponent + 1) / (2 * pivot**2)).astype(np.float32)
    residual -= np.column_stack([offset, offset**2 - np.mean(offset**2)]) @ np.array(
        [slope, curvature]
    )
    roughness = np.sqrt(np.einsum("ij,ij->j", residual, residual) / max(len(energy) - 2, 1))
    return np.array(np.broadcast_arrays(pivot, level, slope, spread, span), np.float32), roughness


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The size of the ratio, at most a million."""
    size = np.abs(numerator)
    return size / np.maximum(np.abs(denominator), 1e-6 * size + 1e-30)
