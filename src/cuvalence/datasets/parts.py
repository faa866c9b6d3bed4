"""Work through many spectra a part at a time, in threads, with little memory beyond the result."""

from collections.abc import Callable

import numpy as np

from cuvalence.core.progress import with_progress
from cuvalence.core.records import Record, combined, transformed
from cuvalence.core.threads import map_in_threads

ROWS_BETWEEN_REPORTS = 65_536  # so that progress shows, and Ctrl-C is prompt


def in_parts(function: Callable[[slice], Record], count: int, size: int, stage: str) -> Record:
    """The records that `function` gives for each `size` of `count` rows, as one."""
    if count <= size:
        return function(slice(0, count))
    whole = None
    for first in with_progress(range(0, count, ROWS_BETWEEN_REPORTS), stage):
        last = min(first + ROWS_BETWEEN_REPORTS, count)
        parts = [slice(start, min(start + size, last)) for start in range(first, last, size)]
        for rows, found in zip(parts, map_in_threads(function, parts), strict=True):
            whole = put(whole, count, rows.start, found)
    assert whole is not None
    return whole


def put(whole: Record | None, count: int, start: int, part: Record) -> Record:
    """Copy `part` into a record of `count` rows, which is made if there is none yet."""

    def copy(arrays: list[np.ndarray]) -> np.ndarray:
        arrays[0][start : start + len(arrays[1])] = arrays[1]
        return arrays[0]

    if whole is None:
        whole = transformed(part, lambda rows: np.empty((count, *rows.shape[1:]), rows.dtype))
    return combined([whole, part], copy)
