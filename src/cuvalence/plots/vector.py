"""A drawing as a Matplotlib figure, and so as a PDF or SVG file."""

import io
import warnings
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from cuvalence.plots.drawing import BASELINE, RIM, Area, Dots, Drawing, Line, Mark, Pixels
from cuvalence.plots.style import SAVING, styled

FONTS = ["DejaVu Sans", "sans-serif"]


def vector(drawing: Drawing, kind: str) -> bytes:
    file = io.BytesIO()
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # of a file name in a script that the font lacks
        as_figure(drawing).savefig(file, format=kind, **SAVING[f".{kind}"])
    return file.getvalue()


def as_figure(drawing: Drawing) -> Figure:
    figure = Figure((drawing.width / 72, drawing.height / 72), facecolor="white")
    figure.set_layout_engine("none")
    page = figure.add_axes((0, 0, 1, 1))
    for order, mark in enumerate(drawing.marks):
        _add(page, mark, order / len(drawing.marks))
    page.set(xlim=(0, drawing.width), ylim=(drawing.height, 0), aspect="auto")
    page.set_axis_off()
    return figure


def _add(page: Any, mark: Mark, order: float) -> None:
    """`order` is below 1, and so below that of text."""
    if isinstance(mark, Line):
        page.plot(*mark.points.T, color=mark.colour, lw=mark.width, ls="-", zorder=order)
    elif isinstance(mark, Area):
        page.add_patch(Polygon(mark.points, fc=mark.colour, alpha=mark.opacity, lw=0, zorder=order))
    elif isinstance(mark, Dots):
        fill = "white" if mark.is_hollow else mark.colour
        look = {"ms": mark.diameter - RIM, "mew": RIM, "mec": mark.colour, "mfc": fill}
        page.plot(*mark.points.T, "o", zorder=order, **look)
    elif isinstance(mark, Pixels):
        extent = mark.box.left, mark.box.right, mark.box.bottom, mark.box.top
        page.imshow(mark.rgb, extent=extent, origin="upper", interpolation="none", zorder=order)
    else:
        drop = BASELINE * mark.size
        page.text(
            *((mark.x + drop, mark.y) if mark.is_upright else (mark.x, mark.y + drop)),
            mark.text,
            family=FONTS,
            size=mark.size,
            color=mark.colour,
            weight="bold" if mark.is_bold else "normal",
            ha="center" if mark.is_upright else mark.align,
            va="baseline",
            rotation=90 * mark.is_upright,
            rotation_mode="anchor",
            parse_math=False,
            usetex=False,
        )
