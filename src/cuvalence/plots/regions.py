"""Pictures of the regions and lines on a map."""

import numpy as np

from cuvalence.core.result import Fit
from cuvalence.maps.mapping import Maps
from cuvalence.maps.regions import Line, Region, Shapes
from cuvalence.plots import drawing as marks
from cuvalence.plots import lettering
from cuvalence.plots.drawing import SMALL_TEXT, Box, Drawing
from cuvalence.plots.fit import fit_figure
from cuvalence.plots.maps import map_figure
from cuvalence.plots.palette import INK
from cuvalence.plots.series import Track, track_figure

WHITE = "#FFFFFF"


def outlined_map(
    maps: Maps, shapes: Shapes, quantity: str = "composite", title: str = ""
) -> Drawing:
    drawing = map_figure(maps, quantity, title)
    box = next(mark.box for mark in drawing.marks if isinstance(mark, marks.Pixels))
    size = np.array(shapes.map_shape[::-1])
    for shape in shapes.all:
        shares = ((shape.outline() + 0.5) / size).clip(0, 1)
        points = (box.left, box.top) + shares * (box.width, box.height)
        name = lettering.shortened(shape.name, 60)
        width, (x, y) = lettering.width_of(name), points[points[:, 1].argmin()]
        plate = Box(min(x, box.right - width), max(y - 9, box.top), width, 8)
        drawing.add(
            marks.Line(points, WHITE, 1.6),
            marks.Line(points, INK),
            marks.Area(plate.corners, WHITE, 0.85),
            marks.Text(plate.left + width / 2, plate.top + 4, name, SMALL_TEXT, "center"),
        )
    return drawing


def shape_figure(maps: Maps, shape: Region | Line, fit: Fit) -> Drawing:
    """A region's fit, or a line's profile."""
    if isinstance(shape, Region):
        return fit_figure(fit, shape.name)
    notes = (f"each point is the sum across a width of {shape.width} pixels",)
    track = Track(shape.distances(maps), lambda name: getattr(fit, name), notes=notes)
    return track_figure(track, shape.name)
