"""Signs that a file's writer has not finished.

A scan that is cut off at the end of a line reads without an error, and no operating system says
whether more will come. So a file is compared with those before it, and the more it falls short,
the longer it must stay unchanged before it is believed.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cuvalence.analysis.batch import Answer, DataSet
from cuvalence.core.spectrum import Spectrum

EDGE_RANGE = (925.0, 965.0)  # eV, from before L3 to past L2
SLACK = 1.0  # eV by which the ranges of like scans differ
TAIL_BYTES = 256

# Seconds without a change, for a file that...
SETTLED = 0.05  # looks whole
SUSPECT = 2.0  # stops in the middle of a line, or short of the last file but past the edge
SHORT = 10.0  # lacks part of the edge, or cannot be read
CUT_OFF = 60.0  # lacks part of the edge and stops in the middle of a line


@dataclass(frozen=True, order=True)
class Extent:
    """How much of a spectrum has been recorded. The defaults are expected of a first file."""

    width: float = 0.0  # eV
    edge_width: float = EDGE_RANGE[1] - EDGE_RANGE[0]  # eV within `EDGE_RANGE`
    stops_mid_line: bool = False  # some programs never end their last line

    @classmethod
    def of(cls, energy: np.ndarray, values: np.ndarray, stops_mid_line: bool = False) -> "Extent":
        """A writer that reserves its space fills it with zeros or NaN, so those do not count."""
        recorded = energy[np.isfinite(energy) & np.isfinite(values) & (values != 0)]
        if not recorded.size:
            return cls(0.0, 0.0, stops_mid_line)
        ends = np.array([recorded.min(), recorded.max()])
        return cls(float(np.ptp(ends)), float(np.ptp(ends.clip(*EDGE_RANGE))), stops_mid_line)

    def wait(self, expected: "Extent") -> float:
        """Seconds for which a file that ends like this must stay unchanged."""
        cut = self.stops_mid_line and not expected.stops_mid_line
        if self.edge_width < expected.edge_width - SLACK:
            return CUT_OFF if cut else SHORT
        return SUSPECT if cut or self.width < expected.width - SLACK else SETTLED


def extent_of_last(path: Path, contents: Sequence[DataSet | Answer]) -> Extent | None:
    """Of the spectrum that was written last; None if the file could not be read."""
    if not isinstance(last := contents[-1], DataSet):
        return None
    energy, intensity = last.spectrum
    try:
        return Extent.of(energy, intensity[(-1,) * len(last.shape)], _stops_mid_line(path))
    except OSError:  # it has just been moved
        return None


def before_last(contents: Sequence[DataSet | Answer]) -> Sequence[DataSet | Answer]:
    """The spectra of a growing file that its writer has finished and left behind."""
    *earlier, last = contents
    if not isinstance(last, DataSet) or len(last.shape) != 1:
        return earlier
    begun = np.flatnonzero(np.nan_to_num(last.spectrum.intensity).any(axis=1))
    if not begun.size or (count := int(begun[-1])) == 0:
        return earlier
    return [*earlier, DataSet(last.file, last.labels[:count], _first_rows(last.spectrum, count))]


def _first_rows(stack: Spectrum, count: int) -> Spectrum:
    low_loss = stack.low_loss
    return replace(
        stack,
        intensity=stack.intensity[:count],
        labels=stack.labels[:count],
        axes=tuple(replace(axis, values=axis.values[:count]) for axis in stack.axes),
        low_loss=_first_rows(low_loss, count) if low_loss and low_loss.count > 1 else low_loss,
    )


def _stops_mid_line(path: Path) -> bool:
    if path.is_dir():
        return False
    with open(path, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        tail = file.read()
    last_line = tail.replace(b"\r", b"\n").rpartition(b"\n")[2]
    return bool(last_line.strip()) and last_line.isascii() and b"\0" not in last_line
