"""The few curves of which all spectra are sums, once their drift is undone."""

from dataclasses import dataclass

import numpy as np

from cuvalence.datasets import curves
from cuvalence.datasets.drift import LARGEST_STEP, SETTLED, period_length
from cuvalence.datasets.neighbours import block_members
from cuvalence.datasets.stack import Stack

MOST_CURVES = 6
SPARE_CURVES = 4  # computed beyond those, to show what noise gives
BLOCK_SIDES = (1, 2, 3, 4, 6, 8)
ENOUGH_SIGNAL = 40.0  # of a block, over its noise
FEWEST_BLOCKS = 16
PERIODS, BLOCKS, UNUSUAL_BLOCKS = 64, 448, 48  # the most that are learned from
SMALLEST_CURVE = 0.008  # of the first; a lesser one moves no fraction by 0.01
BEST_PRECISION = 0.002  # of a spectrum's structure: interpolation is no better


@dataclass(frozen=True)
class Examples:
    """Means over small blocks of spectra, each divided by its noise."""

    rows: np.ndarray
    place: np.ndarray  # the index of the middle spectrum
    period: np.ndarray  # numbered from 0; blocks of one period share their drift


def choose_examples(stack: Stack, usable: np.ndarray) -> Examples | None:
    """Blocks with structure at L3, from all parts of the data set, and any that are unusual."""
    best = None
    for side in BLOCK_SIDES:
        if side > 1 and stack.count < FEWEST_BLOCKS * side**2:
            break
        blocks = _Blocks(stack, usable, side)
        if best is None or blocks.signal > best.signal:
            best = blocks
        # Wide blocks blur thin layers, so they are only for the faintest data.
        if best.signal > ENOUGH_SIGNAL / (1 if side < 4 else 3):
            break
    if best is None or not best.signal:
        return None
    clear, length = best.clear, period_length(stack.shape)
    period = best.members[clear, 0] // length
    periods = np.unique(period)
    most = PERIODS if len(periods) < len(clear) / 2 else BLOCKS // 2
    usual = clear[np.isin(period, periods[curves.spread_over(len(periods), most)])]
    # Evenly spaced blocks could all fall in the same few columns.
    usual = np.random.default_rng(0).permutation(usual)[:BLOCKS]
    chosen = np.union1d(usual, clear[_most_unusual(best.bumps[clear])])
    members = best.members[chosen]
    rows = np.einsum("bm,bmc->bc", usable[members].astype(np.float32), stack.store.take(members))
    rows /= best.noise[chosen, None]
    rows /= np.sqrt(1 + BEST_PRECISION**2 * curves.squared_norms(rows) / rows.shape[1])[:, None]
    period = np.unique(members[:, 0] // length, return_inverse=True)[1]
    return Examples(rows, members.mean(axis=1), period)


class _Blocks:
    def __init__(self, stack: Stack, usable: np.ndarray, side: int) -> None:
        survey, self.members = stack.survey, block_members(stack.shape, side)
        weights = usable[self.members].astype(np.float32)
        variance = np.einsum("bm,bm->b", weights, survey.roughness[self.members])
        variance *= stack.surveyor.smoothing  # which gathers the noise into broad shapes
        self.noise = np.sqrt(variance + 1e-30)
        self.bumps = np.einsum("bm,bmp->bp", weights, survey.bumps.take(self.members, axis=0))
        self.bumps /= self.noise[:, None]
        strength = curves.squared_norms(self.bumps)
        self.clear = np.flatnonzero(strength > 10 * self.bumps.shape[1])
        # Weighted by strength, so that chance in a wide vacuum cannot outvote a small particle.
        strength = strength[self.clear]
        self.signal = float(np.sqrt(strength @ strength / strength.sum())) if strength.size else 0


def _most_unusual(bumps: np.ndarray) -> np.ndarray:
    """The rows furthest from the crowd, by Mahalanobis's distance, for their size."""
    shapes = bumps / np.sqrt(curves.squared_norms(bumps) + ENOUGH_SIGNAL**2)[:, None]
    moments = shapes.T @ shapes + 1e-4 * len(shapes) * np.eye(shapes.shape[1], dtype=np.float32)
    distance = np.einsum("ij,ij->i", shapes @ np.linalg.inv(moments), shapes)
    return np.argsort(-distance)[:UNUSUAL_BLOCKS]


def shared_curves(
    stack: Stack, examples: Examples, drift: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The fewest orthonormal curves that leave only noise, and each example's drift.

    `drift` is a first guess. Too few curves would let drift mimic chemistry, so each number of
    curves starts from it afresh.
    """
    count, channels = examples.rows.shape
    backgrounds = stack.backgrounds.astype(np.float32)
    starts = np.flatnonzero(np.diff(examples.period, prepend=-1))
    guess = drift[starts].astype(float)

    def aligned(shifts: np.ndarray) -> np.ndarray:
        at = stack.energy + shifts[examples.period, None]
        return curves.without(curves.interpolated(stack.energy, examples.rows, at), backgrounds)

    most = max(1, min(MOST_CURVES, count, channels // 5))
    trial = np.random.default_rng(0).normal(size=(min(most + SPARE_CURVES, count), channels))
    at_guess = _leading(aligned(guess), trial.astype(np.float32), 3)
    for rank in range(1, most + 1):
        shifts, found = guess, at_guess
        for _ in range(8):
            step = _drift_step(stack.energy, found, rank, starts, shifts - guess)
            if np.sqrt(np.mean(np.square(step))) < SETTLED / 4:
                break
            shifts = shifts + step
            found = _leading(aligned(shifts), found.shapes, 1)
            if _is_hopeless(found.sizes, rank, np.abs(step).max()):
                break
        if not _has_another(found.sizes, rank, count, channels):
            break
    return found.shapes[:rank], shifts[examples.period]


@dataclass(frozen=True)
class _Decomposition:
    rows: np.ndarray
    weights: np.ndarray  # (rows, curves), orthonormal columns
    sizes: np.ndarray
    shapes: np.ndarray  # orthonormal rows


def _leading(rows: np.ndarray, trial: np.ndarray, iterations: int) -> _Decomposition:
    """The largest singular values and their vectors, by subspace iteration from `trial`."""
    for _ in range(iterations + 1):
        span = np.linalg.qr(rows @ trial.T)[0]
        turn, sizes, trial = np.linalg.svd(span.T @ rows, full_matrices=False)
    return _Decomposition(rows, span @ turn, sizes, trial)


def _has_another(sizes: np.ndarray, rank: int, count: int, channels: int) -> bool:
    if rank >= len(sizes):
        return False
    white_noise = count**0.5 + channels**0.5  # its largest singular value
    has_spares = min(count, channels) > 3 * len(sizes)
    noise = 1.35 * sizes[min(rank + SPARE_CURVES, len(sizes)) - 1] if has_spares else np.inf
    return bool(sizes[rank] > max(min(noise, 2 * white_noise), SMALLEST_CURVE * sizes[0]))


def _is_hopeless(sizes: np.ndarray, rank: int, last_step: float) -> bool:
    """Whether so much is left that no further drift, at this rate, could explain it."""
    return bool(rank < len(sizes) and sizes[rank] > sizes[0] * max(0.1, last_step))


def _drift_step(
    energy: np.ndarray, found: _Decomposition, rank: int, starts: np.ndarray, moved: np.ndarray
) -> np.ndarray:
    """A Gauss-Newton step that allows for the curves and amounts changing with the drift.

    That is variable projection (Kaufman, BIT 15, 49, 1975). Alternating between the two would
    crawl wherever drift and composition change together.
    """
    weights, shapes = found.weights[:, :rank], found.shapes[:rank]
    amounts = weights * found.sizes[:rank]
    slopes = curves.without(np.gradient(shapes, energy, axis=1).astype(np.float32), shapes)
    moments = (slopes @ slopes.T).astype(float)
    gradient = np.add.reduceat(np.einsum("ij,ij->i", found.rows @ slopes.T, amounts), starts)
    stiffness = np.add.reduceat(np.einsum("ij,ij->i", amounts @ moments, amounts), starts)
    shared = np.add.reduceat(weights[:, :, None] * amounts[:, None, :].astype(float), starts)
    absorbed = (shared @ moments).reshape(len(starts), -1) @ shared.reshape(len(starts), -1).T
    # A weak pull towards the first guess settles what the data cannot tell.
    prior = 1 / LARGEST_STEP**2 + 1e-4 * stiffness.mean()
    hessian = np.diag(stiffness + prior) - absorbed
    return -np.linalg.solve(hessian, gradient + prior * moved).clip(-LARGEST_STEP, LARGEST_STEP)
