"""When spectra are refused, find out whether a misplaced energy axis is why."""

from contextlib import suppress

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.result import Estimate
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.core.threads import chunks
from cuvalence.models.protocol import Model, Request
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.edge import without_line
from cuvalence.prepare.repair import SPIN_ORBIT_SPLIT
from cuvalence.prepare.source import Source, make_source

TRIAL_ERRORS = np.arange(-27.0, 28.0, 3.0)  # eV; a model finds the offset within each step
TRIAL_RANGE = (923.0, 941.0)  # eV; L3 alone, so that short scans can be tried too
SMALLEST_ERROR = 3.0  # eV; less would not have been refused
GOOD_MISFIT = 0.15  # a shift is suggested only for a fit this good
CANDIDATES = 2


def axis_in_doubt(codes: np.ndarray) -> bool:
    counts = np.bincount(codes.ravel(), minlength=len(Status))
    any_refused = counts[[Status.UNEXPLAINED, Status.NO_EDGE]].any()
    return bool(any_refused and counts[Status.UNEXPLAINED] >= counts[Status.OK])


def axis_error(model: Model, single: Spectrum) -> float | None:
    """How many eV too high the axis of one spectrum lies, if moving it gives a good fit."""
    for candidate in _candidates(model, single):
        found = _estimate(model, single, -candidate)
        if found is not None and found.code[0] == Status.OK and found.misfit[0] < GOOD_MISFIT:
            error = candidate + float(found.offset[0])
            return error if abs(error) >= SMALLEST_ERROR else None
    return None


def _candidates(model: Model, single: Spectrum) -> list[float]:
    """Errors at which a stretch of the spectrum looks like L3, the strongest edge first."""
    values = np.ravel(single.intensity).astype(float)
    known = np.isfinite(single.energy) & np.isfinite(values)
    energy, first = np.unique(single.energy[known], return_index=True)
    if len(energy) < 2:
        return []
    trial_axis = np.arange(*TRIAL_RANGE, np.clip(np.median(np.diff(energy)).round(2), 0.05, 1.5))

    def stretch(errors: np.ndarray) -> np.ndarray:
        return np.interp(trial_axis + errors[..., None], energy, values[known][first])

    def structure(error: float) -> float:
        return float(without_line(trial_axis, stretch(np.array([error])))[0].std())

    found = _estimate(model, Spectrum(trial_axis, stretch(TRIAL_ERRORS)), 0.0)
    if found is None:
        return []
    errors: list[float] = []
    for row in np.argsort(-found.signal):
        error = float(TRIAL_ERRORS[row] + found.offset[row])
        is_new = found.code[row] == Status.OK and all(
            abs(error - e) > SMALLEST_ERROR for e in errors
        )
        # L2 can pass for L3, but then a stronger edge lies below it.
        if is_new and structure(error) > structure(error - SPIN_ORBIT_SPLIT):
            errors.append(error)
    return errors[:CANDIDATES]


def _estimate(model: Model, spectrum: Spectrum, shift: float) -> Estimate | None:
    try:
        edge = make_source(spectrum, model.grid, shift).prepared()[1]
    except UnusableAxis:
        return None
    return model.assess(edge, Request()).estimate


def mark_axis_error(
    spectrum: Spectrum, source: Source, options: Options, codes: np.ndarray
) -> float | None:
    """The error common to the refused spectra, marking in `codes` those that it explains."""
    if not axis_in_doubt(codes):
        return None
    model, shift = options.fitting_model, options.shift
    refused = np.flatnonzero((codes == Status.UNEXPLAINED) | (codes == Status.NO_EDGE))
    rows = source.rows[refused[:: 1 + len(refused) // 256]].astype(float)
    total = np.nan_to_num(rows, posinf=0, neginf=0).sum(axis=0) if len(rows) > 1 else rows[0]
    error = axis_error(model, Spectrum(spectrum.energy + shift - source.layout.zero_loss, total))
    if error is not None:
        with suppress(UnusableAxis):
            moved = make_source(spectrum, model.grid, shift - error)
            edges = (moved.prepared(part)[1] for part in chunks(spectrum.count))
            again = np.concatenate([model.assess(edge, Request()).estimate.code for edge in edges])
            codes[refused[again[refused] == Status.OK]] = Status.AXIS_OFF
    return error
