"""Results as HyperSpy signals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.result import Fit, Prediction
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.states import FRACTIONS
from cuvalence.exports.answers import result_numbers
from cuvalence.exports.images import hyperspy_axis


def result_signals(result: Prediction, like: Any = None) -> dict[str, Any]:
    """Each number as an image or profile; each curve of a `Fit` as spectra, like the input's."""
    try:
        import hyperspy.api as hs
    except ImportError as error:
        raise ImportError("to_hyperspy() needs HyperSpy: pip install hyperspy") from error
    axes = _navigation_axes(result.code.shape, like)
    provenance = result.provenance
    record = {"version": provenance.version, "model": provenance.model, "notes": result.notes}

    def signal(title: str, data: np.ndarray, axes: Sequence[SeriesAxis], signal_axes: int) -> Any:
        kind = (hs.signals.BaseSignal, hs.signals.Signal1D, hs.signals.Signal2D)
        described = [
            {**hyperspy_axis(axis), "navigate": index < len(axes) - signal_axes}
            for index, axis in enumerate(axes)
        ]
        metadata = {"General": {"title": title}, "Cuvalence": {**record, **provenance.options}}
        return kind[signal_axes](
            np.array(data, ndmin=1), axes=described or [{"size": 1}], metadata=metadata
        )

    numbers = result_numbers(result) | {"signal": result.signal, "status": result.code}
    numbers.pop("trees", None)
    signals = {name: signal(name, a, axes, min(len(axes), 2)) for name, a in numbers.items()}
    if isinstance(result, Fit):
        curves = {name: getattr(result, name) for name in ("data", "background", "residual")}
        curves |= {f"{n}_component": result.components[..., i, :] for i, n in enumerate(FRACTIONS)}
        with_energy = (*axes, SeriesAxis("Energy", result.energy, "eV"))
        signals |= {name: signal(name, a, with_energy, 1) for name, a in curves.items()}
    return signals


def _navigation_axes(shape: tuple[int, ...], like: Any) -> Sequence[SeriesAxis]:
    if hasattr(like, "axes_manager"):
        theirs = like.axes_manager.navigation_axes[::-1]  # HyperSpy lists x first
        axes = [SeriesAxis(_text(axis.name), axis.axis, _text(axis.units)) for axis in theirs]
    else:
        axes = list(getattr(like, "axes", ()))
    if axes and tuple(len(axis.values) for axis in axes) != shape:
        raise InputError("`like` has another shape than the result; give what was analysed")
    return axes or [SeriesAxis("", np.arange(size, dtype=float)) for size in shape]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""  # HyperSpy has its own mark for "undefined"
