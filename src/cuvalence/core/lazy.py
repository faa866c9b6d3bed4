"""Arrays too large for memory, read a slice at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Region = tuple[slice, ...]  # one slice for each dimension


@dataclass(frozen=True)
class _Sliceable:
    shape: tuple[int, ...]
    dtype: np.dtype
    read: Callable[[Region], np.ndarray]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, index: tuple[int | slice, ...]) -> np.ndarray:
        index = (*index, *[slice(None)] * (self.ndim - len(index)))
        region = tuple(i if isinstance(i, slice) else slice(i, i + 1) for i in index)
        return self.read(region)[tuple(slice(None) if isinstance(i, slice) else 0 for i in index)]


def lazy_array(
    shape: Sequence[int],
    dtype: Any,
    read: Callable[[Region], np.ndarray],
    stored_chunks: Sequence[int] | None = None,
) -> Any:
    """A Dask array that calls `read` for just the region that is asked of it.

    After a transposition or arithmetic, Dask itself would read every chunk that the region touches.
    """
    import dask.array

    source = _Sliceable(tuple(shape), np.dtype(dtype), read)
    previous = stored_chunks and tuple(stored_chunks)
    chunks = dask.array.core.normalize_chunks(
        "auto", source.shape, dtype=source.dtype, previous_chunks=previous
    )
    meta = np.empty((0,) * source.ndim, source.dtype)
    return dask.array.from_array(source, chunks, name=False, fancy=False, meta=meta)


def sampled_rows(values: Any, count: int) -> np.ndarray:
    """About `count` spectra at most, evenly spread over a line or an image, as (rows, channels)."""
    steps = np.ones(values.ndim - 1, int)
    while np.prod(kept := -(-np.array(values.shape[:-1], int) // steps)) > count:
        steps[kept.argmax()] *= 2
    spread = tuple(slice((step - 1) // 2, None, step) for step in steps.tolist())
    return np.asarray(values[spread]).reshape(-1, values.shape[-1])
