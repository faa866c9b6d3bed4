"""The two functions that users call."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, cast

import numpy as np

from cuvalence.analysis.files import read
from cuvalence.analysis.inputs import as_spectrum
from cuvalence.analysis.options import Options
from cuvalence.analysis.single import analyse_each
from cuvalence.core.errors import InputError
from cuvalence.core.result import Fit, Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import CHARGES, STANDARDS
from cuvalence.datasets.blank import without_blank
from cuvalence.datasets.series import analyse_together
from cuvalence.datasets.standards import Standard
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
    series: bool = False,
    standards: Any = None,
    blank: Any = None,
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
    series
        Whether the spectra are of one specimen, in the order of their acquisition. They are then
        fitted to references learned from them all, and the result is a `JointPrediction`.
    standards
        Your own references: three in the order Cu(0), Cu(I), Cu(II), or any number as
        ``{path: state}`` or ``[(standard, state), ...]``. Each is a path, or anything that
        ``energy`` can be. The result is a `JointPrediction`.
    blank
        The spectrum of an empty cell or support, to be subtracted; given like a standard.

    A spectrum that cannot be used gets NaN and a cause in ``status``. Malformed arguments raise
    `InputError`.
    """
    options = Options.checked(model, elements, shift, calibrated, closest)
    spectrum = without_blank(_spectrum(energy, intensity, low_loss), as_blank(blank))
    return analyse([spectrum], options, series=series, standards=as_standards(standards))[0]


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
    series: bool = False,
    standards: Any = None,
    blank: Any = None,
) -> Fit:
    """As `predict`, with the curves behind each answer: data, background, components, residual."""
    options = Options.checked(model, elements, shift, calibrated, closest)
    spectrum = without_blank(_spectrum(energy, intensity, low_loss), as_blank(blank))
    known = as_standards(standards)
    return cast(
        Fit, analyse([spectrum], options, series=series, standards=known, with_curves=True)[0]
    )


def analyse(
    spectra: Sequence[Spectrum],
    options: Options,
    *,
    series: bool = False,
    standards: Sequence[Standard] = (),
    with_curves: bool = False,
) -> Sequence[Prediction]:
    """One result for each item, in its shape; a `Fit` if `with_curves`.

    As a series, the items follow one another, and their energy axes may differ.
    """
    if not options.model.fits_data and series:
        raise InputError("the forest gives no fractions to share; leave out --model or --series")
    if not options.model.fits_data and standards:
        from cuvalence.analysis.forest_correction import analyse_with_correction

        claims = [(standard.spectrum, standard.state) for standard in standards]
        return analyse_with_correction(spectra, options, claims, with_curves)
    if series or standards:
        return analyse_together(
            spectra, options, series=series, standards=standards, with_curves=with_curves
        )
    return analyse_each(spectra, options, with_curves)


def as_standards(standards: Any) -> tuple[Standard, ...]:
    """From any of the forms that `predict` takes."""
    if standards is None:
        return ()
    items = list(standards.items()) if isinstance(standards, Mapping) else standards
    if not isinstance(items, list | tuple):
        raise InputError("give the standards as a list, or as a mapping from path to state")
    items = [(s.spectrum, s.state) if isinstance(s, Standard) else s for s in items]
    has_state = [isinstance(s, tuple | list) and len(s) == 2 and np.isscalar(s[1]) for s in items]
    if not all(has_state):
        if any(has_state) or len(items) != len(STANDARDS):
            raise InputError(
                "give three standards in the order Cu(0), Cu(I), Cu(II), or each with its state"
            )
        items = list(zip(items, range(len(STANDARDS)), strict=True))
    for _, state in items:
        if not isinstance(state, Real) or not CHARGES[0] <= float(state) <= CHARGES[-1]:
            raise InputError(f"a standard's state is {state!r}; give a number from 0 to 3")
    return tuple(Standard(_loaded(source), float(state)) for source, state in items)


def as_blank(blank: Any) -> Spectrum | None:
    return None if blank is None else _loaded(blank)


def _loaded(source: Any) -> Spectrum:
    return as_spectrum(read(source) if isinstance(source, str | os.PathLike) else source)


def _spectrum(energy: Any, intensity: Any, low_loss: Any) -> Spectrum:
    spectrum = as_spectrum(energy, intensity)
    return spectrum if low_loss is None else replace(spectrum, low_loss=as_spectrum(low_loss))
