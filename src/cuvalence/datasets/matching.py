"""Fit spectra to the user's standards."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import predict_each
from cuvalence.core.result import Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.datasets import drift
from cuvalence.datasets.amounts import Amounts, measure
from cuvalence.datasets.answers import Answers
from cuvalence.datasets.outliers import faulty
from cuvalence.datasets.projection import Basis
from cuvalence.datasets.readings import axis_is_off
from cuvalence.datasets.results import References
from cuvalence.datasets.stack import Stack
from cuvalence.datasets.standards import blurred
from cuvalence.datasets.store import READ_ROWS

REACH = 4.5  # eV by which spectra may lie from the true axis, as for the default model
CLOSE_FIT = 0.08  # the misfit within which standards overrule the model's verdict
BLURS = (0.0, 0.2, 0.35, 0.5, 0.7, 0.9, 1.2, 1.5, 1.9, 2.4)  # eV FWHM
STRETCHES = 64
STATE_MARGIN, OFFSET_MARGIN = 0.02, 0.8  # beyond the model's interval; and in eV
STANDARDS_TOLERANCE = 0.2  # of misfit; they were measured apart, and perhaps elsewhere


def match(
    stack: Stack, references: References, options: Options, is_ordered: bool
) -> tuple[References, Amounts] | None:
    """Standards are first blurred to the spectra's resolution, and are returned so.

    None if they fail on most of an ordered data set, or if its axis is misplaced.
    """
    usable = stack.survey.valid & ~(is_ordered and faulty(stack))
    middles, means = drift.stretch_means(stack, STRETCHES, usable)
    rows, reach = means.store.read(0, means.count), REACH + abs(references.offset)
    drifts, explained = drift.search(
        Basis(stack, references.energy, references.curves), rows, reach
    )
    strength = explained / means.survey.roughness
    if (clearest := np.argsort(-strength)[: min(4, np.sum(strength > drift.CLEAR_EDGE))]).size:
        references = _best_blurred(stack, references, rows[clearest], drifts[clearest])
    basis = Basis(stack, references.energy, references.curves)
    if not is_ordered:
        parts = (stack.store.read(row, row + READ_ROWS) for row in range(0, stack.count, READ_ROWS))
        start = np.concatenate([drift.search(basis, part, reach)[0] for part in parts])
        amounts = measure(basis, start, STANDARDS_TOLERANCE, is_ordered=False)
        _check(stack, references, amounts, options, np.flatnonzero(amounts.valid))
        return references, amounts

    trial = measure(
        Basis(means, references.energy, references.curves), drifts, STANDARDS_TOLERANCE, False
    )
    codes = _check(means, references, trial, options, np.arange(means.count))
    is_matched = trial.usable & (strength > drift.CLEAR_EDGE)
    if is_matched.sum() < (codes != Status.NO_EDGE).sum() / 4 or axis_is_off(codes):
        return None
    start = drift.between(stack.count, middles[is_matched], trial.drift[is_matched])
    amounts = measure(basis, start, STANDARDS_TOLERANCE)
    _check(
        stack,
        references,
        amounts,
        options,
        np.flatnonzero(amounts.usable & (amounts.misfit > CLOSE_FIT)),
    )
    return references, amounts


def widen_loose_fits(stack: Stack, answers: Answers, options: Options) -> None:
    """Stretch, in place, the intervals of loose fits over those of the single-spectrum model.

    The specimen may then be another compound, whose state the standards do not measure.
    """
    found = answers.estimate
    is_loose = (found.code == Status.OK) & ~answers.fitted_alone & (found.misfit > CLOSE_FIT)
    for part, alone in _alone_in_parts(stack, np.flatnonzero(is_loose), options):
        for side, outermost in (("low", np.fmin), ("high", np.fmax)):
            for name in (side, f"fractions_{side}"):
                bounds = getattr(found, name)
                bounds[part] = outermost(bounds[part], getattr(alone, name))


def _alone_in_parts(
    stack: Stack, rows: np.ndarray, options: Options
) -> Iterator[tuple[np.ndarray, Prediction]]:
    for start in range(0, len(rows), READ_ROWS):
        part = rows[start : start + READ_ROWS]
        spectra = Spectrum(stack.energy, stack.spectra(part))
        yield part, predict_each(spectra, replace(options, shift=0.0, closest=0))


def _check(
    stack: Stack, references: References, amounts: Amounts, options: Options, rows: np.ndarray
) -> np.ndarray:
    """Mark as unexplained those rows whose match the model contradicts. Returns its verdicts.

    With a free shift, almost any line fits some standard. Only a close fit overrules the model.
    """
    verdicts = np.zeros(stack.count, np.int8)
    for part, alone in _alone_in_parts(stack, rows, options):
        values, misfit = amounts.values[part].clip(min=0) + 1e-30, amounts.misfit[part]
        state = values @ references.oxidation_state / values.sum(axis=1)
        agrees = np.maximum(alone.low - state, state - alone.high) < STATE_MARGIN
        agrees &= np.abs(amounts.drift[part] + references.offset - alone.offset) < OFFSET_MARGIN
        is_edge = np.isin(alone.code, [Status.OK, Status.UNEXPLAINED])
        is_kept = is_edge & ((misfit < CLOSE_FIT) | (agrees & (misfit < STANDARDS_TOLERANCE)))
        amounts.unexplained[part] |= ~is_kept
        verdicts[part] = alone.code
    return verdicts[rows]


def _best_blurred(
    stack: Stack, references: References, rows: np.ndarray, drifts: np.ndarray
) -> References:
    best, most = references, -np.inf
    basis = Basis(stack, references.energy, references.curves)
    for _ in range(2):
        found = basis.project_rows(rows, drifts)
        drifts = drifts + (found.pull / (found.stiffness + 1e-30)).clip(-0.2, 0.2)
    for fwhm in BLURS:
        trial = blurred(references, fwhm)
        found = Basis(stack, trial.energy, trial.curves).project_rows(rows, drifts)
        # The last term is what the best further shift would add.
        explained = (found.explained + np.square(found.pull) / (found.stiffness + 1e-30)).sum()
        if explained <= most:
            break
        best, most = trial, explained
    return best
