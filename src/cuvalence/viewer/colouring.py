"""A map's pixels in the colours of the exported figures, with their key as HTML."""

import numpy as np

from cuvalence.core.result import Prediction
from cuvalence.core.status import Status
from cuvalence.plots import palette
from cuvalence.plots.maps import LABELS, scale_of
from cuvalence.viewer import parts
from cuvalence.viewer.contents import stride_for

COMPOSITE = "composite"
OTHERS = {
    "low": "State, lower bound",
    "high": "State, upper bound",
    "random_error": "State, random error",
    "misfit": "Misfit",
    "saturation": "Saturation",
}
CHOICES = list(({COMPOSITE: "Composite"} | LABELS | OTHERS).items())


def coloured(result: Prediction, quantity: str) -> tuple[np.ndarray, str]:
    kept = (slice(None, None, stride_for(result.code.shape)),) * 2
    code = result.code[kept]
    if quantity == COMPOSITE:
        rgb = palette.composite(result.fractions[kept], code)
        keys = list(map(parts.swatch, palette.STATE_COLOURS, palette.STATE_NAMES))
        keys.insert(3, parts.swatch(palette.mixed_colour(np.array([1, 0, 1, 0]) / 2), "0 + II"))
    else:
        values = getattr(result, quantity)[kept].astype(np.float32)
        ramp, (low, high) = scale = scale_of(quantity, values)
        rgb = palette.shaded(values, *scale)
        rgb[np.isnan(values)] = palette.rgb(palette.REFUSED)
        palette.with_refusals(rgb, code)
        gradient = f"linear-gradient(to right, {', '.join(ramp)})"
        keys = [f"<span>{low:.3g}{parts.swatch(gradient, f'{high:.3g}', 'ramp')}</span>"]
    keys.append(parts.swatch(palette.NO_COPPER, "no Cu edge"))
    if not np.isin(code, (Status.OK, Status.NO_EDGE)).all():
        keys.append(parts.swatch(palette.REFUSED, "no answer"))
    return rgb, parts.legend(keys)


def grey(values: np.ndarray) -> np.ndarray:
    """A few hot pixels should not leave the rest black."""
    known = values[np.isfinite(values)]
    low, high = np.percentile(known, (0.2, 99.8)) if known.size else (0, 1)
    return palette.shaded(values, ("#000000", "#FFFFFF"), (low, high if high > low else low + 1))
