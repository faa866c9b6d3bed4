"""One picture of a map: state, fractions, a histogram and the mean edge of each state."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from cuvalence.core.result import NUMBERS
from cuvalence.maps.mapping import Maps
from cuvalence.plots.series import draw_series
from cuvalence.plots.style import ENERGY_LABEL, STATE_COLOURS, STATE_LABEL, STATE_NAMES

STATE_MAP = LinearSegmentedColormap.from_list("state", STATE_COLOURS).with_extremes(bad="#EEEEEE")
MOST_PIXELS = 1200  # drawn along one side


def overview(maps: Maps, title: str) -> Figure:
    # Fixed positions draw in half the time of an automatic layout.
    figure, result = Figure((8.4, 4.2), dpi=130), maps.prediction
    figure.text(0.5, 0.95, title, ha="center", size=10)
    if len(maps.axes) == 2:
        _draw_image(figure, maps)
    else:
        upper, lower = (figure.add_axes((0.07, bottom, 0.52, 0.33)) for bottom in (0.57, 0.11))
        draw_series(upper, lower, maps.axes[0], {name: getattr(result, name) for name in NUMBERS})

    histogram, spectra = (figure.add_axes((0.71, bottom, 0.27, 0.31)) for bottom in (0.58, 0.11))
    counts, edges = np.histogram(result.oxidation_state, 40, (0, 2))
    histogram.bar(edges[:-1], counts, 0.05, align="edge", color=STATE_MAP(edges[:-1] / 1.95))
    histogram.set(xlabel=STATE_LABEL, ylabel="Pixels", xticks=(0, 1, 2))
    for spectrum, name, colour in zip(maps.state_spectra, STATE_NAMES, STATE_COLOURS, strict=True):
        if np.isfinite(spectrum).all():
            spectra.plot(maps.energy, spectrum, color=colour, label=f"mostly {name}")
    spectra.set(xlabel=ENERGY_LABEL, ylabel="Mean edge")
    if spectra.lines:
        spectra.legend(loc="upper right", borderpad=0)
    return figure


def _draw_image(figure: Figure, maps: Maps) -> None:
    axes, (rows, columns) = figure.add_axes((0.01, 0.04, 0.55, 0.86)), maps.axes
    state = maps.prediction.oxidation_state
    width = abs(columns.step) * len(columns.values)
    height = abs(rows.step if rows.units == columns.units else columns.step) * len(rows.values)
    strides = tuple(slice(None, None, 1 + size // MOST_PIXELS) for size in state.shape)
    image = axes.imshow(
        state[strides],
        STATE_MAP,
        vmin=0,
        vmax=2,
        extent=(0, width, height, 0),
        interpolation="nearest",
    )
    axes.set_axis_off()
    if not 0.1 < width / height < 10:
        axes.set_aspect("auto")
    bar = figure.colorbar(image, figure.add_axes((0.57, 0.15, 0.015, 0.64)), ticks=range(3))
    bar.set_ticklabels(STATE_NAMES)
    _draw_scale_bar(axes, width, height, columns.units or "pixels")


def _draw_scale_bar(axes: Any, width: float, height: float, units: str) -> None:
    decade = 10 ** np.floor(np.log10(width / 4))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= width / 4 * 1.001)
    start = 0.03 * width
    axes.plot(
        [start, start + length], [0.96 * height] * 2, color="black", lw=3, solid_capstyle="butt"
    )
    axes.text(start + length / 2, 0.94 * height, f"{length:g} {units}", ha="center", va="bottom")
