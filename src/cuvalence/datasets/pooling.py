"""Average each spectrum's amounts with those of its neighbours."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cuvalence.core.progress import with_progress
from cuvalence.core.threads import map_in_threads
from cuvalence.datasets.amounts import Amounts
from cuvalence.datasets.curves import squared_norms, thinned
from cuvalence.datasets.neighbours import box_sum

IMAGE_RADII = (1.5, 2.3, 3.5, 5.1)  # pixels, one for each round
LINE_RADII = (1, 2, 4, 8, 16)
THICKNESS_TOLERANCE = 0.12  # neighbours may differ by this share in their amount of Cu
PRECISE_ENOUGH = 250.0  # signal over noise, at which other errors prevail
TILE = 16_384  # spectra; their working arrays stay in the processor's cache


@dataclass(frozen=True)
class Pooled:
    values: np.ndarray  # (spectra, curves)
    noise: np.ndarray  # the variance that scales `NoiseShape.amounts`
    mixing: np.ndarray  # likewise, for real differences among the spectra that were averaged
    count: np.ndarray  # the effective number of spectra

    @property
    def doubt(self) -> np.ndarray:
        """A cautious deviation of the noise: neighbours chosen for agreeing stray together."""
        return np.sqrt(self.noise) * self.count**0.15

    def rebased(self, matrix: np.ndarray) -> "Pooled":
        return replace(self, values=self.values @ matrix.astype(np.float32))


def unpooled(amounts: Amounts) -> Pooled:
    ones = np.ones_like(amounts.variance)
    return Pooled(amounts.values, amounts.variance, 0 * ones, ones)


def in_boxes(amounts: Amounts, adaptive: Pooled, shape: tuple[int, int], width: int) -> Pooled:
    """Plain means over squares. Their distance from the `adaptive` means shows what they mix."""
    usable = amounts.usable[:, None]
    terms = np.column_stack([amounts.values, amounts.variance, usable])
    sums = box_sum(np.where(usable, terms, np.float32(0)), shape, width)
    count = np.maximum(sums[:, -1], 1)
    values = sums[:, :-2] / count[:, None]
    whitening = amounts.noise.whitening.astype(np.float32)
    boxed, kept = values @ whitening, adaptive.values @ whitening
    along = np.einsum("ij,ij->i", boxed, kept) / np.sqrt(squared_norms(kept) + 1e-30)
    variance = sums[:, -2] / count**2 * np.minimum(amounts.noise.area, count) + 1e-30
    directions = max(values.shape[1] - 1, 1)
    mixing = np.maximum(squared_norms(boxed) - np.square(along) - directions * variance, 0)
    return Pooled(values, variance, mixing, count)


def adaptively(amounts: Amounts, shape: tuple[int, int]) -> Pooled:
    """Means over ever more distant neighbours, of those whose last means agreed within noise.

    This is adaptive weights smoothing (Polzehl and Spokoiny, J. R. Stat. Soc. B 62, 335, 2000).
    Along a line, neighbours count in pairs either side, so a trend is kept to its very ends.
    """
    pooled, usable = unpooled(amounts), amounts.usable
    if usable.sum() < 3:
        return pooled
    whitening = amounts.noise.whitening
    # In units of the typical noise, so that float32 holds the squares whatever the data's scale.
    typical = float(np.quantile(thinned(amounts.variance[usable]), 0.75)) + 1e-30
    own = np.where(usable[:, None], amounts.values @ (whitening / typical**0.5).astype("f4"), 0)
    variance = np.where(usable, amounts.variance / typical, 1).clip(1e-6, 1e12)
    radii = IMAGE_RADII if shape[0] > 1 else LINE_RADII
    frame = _Frame(shape, int(radii[-1]))
    trust = usable / np.maximum(variance, 2)  # unusually noisy spectra count for less
    data = frame.padded(np.column_stack([own, variance, trust]))
    state = frame.padded(np.column_stack([own, variance, 0 * trust, 0 * trust + 1]))
    for radius in with_progress(radii, "denoising"):
        if not _could_gain(thinned(frame.cropped(state)[usable]), radius == radii[0]):
            break
        smooth = partial(_round, data, state, frame.offsets(radius), amounts.noise.area, frame)
        state[:, frame.inner] = np.hstack(map_in_threads(smooth, frame.tiles))
    found = frame.cropped(state)
    values = found[:, :-3] @ (np.linalg.inv(whitening) * typical**0.5).astype(np.float32)
    return Pooled(values, found[:, -3] * typical, found[:, -2] * typical, found[:, -1])


def _could_gain(state: np.ndarray, is_first: bool) -> bool:
    """Whether the spectra with an edge are still noisy, and have neighbours that agree."""
    strength = np.sqrt(squared_norms(state[:, :-3]) / state[:, -3])
    clear = strength > 8
    if clear.sum() < 3:
        return True
    is_precise = np.quantile(strength[clear], 0.2) > PRECISE_ENOUGH
    return not is_precise and (is_first or np.quantile(state[clear, -1], 0.7) > 2.5)


class _Frame:
    """An image laid out flat within an empty border, so that a neighbour is a fixed step away."""

    def __init__(self, shape: tuple[int, int], reach: int) -> None:
        self.shape, self.reach = shape, [min(reach, size - 1) for size in shape]
        self.width = shape[1] + self.reach[1]
        margin = self.reach[0] * self.width + self.reach[1]
        self.inner = slice(margin, margin + shape[0] * self.width)
        starts = range(margin, self.inner.stop, TILE)
        self.tiles = [slice(start, min(start + TILE, self.inner.stop)) for start in starts]

    def padded(self, rows: np.ndarray) -> np.ndarray:
        planes = np.zeros((rows.shape[1], self.inner.stop + self.inner.start), np.float32)
        self._image(planes)[:] = rows.T.reshape(-1, *self.shape)
        return planes

    def cropped(self, planes: np.ndarray) -> np.ndarray:
        return self._image(planes).reshape(len(planes), -1).T

    def offsets(self, radius: float) -> list[int]:
        """One of each opposite pair of steps within the radius."""
        down, across = (range(-reach, reach + 1) for reach in self.reach)
        steps = [y * self.width + x for y in down for x in across if np.hypot(y, x) <= radius]
        return [step for step in steps if step > 0]

    def _image(self, planes: np.ndarray) -> np.ndarray:
        return planes[:, self.inner].reshape(len(planes), -1, self.width)[..., : self.shape[1]]


def _round(
    data: np.ndarray, state: np.ndarray, offsets: list[int], area: float, frame: _Frame, tile: slice
) -> np.ndarray:
    """`data` holds amounts, variance and trust; `state` means, variance, mixing and count."""
    reach = max(offsets)
    near = slice(tile.start - reach, tile.stop + reach)
    data, means = data[:, near], state[:-3, near]
    dimensions, size = len(means), tile.stop - tile.start
    length = np.sqrt(np.einsum("ij,ij->j", means, means)) + np.float32(1e-15)
    direction, here = means / length, slice(reach, reach + size)
    variance = state[-3, tile] + np.float32(1e-12)
    # Two means of one phase differ by twice the variance in each dimension, on average.
    limit = np.float32(2 * dimensions + 8 * dimensions**0.5)
    across_gain = np.square(length[here]) / (limit * variance)
    along_gain = 1 / (limit * (variance + np.square(THICKNESS_TOLERANCE * length[here]) / 4))

    def agreement(there: slice) -> tuple[np.ndarray, np.ndarray]:
        turn = direction[:, there] - direction[:, here]
        across = np.einsum("ij,ij->j", turn, turn) * across_gain
        distance = across + np.square(length[there] - length[here]) * along_gain
        return np.clip(1.5 - 1.5 * distance, 0, 1) * data[-1, there], across

    weight = data[-1, here] + np.float32(1e-9)
    sums, squares, spread = data[:-2, here] * weight, np.square(weight), np.zeros(size, np.float32)
    noise = squares * data[-2, here]
    for offset in offsets:
        sides = [slice(reach + step, reach + step + size) for step in (offset, -offset)]
        weights, distances = zip(*map(agreement, sides), strict=True)
        if frame.shape[0] == 1:
            weights = (np.minimum(*weights),) * 2
        for there, share, across in zip(sides, weights, distances, strict=True):
            weight += share
            sums += share * data[:-2, there]
            spread += share * across
            share = np.square(share)
            squares += share
            noise += share * data[-2, there]
    count = np.square(weight) / squares
    noise *= np.minimum(area, count) / np.square(weight)
    mixing = variance * np.maximum(limit * spread / weight / max(dimensions - 1, 1) - 1, 0) / 2
    return np.vstack([sums / weight, noise, mixing, count])
