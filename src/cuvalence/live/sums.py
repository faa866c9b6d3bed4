"""Counts summed over the passes of a scan, or kept in order as a series grows."""

import math
from numbers import Integral

import numpy as np

from cuvalence.core.errors import InputError


class Sums:
    """A row is one line of a map, or one spectrum of anything else. No `shape` means a series."""

    def __init__(self, shape: tuple[int, ...] | None, channels: int) -> None:
        self._grows, self._row_shape = shape is None, shape[1:] if shape else ()
        self.row_length = math.prod(self._row_shape)
        size = 0 if shape is None else math.prod(shape)
        # One spectrum may gather millions of frames, which float32 could not count.
        self._counts = np.zeros((size, channels), float if size == 1 else np.float32)
        self._visits = np.zeros(size, np.float32)
        self._size, self._next, self._added = size, 0, 0
        self.filled_rows = self.changed_rows = range(0)

    def __len__(self) -> int:
        return self._size // self.row_length

    @property
    def passes(self) -> int:
        """How many times over the scan's size spectra have come."""
        return 0 if self._grows else self._added // self._size

    def add(self, spectra: np.ndarray, row: int | None = None) -> None:
        """`spectra` is (n, channels). Past the end of the scan, they start again at its top."""
        if row is not None:
            if self._grows or not isinstance(row, Integral) or not 0 <= row < len(self):
                raise InputError(f"there is no row {row!r}; give one within the shape, or none")
            self._next = int(row) * self.row_length
        self._added += len(spectra)
        if self._grows:
            self._grow(len(spectra))
        while len(spectra):
            start = self._next % self._size
            length = min(len(spectra), self._size - start)
            count = length * (len(spectra) // length if length == self._size else 1)
            self._add_passes(start, spectra[:count].reshape(-1, length, spectra.shape[1]))
            spectra, self._next = spectra[count:], start + length

    def means(self, rows: range) -> np.ndarray:
        """Over each pixel's passes, so that a pass in progress leaves no step; NaN before any."""
        pixels = slice(rows.start * self.row_length, rows.stop * self.row_length)
        means, visits = self._counts[pixels], self._visits[pixels, None]
        if (visits != 1).any():  # the first pass needs no copy
            with np.errstate(invalid="ignore"):
                means = means / visits
        return means.reshape(len(rows), *self._row_shape, -1)

    def forget_changes(self) -> None:
        self.changed_rows = range(0)

    def _add_passes(self, start: int, passes: np.ndarray) -> None:
        pixels = slice(start, start + passes.shape[1])
        is_recorded = ~np.isnan(passes).all(axis=2)  # a dropped frame must not spoil the others
        kept = passes if is_recorded.all() else np.where(is_recorded[..., None], passes, 0)
        self._counts[pixels] += kept.sum(axis=0, dtype=self._counts.dtype)
        self._visits[pixels] += is_recorded.sum(axis=0)
        rows = range(start // self.row_length, math.ceil(pixels.stop / self.row_length))
        self.filled_rows = _spanning(self.filled_rows, rows)
        self.changed_rows = _spanning(self.changed_rows, rows)

    def _grow(self, count: int) -> None:
        self._size += count
        if self._size > len(self._visits):  # doubling keeps the cost of each spectrum constant
            self._counts = np.pad(self._counts, ((0, self._size), (0, 0)))
            self._visits = np.pad(self._visits, (0, self._size))


def _spanning(old: range, new: range) -> range:
    return range(min(old.start, new.start), max(old.stop, new.stop)) if old else new
