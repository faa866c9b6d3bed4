"""Results for an acquisition script, from counts as the detector delivers them."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from cuvalence.analysis.inputs import as_spectrum
from cuvalence.analysis.options import Options
from cuvalence.analysis.prediction import analyse, as_standards
from cuvalence.core.errors import InputError
from cuvalence.core.records import concatenated, rows_of
from cuvalence.core.result import Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.datasets.answers import Answers
from cuvalence.datasets.joint import as_prediction
from cuvalence.live.sums import Sums
from cuvalence.maps.mapping import MAX_PIXELS, map_spectrum
from cuvalence.models.protocol import Model
from cuvalence.prepare.axis import USED_RANGE
from cuvalence.storage import PathLike

REFRESH_SPECTRA, REFRESH_SECONDS = 3000, 1.0  # `add` brings its answer up to date after either
BAND_SPECTRA = 4096  # enough to learn references from
CONTEXT_ROWS = 4  # about as far as averaging reaches
MARGIN = 1.0  # eV kept beyond the energies that are used
IN_BANDS = "fitted in bands as the data came, each with references of its own"


class Live:
    """Takes spectra in the order of their acquisition, and gives the result so far.

    Parameters
    ----------
    energy
        The channels' energies in eV or keV.
    shape
        ``(rows, columns)`` for a map and ``(points,)`` for a line scan; each further pass is added
        to the ones before. ``()`` sums all frames into one spectrum. By default the frames form a
        series that grows.

    The other arguments are those of `predict`. Pixels not yet scanned have "no valid data".
    """

    def __init__(
        self,
        energy: Any,
        shape: tuple[int, ...] | None = None,
        elements: str | Iterable[str] | None = None,
        *,
        model: Model | PathLike | None = None,
        shift: float = 0.0,
        calibrated: bool = False,
        standards: Any = None,
    ) -> None:
        self._options = Options.checked(model, elements, shift, calibrated)
        self._standards = as_standards(standards)
        self._shape = None if shape is None else _checked(shape)
        self._energy = as_spectrum(energy, energy).energy
        self._kept = _used_channels(self._energy + shift) if self._shape else slice(None)
        self._sums = Sums(self._shape, len(self._energy[self._kept]))
        self._result = self._unscanned((0,) if self._shape is None else self._shape)
        self._pending, self._refreshed_at = 0, -math.inf
        self._passes_mapped = 0

    def add(self, counts: Any, row: int | None = None) -> Prediction:
        """Take any number of spectra, shaped ``(..., channels)``: a pixel, a line or a frame.

        They follow the last ones, unless `row` says at which row of the map they start. So that
        the detector never waits, the result may lag by a second or 3,000 spectra.
        """
        spectra = as_spectrum(self._energy, counts).intensity.reshape(-1, len(self._energy))
        self._sums.add(spectra[:, self._kept], row)
        self._pending += len(spectra)
        is_due = time.monotonic() - self._refreshed_at >= REFRESH_SECONDS
        has_just_filled = self._sums.passes and not self._passes_mapped
        if is_due or has_just_filled or self._pending >= REFRESH_SPECTRA:
            return self.result()
        return self._result

    def result(self) -> Prediction:
        """Of everything added so far. After a whole pass it is that of `cuvalence map`."""
        if not self._sums.changed_rows:
            return self._result
        filled = self._sums.filled_rows
        changed = _widened(self._sums.changed_rows, filled)  # their neighbours have gained too
        band = _widened(changed, filled, math.ceil(BAND_SPECTRA / self._sums.row_length))
        if self._sums.passes > self._passes_mapped or len(band) > len(filled) / 2:
            band = changed = filled
        found = self._analysed(self._sums.means(band))
        if len(band) == len(self._sums):
            self._result = found
        else:
            self._result = self._spliced(found, band, changed)
        self._sums.forget_changes()
        self._pending, self._refreshed_at = 0, time.monotonic()
        self._passes_mapped = self._sums.passes
        return self._result

    def _analysed(self, rows: np.ndarray) -> Prediction:
        """References from earlier lines would take a new phase for an old one, so none are kept."""
        options, standards, energy = self._options, self._standards, self._energy[self._kept]
        if not self._shape or rows[..., 0].size == 1:
            spectrum = Spectrum(energy, rows[0] if self._shape == () else rows)
            return analyse([spectrum], options, series=self._shape != (), standards=standards)[0]
        return map_spectrum(
            Spectrum(energy, rows),
            options.elements,
            model=options.model,
            shift=options.shift,
            calibrated=options.calibrated,
            standards=standards or None,
        ).prediction

    def _spliced(self, found: Prediction, band: range, changed: range) -> Prediction:
        """The last result, with the changed rows taken from the band's."""
        unshared: dict[str, Any] = dict.fromkeys(("references", "edge", "edge_energy"))
        old, new = replace(self._result, **unshared), replace(found, **unshared)
        inside = slice(changed.start - band.start, changed.stop - band.start)
        pieces = [rows_of(old, slice(changed.start)), rows_of(new, inside)]
        whole = concatenated([*pieces, rows_of(old, slice(changed.stop, None))])
        return replace(whole, notes=(IN_BANDS, *found.notes))

    def _unscanned(self, shape: tuple[int, ...]) -> Prediction:
        answers = Answers.empty(math.prod(shape), Status.NO_DATA)
        return as_prediction(answers, shape, None, (), self._options)


def _widened(rows: range, within: range, least: int = 0) -> range:
    """By `CONTEXT_ROWS` either side, and to at least so many rows."""
    stop = min(max(rows.stop + CONTEXT_ROWS, within.start + least), within.stop)
    return range(max(min(rows.start - CONTEXT_ROWS, stop - least), within.start), stop)


def _checked(shape: Any) -> tuple[int, ...]:
    sizes = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    if len(sizes) > 2 or not all(isinstance(size, Integral) and int(size) > 0 for size in sizes):
        raise InputError(f"the shape is {shape!r}; give (rows, columns), (points,) or ()")
    if math.prod(map(int, sizes)) > MAX_PIXELS:
        raise InputError(f"more than {MAX_PIXELS:,} pixels; scan fewer, or bin them")
    return tuple(map(int, sizes))


def _used_channels(energy: np.ndarray) -> slice:
    """All of them if they miss the edge, so that the refusal can name their range."""
    used = np.flatnonzero((energy >= USED_RANGE[0] - MARGIN) & (energy <= USED_RANGE[1] + MARGIN))
    return slice(used[0], used[-1] + 1) if used.size > 1 else slice(None)
