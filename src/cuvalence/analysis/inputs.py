"""Whatever a caller passes to `predict`, checked and turned into a `Spectrum`."""

from dataclasses import replace
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.prepare.axis import in_ev

MAX_CHANNELS = 5_000_000


def as_spectrum(data: Any, intensity: Any = None, *, lazy: bool = False) -> Spectrum:
    """Accepts energy and intensity (or a pair of them), a `Spectrum` or a HyperSpy signal.

    With `lazy`, intensities that are still on disk stay there.
    """
    is_whole = isinstance(data, Spectrum) or hasattr(data, "axes_manager")
    if is_whole and intensity is not None:
        raise InputError("a signal brings its own intensities; pass elements as `elements=...`")
    if isinstance(data, Spectrum):
        spectrum = data
    elif is_whole:
        from cuvalence.readers.microscope import scan_of_signal

        axis, signal = scan_of_signal(data).channels
        spectrum = Spectrum(axis.in_ev(), signal.values, axes=signal.axes)
    elif intensity is not None:
        spectrum = Spectrum(data, intensity)
    elif isinstance(data, tuple) and len(data) == 2:
        spectrum = Spectrum(*data)
    else:
        raise InputError("give energy and intensity, a HyperSpy signal, or what `read` returned")
    energy, values = _numbers("energy", spectrum.energy), spectrum.intensity
    is_on_disk = hasattr(values, "dtype") and not isinstance(values, np.ndarray)
    if not (lazy and is_on_disk):
        values = _numbers("intensity", values)
    if energy.ndim != 1 or values.shape[-1:] != energy.shape:
        raise InputError(
            f"energy has shape {energy.shape} and intensity {values.shape}; energy must be one "
            "list, as long as the last axis of intensity"
        )
    if len(energy) > MAX_CHANNELS:
        raise InputError(f"more than {MAX_CHANNELS:,} channels; bin the spectrum")
    return replace(spectrum, energy=in_ev(energy.astype(float)), intensity=values)


def _numbers(name: str, values: Any) -> np.ndarray:
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        return np.where(values.mask, np.nan, values)
    try:
        array = np.asarray(values)
        return (
            array
            if array.dtype.kind in "iuf"
            else array.astype(float, casting="same_kind" if array.dtype.kind == "c" else "unsafe")
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of real numbers: {error}") from error
