"""The two functions that users call."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from cuvalence.analysis.inputs import as_spectrum
from cuvalence.analysis.options import Options
from cuvalence.analysis.single import fit_each, predict_each
from cuvalence.core.result import Fit, Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.models.protocol import Model
from cuvalence.storage import PathLike


def predict(
    energy: Any,
    intensity: Any = None,
    elements: str | Iterable[str] | None = None,
    *,
    model: Model | PathLike | None = None,
    low_loss: Any = None,
    shift: float = 0.0,
    calibrated: bool = False,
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
    calibrated
        Whether the energy axis, after any shift, is true to 0.3 eV (CuO at 931.2 eV).
    closest
        How many of the most similar simulated materials to name.

    A spectrum that cannot be used gets NaN and a cause in ``status``. Malformed arguments raise
    `InputError`.
    """
    options = Options.checked(model, elements, shift, calibrated, closest)
    return predict_each(_spectrum(energy, intensity, low_loss), options)


def fit(
    energy: Any,
    intensity: Any = None,
    elements: str | Iterable[str] | None = None,
    *,
    model: Model | PathLike | None = None,
    low_loss: Any = None,
    shift: float = 0.0,
    calibrated: bool = False,
    closest: int = 0,
) -> Fit:
    """As `predict`, with the curves behind each answer: data, background, components, residual."""
    options = Options.checked(model, elements, shift, calibrated, closest)
    return fit_each(_spectrum(energy, intensity, low_loss), options)


def _spectrum(energy: Any, intensity: Any, low_loss: Any) -> Spectrum:
    spectrum = as_spectrum(energy, intensity)
    return spectrum if low_loss is None else replace(spectrum, low_loss=as_spectrum(low_loss))
