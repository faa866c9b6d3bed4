"""Fit the forward model to the data, holding the composition at the answer that is reported.

The proposal is first only scaled. Rows whose residual stands above their noise are then refined by
Gauss-Newton steps in the instrument's conditions and in the line shapes, within their known spread.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cuvalence.core.records import assign, rows_of, transformed
from cuvalence.models.forward import Projection, Shapes, detected
from cuvalence.physics.instrument import product


class Round(NamedTuple):
    modes: int  # of the line shapes, that may move
    steps: int
    misfit: float  # only rows that miss by more than this share of their structure take part


ROUNDS = (Round(6, 1, 0.015), Round(44, 3, 0.015), Round(64, 12, 0.05))
GOOD_ENOUGH = 2.5  # the residual over the noise, beyond which a row is refined
THEORY_ERROR = 0.015  # of the curve's structure; no fit is asked to do better
BROAD = 1.0  # eV; half waves at least this long are judged, since blur hides the noise of the rest
ROWS_AT_ONCE = 2400  # spectra in a Jacobian; they stay in the processor's cache
PROBE = 0.03  # deviations; the step of the numerical derivatives
# How far the proposed CONDITIONS may be wrong: as a share, and at least (the offset apart).
RELATIVE_SPREAD, LEAST_SPREAD = np.array([0, 0.3, 0.4, 0.3], np.float32), (0.2, 0.04, 0.15)
LEAST_CONDITIONS = np.array([-np.inf, 0.05, 0, 0], np.float32)


@dataclass(frozen=True)
class Fitted:
    data: np.ndarray  # as coefficients of the projection's cosines, like `model`
    noise: np.ndarray  # the deviation of one coefficient
    amounts: np.ndarray  # (rows, parts)
    conditions: np.ndarray  # (rows, CONDITIONS)
    scale: np.ndarray  # the edge step
    model: np.ndarray
    modes: np.ndarray  # (rows, most modes): flat indices into the shapes' modes
    weights: np.ndarray  # of those modes

    def parts(self, shapes: Shapes) -> np.ndarray:
        """The absorption of each part, as (rows, parts, ENERGY)."""
        weights = np.zeros((len(self.data), shapes.mode_sizes.size), np.float32)
        np.add.at(weights, (np.arange(len(weights))[:, None], self.modes), self.weights)
        by_part = weights.reshape(len(weights), *shapes.mode_sizes.shape).swapaxes(0, 1)
        return self.amounts[..., None] * shapes.means + (by_part @ shapes.modes).swapaxes(0, 1)

    def broad_powers(self, projection: Projection) -> tuple[np.ndarray, np.ndarray]:
        """Mean squares of the residual's and the model's broad coefficients."""
        broad = np.count_nonzero(projection.half_wave >= BROAD)
        model = self.model[:, :broad]
        residual = self.data[:, :broad] - model
        return _dot(residual, residual) / broad, _dot(model, model) / broad


def scaled(
    shapes: Shapes,
    projection: Projection,
    data: np.ndarray,
    noise: np.ndarray,
    amounts: np.ndarray,
    conditions: np.ndarray,
) -> Fitted:
    curve = detected(amounts @ shapes.means, conditions) @ projection.to_cosines
    scale = _dot(curve, data) / _dot(curve, curve)
    weights = np.zeros((len(data), ROUNDS[-1].modes), np.float32)
    model, modes = curve * scale[:, None], np.zeros(weights.shape, np.int16)
    return Fitted(data, noise, amounts, conditions.copy(), scale, model, modes, weights)


def refined(
    start: Fitted, shapes: Shapes, projection: Projection, wanted: np.ndarray, offset_error: float
) -> Fitted:
    """Only the `wanted` rows can change. `offset_error` is the deviation of the offset, in eV."""
    fitted, rows = (
        start,
        np.flatnonzero(wanted & (start.scale > 0) & _misses(start, projection, THEORY_ERROR)),
    )
    if rows.size:
        fitted = transformed(start, np.copy)
    for modes, steps, misfit in ROUNDS:
        if rows.size:
            rows = rows[_misses(rows_of(fitted, rows), projection, misfit)]
        for part in range(0, len(rows), ROWS_AT_ONCE // modes):
            chosen = rows[part : part + ROWS_AT_ONCE // modes]
            better = _descend(
                rows_of(start, chosen), shapes, projection, modes, steps, offset_error
            )
            assign(fitted, chosen, better)
    return fitted


def _misses(fitted: Fitted, projection: Projection, misfit: float) -> np.ndarray:
    """Whether the residual, broad or fine, is beyond the noise and this share of the edge."""
    broad, structure = fitted.broad_powers(projection)
    residual = fitted.data - fitted.model
    largest = np.maximum(broad, _dot(residual, residual) / residual.shape[1])
    return largest > np.square(GOOD_ENOUGH * fitted.noise) + misfit**2 * structure


def _descend(
    start: Fitted,
    shapes: Shapes,
    projection: Projection,
    count: int,
    steps: int,
    offset_error: float,
) -> Fitted:
    """The unknowns are in prior deviations from the start: scale, CONDITIONS, then the modes."""
    rows, known = len(start.data), 1 + start.conditions.shape[1]
    sizes = (start.amounts[..., None] * shapes.mode_sizes).reshape(rows, -1)
    modes = np.argpartition(-sizes, count, axis=1)[:, :count]
    amounts = np.take_along_axis(start.amounts, modes // shapes.modes.shape[1], axis=1)
    directions = shapes.modes.reshape(-1, shapes.modes.shape[2])[modes] * amounts[..., None]
    spread = RELATIVE_SPREAD * start.conditions + np.array(
        [offset_error, *LEAST_SPREAD], np.float32
    )
    mean, data = start.amounts @ shapes.means, start.data / start.scale[:, None]
    weight = (
        1
        / np.hypot(start.noise / start.scale, THEORY_ERROR * np.sqrt(np.mean(data**2, axis=1)))[
            :, None
        ]
    )

    def curves(mu: np.ndarray, conditions: np.ndarray) -> np.ndarray:
        return product(detected(mu, conditions), projection.to_cosines)

    def state(unknowns: np.ndarray) -> tuple[np.ndarray, ...]:
        """Absorption, conditions, the unscaled curve, its weighted residual, and the cost."""
        mu = mean + (unknowns[:, None, known:] @ directions)[:, 0]
        conditions = np.maximum(start.conditions + unknowns[:, 1:known] * spread, LEAST_CONDITIONS)
        curve = curves(mu, conditions)
        residual = (data - (1 + unknowns[:, :1]) * curve) * weight
        return mu, conditions, curve, residual, _dot(residual, residual) + _dot(unknowns, unknowns)

    unknowns = np.zeros((rows, known + count), np.float32)
    current, stride = state(unknowns), np.ones((rows, 1), np.float32)
    for _ in range(steps):
        mu, conditions, curve, residual, cost = current
        probes = conditions[:, None] + PROBE * spread[:, None] * np.eye(known - 1, dtype=np.float32)
        moved = (
            curves(mu[:, None], probes),
            curves(mu[:, None] + PROBE * directions, conditions[:, None]),
        )
        slopes = (np.concatenate(moved, axis=1) - curve[:, None]) * (
            (1 + unknowns[:, :1, None]) / PROBE
        )
        jacobian = np.concatenate([curve[:, None], slopes], axis=1) * weight[..., None]
        # A condition that presses against its limit stays there.
        downhill = (jacobian @ residual[..., None])[..., 0]
        jacobian[:, 1:known] *= ((conditions > LEAST_CONDITIONS) | (downhill[:, 1:known] > 0))[
            ..., None
        ]
        curvature = (jacobian @ jacobian.swapaxes(1, 2)).astype(float) + np.eye(known + count)
        step = np.linalg.solve(curvature, jacobian @ residual[..., None] - unknowns[..., None])
        trial_unknowns = unknowns + stride * step[..., 0].astype(np.float32)
        trial_unknowns[:, 1:known] = np.maximum(
            trial_unknowns[:, 1:known], (LEAST_CONDITIONS - start.conditions) / spread
        )
        trial = state(trial_unknowns)
        is_better = trial[-1] < cost
        for kept, new in zip((unknowns, *current), (trial_unknowns, *trial), strict=True):
            kept[is_better] = new[is_better]
        stride = np.where(is_better[:, None], np.minimum(2 * stride, 1), 0.3 * stride)

    scale, padding = start.scale * (1 + unknowns[:, 0]), ((0, 0), (0, start.modes.shape[1] - count))
    return replace(
        start,
        conditions=current[1],
        scale=scale,
        model=current[2] * scale[:, None],
        modes=np.pad(modes, padding),
        weights=np.pad(unknowns[:, known:] * amounts, padding),
    )


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)
