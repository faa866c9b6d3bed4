"""Fit spectra to the user's standards."""

from dataclasses import replace

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import predict_each
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.datasets import drift
from cuvalence.datasets.amounts import Amounts, measure
from cuvalence.datasets.outliers import faulty
from cuvalence.datasets.projection import Basis
from cuvalence.datasets.results import References
from cuvalence.datasets.stack import Stack
from cuvalence.datasets.standards import blurred

REACH = 4.5  # eV by which spectra may lie from the true axis, as for the default model
CLOSE_FIT = 0.08  # the misfit within which standards overrule the model's verdict
BLURS = (0.0, 0.2, 0.35, 0.5, 0.7, 0.9, 1.2, 1.5, 1.9, 2.4)  # eV FWHM
STRETCHES = 64
STANDARDS_TOLERANCE = 0.25  # of misfit; they were measured apart, and perhaps elsewhere


def match(
    stack: Stack, references: References, options: Options, is_ordered: bool
) -> tuple[References, Amounts]:
    """Standards are first blurred to the spectra's resolution, and are returned so."""
    usable = stack.survey.valid & ~(is_ordered and faulty(stack))
    middles, means = drift.stretch_means(stack, STRETCHES, usable)
    rows, reach = means.store.read(0, means.count), REACH + abs(references.offset)
    basis = Basis(stack, references.energy, references.curves)
    drifts, explained = drift.search(basis, rows, reach)
    is_clear = explained > drift.CLEAR_EDGE * means.survey.roughness
    if is_clear.any():
        best = np.argsort(-explained / (means.survey.roughness + 1e-30) * is_clear)[:4]
        references = _best_blurred(stack, references, rows[best], drifts[best])
        basis = Basis(stack, references.energy, references.curves)
    if is_ordered:
        start = drift.between(stack.count, middles[is_clear], drifts[is_clear])
    else:
        parts = (stack.store.read(row, row + 4096) for row in range(0, stack.count, 4096))
        start = np.concatenate([drift.search(basis, part, reach)[0] for part in parts])
    amounts = measure(basis, start, STANDARDS_TOLERANCE, is_ordered)
    if not is_ordered:
        # With a free shift, almost any bump fits some standard. No neighbour can vouch for it here.
        spectra = Spectrum(stack.energy, stack.spectra(np.arange(stack.count)))
        verdict = predict_each(spectra, replace(options, shift=0.0, closest=0)).code
        is_novel = (verdict == Status.UNEXPLAINED) & (amounts.misfit < CLOSE_FIT)
        amounts.unexplained[(verdict != Status.OK) & ~is_novel & amounts.valid] = True
    return references, amounts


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
