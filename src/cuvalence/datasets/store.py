"""Rows of numbers that may be too many for memory."""

import tempfile
import threading
import weakref

import numpy as np

from cuvalence.core.errors import InputError

MEMORY_BYTES = 300_000_000  # more goes to a scratch file
READ_ROWS = 4096


class Store:
    """A (rows, channels) float32 array, which several threads may read and write.

    The scratch file has no name, so it vanishes with this object or however the process ends.
    """

    def __init__(self, rows: int, channels: int) -> None:
        self.rows, self.channels = rows, channels
        self._array: np.ndarray | None = None
        if 4 * rows * channels <= MEMORY_BYTES:
            self._array = np.empty((rows, channels), np.float32)
        else:
            self._lock, self._file = threading.Lock(), tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)

    def write(self, start: int, values: np.ndarray) -> None:
        if self._array is not None:
            self._array[start : start + len(values)] = values
            return
        left = np.ascontiguousarray(values, np.float32).data.cast("B")
        try:
            with self._lock:
                self._file.seek(4 * start * self.channels)
                while left:
                    left = left[self._file.write(left) :]
        except OSError as error:
            raise InputError(
                f"{4e-9 * self.rows * self.channels:.1f} GB of scratch space is needed in "
                f"{tempfile.gettempdir()} ({error.strerror}); free some, or set TMPDIR"
            ) from error

    def read(self, start: int, stop: int) -> np.ndarray:
        if self._array is not None:
            return self._array[start:stop]
        values = np.empty((min(stop, self.rows) - start, self.channels), np.float32)
        with self._lock:
            self._file.seek(4 * start * self.channels)
            self._file.readinto(values.data)
        return values

    def take(self, rows: np.ndarray) -> np.ndarray:
        """A copy of these rows, for indices of any shape."""
        if self._array is not None:
            return self._array[rows]
        wanted, place = np.unique(rows, return_inverse=True)
        values = np.empty((len(wanted), self.channels), np.float32)
        starts = np.flatnonzero(np.diff(wanted // READ_ROWS, prepend=-1))
        for first, last in zip(starts, np.append(starts, len(wanted))[1:], strict=True):
            near = wanted[first:last]
            values[first:last] = self.read(near[0], near[-1] + 1)[near - near[0]]
        return values[place.reshape(rows.shape)]
