"""One spectrum: its answer in words, and the fit behind it."""

import numpy as np
from bokeh.layouts import column, row
from bokeh.models import (
    BasicTickFormatter,
    BoxZoomTool,
    ColumnDataSource,
    DataRange1d,
    Span,
    WheelZoomTool,
)

from cuvalence.core.result import Fit, Prediction
from cuvalence.core.states import FRACTIONS
from cuvalence.plots import palette
from cuvalence.plots.fit import FAINTEST_COMPONENT
from cuvalence.viewer import parts
from cuvalence.viewer.verdict import verdict

AXIS_ROOM = 58  # pixels; the same for both plots, so that their energies line up
CURVES = ("energy", "data", "fit", "background", "residual", *FRACTIONS)


class FitPanel:
    def __init__(self) -> None:
        self._result: Prediction | None = None
        self._verdict = parts.html(name="verdict", css_classes=["verdict"])
        self._curves = curves = ColumnDataSource({name: [] for name in CURVES}, name="curves")
        self._subtracts = parts.checkbox("Subtract background", is_ticked=True)
        parts.on_input(self._subtracts, "active", lambda _: self._draw())

        self._plot = top = parts.plot(
            name="fit",
            x_range=DataRange1d(range_padding=0.01),
            y_axis_label="Intensity",
            min_border_left=AXIS_ROOM,
        )
        top.xaxis.major_label_text_font_size = "0px"
        for name, colour in zip(FRACTIONS, palette.STATE_COLOURS, strict=True):
            top.varea("energy", "background", name, source=curves, color=colour, alpha=0.16)
            top.line("energy", name, source=curves, color=colour, width=1.6)
        top.line("energy", "background", source=curves, color=palette.GUIDE, dash="dashed")
        top.scatter("energy", "data", source=curves, size=3.5, color=palette.DATA, line_color=None)
        top.line("energy", "fit", source=curves, color=palette.INK, width=1.6)
        bottom = parts.plot(
            x_range=top.x_range,
            x_axis_label=palette.ENERGY_LABEL,
            y_axis_label="Residual",
            sizing_mode="stretch_width",
            height=94,
            min_border_left=AXIS_ROOM,
        )
        bottom.add_layout(Span(location=0, dimension="width", line_color=parts.RULE))
        bottom.line("energy", "residual", source=curves, color=palette.DATA)
        bottom.yaxis.ticker.desired_num_ticks = 3
        for plot in (top, bottom):
            wheel = WheelZoomTool(dimensions="width")
            plot.add_tools(BoxZoomTool(), wheel)
            plot.toolbar.active_scroll = wheel
            plot.yaxis.formatter = BasicTickFormatter(precision=1, power_limit_high=6)

        lines = zip(palette.STATE_COLOURS, palette.STATE_NAMES, strict=True)
        entries = [
            parts.swatch(palette.DATA, "data", "dot"),
            parts.swatch(palette.INK, "fit", "line"),
            *(parts.swatch(colour, name, "line") for colour, name in lines),
        ]
        legend = parts.html(parts.legend(entries), align="center")
        key = row(legend, self._subtracts, sizing_mode="stretch_width")
        self.layout = column(self._verdict, key, top, bottom, sizing_mode="stretch_both")

    def show(self, title: str, result: Prediction) -> None:
        self._result = result
        self._draw()
        self._verdict.text = verdict(title, result)

    def unzoom(self) -> None:
        parts.unzoom(self._plot)

    def _draw(self) -> None:
        fit = self._result
        if not isinstance(fit, Fit):
            self._curves.data = {name: [] for name in CURVES}
            return
        removed = np.nan_to_num(fit.background) if self._subtracts.active else 0.0
        background = fit.background - removed
        # A state that is absent would only draw its colour over the background's line.
        heights = np.abs(fit.components).max(axis=1, keepdims=True)
        components = np.where(heights > FAINTEST_COMPONENT * heights.max(), fit.components, np.nan)
        self._curves.data = {
            "energy": fit.energy,
            "data": fit.data - removed,
            "fit": background + fit.components.sum(axis=0),
            "background": background,
            "residual": fit.residual,
            **{name: background + part for name, part in zip(FRACTIONS, components, strict=True)},
        }
