"""From spectra to answers."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np

from cuvalence.elements import parse_elements
from cuvalence.errors import InputError
from cuvalence.inputs import as_spectrum
from cuvalence.models import Forest, FractionModel, Model, load_model, shipped_model
from cuvalence.models.fractions import element_features, spectrum_features
from cuvalence.parallel import map_in_threads
from cuvalence.prepare import notes
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.edge import Edge
from cuvalence.prepare.source import make_source
from cuvalence.result import NUMBERS, ForestDetails, Prediction
from cuvalence.spectrum import Spectrum
from cuvalence.status import TEXTS, Status
from cuvalence.storage import Arrays, PathLike

CHUNK = 1024  # spectra; their working arrays stay in the processor's cache
TRIAL_SHIFTS = np.arange(-24.0, 25.0, 1.5)  # eV
TYPICAL_OFFSET = 0.75  # eV; midway through the offsets between laboratories
SMALLEST_AXIS_ERROR, AGREEMENT = 2.5, 1.0  # eV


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
        no_fractions = {name: np.full(spectrum.count, np.nan) for name in ("cu0", "cu1", "cu2")}
        arrays |= estimate | no_fractions
    error = mark_axis_error(judge, spectrum, shift, arrays["code"])
    return assemble(arrays, shape, [*done, *notes.describe(tally)], error, shift)


def assess(
    model: FractionModel,
    edge: Edge,
    no_data: np.ndarray,
    elements: frozenset[str] | None,
    closest: int = 0,
) -> Arrays:
    features = spectrum_features(edge)
    arrays = model.estimate(features, element_features(elements))
    arrays["code"] = np.where(no_data, np.int8(Status.NO_DATA), model.verdict(edge, features))
    arrays["signal"] = np.where(no_data, np.nan, edge.signal)
    offset = arrays.pop("energy_offset")
    if closest:
        arrays["closest"] = model.closest(edge, offset, elements, closest)
    return arrays


def chunks(count: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, count, CHUNK)]


def joined(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def axis_in_doubt(codes: np.ndarray) -> bool:
    counts = np.bincount(codes.ravel(), minlength=len(Status))
    return bool(
        counts[Status.UNEXPLAINED] >= counts[Status.OK]
        and counts[[Status.UNEXPLAINED, Status.NO_EDGE]].any()
    )


def mark_axis_error(
    model: FractionModel, spectrum: Spectrum, shift: float, codes: np.ndarray
) -> float | None:
    """How many eV too high the axis lies, marking the refused spectra that this explains."""
    if not axis_in_doubt(codes):
        return None
    turned_down = np.flatnonzero((codes == Status.UNEXPLAINED) | (codes == Status.NO_EDGE))
    rows = np.reshape(spectrum.intensity, (spectrum.count, -1))[
        turned_down[:: 1 + len(turned_down) // 256]
    ]
    total = (
        np.nan_to_num(rows.astype(float), posinf=0, neginf=0).sum(axis=0)
        if len(rows) > 1
        else rows[0]
    )
    as_prepared = shift - make_source(spectrum, model.grid, shift).layout.zero_loss
    error = mean_axis_error(model, Spectrum(spectrum.energy + as_prepared, total))
    if error is not None:
        with suppress(UnusableAxis):
            moved = make_source(spectrum, model.grid, shift - error)
            edges = (moved.prepared(part)[1] for part in chunks(spectrum.count))
            explained = (
                np.concatenate([model.verdict(e, spectrum_features(e)) for e in edges]) == Status.OK
            )
            codes[turned_down[explained[turned_down]]] = Status.AXIS_OFF
    return error


def mean_axis_error(model: FractionModel, mean: Spectrum) -> float | None:
    fits = []
    for trial in TRIAL_SHIFTS:
        try:
            _, edge = make_source(mean, model.grid, -trial).prepared()
        except UnusableAxis:
            continue
        features = spectrum_features(edge)
        if model.verdict(edge, features)[0] == Status.OK and model.belief(features)[0, 0] > 0.8:
            offset = float(model.estimate(features, element_features(None))["energy_offset"][0])
            fits.append((abs(offset - TYPICAL_OFFSET), trial + offset - TYPICAL_OFFSET))
    error = min(fits)[1] if fits else 0.0
    # A true edge fits over a range of shifts, all pointing to one place.
    agreeing = sum(abs(other - error) < AGREEMENT for _, other in fits)
    return float(error) if abs(error) >= SMALLEST_AXIS_ERROR and agreeing > 1 else None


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
            "another edge may overlap (Pr M4,5 mimics Cu(II)), or the dispersion may be wrong"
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
