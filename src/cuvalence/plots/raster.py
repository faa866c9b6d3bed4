"""A drawing as a PNG file, through Pillow."""

import io

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from cuvalence.plots.drawing import BASELINE, RIM, Area, Dots, Drawing, Line, Pixels, Text
from cuvalence.plots.lettering import font

DPI = 200
OVERSAMPLING = 2  # Pillow's shapes have hard edges; drawing larger and reducing smooths them
ANCHORS = {"left": "ls", "center": "ms", "right": "rs"}


def png(drawing: Drawing) -> bytes:
    scale = DPI / 72
    size = (OVERSAMPLING * round(scale * length) for length in (drawing.width, drawing.height))
    canvas = Image.new("RGB", (next(size), next(size)), "white")
    for mark in drawing.marks:
        if isinstance(mark, Pixels):
            _paste(canvas, mark, OVERSAMPLING * scale)
        elif not isinstance(mark, Text):
            _draw(canvas, mark, OVERSAMPLING * scale)
    canvas = canvas.reduce(OVERSAMPLING)
    for mark in drawing.marks:
        if isinstance(mark, Text):
            _write(canvas, mark, scale)
    file = io.BytesIO()
    canvas.save(file, "png", compress_level=1, dpi=(DPI, DPI))
    return file.getvalue()


def _draw(canvas: Image.Image, mark: Line | Area | Dots, scale: float) -> None:
    points, pen = mark.points * scale, ImageDraw.Draw(canvas, "RGBA")
    if isinstance(mark, Line):
        pen.line(points.round().ravel().tolist(), mark.colour, round(mark.width * scale))
    elif isinstance(mark, Area):
        colour = (*ImageColor.getrgb(mark.colour), round(255 * mark.opacity))
        pen.polygon(points.round().ravel().tolist(), colour)
    else:
        radius, ink = mark.diameter * scale / 2, ImageColor.getrgb(mark.colour)
        fill, outline = ("white", ink) if mark.is_hollow else (ink, None)
        for corners in np.hstack([points - radius, points + radius]).tolist():
            pen.ellipse(corners, fill, outline, round(RIM * scale))


def _paste(canvas: Image.Image, mark: Pixels, scale: float) -> None:
    box = mark.box
    left, top, right, bottom = (round(scale * x) for x in (*box[:2], box.right, box.bottom))
    image, size = Image.fromarray(mark.rgb), (max(right - left, 1), max(bottom - top, 1))
    shrinks = image.width > size[0] or image.height > size[1]
    method = Image.Resampling.BOX if shrinks else Image.Resampling.NEAREST
    canvas.paste(image.resize(size, method), (left, top))


def _write(canvas: Image.Image, mark: Text, scale: float) -> None:
    x, y, size = mark.x * scale, mark.y * scale, mark.size * scale
    face = font(size, mark.is_bold)
    if not mark.is_upright:
        place = round(x), round(y + BASELINE * size)
        ImageDraw.Draw(canvas).text(place, mark.text, mark.colour, face, ANCHORS[mark.align])
        return
    half_length, half_height = round(face.getlength(mark.text) / 2) + 2, round(size)
    stencil = Image.new("L", (2 * half_length, 2 * half_height))
    place = half_length, round(half_height + BASELINE * size)
    ImageDraw.Draw(stencil).text(place, mark.text, 255, face, "ms")
    corner = round(x) - half_height, round(y) - half_length
    canvas.paste(mark.colour, corner, stencil.transpose(Image.Transpose.ROTATE_90))
