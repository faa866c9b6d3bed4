"""When spectra are refused, find out whether a misplaced energy axis is why."""

from contextlib import suppress

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.core.threads import chunks
from cuvalence.models.protocol import Model, Request
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.source import Source, make_source

TRIAL_SHIFTS = np.arange(-24.0, 25.0, 1.5)  # eV
SMALLEST_ERROR, AGREEMENT = 2.5, 1.0  # eV


def axis_in_doubt(codes: np.ndarray) -> bool:
    counts = np.bincount(codes.ravel(), minlength=len(Status))
    any_refused = counts[[Status.UNEXPLAINED, Status.NO_EDGE]].any()
    return bool(any_refused and counts[Status.UNEXPLAINED] >= counts[Status.OK])


def axis_error(model: Model, single: Spectrum) -> float | None:
    """How many eV too high the axis of one spectrum lies, if moving it shows a Cu edge."""
    fits = []
    for trial in TRIAL_SHIFTS:
        with suppress(UnusableAxis):
            edge = make_source(single, model.grid, -trial).prepared()[1]
            found = model.assess(edge, Request()).estimate
            if found.code[0] == Status.OK:
                fits.append((edge.signal[0], trial + found.offset[0]))
    # L2 can pass for a weak L3, so the strongest edge wins. A true one fits at several shifts.
    agreeing = [error for _, error in fits if abs(error - max(fits)[1]) < AGREEMENT]
    error = float(np.median(agreeing)) if len(agreeing) > 1 else 0.0
    return error if abs(error) >= SMALLEST_ERROR else None


def mark_axis_error(
    spectrum: Spectrum, source: Source, options: Options, codes: np.ndarray
) -> float | None:
    """The error common to the refused spectra, marking in `codes` those that it explains."""
    if not axis_in_doubt(codes):
        return None
    model, shift = options.fitting_model, options.shift
    refused = np.flatnonzero((codes == Status.UNEXPLAINED) | (codes == Status.NO_EDGE))
    rows = source.rows[refused[:: 1 + len(refused) // 256]]
    total = (
        np.nan_to_num(rows.astype(float), posinf=0, neginf=0).sum(axis=0)
        if len(rows) > 1
        else rows[0]
    )
    as_prepared = shift - source.layout.zero_loss
    error = axis_error(model, Spectrum(spectrum.energy + as_prepared, total))
    if error is not None:
        with suppress(UnusableAxis):
            moved = make_source(spectrum, model.grid, shift - error)
            again = [
                model.assess(moved.prepared(part)[1], Request()).estimate.code
                for part in chunks(spectrum.count)
            ]
            codes[refused[np.concatenate(again)[refused] == Status.OK]] = Status.AXIS_OFF
    return error
