"""The curves that a series or a map was fitted to."""

from cuvalence.datasets.results import References
from cuvalence.plots import lettering
from cuvalence.plots.drawing import NO_POINTS, Box, Drawing, Line, Text
from cuvalence.plots.palette import ENERGY_LABEL, mixed_colour
from cuvalence.plots.panel import Panel, limits_of
from cuvalence.plots.wording import with_subscripts

AXIS_ROOM, LOWEST_PANEL = 34.0, 60.0  # points
FIRST_ENERGY = 922.0  # eV; below it a reference is only its zero line


def draw_references(drawing: Drawing, box: Box, references: References) -> float:
    """The legend goes above the curves, so that it covers none; a long one pushes them down.

    Returns the height of the energy axis.
    """
    drawing.add(Text(box.left, box.top + 4, "Fitted references, per atom", is_bold=True))
    colours = [mixed_colour(make_up) for make_up in references.make_up]
    entries = [
        (f"{with_subscripts(name)}: state {state:z.2f}", Line(NO_POINTS, colour, 1.4))
        for name, state, colour in zip(
            references.names, references.oxidation_state, colours, strict=True
        )
    ]
    top = lettering.add_legend(drawing, box._replace(top=box.top + 11), entries) + 4
    inner = Box(
        box.left + AXIS_ROOM, top, box.width - AXIS_ROOM, max(box.bottom - top, LOWEST_PANEL)
    )
    shown = references.energy >= FIRST_ENERGY
    energy, curves = references.energy[shown], references.curves[:, shown]
    panel = Panel(drawing, inner, limits_of(energy, margin=0), limits_of(curves, 0))
    for curve, colour in zip(curves, colours, strict=True):
        panel.line(energy, curve, colour)
    panel.x_axis(ENERGY_LABEL)
    panel.y_axis("Edge steps")
    return inner.bottom
