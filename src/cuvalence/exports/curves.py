"""Tables of curves, with a row for each energy: the fits, and the fitted references."""

import numpy as np

from cuvalence.analysis.batch import Batch
from cuvalence.core.errors import InputError
from cuvalence.core.result import Fit
from cuvalence.core.states import FRACTIONS
from cuvalence.datasets.results import References
from cuvalence.exports.table import Column, Table, rounded, significant

MAX_ROWS = 1_048_575  # with its header, the most that a spreadsheet opens


def curves_table(batch: Batch) -> Table:
    """data = background + cu0 + cu1 + cu2 + cu3 + residual, for each spectrum that was read."""
    answers = [answer for answer in batch.answers if not answer.error]
    fits = [answer.result for answer in answers if isinstance(answer.result, Fit)]
    if len(fits) < len(answers) or sum(fit.data.size for fit in fits) > MAX_ROWS:
        raise InputError(
            f"the curves would take more than {MAX_ROWS:,} rows; give fewer spectra at a time, "
            "or call `cuvalence.fit`"
        )
    if not fits:
        raise InputError("no spectrum could be read, so there are no curves")
    files: list[str] = []
    labels: list[str] = []
    for answer, fit in zip(answers, fits, strict=True):
        files += [str(answer.file)] * fit.data.size
        labels += [label for label in answer.labels for _ in fit.energy]
    parts = [fit_columns(fit) for fit in fits]
    curves = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return Table({"file": files, "spectrum": labels, **curves})


def fit_columns(fit: Fit) -> dict[str, np.ndarray]:
    """The curves of all its spectra, end to end."""
    curves = {
        "data": fit.data,
        "fit": fit.data - fit.residual,
        "background": fit.background,
        **{name: fit.components[..., state, :] for state, name in enumerate(FRACTIONS)},
        "residual": fit.residual,
    }
    shortened = significant(np.array([curve.ravel() for curve in curves.values()]))
    energy = np.tile(significant(fit.energy), fit.code.size)
    return {"energy_eV": energy, **dict(zip(curves, shortened, strict=True))}


def references_table(references: References) -> Table:
    """Each reference's state and make-up, and its curve for one Cu atom in edge steps."""
    count, channels = references.curves.shape
    shares = {"oxidation_state": references.oxidation_state}
    shares |= dict(zip(FRACTIONS, references.make_up.T, strict=True))
    columns: dict[str, Column] = {"reference": np.repeat(references.names, channels)}
    columns |= {name: np.repeat(rounded(a), channels) for name, a in shares.items()}
    columns["energy_eV"] = np.tile(significant(references.energy, 7), count)
    columns["intensity"] = significant(references.curves.ravel(), 6)
    return Table(columns)
