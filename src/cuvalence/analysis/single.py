"""Answer each spectrum on its own."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from cuvalence.analysis import assembly
from cuvalence.analysis.axis_error import mark_axis_error
from cuvalence.analysis.options import Options
from cuvalence.core.records import concatenated, rows_of, transformed
from cuvalence.core.result import Estimate, Fit, Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import STATES
from cuvalence.core.status import Cause, Status
from cuvalence.core.threads import chunks, map_in_threads
from cuvalence.models.protocol import Assessment
from cuvalence.prepare import notes
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.source import Source, make_source

PACK = 2048  # spectra; enough to share the fixed cost of refining the few that need it
SUSPECT_OFFSET = 0.6  # eV; twice what a calibrated axis may be off


@dataclass(frozen=True)
class _Part:
    """Some rows of one input."""

    number: int
    source: Source
    rows: slice


@dataclass(frozen=True)
class _Answered:
    assessment: Assessment
    edge: np.ndarray
    data: np.ndarray | None  # on the fitted channels, if curves were asked for
    tally: notes.Tally


def predict_each(spectrum: Spectrum, options: Options) -> Prediction:
    return analyse_each([spectrum], options)[0]


def fit_each(spectrum: Spectrum, options: Options) -> Fit:
    """With a model that does not fit the data, the curves are the shipped model's."""
    return cast(Fit, analyse_each([spectrum], options, with_curves=True)[0])


def analyse_each(
    spectra: Sequence[Spectrum], options: Options, with_curves: bool = False
) -> list[Prediction]:
    """One result for each input. Small inputs on one energy axis share a call of the model."""
    results: dict[int, Prediction] = {}
    sources: dict[int, Source] = {}
    for number, spectrum in enumerate(spectra):
        try:
            sources[number] = _source(spectrum, options)
        except UnusableAxis as refusal:
            results[number] = _unusable(spectrum, refusal, options, with_curves)
    packs, answers = _packs(sources), defaultdict(list)
    found = map_in_threads(lambda pack: _answer(pack, options, with_curves), packs)
    for pack, answered in zip(packs, found, strict=True):
        for part, answer in zip(pack, answered, strict=True):
            answers[part.number].append(answer)
    for number, source in sources.items():
        results[number] = _concluded(spectra[number], source, answers[number], options)
    return [results[number] for number in range(len(spectra))]


def _source(spectrum: Spectrum, options: Options) -> Source:
    if spectrum.count == 0:
        raise UnusableAxis(Status.NO_DATA, "there are no spectra")
    if not options.model.fits_data:  # it may need a longer range than the fit does
        make_source(spectrum, options.model.grid, options.shift)
    return make_source(spectrum, options.fitting_model.grid, options.shift)


def _packs(sources: dict[int, Source]) -> list[list[_Part]]:
    """Parts that can be assessed together, about PACK rows at a time."""
    packs: list[list[_Part]] = []
    open_packs: dict[Hashable, tuple[list[_Part], int]] = {}
    for number, source in sources.items():
        key = source.layout, source.low_rows is None
        for rows in (slice(n, n + PACK) for n in range(0, len(source.rows), PACK)):
            pack, size = open_packs.get(key, ([], PACK))
            if size >= PACK:
                packs.append(pack := [])
                size = 0
            pack.append(_Part(number, source, rows))
            open_packs[key] = pack, size + len(source.rows[rows])
    return packs


def _answer(pack: Sequence[_Part], options: Options, with_curves: bool) -> list[_Answered]:
    prepared = [part.source.prepared(part.rows) for part in pack]
    edges = concatenated([edge for _, edge in prepared])
    together = options.fitting_model.assess(edges, options.request(with_curves))
    answers, start = [], 0
    for binned, edge in prepared:
        rows = slice(start, start := start + len(edge.noise))
        found = rows_of(together, rows) if len(pack) > 1 else together
        found.estimate.code[binned.no_data] = Status.NO_DATA
        found.estimate.signal[binned.no_data] = np.nan
        data = binned.channels[:, edge.layout.fitted_channels] if with_curves else None
        tallies = notes.tally_channels(binned), notes.tally_backgrounds(edge, found.estimate.code)
        values = edge.values[:, edge.layout.covered]
        answers.append(_Answered(found, values, data, notes.total(tallies)))
    return answers


def _concluded(
    spectrum: Spectrum, source: Source, answers: Sequence[_Answered], options: Options
) -> Prediction:
    def in_input_units(values: np.ndarray) -> np.ndarray:
        return values if source.scale == 1 else values.astype(float) * source.scale

    answered, layout = concatenated(answers), source.layout
    found = answered.assessment
    estimate = transformed(found.estimate, lambda a: a.astype(float) if a.dtype.kind == "f" else a)
    if not options.model.fits_data:
        estimate = _with_own_numbers(estimate, spectrum, options)
    estimate = replace(estimate, signal=in_input_units(estimate.signal))
    error = mark_axis_error(spectrum, source, options, estimate.code)
    causes = set(found.cause[estimate.code == Status.UNEXPLAINED].tolist())
    done = [
        *first_notes(spectrum, options),
        *notes.describe(layout.axis, notes.total(answer.tally for answer in answers)),
        *_calibration_notes(estimate, options),
        *(Cause(cause).text for cause in sorted(causes)),
    ]
    shape = spectrum.intensity.shape[:-1]
    result = assembly.assemble(estimate, shape, done, options.provenance, error)
    result = assembly.with_edge(
        result, layout.grid.centres[layout.covered], in_input_units(answered.edge)
    )
    if answered.data is None or found.background is None or found.components is None:
        return result
    data, background, components = (
        in_input_units(rows.astype(float))
        for rows in (answered.data, found.background, found.components)
    )
    return assembly.with_curves(result, layout.fitted_energy.copy(), data, background, components)


def _calibration_notes(estimate: Estimate, options: Options) -> list[str]:
    offsets = estimate.offset[estimate.code == Status.OK]
    if not (options.calibrated and offsets.size and abs(np.median(offsets)) > SUSPECT_OFFSET):
        return []
    return [
        f"the fit finds the axis {np.median(offsets):+.1f} eV off; check it, or drop --calibrated"
    ]


def _with_own_numbers(verdict: Estimate, spectrum: Spectrum, options: Options) -> Estimate:
    """Those of a model that gives no verdict, from its own grid."""
    model, request = options.model, options.request()
    source = make_source(spectrum, model.grid, options.shift)
    edges = (source.prepared(rows)[1] for rows in chunks(spectrum.count))
    own = concatenated([model.assess(edge, request).estimate for edge in edges])
    return replace(own, code=verdict.code, signal=verdict.signal, closest=verdict.closest)


def _unusable(
    spectrum: Spectrum, refusal: UnusableAxis, options: Options, with_curves: bool
) -> Prediction:
    estimate, shape = Estimate.empty(spectrum.count, refusal.status), spectrum.intensity.shape[:-1]
    done = [*first_notes(spectrum, options), str(refusal)]
    result = assembly.assemble(estimate, shape, done, options.provenance)
    if not with_curves:
        return result
    data = np.asarray(spectrum.intensity, float).reshape(spectrum.count, len(spectrum.energy))
    unfitted = np.broadcast_to(np.nan, (len(data), len(STATES), data.shape[1]))
    energy = spectrum.energy + options.shift
    return assembly.with_curves(result, energy, data, unfitted[:, 0], unfitted)


def first_notes(spectrum: Spectrum, options: Options) -> list[str]:
    return [*spectrum.notes, *[f"energies shifted by {options.shift:+g} eV"] * bool(options.shift)]
