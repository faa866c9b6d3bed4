"""Pictures of a map: the overview, and any one quantity."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cuvalence.core.result import Prediction
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.states import CHARGES, FRACTIONS
from cuvalence.core.status import Status
from cuvalence.maps.mapping import Maps
from cuvalence.plots import lettering, palette, wording
from cuvalence.plots.drawing import NO_POINTS, Area, Box, Drawing, Line, Pixels, Text
from cuvalence.plots.palette import STATE_COLOURS, STATE_LABEL, STATE_NAMES
from cuvalence.plots.panel import Limits, Panel, limits_of, round_ticks
from cuvalence.plots.references import draw_references
from cuvalence.plots.series import Track, track_figure

WIDTH, TOP = 504.0, 34.0  # points
MOST_PIXELS = 1024  # drawn along one side
SHAPES = (0.15, 4.0)  # height over width; a map beyond these is stretched
BESIDE_COMPOSITE = (*FRACTIONS, "oxidation_state", "misfit")
LABELS = {
    **{column: f"{name} fraction" for column, name in zip(FRACTIONS, STATE_NAMES, strict=True)},
    "oxidation_state": STATE_LABEL,
    "signal": "Edge height",
    "drift": "Drift (eV)",
    "offset": "Axis offset (eV)",
    "resolution": "Resolution (eV)",
    "averaged": "Pixels averaged",
}


class Scale(NamedTuple):
    ramp: tuple[str, ...]
    limits: Limits


def overview(maps: Maps, title: str = "") -> Drawing:
    """The composite of the fractions, beside each of them, the misfit and the references."""
    result = maps.prediction
    if len(maps.axes) == 1:
        track = Track(maps.axes[0], lambda name: getattr(result, name), True, result.references)
        return track_figure(replace(track, notes=result.notes), title)
    drawing = Drawing(WIDTH, 0)
    lettering.add_title(drawing, title)
    large = _image_box(maps, Box(8, TOP, 222, 222))
    _draw_composite(drawing, large, maps)
    small = _image_box(maps, Box(0, 0, 78, 90))
    for number, quantity in enumerate(BESIDE_COMPOSITE):
        row, column = divmod(number, 3)
        box = small._replace(left=242 + 88 * column, top=TOP + (small.height + 36) * row)
        _draw_quantity(drawing, box, maps, quantity, bar_width=78)
    top = max(large.bottom + 18, box.bottom + 26)
    _draw_key(drawing, 8, top, result)
    bottom = top + 116
    if result.references is not None:
        bottom = draw_references(drawing, Box(142, top, 222, 116), result.references)
    _draw_histogram(drawing, Box(412, top, 84, 116), result.oxidation_state)
    lettering.add_caption(drawing, bottom + 28, _caption(maps))
    return drawing


def map_figure(maps: Maps, quantity: str = "composite", title: str = "") -> Drawing:
    """`quantity` is "composite" or a field of the prediction, such as "cu1" or "misfit"."""
    if len(maps.axes) == 1:
        return overview(maps, title)
    box = _image_box(maps, Box(8, TOP, 240, 300))
    drawing = Drawing(386 if quantity == "composite" else 256, 0)
    lettering.add_title(drawing, title)
    if quantity == "composite":
        _draw_composite(drawing, box, maps)
        _draw_key(drawing, 258, TOP - 10, maps.prediction)
    else:
        _draw_quantity(drawing, box, maps, quantity, bar_width=240)
        _draw_scale_bar(drawing, box, maps.axes[1], gap=24)
    bottom = max(box.bottom + 14, 150) if quantity == "composite" else box.bottom + 32
    lettering.add_caption(drawing, bottom, _caption(maps))
    return drawing


def scale_of(quantity: str, values: np.ndarray) -> Scale:
    if quantity[:3] in FRACTIONS:
        return Scale(palette.fraction_ramp(FRACTIONS.index(quantity[:3])), (0, 1))
    if quantity in ("oxidation_state", "low", "high"):
        return Scale(palette.NEUTRAL_RAMP, (0, palette.highest_state(values)))
    known = values[np.isfinite(values)]
    usual = np.percentile(known, (0.5, 99.5)) if known.size else known
    floor = (0, 0.1) if quantity == "misfit" else ()  # a good fit should not look alarming
    return Scale(palette.NEUTRAL_RAMP, limits_of(usual, floor, margin=0))


def _true_shape(maps: Maps) -> float:
    rows, columns = maps.axes
    row_step = rows.step if rows.units == columns.units else columns.step
    return abs(row_step / columns.step) * len(rows.values) / len(columns.values)


def _image_box(maps: Maps, room: Box) -> Box:
    shape = float(np.clip(_true_shape(maps), *SHAPES))
    width = min(room.width, room.height / shape)
    return room._replace(width=width, height=width * shape)


def _caption(maps: Maps) -> str:
    shape, notes = _true_shape(maps), maps.prediction.notes
    if not SHAPES[0] <= shape <= SHAPES[1]:
        notes += ("stretched to fit: the scale bar holds only across the page",)
    rows, columns = maps.prediction.code.shape
    return f"{columns} × {rows} pixels. {wording.notes_in_words(notes)}"


def _thinned(image: np.ndarray) -> np.ndarray:
    rows, columns = (1 + (size - 1) // MOST_PIXELS for size in image.shape[:2])
    return image[::rows, ::columns]


def _draw_image(drawing: Drawing, box: Box, rgb: np.ndarray, label: str) -> None:
    drawing.add(
        Text(box.left, box.top - 6, label, is_bold=True),
        Pixels(box, rgb),
        Line(box.corners, palette.GUIDE, 0.4),
    )


def _draw_composite(drawing: Drawing, box: Box, maps: Maps) -> None:
    rgb = palette.composite(_thinned(maps.prediction.fractions), _thinned(maps.prediction.code))
    _draw_image(drawing, box, rgb, "Fractions, mixed as in the key")
    _draw_scale_bar(drawing, box, maps.axes[1])


def _draw_quantity(drawing: Drawing, box: Box, maps: Maps, quantity: str, bar_width: float) -> None:
    values = _thinned(getattr(maps.prediction, quantity)).astype(np.float32)
    scale = scale_of(quantity, values)
    rgb = palette.shaded(values, *scale)
    rgb[np.isnan(values)] = palette.rgb(palette.REFUSED)
    palette.with_refusals(rgb, _thinned(maps.prediction.code))
    _draw_image(drawing, box, rgb, LABELS.get(quantity, quantity.replace("_", " ").capitalize()))
    bar = Box(box.left + 3, box.bottom + 3, bar_width - 6, 4)
    drawing.add(Pixels(bar, palette.shaded(np.linspace(*scale.limits, 128)[None], *scale)))
    ticks = round_ticks(scale.limits, bar_width / 24)
    Panel(drawing, bar, scale.limits, (0, 1)).x_axis(ticks=ticks)


def _draw_scale_bar(drawing: Drawing, image: Box, axis: SeriesAxis, gap: float = 5) -> None:
    """Below the image, so that it hides no pixel."""
    extent = abs(axis.step) * len(axis.values)
    decade = 10 ** np.floor(np.log10(extent / 3))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= extent / 3 * 1.001)
    units = {"um": "µm", "": "pixels"}.get(axis.units, axis.units)
    bar = Box(image.left, image.bottom + gap, image.width * length / extent, 2.5)
    drawing.add(
        Area(bar.corners, palette.INK),
        Text(bar.right + 4, bar.top + 1.2, lettering.shortened(f"{length:g} {units}", 80)),
    )


def _draw_key(drawing: Drawing, left: float, top: float, result: Prediction) -> None:
    """Every mixture of three states as a triangle: Cu(I), Cu(II) and the commoner of the others."""
    amounts = np.nansum(_thinned(result.fractions), axis=(0, 1))
    corners, other = ([1, 2, 3], 0) if amounts[3] > amounts[0] else ([0, 1, 2], 3)
    up, across = np.meshgrid(np.linspace(1, 0, 132), np.linspace(0, 1, 152), indexing="ij")
    fractions = np.zeros((*up.shape, len(STATE_NAMES)), np.float32)
    fractions[..., corners] = np.stack([1 - across - up / 2, up, across - up / 2], axis=-1)
    code = np.where(
        fractions[..., corners[0]] * fractions[..., corners[2]] < 0, Status.NO_EDGE, Status.OK
    )
    box, names = Box(left + 20, top + 24, 76, 66), [STATE_NAMES[state] for state in corners]
    drawing.add(
        Text(left, top + 4, "Key", is_bold=True),
        Pixels(box, palette.composite(fractions, code)),
        Text(box.left, box.bottom + 6, names[0], align="center"),
        Text(box.left + box.width / 2, box.top - 6, names[1], align="center"),
        Text(box.right, box.bottom + 6, names[2], align="center"),
    )
    swatches = {STATE_NAMES[other]: STATE_COLOURS[other], "no Cu edge": palette.NO_COPPER}
    if ((result.code != Status.OK) & (result.code != Status.NO_EDGE)).any():
        swatches["no answer"] = palette.REFUSED
    entries = [(name, Area(NO_POINTS, colour)) for name, colour in swatches.items()]
    lettering.add_legend(drawing, Box(left, box.bottom + 17, 124, 30), entries)


def _draw_histogram(drawing: Drawing, box: Box, states: np.ndarray) -> None:
    top = palette.highest_state(_thinned(states))
    counts, edges = np.histogram(states[np.isfinite(states)].clip(0, top), 20 * top, (0, top))
    drawing.add(Text(box.left - 34, box.top + 4, "Spread of the state", is_bold=True))
    inner = box._replace(top=box.top + 16, height=box.height - 16)
    panel = Panel(drawing, inner, (-0.05, top + 0.05), (0, 1.04 * max(counts.max(), 1)))
    panel.band(np.repeat(edges, 2)[1:-1], 0, np.repeat(counts, 2), palette.DATA, opacity=1)
    panel.x_axis(STATE_LABEL, CHARGES[: top + 1])
    panel.y_axis("Pixels", round_ticks(panel.y_limits, 4, whole=True))
