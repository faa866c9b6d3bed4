"""From a spectrum image to maps of state, interval, fractions, signal and status."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from cuvalence.analysis.assembly import assemble
from cuvalence.analysis.axis_error import axis_error, axis_in_doubt
from cuvalence.analysis.options import Options
from cuvalence.core.elements import parse_elements
from cuvalence.core.errors import InputError
from cuvalence.core.progress import with_progress
from cuvalence.core.records import concatenated, members
from cuvalence.core.result import Estimate
from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.core.status import Status
from cuvalence.core.threads import chunks, map_in_threads
from cuvalence.datasets.results import JointFit, JointPrediction
from cuvalence.datasets.series import fit_to_references
from cuvalence.maps import denoise
from cuvalence.maps.cube import Cube, binned_cube
from cuvalence.maps.transmission import as_absorption
from cuvalence.models import FittingModel, Model, shipped_model
from cuvalence.models.features import GRID
from cuvalence.models.protocol import Request
from cuvalence.prepare import notes
from cuvalence.prepare.axis import UnusableAxis
from cuvalence.prepare.edge import Edge, extract
from cuvalence.readers.recognise import inverted

MAX_PIXELS = 4096 * 4096
MAX_WIDTH = 99
SAMPLED_PIXELS = 8000  # enough to see that a map needs no averaging
Result = TypeVar("Result")


@dataclass(frozen=True)
class Maps:
    prediction: JointPrediction
    axes: tuple[SeriesAxis, ...]
    width: int  # pixels averaged along each axis
    energy: np.ndarray
    state_spectra: np.ndarray  # the mean edge of the pixels that each state dominates
    zero_loss: np.ndarray | None  # eV
    _source: tuple[Spectrum, Options]

    def pixel_fit(self, *index: int) -> JointFit:
        """The curves behind one pixel, with the map's numbers."""
        spectrum, options = self._source
        pixel = Spectrum(spectrum.energy, np.asarray(spectrum.intensity[index]))
        return cast(JointFit, fit_to_references(pixel, None, options, with_curves=True))

    def region_fit(self, mask: np.ndarray) -> JointFit:
        """The fit of the summed pixels where `mask`, of the map's shape, is True."""
        spectrum, options = self._source
        total = Spectrum(spectrum.energy, np.asarray(spectrum.intensity)[mask].sum(axis=0))
        return cast(JointFit, fit_to_references(total, None, options, with_curves=True))


def map_spectrum(
    spectrum: Spectrum,
    elements: str | Iterable[str] | None = None,
    *,
    model: Model | None = None,
    shift: float = 0.0,
    average: int | None = None,
    calibrated: bool = False,
    standards: Any = None,
    blank: Any = None,
    progress: Callable[[str, float], None] | None = None,
) -> Maps:
    """Map a line scan or spectrum image, which may be lazy.

    Each pixel is averaged with a box of `average` pixels about it; by default, with as few as the
    noise allows. The maps keep the shape of the input.
    """
    spectrum = _squeezed(spectrum)
    shape, symbols, model = (
        spectrum.intensity.shape[:-1],
        parse_elements(elements),
        model or shipped_model(),
    )
    if not isinstance(model, FittingModel):
        raise InputError("the forest gives no fractions to map; use a fraction model")
    if len(shape) not in (1, 2) or spectrum.count < 2:
        raise InputError(
            f"holds spectra of shape {shape}, not a line or an image; use `cuvalence predict`"
        )
    if spectrum.count > MAX_PIXELS:
        raise InputError(f"more than {MAX_PIXELS:,} pixels; crop or bin it")
    if average is not None and (average % 2 == 0 or not 1 <= average <= MAX_WIDTH):
        raise InputError(
            f"cannot average over {average} pixels; give an odd number from 1 to {MAX_WIDTH}"
        )
    try:
        with binned_cube(spectrum, model.grid, shift) as raw:
            cube, converted = as_absorption(raw)
            done = [*spectrum.notes, *converted]
            arrays, width, state_spectra, tally = _answer(cube, model, symbols, average)
    except UnusableAxis as refusal:
        raise InputError(f"{refusal.status.text}: {refusal}") from None
    box = " × ".join([str(width)] * len(shape))
    done += [
        *notes.describe(cube.layout.axis, tally),
        f"averaged over {box} pixels" if width > 1 else "pixels not averaged",
    ]
    error = _axis_error(model, cube.mean) if axis_in_doubt(arrays.code) else None
    if error is not None:
        arrays.code[arrays.code == Status.UNEXPLAINED] = Status.AXIS_OFF
        done.append(f"the mean spectrum fits Cu with --shift {shift - error:.1f}")
    axes = spectrum.axes or tuple(SeriesAxis("", np.arange(size, dtype=float)) for size in shape)
    zero_loss = None if cube.zero_loss is None else cube.zero_loss.reshape(shape)
    options, unknown = Options(model, symbols, shift, calibrated), np.full(shape, np.nan)
    return Maps(
        JointPrediction(
            **members(assemble(arrays, shape, done, options.provenance, error)),
            references=None,
            drift=unknown,
            random_error=unknown,
            fractions_random_error=np.full((*shape, 4), np.nan),
            averaged=np.full(shape, width ** len(shape)),
            fitted_alone=np.ones(shape, bool),
        ),
        axes,
        width,
        GRID.centres,
        state_spectra,
        zero_loss,
        (spectrum, options),
    )


def _axis_error(model: FittingModel, mean: Spectrum) -> float | None:
    """On a misplaced axis, transmission has gone unrecognised, so the edge may point down."""
    return axis_error(model, mean) or axis_error(
        model, replace(mean, intensity=inverted(mean.intensity))
    )


def _squeezed(spectrum: Spectrum) -> Spectrum:
    """Without the axes of length 1 that would make it more than an image."""
    shape = spectrum.intensity.shape[:-1]
    if len(shape) <= 2:
        return spectrum
    axes = tuple(axis for axis in spectrum.axes if len(axis.values) > 1)
    intensity = spectrum.intensity[tuple(0 if size == 1 else slice(None) for size in shape)]
    return replace(
        spectrum,
        intensity=intensity,
        axes=axes,
        low_loss=spectrum.low_loss and _squeezed(spectrum.low_loss),
    )


def _answer(
    cube: Cube, model: FittingModel, elements: frozenset[str] | None, width: int | None
) -> tuple[Estimate, int, np.ndarray, notes.Tally]:
    valid, no_copper = cube.valid, np.zeros(cube.valid.shape, bool)
    if width is None:
        sample = slice(None, None, 1 + valid.size // SAMPLED_PIXELS)
        survey = _survey(cube, [sample])
        width = 1 if denoise.needs_no_averaging(survey, valid[sample]) else None
    if width != 1:
        if width or valid.size >= SAMPLED_PIXELS:  # or else the sample was the whole map
            survey = _survey(cube, cube.bands())
        sound = valid & ~denoise.faulty(survey)
        width = width or denoise.choose_width(survey, valid, sound)
        if width > 1:
            valid = sound
            no_copper = denoise.borrowed(survey, valid, width)

    parts: list[Estimate] = []
    sums, tallies = np.zeros((3, 1 + len(GRID.centres))), [cube.tally]
    for rows in with_progress(cube.bands(), "mapping"):
        missing, masked = ~valid[rows].ravel(), no_copper[rows].ravel()

        def answer(
            edge: Edge, part: slice, missing: np.ndarray = missing, masked: np.ndarray = masked
        ) -> tuple[Estimate, np.ndarray, notes.Tally]:
            found = model.assess(edge, Request(elements)).estimate
            found.code[missing[part]] = Status.NO_DATA
            found.signal[missing[part]] = np.nan
            found.code[masked[part] & ~missing[part]] = Status.NO_EDGE
            return found, _sums_by_state(found, edge), notes.tally_backgrounds(edge, found.code)

        found, state_sums, counts = zip(
            *_each_chunk(cube, _averaged(cube, valid, rows, width), answer), strict=True
        )
        parts += found
        sums += np.sum(state_sums, axis=0)
        tallies += counts
    estimate = concatenated(parts)
    estimate = replace(estimate, signal=estimate.signal.astype(float) * cube.scale)
    with np.errstate(invalid="ignore"):
        state_spectra = sums[:, 1:] / sums[:, :1] * cube.scale
    return (
        estimate,
        width,
        state_spectra,
        notes.total(tallies),
    )


def _survey(cube: Cube, bands: list[slice]) -> denoise.Survey:
    parts = [
        part
        for rows in bands
        for part in _each_chunk(cube, cube.values[rows], lambda edge, _: denoise.survey_rows(edge))
    ]
    return denoise.Survey(*np.concatenate(parts).T.reshape(3, -1, cube.valid.shape[1]))


def _averaged(cube: Cube, valid: np.ndarray, rows: slice, width: int) -> np.ndarray:
    if width == 1:
        return cube.values[rows]
    start = max(rows.start - width // 2, 0)
    with_halo = slice(start, rows.stop + width // 2)
    parts = np.array_split(cube.values[with_halo], 4, axis=2)
    averaged = map_in_threads(lambda part: denoise.box_mean(part, valid[with_halo], width), parts)
    return np.concatenate(averaged, axis=2)[rows.start - start : rows.stop - start]


def _each_chunk(
    cube: Cube, band: np.ndarray, function: Callable[[Edge, slice], Result]
) -> list[Result]:
    pixels = band.reshape(-1, band.shape[2])

    def run(part: slice) -> Result:
        binned, kernel = np.split(pixels[part], [cube.bins], axis=1)
        return function(extract(cube.layout, binned, kernel if kernel.size else None), part)

    return map_in_threads(run, chunks(len(pixels)))


def _sums_by_state(found: Estimate, edge: Edge) -> np.ndarray:
    """For each state, the count of the pixels that it dominates, then the sum of their edges."""
    dominant = found.fractions.argmax(axis=1)
    members = ((dominant == np.arange(3)[:, None]) & (found.code == Status.OK)).astype(np.float32)
    return np.column_stack([members.sum(axis=1), members @ edge.values])
