"""Give the spectra that the references do not explain to the single-spectrum model."""

from dataclasses import replace

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import predict_each
from cuvalence.core.progress import with_progress
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import CAUSES, Status
from cuvalence.datasets.amounts import Leftovers
from cuvalence.datasets.answers import Answers
from cuvalence.datasets.curves import squared_norms
from cuvalence.datasets.neighbours import around
from cuvalence.datasets.stack import Stack

ROWS_AT_A_TIME = 2048


def fit_alone(
    stack: Stack, answers: Answers, options: Options, leftovers: Leftovers | None = None
) -> list[str]:
    """Replace, in place, the answers that are marked `fitted_alone`. Returns causes of refusal."""
    marked = np.flatnonzero(answers.fitted_alone)
    causes: dict[str, str] = {}
    for start in with_progress(range(0, len(marked), ROWS_AT_A_TIME), "fitting alone"):
        rows = marked[start : start + ROWS_AT_A_TIME]
        spectra, answers.averaged[rows] = alone_spectra(stack, rows, leftovers)
        own = predict_each(replace(spectra, energy=spectra.energy - options.shift), options)
        answers.overwrite(rows, own)
        answers.estimate.signal[rows] *= stack.scale
        causes |= {note: note for note in own.notes if note in CAUSES}
        if Status.AXIS_OFF in own.code:
            causes["axis"] = str(own.status[own.code == Status.AXIS_OFF][0])
    return list(causes.values())


def alone_spectra(
    stack: Stack, rows: np.ndarray, leftovers: Leftovers | None
) -> tuple[Spectrum, np.ndarray]:
    """Each averaged with any neighbours that are unexplained in the same way; and their number."""
    if leftovers is None or not leftovers.rows.size:
        return Spectrum(stack.energy, stack.spectra(rows)), np.ones(len(rows))
    neighbours, inside = around(rows, stack.shape, 1)
    own, theirs = (
        np.searchsorted(leftovers.rows, index).clip(max=len(leftovers.rows) - 1)
        for index in (rows[:, None], neighbours)
    )
    is_listed = (leftovers.rows[own] == rows[:, None]) & (leftovers.rows[theirs] == neighbours)
    # Noise alone gives 2 for each value, on average.
    gap = (
        squared_norms(leftovers.values[theirs] - leftovers.values[own]) / leftovers.values.shape[1]
    )
    is_alike = inside & ((is_listed & (gap < 4)) | (neighbours == rows[:, None]))
    count = is_alike.sum(axis=1)
    sums = np.add.reduceat(stack.spectra(neighbours[is_alike]), np.cumsum(count) - count)
    return Spectrum(stack.energy, sums / count[:, None]), count
