"""A picture of the specimen in its true proportions, with a scale bar and outlines on top."""

from collections.abc import Callable

import numpy as np
from bokeh.events import Pan, PanEnd, PanStart, Tap
from bokeh.models import (
    ColumnDataSource,
    CustomJS,
    DataRange1d,
    LabelSet,
    Metric,
    PanTool,
    RadioButtonGroup,
    ScaleBar,
    WheelZoomTool,
)

from cuvalence.core.spectrum import SeriesAxis
from cuvalence.maps.regions import Line, Point, Region, pixel_size
from cuvalence.plots.palette import INK
from cuvalence.viewer import parts

TOOLS = ("Pixel", "Box", "Lasso", "Line")
BAR_LENGTHS = [step * 10.0**power for power in range(-12, 7) for step in (1, 2, 5)]


class Picture:
    """Callbacks and outlines are in pixels; the plot itself is in the specimen's units."""

    def __init__(
        self,
        name: str,
        tool: RadioButtonGroup,
        on_click: Callable[[Point], None],
        on_sketch: Callable[[np.ndarray], None],
    ) -> None:
        self._pixel = np.ones(2)  # width and height
        self._outlined: object = None
        self.takes_input = True
        self.plot = plot = parts.plot(
            name=name,
            x_range=DataRange1d(range_padding=0.01),
            y_range=DataRange1d(range_padding=0.01, flipped=True),
            match_aspect=True,
            min_border=0,
        )
        plot.axis.visible = False
        empty: dict[str, list] = {key: [] for key in ("image", "x", "y", "dw", "dh")}
        self._image = ColumnDataSource(empty, name=f"{name}-image")
        image = plot.image_rgba("image", "x", "y", "dw", "dh", source=self._image)
        plot.x_range.renderers = plot.y_range.renderers = [image]

        self._outlines = ColumnDataSource({"xs": [], "ys": [], "width": [], "halo": []})
        self._names = ColumnDataSource({"x": [], "y": [], "text": []})
        self._spot = ColumnDataSource({"x": [], "y": []})
        # A dark line on a light one shows on any colour.
        for colour, width in (("#FFFFFF", "halo"), (INK, "width")):
            plot.multi_line("xs", "ys", source=self._outlines, color=colour, line_width=width)
        for colour, thickness in (("#FFFFFF", 3.5), (INK, 1.5)):
            ring = {"size": 13, "fill_color": None, "line_color": colour, "line_width": thickness}
            plot.scatter("x", "y", source=self._spot, **ring)
        plate = {"background_fill_color": "#FFFFFF", "background_fill_alpha": 0.8}
        lettering = {"text_font_size": "11px", "text_color": INK, "y_offset": 3}
        plot.add_layout(LabelSet(source=self._names, **plate, **lettering))
        self._scale_bar = ScaleBar(
            range=plot.x_range,
            location="bottom_left",
            bar_length=0.1,
            bar_line_width=3,
            border_line_color=None,
            label_text_font_size="12px",
            label_location="above",
            margin=6,
            padding=4,
            **plate,
        )
        plot.add_layout(self._scale_bar)

        def clicked(event: Tap) -> None:
            if self.takes_input and event.x is not None and event.y is not None:
                on_click((event.x / self._pixel[0], event.y / self._pixel[1]))

        def sketched(data: dict[str, list[float]]) -> None:
            if self.takes_input:
                on_sketch(np.column_stack([data["x"], data["y"]]) / self._pixel)

        plot.on_event(Tap, clicked)
        parts.on_input(self._add_gestures(tool), "data", sketched)

    def show(self, rgb: np.ndarray, axes: tuple[SeriesAxis, ...]) -> None:
        """`rgb` may be thinned; it is stretched over the axes."""
        width, height, units = pixel_size(axes)
        self._pixel, self._outlined = np.array([width, height]), None
        rgba = np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])
        self._image.data = {
            "image": [np.ascontiguousarray(rgba).view(np.uint32)[..., 0]],
            "x": [-width / 2],
            "y": [-height / 2],
            "dw": [width * len(axes[1].values)],
            "dh": [height * len(axes[0].values)],
        }
        units = {"um": "µm"}.get(units, units)
        measure = Metric(base_unit=units, include=[units], ticks=BAR_LENGTHS)
        self._scale_bar.update(unit=units, dimensional=measure)

    @property
    def height_over_width(self) -> float:
        return float(self._image.data["dh"][0] / self._image.data["dw"][0])

    def outline(self, shapes: tuple[Region | Line, ...], chosen: object) -> None:
        if (shapes, chosen) == self._outlined:
            return
        self._outlined = shapes, chosen
        paths = [shape.outline() * self._pixel for shape in shapes]
        widths = np.array([2.2 if shape == chosen else 1.0 for shape in shapes])
        self._outlines.data = {
            "xs": [path[:, 0] for path in paths],
            "ys": [path[:, 1] for path in paths],
            "width": widths,
            "halo": widths + 2,
        }
        x, y = np.reshape([path[path[:, 1].argmin()] for path in paths], (-1, 2)).T
        self._names.data = {"x": x, "y": y, "text": [shape.name for shape in shapes]}

    def mark(self, spot: Point | None) -> None:
        x, y = (np.reshape([spot] if spot else [], (-1, 2)) * self._pixel).T
        self._spot.data = {"x": x, "y": y}

    def unzoom(self) -> None:
        parts.unzoom(self.plot)

    def _add_gestures(self, tool: RadioButtonGroup) -> ColumnDataSource:
        """Returns where each finished sketch is put."""
        plot, pan, wheel = self.plot, PanTool(), WheelZoomTool()
        plot.add_tools(pan, wheel)
        plot.toolbar.update(active_drag=pan, active_scroll=wheel)
        sketch = ColumnDataSource({"x": [], "y": []}, syncable=False)
        finished = ColumnDataSource({"x": [], "y": []})
        plot.patch("x", "y", source=sketch, fill_color="#FFFFFF", fill_alpha=0.3, line_color=INK)
        arguments = {"tool": tool, "sketch": sketch, "finished": finished}
        draw = CustomJS(args=arguments, code=parts.asset("sketch.js"))
        for event in (PanStart, Pan, PanEnd):
            plot.js_on_event(event, draw)
        only_pans_with_pixel = "pan.active = cb_obj.active == 0"
        tool.js_on_change("active", CustomJS(args={"pan": pan}, code=only_pans_with_pixel))
        return finished
