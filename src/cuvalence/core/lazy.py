"""Arrays too large for memory, read a slice at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

CHUNK_BYTES = 32_000_000

Region = tuple[slice, ...]  # one slice for each dimension


@dataclass(frozen=True)
class _Sliceable:
    shape: tuple[int, ...]
    dtype: np.dtype
    read: Callable[[Region], np.ndarray]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, index: tuple[Any, ...]) -> np.ndarray:
        """Dask gives a slice, a whole number or a list of them for each dimension."""
        region, picks = [], []
        for item in index:
            is_slice = isinstance(item, slice)
            region.append(item if is_slice else slice(np.min(item), np.max(item) + 1))
            picks.append(slice(None) if is_slice else np.asarray(item) - np.min(item))
        return self.read(tuple(region))[tuple(picks)]


def lazy_array(
    shape: Sequence[int],
    dtype: Any,
    read: Callable[[Region], np.ndarray],
    stored_chunks: Sequence[int] | None = None,
) -> Any:
    """A Dask array, with energy last, that calls `read` for the regions that are asked of it.

    Dask reads just the region if the array is sliced once; after a second slice, a transposition
    or arithmetic, it reads every chunk that the region touches.
    """
    import dask.array

    source = _Sliceable(tuple(shape), np.dtype(dtype), read)
    whole_spectra = ("auto",) * (source.ndim - 1) + (-1,)
    chunks = dask.array.core.normalize_chunks(
        "auto" if stored_chunks else whole_spectra,
        source.shape,
        CHUNK_BYTES,
        source.dtype,
        previous_chunks=stored_chunks and tuple(stored_chunks),
    )
    meta = np.empty((0,) * source.ndim, source.dtype)
    return dask.array.from_array(source, chunks, name=False, meta=meta)


def sampled_rows(values: Any, count: int) -> np.ndarray:
    """About `count` spectra at most, evenly spread over a line or an image, as (rows, channels)."""
    steps = np.ones(values.ndim - 1, int)
    while np.prod(kept := -(-np.array(values.shape[:-1], int) // steps)) > count:
        steps[kept.argmax()] *= 2
    spread = tuple(slice((step - 1) // 2, None, step) for step in steps.tolist())
    return np.asarray(values[spread]).reshape(-1, values.shape[-1])
