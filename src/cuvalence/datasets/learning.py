"""Learn a data set's own references."""

from dataclasses import dataclass

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.records import rows_of
from cuvalence.datasets import curves, drift, pooling
from cuvalence.datasets.amounts import Amounts, measure
from cuvalence.datasets.identity import identify
from cuvalence.datasets.outliers import faulty
from cuvalence.datasets.phases import find_phases
from cuvalence.datasets.pooling import Pooled
from cuvalence.datasets.projection import Basis
from cuvalence.datasets.readings import Readings, axis_is_off, read_spectra
from cuvalence.datasets.results import References
from cuvalence.datasets.stack import Stack
from cuvalence.datasets.subspace import choose_examples, shared_curves

TOLERANCE = 0.05  # the misfit beyond which a spectrum is fitted alone
STRETCHES = {True: 8, False: 64}  # in an image and a line: whose offsets give a first drift
LARGE_DRIFT = 0.7  # eV; less is found without the model's help


@dataclass(frozen=True)
class Learned:
    """With no references, `readings` say why, and the amounts are of other curves."""

    references: References | None
    amounts: Amounts
    pooled: Pooled
    readings: Readings  # of the phases


def learn(stack: Stack, options: Options, is_series: bool) -> Learned | None:
    """None if no spectrum shows any structure at L3."""
    usable = stack.survey.valid & ~faulty(stack)
    examples = choose_examples(stack, usable)
    if examples is None:
        return None
    middles, stretches = _read_stretches(stack, usable, options)
    first_drift = _rough_drift(stack.count, middles, stretches)
    shapes, found = shared_curves(stack, examples, first_drift[examples.place.astype(int)])
    # A faint example that is alone in its period can take any drift.
    strength = np.bincount(examples.period, curves.squared_norms(examples.rows @ shapes.T))
    sure = np.flatnonzero((strength > 0.1 * np.quantile(strength, 0.7))[examples.period])
    sure = sure[np.argsort(examples.place[sure])]
    start = drift.between(stack.count, examples.place[sure], found[sure])
    amounts = measure(Basis(stack, stack.energy, shapes), start, TOLERANCE)
    pooled = pooling.adaptively(amounts, stack.shape)
    phases = find_phases(amounts, pooled, stack.survey.background)
    if phases is None:
        return None

    spectra = phases.amounts @ shapes + phases.background @ stack.backgrounds
    readings = read_spectra(stack.energy, spectra, options)
    if axis_is_off(stretches.estimate.code):
        return Learned(None, amounts, pooled, stretches)
    if axis_is_off(readings.estimate.code) or not readings.is_ok.any():
        return Learned(None, amounts, pooled, readings)
    ok, series = readings.is_ok, is_series and stack.shape[0] == 1
    references, corner_amounts = identify(
        stack, shapes, rows_of(phases, ok), rows_of(readings, ok), amounts, options, series
    )
    if len(corner_amounts) == len(shapes):
        to_references = np.linalg.inv(corner_amounts)
        amounts, pooled = amounts.rebased(to_references), pooled.rebased(to_references)
    else:
        basis = Basis(stack, references.energy, references.curves)
        amounts = measure(basis, amounts.drift, TOLERANCE)
        pooled = pooling.adaptively(amounts, stack.shape)
    return Learned(references, amounts, pooled, readings)


def _read_stretches(
    stack: Stack, usable: np.ndarray, options: Options
) -> tuple[np.ndarray, Readings]:
    middles, means = drift.stretch_means(stack, STRETCHES[stack.shape[0] > 1], usable)
    return middles, read_spectra(stack.energy, means.spectra(np.arange(means.count)), options)


def _rough_drift(count: int, middles: np.ndarray, readings: Readings) -> np.ndarray:
    """By the model, since a shift of a few eV looks like another state to any linear fit."""
    offsets = readings.estimate.offset[readings.is_ok]
    if len(offsets) < 2 or np.ptp(offsets) < LARGE_DRIFT:
        return np.zeros(count, np.float32)
    return drift.between(count, middles[readings.is_ok], offsets - np.median(offsets))
