"""From a spectrum image to maps of state, interval, fractions, signal and status."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from cuvalence.analysis.inputs import as_spectrum
from cuvalence.analysis.options import Options
from cuvalence.analysis.prediction import as_blank, as_standards
from cuvalence.core.errors import InputError
from cuvalence.core.progress import Listener, reporting_to
from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.datasets.fits import fit_of, summed
from cuvalence.datasets.joint import Joint, analyse_stack
from cuvalence.datasets.results import JointFit, JointPrediction
from cuvalence.datasets.stack import read_stack
from cuvalence.datasets.standards import from_standards, last_energy
from cuvalence.models.protocol import Model
from cuvalence.prepare.axis import UnusableAxis

MAX_PIXELS = 4096 * 4096
MAX_WIDTH = 99


@dataclass(frozen=True)
class Maps:
    """Keeps the repaired spectra, in a scratch file if they are many, for the fits below."""

    prediction: JointPrediction
    axes: tuple[SeriesAxis, ...]
    width: int | None  # of the box that was averaged; None if neighbours that agree were
    zero_loss: np.ndarray | None  # eV
    joint: Joint = field(repr=False)

    def pixel_fit(self, *index: int) -> JointFit:
        """One pixel's own spectrum, with the map's numbers and the curves that they stand for."""
        pixel = np.ravel_multi_index(index, self.prediction.code.shape)
        return fit_of(self.joint, np.array([pixel]), ())

    def region_fit(self, mask: np.ndarray) -> JointFit:
        """The sum of the pixels where `mask` is True, fitted to the map's references."""
        return fit_of(summed(self.joint, self._flat(np.where(mask, 0, -1)), 1), np.arange(1), ())

    def region_fits(self, labels: np.ndarray) -> JointFit:
        """As `region_fit`, with a row for each label from 0 up. Pixels labelled -1 are left out."""
        count = max(int(np.max(labels)) + 1, 1)
        return fit_of(summed(self.joint, self._flat(labels), count), np.arange(count), (count,))

    def to_hyperspy(self) -> Any:
        """The maps as HyperSpy signals with the input's spatial axes, by name."""
        from cuvalence.exports.signals import result_signals

        return result_signals(self.prediction, like=self)

    def _flat(self, labels: np.ndarray) -> np.ndarray:
        if np.shape(labels) != self.prediction.code.shape:
            shapes = np.shape(labels), self.prediction.code.shape
            raise InputError(f"the regions have shape {shapes[0]}, but the map has {shapes[1]}")
        return np.ravel(labels)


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
    progress: Listener | None = None,
) -> Maps:
    """Map a line scan or spectrum image, which may be lazy. The maps keep the input's shape.

    Every pixel is fitted to references learned from the whole map, or to `standards`, and averaged
    with the neighbours that agree with it; or with a plain box of `average` pixels about it.
    `progress(stage, share)` may raise to cancel. The other arguments are those of `predict`.
    """
    options = Options.checked(model, elements, shift, calibrated)
    spectrum = _squeezed(as_spectrum(spectrum, lazy=True))
    shape = spectrum.intensity.shape[:-1]
    _check(spectrum, options, average)
    known = as_standards(standards)
    references = from_standards(known, options) if known else None
    with reporting_to(progress):
        try:
            stack = read_stack([spectrum], options, last_energy(references), as_blank(blank))
        except UnusableAxis as refusal:
            raise InputError(f"{refusal.status.text}: {refusal}") from None
        joint = analyse_stack(stack, options, references, average=average)
    return Maps(
        joint.prediction(slice(None), shape, spectrum.notes),
        spectrum.axes or tuple(SeriesAxis("", np.arange(size, dtype=float)) for size in shape),
        average,
        stack.survey.zero_loss.reshape(shape) if spectrum.low_loss else None,
        joint,
    )


def _check(spectrum: Spectrum, options: Options, average: int | None) -> None:
    shape = spectrum.intensity.shape[:-1]
    if not options.model.fits_data:
        raise InputError("the forest gives no fractions to map; use the default model")
    if len(shape) not in (1, 2) or spectrum.count < 2:
        held = "one spectrum" if spectrum.count == 1 else f"spectra of shape {shape}"
        raise InputError(f"holds {held}, not a line or an image; use `cuvalence predict`")
    if spectrum.count > MAX_PIXELS:
        raise InputError(f"more than {MAX_PIXELS:,} pixels; crop or bin it")
    is_odd = isinstance(average, Integral) and average % 2 == 1
    if average is not None and not (is_odd and 1 <= average <= MAX_WIDTH):
        raise InputError(
            f"cannot average over {average} pixels; give an odd number from 1 to {MAX_WIDTH}"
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
