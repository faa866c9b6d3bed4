"""Answer each spectrum on its own."""

from dataclasses import dataclass, replace

import numpy as np

from cuvalence.analysis import assembly
from cuvalence.analysis.axis_error import mark_axis_error
from cuvalence.analysis.options import Options
from cuvalence.core.records import concatenated, transformed
from cuvalence.core.result import Estimate, Fit, Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import STATES
from cuvalence.core.status import Cause, Status
from cuvalence.core.threads import chunks, map_in_threads
from cuvalence.models.protocol import Assessment
from cuvalence.prepare import notes
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.source import Source, make_source


@dataclass(frozen=True)
class _Answered:
    assessment: Assessment
    edge: np.ndarray
    data: np.ndarray | None  # on the fitted channels, if curves were asked for


def predict_each(spectrum: Spectrum, options: Options) -> Prediction:
    return _analyse(spectrum, options, with_curves=False)


def fit_each(spectrum: Spectrum, options: Options) -> Fit:
    """With a model that does not fit the data, the curves are the shipped model's."""
    result = _analyse(spectrum, options, with_curves=True)
    if isinstance(result, Fit):
        return result
    data = np.asarray(spectrum.intensity, float).reshape(spectrum.count, len(spectrum.energy))
    unfitted = np.full((len(data), len(STATES), data.shape[1]), np.nan)
    energy = spectrum.energy + options.shift
    return assembly.with_curves(result, energy, data, unfitted[:, 0], unfitted)


def _analyse(spectrum: Spectrum, options: Options, with_curves: bool) -> Prediction:
    shape, done = spectrum.intensity.shape[:-1], list(spectrum.notes)
    if options.shift:
        done.append(f"energies shifted by {options.shift:+g} eV")
    try:
        if spectrum.count == 0:
            raise UnusableAxis(Status.NO_DATA, "there are no spectra")
        source = make_source(spectrum, options.fitting_model.grid, options.shift)
        own_numbers = None if options.model.fits_data else _own_numbers(spectrum, options)
    except UnusableAxis as refusal:
        estimate = Estimate.empty(spectrum.count, refusal.status)
        return assembly.assemble(estimate, shape, [*done, str(refusal)], options.provenance)

    parts = map_in_threads(
        lambda rows: _answer(source, rows, options, with_curves), chunks(spectrum.count)
    )
    answered = concatenated([part for part, _ in parts])
    found = answered.assessment
    estimate = transformed(found.estimate, lambda a: a.astype(float) if a.dtype.kind == "f" else a)
    if own_numbers is not None:
        estimate = replace(
            own_numbers, code=estimate.code, signal=estimate.signal, closest=estimate.closest
        )
    error = mark_axis_error(spectrum, source, options, estimate.code)
    done += notes.describe(source.layout.axis, notes.total(tally for _, tally in parts))
    done += [Cause(c).text for c in np.unique(found.cause[estimate.code == Status.UNEXPLAINED])]

    def in_input_units(values: np.ndarray) -> np.ndarray:
        return values if source.scale == 1 else values.astype(float) * source.scale

    estimate = replace(estimate, signal=in_input_units(estimate.signal))
    result = assembly.assemble(estimate, shape, done, options.provenance, error)
    layout = source.layout
    edge = in_input_units(answered.edge[:, layout.covered])
    result = assembly.with_edge(result, layout.grid.centres[layout.covered], edge)
    if answered.data is None or found.background is None or found.components is None:
        return result
    data, background, components = (
        in_input_units(rows.astype(float))
        for rows in (answered.data, found.background, found.components)
    )
    return assembly.with_curves(result, layout.fitted_energy, data, background, components)


def _answer(
    source: Source, rows: slice, options: Options, with_curves: bool
) -> tuple[_Answered, notes.Tally]:
    binned, edge = source.prepared(rows)
    found = options.fitting_model.assess(edge, options.request(with_curves))
    found.estimate.code[binned.no_data] = Status.NO_DATA
    found.estimate.signal[binned.no_data] = np.nan
    data = binned.channels[:, source.layout.fitted_channels] if with_curves else None
    tallies = [notes.tally_channels(binned), notes.tally_backgrounds(edge, found.estimate.code)]
    return _Answered(found, edge.values, data), notes.total(tallies)


def _own_numbers(spectrum: Spectrum, options: Options) -> Estimate:
    """Of a model that gives no verdict, on its own grid."""
    model, request = options.model, options.request()
    source = make_source(spectrum, model.grid, options.shift)
    edges = (source.prepared(rows)[1] for rows in chunks(spectrum.count))
    return concatenated([model.assess(edge, request).estimate for edge in edges])
