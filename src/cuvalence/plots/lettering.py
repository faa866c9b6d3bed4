"""The font, and text that is measured to fit: titles, paragraphs and legends."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import ImageFont

from cuvalence.core.errors import printable
from cuvalence.plots.drawing import SMALL_TEXT, TEXT_SIZE, Area, Box, Dots, Drawing, Line, Text
from cuvalence.plots.palette import DATA, INK

MARGIN = 8.0  # points around a picture
LEADING = 1.35  # font sizes from line to line
MEASURING_SIZE = 200  # pixels; large, so that rounding does not add up
LONGEST_TEXT = 400  # characters that are worth measuring


@cache
def font(pixels: float, is_bold: bool = False) -> ImageFont.FreeTypeFont:
    """Matplotlib's own, found without importing it, so that every format looks alike."""
    package = find_spec("matplotlib")
    assert package is not None and package.origin is not None
    name = "DejaVuSans-Bold.ttf" if is_bold else "DejaVuSans.ttf"
    path = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name
    return ImageFont.truetype(path, pixels, layout_engine=ImageFont.Layout.BASIC)


def width_of(text: str, size: float = TEXT_SIZE, is_bold: bool = False) -> float:
    return sum(_advance(character, is_bold) for character in text) * size


@cache
def _advance(character: str, is_bold: bool) -> float:
    return font(MEASURING_SIZE, is_bold).getlength(character) / MEASURING_SIZE


def shortened(text: str, width: float, size: float = TEXT_SIZE, is_bold: bool = False) -> str:
    """Without its middle if need be, since names differ most at their ends."""
    text = printable(text)
    kept, short = min(len(text), LONGEST_TEXT) // 2, text
    while kept > 1 and (len(short) > LONGEST_TEXT or width_of(short, size, is_bold) > width):
        kept -= 1
        short = f"{text[:kept]}…{text[-kept:]}"
    return short


def add_title(drawing: Drawing, title: str) -> None:
    text = shortened(title, drawing.width - 2 * MARGIN, 9, is_bold=True)
    drawing.add(Text(MARGIN, MARGIN + 4, text, 9, is_bold=True))


def add_paragraph(
    drawing: Drawing, box: Box, text: str, size: float = TEXT_SIZE, colour: str = INK
) -> float:
    """As much as fits in the box. Returns the height at which it ends."""
    lines = [""]
    for word in printable(text).split():
        word = shortened(word, box.width, size)
        if width_of(longer := f"{lines[-1]} {word}".strip(), size) <= box.width:
            lines[-1] = longer
        elif (len(lines) + 1) * LEADING * size > box.height:
            lines[-1] += "…"
            break
        else:
            lines.append(word)
    for number, line in enumerate(filter(None, lines)):
        y = box.top + (number + 0.5) * LEADING * size
        drawing.add(Text(box.left, y, line, size, colour=colour))
    return box.top + len(lines) * LEADING * size


def add_caption(drawing: Drawing, top: float, text: str) -> None:
    """Small print across the foot. The picture ends below it."""
    box = Box(MARGIN, top, drawing.width - 2 * MARGIN, 70)
    drawing.height = add_paragraph(drawing, box, text, SMALL_TEXT, DATA) + MARGIN / 2


def add_legend(
    drawing: Drawing, box: Box, entries: Sequence[tuple[str, Line | Area | Dots]]
) -> float:
    """Each name after a sample of its mark, in rows. Returns the height at which it ends."""
    x, y, sample, row = box.left, box.top + 4, 11.0, LEADING * TEXT_SIZE
    for name, mark in entries:
        name = shortened(name, box.width - sample - 3)
        if x > box.left and x + sample + 3 + width_of(name) > box.right:
            x, y = box.left, y + row
        if isinstance(mark, Area):
            swatch = Box(x, y - 3, sample, 6).corners
            drawing.add(Area(swatch, mark.colour, mark.opacity), Line(swatch, DATA, 0.3))
        elif isinstance(mark, Line):
            drawing.add(Line(np.array([(x, y), (x + sample, y)]), mark.colour, mark.width))
        else:
            drawing.add(Dots(np.array([(x + sample / 2, y)]), mark.colour, 3, mark.is_hollow))
        drawing.add(Text(x + sample + 3, y, name))
        x += sample + 3 + width_of(name) + 8
    return y + row / 2
