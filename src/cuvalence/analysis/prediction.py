"""From spectra to answers."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from cuvalence.analysis.axis_error import mark_axis_error
from cuvalence.analysis.inputs import as_spectrum
from cuvalence.core.elements import parse_elements
from cuvalence.core.errors import InputError
from cuvalence.core.result import FRACTIONS, NUMBERS, ForestDetails, Prediction
from cuvalence.core.status import TEXTS, Status
from cuvalence.core.threads import chunks, joined, map_in_threads
from cuvalence.models import Forest, FractionModel, Model, load_model, shipped_model
from cuvalence.prepare import notes
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.edge import Edge
from cuvalence.prepare.source import make_source
from cuvalence.storage import Arrays, PathLike


def predict(
    energy: Any,
    intensity: Any = None,
    elements: str | Iterable[str] | None = None,
    *,
    model: Model | PathLike | None = None,
    low_loss: Any = None,
    shift: float = 0.0,
    closest: int = 0,
) -> Prediction:
    """Predict the oxidation state of Cu from L2,3-edge spectra, raw or background-free.

    Parameters
    ----------
    energy
        Energies in eV or keV, in any order; or a HyperSpy signal; or what `read` returned.
    intensity
        An array of shape ``(..., channels)``.
    elements
        The elements present, such as ``"Cu,O"``. They narrow the plausible phases.
    model
        A model from `load_model`, or its path. The default is the shipped one.
    low_loss
        ``(energy, intensity)``, a signal or a `Spectrum`: one for each spectrum, or one for all.
    shift
        eV to add to the energies.
    closest
        How many of the most similar simulated materials to name.

    A spectrum that cannot be used gets NaN and a cause in ``status``. Malformed arguments raise
    `InputError`.
    """
    spectrum, symbols = as_spectrum(energy, intensity), parse_elements(elements)
    if low_loss is not None:
        spectrum = replace(spectrum, low_loss=as_spectrum(low_loss))
    if not np.isfinite(shift):
        raise InputError(f"the shift is {shift}; give a number of eV")
    chosen = model if isinstance(model, FractionModel | Forest) else load_model(model)
    judge = chosen if isinstance(chosen, FractionModel) else shipped_model()
    shape, done = spectrum.intensity.shape[:-1], list(spectrum.notes)
    if shift:
        done.append(f"energies shifted by {shift:+g} eV")
    try:
        source = make_source(spectrum, judge.grid, shift)
    except UnusableAxis as refusal:
        return refused(shape, refusal.status, [*done, str(refusal)])

    def answer(part: slice) -> tuple[Arrays, notes.Tally]:
        binned, edge = source.prepared(part)
        arrays = assess(judge, edge, binned.no_data, symbols, closest)
        return arrays, notes.total(
            [notes.tally_channels(binned), notes.tally_backgrounds(edge, arrays["code"])]
        )

    parts = chunks(spectrum.count)
    if not parts:
        return refused(shape, Status.NO_DATA, done)
    results = map_in_threads(answer, parts)
    arrays = joined([arrays for arrays, _ in results])
    arrays |= {name: arrays[name].astype(float) for name in NUMBERS}
    arrays["signal"] = arrays["signal"].astype(float) * source.scale
    tally = notes.total(counts for _, counts in results)
    if isinstance(chosen, Forest):
        fine = make_source(spectrum, chosen.grid, shift)
        estimate = joined([chosen.estimate(fine.prepared(part)[1].values) for part in parts])
        no_fractions = {name: np.full(spectrum.count, np.nan) for name in FRACTIONS}
        arrays |= estimate | no_fractions
    error = mark_axis_error(judge, spectrum, source, shift, arrays["code"])
    return assemble(
        arrays, shape, [*done, *notes.describe(source.layout.axis, tally)], error, shift
    )


def assess(
    model: FractionModel,
    edge: Edge,
    no_data: np.ndarray,
    elements: frozenset[str] | None,
    closest: int = 0,
) -> Arrays:
    arrays = model.assess(edge, elements)
    arrays["code"][no_data] = Status.NO_DATA
    arrays["signal"] = np.where(no_data, np.nan, edge.signal)
    if closest:
        arrays["closest"] = model.closest(edge, arrays, elements, closest)
    del arrays["belief"], arrays["energy_offset"]
    return arrays


def assemble(
    arrays: Arrays, shape: tuple[int, ...], done: Sequence[str], error: float | None, shift: float
) -> Prediction:
    """Blank the numbers of refused spectra, name the causes and restore the input's shape."""
    code, texts, done = arrays.pop("code"), TEXTS.copy(), list(done)
    if error is not None:
        texts[Status.AXIS_OFF] = (
            f"energy axis is off by about {error:+.1f} eV; try --shift {shift - error:.1f}"
        )
    if (code == Status.UNEXPLAINED).any():
        done.append(
            "Pr M4,5, which mimics Cu(II), may overlap; or the dispersion is wrong, or the curve "
            "upside down (transmission)"
        )
    for name, values in arrays.items():
        if name != "signal":
            values[code != Status.OK] = "" if name == "closest" else np.nan
    shaped = {name: values.reshape(shape + values.shape[1:]) for name, values in arrays.items()}
    details = {f.name: shaped.pop(f.name) for f in fields(ForestDetails) if f.name in shaped}
    texts[np.bincount(code, minlength=len(texts)) == 0] = ""  # unused texts would widen the array
    return Prediction(
        **{name: np.asarray(shaped[name]) for name in (*NUMBERS, "signal")},
        status=texts.astype(str)[code].reshape(shape),
        code=code.reshape(shape),
        notes=tuple(done),
        closest=shaped.get("closest"),
        forest=ForestDetails(**details) if details else None,
    )


def refused(shape: tuple[int, ...], status: Status, done: Sequence[str]) -> Prediction:
    count = int(np.prod(shape))
    arrays = {name: np.full(count, np.nan) for name in (*NUMBERS, "signal")}
    return assemble(arrays | {"code": np.full(count, status, np.int8)}, shape, done, None, 0.0)
