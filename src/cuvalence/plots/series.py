"""State and fractions along a line scan, a time or a potential."""

from typing import Any

import numpy as np

from cuvalence.core.spectrum import SeriesAxis
from cuvalence.plots.style import DEFAULT, STATE_COLOURS, STATE_LABEL, STATE_NAMES
from cuvalence.storage import Arrays


def draw_series(state_axes: Any, fraction_axes: Any, axis: SeriesAxis, numbers: Arrays) -> None:
    x, marker = axis.values, "o" if len(axis.values) <= 60 else None
    label = (axis.name or "Spectrum") + (f" ({axis.units})" if axis.units else "")
    state_axes.fill_between(
        x, numbers["low"], numbers["high"], color=DEFAULT, alpha=0.2, lw=0, label="interval"
    )
    state_axes.plot(x, numbers["oxidation_state"], color=DEFAULT, marker=marker, label="state")
    state_axes.set(xlabel=label, ylabel=STATE_LABEL, ylim=(-0.05, 2.05))
    state_axes.legend()
    for state, (name, colour) in enumerate(zip(STATE_NAMES, STATE_COLOURS, strict=True)):
        fraction_axes.plot(x, numbers[f"cu{state}"], color=colour, marker=marker, label=name)
    fraction_axes.set(xlabel=label, ylabel="Atom fraction", ylim=(-0.03, 1.03))
    fraction_axes.legend()
    fraction_axes.set_visible(np.isfinite(numbers["cu0"]).any())
