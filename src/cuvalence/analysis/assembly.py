"""From a model's rows of numbers to a result in the input's shape."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuvalence.core.records import members, transformed
from cuvalence.core.result import Curves, Estimate, Fit, Prediction, Provenance
from cuvalence.core.status import TEXTS, Status


def assemble(
    estimate: Estimate,
    shape: tuple[int, ...],
    notes: Sequence[str],
    provenance: Provenance,
    axis_error: float | None = None,
) -> Prediction:
    """Blank the numbers of refused spectra and name the causes. `axis_error` is in eV."""
    code, texts = estimate.code, TEXTS.copy()
    refused = np.flatnonzero(code != Status.OK)
    if axis_error is not None:
        advice = provenance.options["shift"] - axis_error
        texts[Status.AXIS_OFF] = (
            f"energy axis is off by about {axis_error:+.1f} eV; try --shift {advice:.1f}"
        )
    texts[np.bincount(code, minlength=len(texts)) == 0] = ""  # unused texts would widen the array

    def blanked(values: np.ndarray) -> np.ndarray:
        if refused.size and values is not code and values is not estimate.signal:
            values = values.copy()
            values[refused] = "" if values.dtype.kind == "U" else np.nan
        return values.reshape(shape + values.shape[1:])

    return Prediction(
        **members(transformed(estimate, blanked)),
        status=texts.astype(str)[code].reshape(shape),
        provenance=provenance,
        notes=tuple(notes),
    )


def with_edge(result: Prediction, energy: np.ndarray, edge: np.ndarray) -> Prediction:
    return replace(result, edge_energy=energy, edge=edge.reshape(*result.code.shape, len(energy)))


def with_curves(
    result: Prediction,
    energy: np.ndarray,
    data: np.ndarray,
    background: np.ndarray,
    components: np.ndarray,
) -> Fit:
    """The curves have one row for each spectrum."""
    residual = data - background - components.sum(axis=1)
    curves = Curves(data=data, background=background, components=components, residual=residual)
    shaped = transformed(curves, lambda rows: rows.reshape(result.code.shape + rows.shape[1:]))
    return Fit(**members(result), **members(shaped), energy=energy)
