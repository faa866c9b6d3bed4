"""Analyse a data set as a whole: find its references, then answer every spectrum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuvalence.analysis.assembly import assemble
from cuvalence.analysis.axis_error import axis_error
from cuvalence.analysis.options import Options
from cuvalence.core.records import members, rows_of, transformed
from cuvalence.core.result import Estimate
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import CAUSES, Status
from cuvalence.core.threads import single_blas_thread
from cuvalence.datasets import curves, pooling
from cuvalence.datasets.alone import fit_alone
from cuvalence.datasets.amounts import Leftovers
from cuvalence.datasets.answers import Answers, answer
from cuvalence.datasets.learning import Learned, learn
from cuvalence.datasets.matching import match, widen_loose_fits
from cuvalence.datasets.outliers import SIGNIFICANT, faulty
from cuvalence.datasets.readings import axis_is_off
from cuvalence.datasets.results import JointPrediction, References
from cuvalence.datasets.stack import Stack

FEWEST_CHANNELS = 24  # with fewer, noise cannot be told from the edge's own structure
TOO_FEW_CHANNELS = "too few channels to learn references from; each spectrum fitted alone"
UNUSED_STANDARDS = "the standards do not explain these spectra, and were not used"


@dataclass(frozen=True)
class Joint:
    """An analysed data set. It keeps its spectra, for the curves behind its answers."""

    stack: Stack
    options: Options
    references: References | None
    answers: Answers
    notes: tuple[str, ...]
    leftovers: Leftovers | None = None
    axis_error: float | None = None  # eV

    def prediction(
        self, rows: slice | np.ndarray, shape: tuple[int, ...], notes: Sequence[str] = ()
    ) -> JointPrediction:
        """`notes` go before the data set's own."""
        answers, notes = rows_of(self.answers, rows), (*notes, *self.notes)
        return as_prediction(answers, shape, self.references, notes, self.options, self.axis_error)


def analyse_stack(
    stack: Stack,
    options: Options,
    references: References | None = None,
    *,
    average: int | None = None,
    is_ordered: bool = True,
    is_series: bool = False,
) -> Joint:
    """Learn references unless they are given, and answer every spectrum.

    `average` is the width of a plain box; by default, neighbours that agree are averaged.
    Spectra that are not `is_ordered` have nothing to do with their neighbours.
    """
    if references is None and len(stack.energy) < FEWEST_CHANNELS and average in (None, 1):
        return all_alone(replace(stack, notes=(*stack.notes, TOO_FEW_CHANNELS)), options)
    if references is not None and (matched := match(stack, references, options, is_ordered)):
        references, amounts = matched
        pooled = (
            pooling.adaptively(amounts, stack.shape) if is_ordered else pooling.unpooled(amounts)
        )
    else:
        stack = replace(stack, notes=(*stack.notes, *[UNUSED_STANDARDS] * (references is not None)))
        with single_blas_thread():  # on small matrices, its threads only wait for each other
            learned = learn(stack, options, is_series)
        if learned is None or learned.references is None:
            if is_series and not (learned and axis_is_off(learned.readings.estimate.code)):
                return all_alone(stack, options)
            return _refused(stack, options, learned, is_series)
        references, amounts, pooled = learned.references, learned.amounts, learned.pooled

    leftovers: Leftovers | None = amounts.leftovers
    if not is_ordered or average == 1:
        pooled, leftovers = pooling.unpooled(amounts), None
    shown = (
        pooling.in_boxes(amounts, pooled, stack.shape, average)
        if average and average > 1
        else pooled
    )
    answers = answer(references, amounts, shown, pooled)
    if references.are_standards and stack.shape[0] == 1 and (is_series or not is_ordered):
        # A poor fit can pass for noise, and hide an edge that the model would see.
        answers.fitted_alone[answers.estimate.code == Status.NO_EDGE] = True
        widen_loose_fits(stack, answers, options)
    causes = fit_alone(stack, answers, options, leftovers)
    if is_ordered:
        answers.estimate.code[faulty(stack) & (answers.estimate.code != Status.OK)] = Status.NO_DATA
    notes = (
        *stack.notes,
        *references.notes,
        *_described(stack, references, answers, average, is_ordered),
        *causes,
    )
    return Joint(stack, options, references, answers, notes, leftovers)


def as_prediction(
    answers: Answers,
    shape: tuple[int, ...],
    references: References | None,
    notes: Sequence[str],
    options: Options,
    axis_error: float | None = None,
) -> JointPrediction:
    """Refused spectra's numbers are blanked in place, since a copy of a map's would be large."""
    estimate, is_refused = answers.estimate, answers.estimate.code != Status.OK
    for values in (*members(estimate).values(), answers.random_error):
        if values is not None and values is not estimate.code and values is not estimate.signal:
            values[is_refused] = "" if values.dtype.kind == "U" else np.nan
    codes = np.flatnonzero(np.bincount(estimate.code)).astype(np.int8)
    one_of_each = replace(Estimate.empty(len(codes), Status.OK), code=codes)
    legend = assemble(one_of_each, codes.shape, notes, options.provenance, axis_error)
    shaped = transformed(answers, lambda rows: rows.reshape(shape + rows.shape[1:]))
    return JointPrediction(
        **members(shaped.estimate),
        status=legend.status[np.searchsorted(codes, estimate.code)].reshape(shape),
        provenance=legend.provenance,
        notes=legend.notes,
        references=references,
        drift=np.where(is_refused.reshape(shape), np.nan, shaped.drift),
        random_error=shaped.random_error[..., -1],
        fractions_random_error=shaped.random_error[..., :-1],
        averaged=shaped.averaged,
        fitted_alone=shaped.fitted_alone,
    )


def all_alone(stack: Stack, options: Options) -> Joint:
    answers = Answers.empty(stack.count, Status.NO_DATA)
    answers.fitted_alone[:] = stack.survey.valid
    causes = fit_alone(stack, answers, options)
    return Joint(stack, options, None, answers, (*stack.notes, *causes))


def _refused(stack: Stack, options: Options, learned: Learned | None, is_series: bool) -> Joint:
    """Pooled spectra are the better witnesses, so every pixel with structure gets their verdict."""
    answers = Answers.empty(stack.count, Status.NO_EDGE)
    code, notes, error = answers.estimate.code, [*stack.notes], None
    if learned is not None:
        readings, read = learned.readings, learned.readings.estimate
        strength = curves.squared_norms(learned.pooled.values @ learned.amounts.noise.whitening)
        verdicts = (Status.AXIS_OFF, Status.UNEXPLAINED, Status.NO_EDGE)
        verdict = next((status for status in verdicts if status in read.code), Status.NO_EDGE)
        has_structure = strength > (2 * SIGNIFICANT) ** 2 * learned.pooled.noise
        code[has_structure | learned.amounts.unexplained | is_series] = verdict
        notes += [note for note in readings.notes if note in CAUSES]
        if verdict == Status.AXIS_OFF:
            mean = readings.spectra[read.code == verdict].mean(axis=0)
            error = axis_error(options.fitting_model, Spectrum(stack.energy, mean))
    if error is not None:
        notes.append(f"the mean spectrum fits Cu with --shift {options.shift - error:.1f}")
    code[~stack.survey.valid] = Status.NO_DATA
    return Joint(stack, options, None, answers, tuple(notes), axis_error=error)


def _described(
    stack: Stack, references: References, answers: Answers, average: int | None, is_ordered: bool
) -> list[str]:
    is_ok = answers.estimate.code == Status.OK
    kind = "the standards" if references.are_standards else "references learned from the data"
    notes = [f"fitted to {kind}: {'; '.join(references.names)}"]
    if is_ordered and is_ok.sum() > 1 and (span := float(np.ptp(answers.drift[is_ok]))) >= 0.05:
        notes.append(f"energy drift over {span:.2f} eV corrected")
    if average is not None and average > 1:
        box = " × ".join([str(average)] * (1 + (stack.shape[0] > 1)))
        notes.append(f"averaged over {box} pixels")
    elif is_ok.any() and (typical := float(np.median(answers.averaged[is_ok]))) >= 1.5:
        notes.append(f"averaged with neighbours that agree within noise, typically {typical:.0f}")
    elif is_ordered and stack.count > 1:
        notes.append("few or no spectra averaged" if average is None else "not averaged")
    if alone := int((answers.fitted_alone & is_ok).sum()):
        notes.append(
            f"{alone} of {stack.count} fitted alone, as the references do not explain them"
        )
    return notes
