"""From amounts of the references to fractions, intervals and a verdict."""

from dataclasses import dataclass, fields

import numpy as np

from cuvalence.core.records import rows_of
from cuvalence.core.result import Estimate
from cuvalence.core.states import CHARGES, STATES
from cuvalence.core.status import Status
from cuvalence.datasets.amounts import Amounts
from cuvalence.datasets.bounds import bounded
from cuvalence.datasets.curves import thinned
from cuvalence.datasets.make_up import PRESENT
from cuvalence.datasets.outliers import SIGNIFICANT
from cuvalence.datasets.parts import in_parts
from cuvalence.datasets.pooling import Pooled
from cuvalence.datasets.readings import SIGMAS_IN_HALF_INTERVAL
from cuvalence.datasets.results import References
from cuvalence.datasets.saturation import true_shares
from cuvalence.prepare.edge import EDGE_START

FAINT = 0.06  # of the typical amount of Cu; an imperfect background can leave as much
CANCELLING = 0.1  # of the references' amounts; their total is not known better
MISFIT_ERROR = 0.6  # of a fraction, for each unit of misfit
ROWS_AT_A_TIME = 16_384


@dataclass(frozen=True)
class Answers:
    """One row for each spectrum."""

    estimate: Estimate
    drift: np.ndarray
    random_error: np.ndarray  # (spectra, states + 1): of the fractions, then of the state
    averaged: np.ndarray
    fitted_alone: np.ndarray  # or yet to be
    amounts: np.ndarray  # of the references, within their bounds

    @staticmethod
    def empty(count: int, code: Status) -> "Answers":
        unknown = np.full((count, len(STATES) + 1), np.nan, np.float32)
        ones, nothing = np.ones(count, np.float32), np.zeros((count, 0), np.float32)
        estimate = Estimate.empty(count, code)
        return Answers(estimate, unknown[:, 0].copy(), unknown, ones, ones == 0, nothing)

    def overwrite(self, rows: np.ndarray, alone: Estimate) -> None:
        """Put in the single-spectrum model's numbers."""
        for field in fields(Estimate):
            target, source = getattr(self.estimate, field.name), getattr(alone, field.name)
            if target is not None and source is not None:
                target[rows] = source
        # The model does not say how much of its interval is noise, so all of it may be.
        widths = alone.fractions_high - alone.fractions_low, alone.high - alone.low
        self.random_error[rows] = np.column_stack(widths) / 2


def answer(references: References, amounts: Amounts, pooled: Pooled, evidence: Pooled) -> Answers:
    """The numbers come from `pooled`; whether there is any Cu, from `evidence`."""
    has_copper, is_alone = _detect(amounts, evidence)
    code = np.where(has_copper, Status.OK, Status.NO_EDGE).astype(np.int8)
    code[~amounts.valid] = Status.NO_DATA

    def answer_rows(rows: slice) -> Answers:
        own, shared = rows_of(amounts, rows), rows_of(pooled, rows)
        return _numbers(references, own, shared, code[rows], is_alone[rows])

    return in_parts(answer_rows, len(code), ROWS_AT_A_TIME, "mapping")


def _detect(amounts: Amounts, pooled: Pooled) -> tuple[np.ndarray, np.ndarray]:
    """Which spectra hold Cu, and which the model must judge alone."""
    ones = np.ones(amounts.values.shape[1], np.float32)
    total, gain = pooled.values @ ones, float(amounts.noise.amounts.sum())
    least = SIGNIFICANT * gain**0.5 * pooled.doubt
    is_significant = amounts.usable & (total > least)
    if not is_significant.any():
        return is_significant, amounts.unexplained
    typical = np.quantile(thinned(total[is_significant]), 0.75)
    is_firm = total > np.maximum(FAINT * typical, CANCELLING * (np.abs(pooled.values) @ ones))
    is_own = amounts.values @ ones > SIGNIFICANT * np.sqrt(gain * amounts.variance)
    is_alone = amounts.unexplained | (is_significant & ~is_firm & is_own)
    if amounts.noise.is_denoised:  # which leaves smooth ghosts of the edge in the vacuum
        is_alone &= np.abs(amounts.values @ ones) > np.maximum(least, 3 * FAINT * typical)
    return is_significant & is_firm, is_alone


def _numbers(
    references: References, amounts: Amounts, pooled: Pooled, code: np.ndarray, is_alone: np.ndarray
) -> Answers:
    make_up, covariance = references.make_up, amounts.noise.amounts
    # Learned references are the purest spectra, not the limits of what can be.
    sides = make_up[:, make_up.max(axis=0) > PRESENT]
    limits = np.eye(len(make_up)) if references.are_standards else sides
    values = np.where((code == Status.OK)[:, None], pooled.values, np.float32(1))
    values = bounded(values, covariance, limits)
    # From here on, rows are references or quantities (the fractions, then the state).
    total = np.maximum(values @ np.ones(len(make_up), np.float32), np.float32(1e-30))
    shares = np.ascontiguousarray(true_shares(references, values.T / total))
    table = np.column_stack([make_up, make_up @ CHARGES]).astype(np.float32)
    fractions = (table[:, :-1].T @ shares).clip(min=0)
    fractions /= fractions.sum(axis=0) + np.float32(1e-30)
    found = np.vstack([fractions, CHARGES @ fractions])

    def variance_from(moments: np.ndarray, factors: np.ndarray) -> np.ndarray:
        """Of each quantity, if the shares' errors are `factors` times ones with these moments."""
        levers = (table.T[:, :, None] - found[:, None]) * factors
        return np.einsum("qkn,qkn->qn", moments.astype(np.float32) @ levers, levers).clip(min=0)

    per_noise = variance_from(covariance, 1 / total)
    random = per_noise * pooled.noise
    doubt = references.make_up_covariance.astype(np.float32)
    systematic = np.einsum("qkn,kn->qn", doubt @ shares, shares) + per_noise * pooled.mixing
    systematic += variance_from(np.diag(np.square(references.scale_error)), shares)
    reach = np.append(make_up.max(axis=0) > PRESENT, True).astype(np.float32)[:, None]
    systematic += reach * np.square(MISFIT_ERROR * np.minimum(amounts.misfit, 1))
    half = SIGMAS_IN_HALF_INTERVAL * np.sqrt(random + systematic.clip(min=0))
    top = np.append(np.ones(len(STATES)), CHARGES[-1]).astype(np.float32)[:, None]
    low, high = (found - half).clip(min=0), np.minimum(found + half, top)

    heights = references.curves[:, references.energy >= EDGE_START].mean(axis=1)
    signal = np.where(amounts.valid, amounts.values @ heights, np.nan) * amounts.scale
    estimate = Estimate(
        oxidation_state=found[-1],
        low=low[-1],
        high=high[-1],
        fractions=found[:-1].T,
        fractions_low=low[:-1].T,
        fractions_high=high[:-1].T,
        offset=amounts.drift + np.float32(references.offset),
        resolution=np.full(len(code), references.resolution, np.float32),
        saturation=np.full(len(code), references.saturation, np.float32),
        misfit=amounts.misfit,
        signal=signal,
        code=code,
        closest=None if references.closest is None else references.closest[shares.argmax(axis=0)],
    )
    random_error = np.minimum(SIGMAS_IN_HALF_INTERVAL * np.sqrt(random), top).T
    return Answers(estimate, amounts.drift, random_error, pooled.count.copy(), is_alone, values)
