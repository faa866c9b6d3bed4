"""A data set that has been analysed as a whole, and stays open for the curves behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuvalence.analysis.assembly import assemble, with_curves
from cuvalence.analysis.axis_error import axis_error
from cuvalence.analysis.options import Options
from cuvalence.analysis.single import fit_each, predict_each
from cuvalence.core.progress import with_progress
from cuvalence.core.records import members, rows_of
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import STATES
from cuvalence.core.status import CAUSES, Status
from cuvalence.datasets import curves, pooling
from cuvalence.datasets.amounts import SIGNIFICANT, faulty, measure
from cuvalence.datasets.answers import Answers, answer
from cuvalence.datasets.learning import Learned, learn
from cuvalence.datasets.matching import STANDARDS_TOLERANCE, match
from cuvalence.datasets.neighbours import around
from cuvalence.datasets.projection import Basis, runs_of
from cuvalence.datasets.results import JointFit, JointPrediction, References
from cuvalence.datasets.stack import Stack

ROWS_AT_A_TIME = 4096
REGION_TOLERANCE = 0.15  # of misfit; a sum can be less noisy than the references themselves


@dataclass(frozen=True)
class Joint:
    stack: Stack
    options: Options
    references: References | None
    answers: Answers
    notes: tuple[str, ...]
    leftovers: "Leftovers | None" = None
    axis_error: float | None = None  # eV

    def prediction(
        self, rows: slice | np.ndarray, shape: tuple[int, ...], notes: Sequence[str] = ()
    ) -> JointPrediction:
        """`notes` go before the data set's own."""
        answers, notes = rows_of(self.answers, rows), (*notes, *self.notes)
        return as_prediction(answers, shape, self.references, notes, self.options, self.axis_error)

    def fit(self, rows: np.ndarray, shape: tuple[int, ...], notes: Sequence[str] = ()) -> JointFit:
        """Each spectrum's own data, with components in the proportions of its answer."""
        stack, answers = self.stack, rows_of(self.answers, rows)
        data = stack.spectra(rows)
        components = np.zeros((len(rows), len(STATES), len(stack.energy)))
        if self.references is not None:
            components = _components(stack, self.references, answers, data)
        background = (data - components.sum(axis=1)) @ stack.backgrounds.T @ stack.backgrounds
        alone = np.flatnonzero(answers.fitted_alone)
        shown = stack.energy >= self.options.fitting_model.grid.edges[0]
        energy = stack.energy[shown]
        found = [values[..., shown] for values in (data, background, components)]
        if alone.size:
            spectra = Spectrum(stack.energy, alone_spectra(stack, rows[alone], self.leftovers)[0])
            own = fit_each(spectra, replace(self.options, shift=0.0))
            for target, values in zip(
                found, (own.data, own.background, own.components), strict=True
            ):
                flat = np.ascontiguousarray(values).reshape(-1, len(own.energy))
                target[alone] = curves.interpolated(own.energy, flat, energy).reshape(
                    target[alone].shape
                )
        for values in found:
            values *= stack.scale
            values[~stack.survey.valid[rows]] = np.nan
        prediction = self.prediction(rows, shape, notes)
        plain = assemble(answers.estimate, shape, (), prediction.provenance)
        edge = (found[0] - found[1]).reshape(*shape, len(energy))
        edges = {"edge_energy": energy, "edge": edge}
        return JointFit(**members(with_curves(plain, energy, *found)) | members(prediction) | edges)

    def summed(self, labels: np.ndarray, count: int) -> "Joint":
        """The sums of the spectra with each label from 0 to `count` - 1, their drift undone."""
        stack = self.stack
        labels = np.where(stack.survey.valid, labels, -1)
        drift = np.nan_to_num(self.answers.drift)
        sums, background = (
            np.zeros((count, len(stack.energy))),
            np.zeros((count, len(stack.backgrounds))),
        )
        used = np.flatnonzero(labels >= 0)
        for start in np.unique(used // ROWS_AT_A_TIME) * ROWS_AT_A_TIME:
            part = slice(start, start + ROWS_AT_A_TIME)
            inside = np.flatnonzero(labels[part] >= 0)
            first, last = start + inside[0], start + inside[-1] + 1
            rows = stack.store.read(first, last)
            for run, level in runs_of(drift[first:last]):
                own = labels[first:last][run]
                present = np.unique(own[own >= 0])
                belongs = (own == present[:, None]).astype(np.float32)
                total = belongs @ rows[run]
                sums[present] += curves.interpolated(stack.energy, total, stack.energy + level)
                background[present] += belongs @ stack.survey.background[first:last][run]
        regions = stack.like(sums + background @ stack.backgrounds)
        if self.references is None:
            return _all_alone(regions, self.options)
        basis = Basis(regions, self.references.energy, self.references.curves)
        tolerance = STANDARDS_TOLERANCE if self.references.are_standards else REGION_TOLERANCE
        amounts = measure(
            basis,
            np.zeros(count),
            tolerance,
            is_ordered=False,
        )
        own_counts = pooling.unpooled(amounts)
        answers = answer(self.references, amounts, own_counts, own_counts)
        # Summing lifts the faintest residue above the noise, so some pixel must show Cu itself.
        has_copper = np.bincount(labels[used], self.answers.estimate.code[used] == Status.OK, count)
        answers.fitted_alone[(has_copper == 0) & (answers.estimate.code == Status.OK)] = True
        fit_alone(regions, answers, self.options)
        answers.averaged[:] = np.bincount(labels[used], minlength=count)
        return Joint(regions, self.options, self.references, answers, self.references.notes)


@dataclass(frozen=True)
class Leftovers:
    """What the references left at L3 in each spectrum that they do not explain."""

    rows: np.ndarray  # ascending
    values: np.ndarray  # in standard deviations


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
    if references is None:
        learned = learn(stack, options, is_conserved=is_series)
        if learned is None or learned.references is None:
            return _all_alone(stack, options) if is_series else _refused(stack, options, learned)
        references, amounts, pooled = learned.references, learned.amounts, learned.pooled
    else:
        references, amounts = match(stack, references, is_ordered)
        is_pooled = is_ordered and average != 1
        pooled = (
            pooling.adaptively(amounts, stack.shape) if is_pooled else pooling.unpooled(amounts)
        )

    if average == 1:
        pooled = pooling.unpooled(amounts)
    shown = (
        pooled if average in (None, 1) else pooling.in_boxes(amounts, pooled, stack.shape, average)
    )
    answers = answer(references, amounts, shown, pooled)
    rows = np.flatnonzero(amounts.unexplained)
    leftovers = Leftovers(rows, amounts.leftovers[rows]) if is_ordered and average != 1 else None
    fit_alone(stack, answers, options, leftovers)
    if is_ordered:
        answers.estimate.code[faulty(stack) & (answers.estimate.code != Status.OK)] = Status.NO_DATA
    notes = (*stack.notes, *references.notes, *_described(stack, references, answers, average))
    return Joint(stack, options, references, answers, notes, leftovers)


def fit_alone(
    stack: Stack, answers: Answers, options: Options, leftovers: Leftovers | None = None
) -> None:
    """Replace, in place, the answers that are marked `fitted_alone`."""
    marked = np.flatnonzero(answers.fitted_alone)
    for start in with_progress(range(0, len(marked), ROWS_AT_A_TIME), "fitting alone"):
        rows = marked[start : start + ROWS_AT_A_TIME]
        spectra, answers.averaged[rows] = alone_spectra(stack, rows, leftovers)
        own = predict_each(Spectrum(stack.energy, spectra), replace(options, shift=0.0))
        answers.overwrite(rows, own, slice(None))
        answers.estimate.signal[rows] *= stack.scale


def alone_spectra(
    stack: Stack, rows: np.ndarray, leftovers: Leftovers | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each averaged with any neighbours that are unexplained in the same way; and their number."""
    if leftovers is None or not leftovers.rows.size:
        return stack.spectra(rows), np.ones(len(rows))
    neighbours, inside = around(rows, stack.shape, 1)
    own, theirs = (
        np.searchsorted(leftovers.rows, index).clip(max=len(leftovers.rows) - 1)
        for index in (rows[:, None], neighbours)
    )
    is_listed = (leftovers.rows[own] == rows[:, None]) & (leftovers.rows[theirs] == neighbours)
    gap = curves.squared_norms(leftovers.values[theirs] - leftovers.values[own])
    is_alike = inside & is_listed & (gap < 4 * leftovers.values.shape[1])
    is_alike |= inside & (neighbours == rows[:, None])
    count = is_alike.sum(axis=1)
    sums = np.add.reduceat(stack.spectra(neighbours[is_alike]), np.cumsum(count) - count)
    return sums / count[:, None], count


def as_prediction(
    answers: Answers,
    shape: tuple[int, ...],
    references: References | None,
    notes: Sequence[str],
    options: Options,
    axis_error: float | None = None,
) -> JointPrediction:
    is_ok = answers.estimate.code == Status.OK
    random_error = np.where(is_ok[:, None], answers.random_error, np.nan).reshape(
        *shape, len(STATES) + 1
    )
    return JointPrediction(
        **members(assemble(answers.estimate, shape, notes, options.provenance, axis_error)),
        references=references,
        drift=np.where(is_ok, answers.drift, np.nan).reshape(shape),
        random_error=random_error[..., -1],
        fractions_random_error=random_error[..., :-1],
        averaged=answers.averaged.reshape(shape),
        fitted_alone=answers.fitted_alone.reshape(shape),
    )


def _all_alone(stack: Stack, options: Options) -> Joint:
    answers = Answers.empty(stack.count, Status.NO_DATA)
    answers.fitted_alone[:] = stack.survey.valid
    fit_alone(stack, answers, options)
    return Joint(stack, options, None, answers, stack.notes)


def _refused(stack: Stack, options: Options, learned: Learned | None) -> Joint:
    """Pooled spectra are the better witnesses, so every pixel with structure gets their verdict."""
    answers = Answers.empty(stack.count, Status.NO_EDGE)
    code, notes, error = answers.estimate.code, [*stack.notes], None
    if learned is not None:
        readings, fit = learned.readings, learned.readings.estimate
        strength = curves.squared_norms(learned.pooled.values @ learned.amounts.noise.whitening)
        verdicts = (Status.AXIS_OFF, Status.UNEXPLAINED, Status.NO_EDGE)
        verdict = next((status for status in verdicts if status in fit.code), Status.NO_EDGE)
        code[strength > (2 * SIGNIFICANT) ** 2 * learned.pooled.noise] = verdict
        notes += [note for note in readings.notes if note in CAUSES]
        if verdict == Status.AXIS_OFF:
            mean = readings.spectra[fit.code == verdict].mean(axis=0)
            error = axis_error(options.fitting_model, Spectrum(stack.energy, mean))
    if error is not None:
        notes.append(f"the mean spectrum fits Cu with --shift {options.shift - error:.1f}")
    code[~stack.survey.valid] = Status.NO_DATA
    return Joint(stack, options, None, answers, tuple(notes), axis_error=error)


def _components(
    stack: Stack, references: References, answers: Answers, data: np.ndarray
) -> np.ndarray:
    """(spectra, states, channels), scaled to each spectrum's own amount of Cu."""
    parts = references.parts.reshape(-1, len(references.energy))
    found = np.empty((len(data), len(STATES), len(stack.energy)))
    for run, level in runs_of(answers.drift):
        moved = curves.interpolated(references.energy, parts, stack.energy - level)
        found[run] = np.tensordot(answers.amounts[run], moved.reshape(-1, *found.shape[1:]), 1)
    edges = curves.without(found.sum(axis=1), stack.backgrounds)
    scale = np.einsum("ij,ij->i", edges, data) / (curves.squared_norms(edges) + 1e-300)
    return found * (scale.clip(min=0) * (answers.estimate.code == Status.OK))[:, None, None]


def _described(
    stack: Stack, references: References, answers: Answers, average: int | None
) -> list[str]:
    is_ok = answers.estimate.code == Status.OK
    kind = "the standards" if references.are_standards else "references learned from the data"
    notes = [f"fitted to {kind}: {'; '.join(references.names)}"]
    if is_ok.sum() > 1 and (span := float(np.ptp(answers.drift[is_ok]))) >= 0.05:
        notes.append(f"energy drift over {span:.2f} eV corrected")
    if average is not None and average > 1:
        box = " × ".join([str(average)] * (1 + (stack.shape[0] > 1)))
        notes.append(f"averaged over {box} pixels")
    elif is_ok.any() and (typical := float(np.median(answers.averaged[is_ok]))) >= 1.5:
        notes.append(f"averaged with neighbours that agree within noise, typically {typical:.0f}")
    elif stack.count > 1:
        notes.append("few or no spectra averaged" if average is None else "not averaged")
    if alone := int((answers.fitted_alone & is_ok).sum()):
        notes.append(f"fitted alone, as the references do not explain them: {alone}")
    return notes
