"""A spectrum image: its map, its survey image, and what the user points at or draws on them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from bokeh.layouts import row
from bokeh.models import Button, PlainText, RadioButtonGroup, Select, Spinner, Title

from cuvalence.analysis.batch import per_spectrum
from cuvalence.core.result import Fit
from cuvalence.maps.regions import MAX_CORNERS, MAX_SHAPES, Line, Point, Region, Shapes
from cuvalence.viewer import colouring, parts
from cuvalence.viewer.contents import Map
from cuvalence.viewer.picture import TOOLS, Picture
from cuvalence.viewer.shape_table import ShapeTable
from cuvalence.viewer.tracks import Tracks
from cuvalence.viewer.workspace import Workspace

WIDEST_LINE = 999  # pixels of the map
PROFILE_HEIGHT = 140  # pixels of the screen
PANEL_WIDTH = 52  # percent of the window, as page.css shares it out
CAPTION: dict[str, Any] = {"text_font_size": "12px", "text_font_style": "normal", "align": "center"}


class MapPanel:
    def __init__(self, workspace: Workspace, on_choice: Callable[[], None]) -> None:
        self._workspace, self._on_choice = workspace, on_choice
        self._map: Map | None = None
        self._pixel = (0, 0)  # x, y
        self.shape: Region | Line | None = None  # if one is chosen, and not a pixel
        self._step = 0  # along a chosen line

        self._quantity = Select(options=colouring.CHOICES, value=colouring.COMPOSITE, width=170)
        self._tool = RadioButtonGroup(labels=list(TOOLS), active=0, css_classes=["tool"])
        self._width = Spinner(low=1, high=WIDEST_LINE, value=3, mode="int", width=62)
        self._quantity.css_classes, self._width.css_classes = ["quantity"], ["line-width"]
        self._delete = Button(label="Delete", disabled=True)
        self._legend = parts.html(margin=(3, 0, 0, 0), css_classes=["map-legend"])
        self._picture = Picture("picture", self._tool, self._click, self._add)
        self._survey = Picture("survey", self._tool, self._click, self._add)
        self._table = ShapeTable(self._choose, lambda old, name: self._edit(old, name=name))
        self._profile = Tracks(self._choose_step, "profile", is_stacked=False)
        parts.on_input(self._quantity, "value", lambda _: self._repaint())
        parts.on_input(self._width, "value", self._widen)
        self._delete.on_click(lambda _: self._remove())

        for widget in (self._quantity, self._tool, self._width, self._delete):
            widget.update(height=parts.CONTROL_HEIGHT, margin=(2, 6, 4, 0))
        width_label = parts.html("Line width", sizing_mode=None, align="center", margin=(0, 6))
        bar = row(self._quantity, self._tool, width_label, self._width, self._delete)
        self._row = row(
            self._picture.plot, self._survey.plot, sizing_mode="stretch_both", spacing=6
        )
        self.layout = parts.card(
            "map",
            "overview",
            bar,
            self._row,
            self._legend,
            self._table.layout,
        )
        self.profile = row(*self._profile.plots, sizing_mode="stretch_width", height=PROFILE_HEIGHT)
        self.profile.update(visible=False, margin=(0, 0, 6, 0))

    @property
    def quantity(self) -> str:
        return str(self._quantity.value)

    def chosen(self) -> tuple[str, Fit] | None:
        """A title and a fit; None while a shape is being summed."""
        assert self._map is not None
        x, y = self._pixel
        if self.shape is None:
            return f"Pixel x {x}, y {y}", self._map.maps.pixel_fit(y, x)
        if (fit := self._map.fits.get(self.shape)) is None:
            return None
        if isinstance(self.shape, Region):
            pixels = self.shape.mask(self._shapes.map_shape).sum()
            return f"{self.shape.name}: the sum of {pixels:,} pixels", fit
        axis = self.shape.distances(self._map.maps)
        title = f"{self.shape.name} at {axis.values[self._step]:.4g} {axis.units}"
        return title, per_spectrum(fit, lambda rows: rows[self._step, ...])

    def show(self, shown: Map) -> None:
        if shown is not self._map:
            before, self._map = self._map, shown
            shape = shown.maps.prediction.code.shape
            if not before or before.grid != shown.grid:
                self._pixel, self.shape = (shape[1] // 2, shape[0] // 2), None
                self._picture.unzoom()
                self._survey.unzoom()
            self._show_survey(shown)
            self._paint()
        if self.shape not in self._shapes.all:
            self.shape = None
        self._show_shapes()

    @property
    def _shapes(self) -> Shapes:
        assert self._map is not None
        return self._workspace.shapes[self._map.grid]

    @property
    def _pictures(self) -> list[Picture]:
        return [picture for picture in (self._picture, self._survey) if picture.takes_input]

    def _repaint(self) -> None:
        self._paint()
        self._on_choice()

    def _paint(self) -> None:
        assert self._map is not None
        rgb, legend = colouring.coloured(self._map.maps.prediction, self.quantity)
        self._picture.show(rgb, self._map.maps.axes)
        shown = [self._picture, self._survey] if self._map.survey else [self._picture]
        height = PANEL_WIDTH / len(shown) * max(picture.height_over_width for picture in shown)
        self._row.styles = {"max-height": f"max({height:.1f}vw + 26px, 160px)"}  # with titles
        self._legend.text = legend

    def _show_survey(self, shown: Map) -> None:
        """One that was taken on the map's own pixels can be clicked and drawn on as well."""
        survey, shape = shown.survey, shown.maps.prediction.code.shape
        self._survey.plot.visible = survey is not None
        self._survey.takes_input = survey is not None and survey.values.shape == shape
        self._picture.plot.title = Title(text="Map", **CAPTION) if survey else None
        self._survey.outline((), None)
        self._survey.mark(None)
        if survey:
            self._survey.plot.title = Title(text=PlainText(survey.name or "Survey"), **CAPTION)
            self._survey.show(colouring.grey(survey.values), survey.axes)

    def _show_shapes(self) -> None:
        assert self._map is not None
        for picture in self._pictures:
            picture.outline(self._shapes.all, self.shape)
        self._table.show(self._shapes, self._map.fits, self.shape)
        self._delete.disabled = self.shape is None
        line = self.shape if isinstance(self.shape, Line) else None
        self.profile.visible = line is not None
        if line and (fit := self._map.fits.get(line)):
            rows = np.arange(len(fit.code))
            self._profile.show(line.distances(self._map.maps), rows, lambda n: getattr(fit, n))
            self._profile.mark(self._step)
            parts.show(self._width, value=line.width)
        self._mark()

    def _mark(self) -> None:
        spot: Point | None = None if self.shape else self._pixel
        if isinstance(self.shape, Line):
            spot = tuple(self.shape.points(self._shapes.map_shape)[self._step])
        for picture in self._pictures:
            picture.mark(spot)

    def _click(self, point: Point) -> None:
        (x, y), (rows, columns) = map(round, point), self._shapes.map_shape
        if 0 <= x < columns and 0 <= y < rows:
            self._pixel = x, y
            self._choose(None)

    def _choose(self, shape: Region | Line | None) -> None:
        has_changed = shape != self.shape
        self._select(shape)
        self._on_choice()
        if shape and self._map and shape not in self._map.fits:  # its sum was cancelled
            self._workspace.draw(self._shapes)
        if has_changed:
            self._show_shapes()
        else:
            self._mark()

    def _select(self, shape: Region | Line | None) -> None:
        self.shape = shape
        if isinstance(shape, Line):
            self._step = len(shape.points(self._shapes.map_shape)) // 2

    def _choose_step(self, step: int) -> None:
        self._step = step
        self._profile.mark(step)
        self._mark()
        self._on_choice()

    def _add(self, points: np.ndarray) -> None:
        shapes, tool = self._shapes, TOOLS[self._tool.active or 0]
        if len(shapes.all) >= MAX_SHAPES:
            self._workspace.tell(f"A map holds at most {MAX_SHAPES} regions and lines.")
        elif shape := _sketched(tool, points, self._width.value or 1, shapes):
            self._select(shape)
            self._workspace.draw(shapes.holding([*shapes.all, shape]))

    def _widen(self, width: int | None) -> None:
        if isinstance(self.shape, Line) and width:
            self._edit(self.shape, width=int(width))

    def _edit(self, old: Region | Line, **changes: Any) -> None:
        self._select(new := replace(old, **changes))
        edited = (new if shape == old else shape for shape in self._shapes.all)
        self._workspace.draw(self._shapes.holding(edited))

    def _remove(self) -> None:
        kept = (shape for shape in self._shapes.all if shape != self.shape)
        self._workspace.draw(self._shapes.holding(kept))


def _sketched(tool: str, points: np.ndarray, width: int, shapes: Shapes) -> Region | Line | None:
    """A box is moved to the edges of pixels, and a line to their centres. None if it is empty."""
    last = np.array(shapes.map_shape[::-1]) - 1
    kind, taken = "Line" if tool == "Line" else "Region", {shape.name for shape in shapes.all}
    name = next(name for number in count(1) if (name := f"{kind} {number}") not in taken)
    if tool == "Line":
        start, end = map(tuple, np.rint(points[[0, -1]]).clip(0, last).tolist())
        return Line(name, start, end, width) if start != end else None
    if tool == "Box":
        points = np.ceil(points) - 0.5
    corners = points[:: 1 + len(points) // MAX_CORNERS].clip(-0.5, last + 0.5).round(2)
    region = Region(name, tuple(map(tuple, corners.tolist())))
    return region if region.mask(shapes.map_shape).any() else None
