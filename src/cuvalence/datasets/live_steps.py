"""A map's analysis in two steps, so that scan lines can be fitted as they arrive."""

from dataclasses import dataclass

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.datasets import pooling
from cuvalence.datasets.amounts import Amounts, measure
from cuvalence.datasets.answers import Answers, answer
from cuvalence.datasets.joint import as_prediction, fit_alone
from cuvalence.datasets.matching import match, tolerance
from cuvalence.datasets.projection import Basis
from cuvalence.datasets.results import JointPrediction, References
from cuvalence.datasets.stack import read_stack
from cuvalence.prepare.axis import UnusableAxis


@dataclass(frozen=True)
class Projected:
    """One row for each spectrum, so `core.records` can join and slice it."""

    amounts: Amounts
    alone: Answers  # of the spectra that the references do not explain

    @property
    def last_drift(self) -> float:
        return float(self.amounts.drift[-1])


def project(
    spectrum: Spectrum, references: References, options: Options, drift: float | None = None
) -> Projected:
    """Fit a piece of a map, shaped (rows, columns, channels), to the references.

    The `drift` of the piece before, in eV, saves searching for this one's.
    """
    try:
        stack = read_stack([spectrum], options, references.energy[-1])
    except UnusableAxis as refusal:
        raise InputError(f"{refusal.status.text}: {refusal}") from None
    if drift is None:
        amounts = match(stack, references, is_ordered=True)[1]
    else:
        basis = Basis(stack, references.energy, references.curves)
        amounts = measure(basis, np.full(stack.count, drift), tolerance(references))
    alone = Answers.empty(stack.count, Status.NO_EDGE)
    alone.fitted_alone[:] = amounts.unexplained
    fit_alone(stack, alone, options)
    return Projected(amounts, alone)


def pooled(
    projected: Projected, shape: tuple[int, int], references: References, options: Options
) -> JointPrediction:
    """The map of these pieces, each pixel averaged with the neighbours that agree with it."""
    means = pooling.adaptively(projected.amounts, shape if shape[1] > 1 else shape[::-1])
    answers = answer(references, projected.amounts, means, means)
    rows = np.flatnonzero(answers.fitted_alone)
    answers.overwrite(rows, projected.alone.estimate, rows)
    return as_prediction(answers, shape, references, references.notes, options)
