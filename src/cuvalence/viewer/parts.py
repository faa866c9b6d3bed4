"""Small pieces that every panel is built from, in one style."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

from bokeh.layouts import column, row
from bokeh.model import Model
from bokeh.models import CheckboxGroup, Column, CustomJS, Div, LayoutDOM, ResetTool, Row, Widget
from bokeh.plotting import figure

from cuvalence.core.errors import printable

CONTROL_HEIGHT = 33  # pixels
TEXT, RULE = "#3A414B", "#B9BEC6"


@cache
def asset(name: str) -> str:
    return files("cuvalence.viewer").joinpath(name).read_text("utf-8")


def text(words: object) -> str:
    """For a page: whatever a file or column is called, it stays text."""
    return escape(printable(str(words)))


def html(markup: str = "", **properties: Any) -> Div:
    defaults = {"sizing_mode": "stretch_width", "margin": 0, "disable_math": True}
    return Div(text=markup, stylesheets=[asset("parts.css")], **defaults | properties)


def swatch(colour: str, label: str, kind: str = "") -> str:
    return f'<span><i class="swatch {kind}" style="background: {colour}"></i>{text(label)}</span>'


def legend(entries: Sequence[str]) -> str:
    return f'<div class="legend">{"".join(entries)}</div>'


_is_showing = ContextVar("is_showing", default=False)


def on_input(model: Model, attribute: str, act: Callable[[Any], None]) -> None:
    """Call `act` with each new value that the user gives, and not for those that `show` sets."""

    def changed(attr: str, old: Any, new: Any) -> None:
        if not _is_showing.get():
            act(new)

    model.on_change(attribute, changed)


def show(model: Model, **properties: Any) -> None:
    """Set properties without the effect of the user's doing so."""
    token = _is_showing.set(True)
    try:
        model.update(**properties)
    finally:
        _is_showing.reset(token)


def plot(**properties: Any) -> figure:
    """A double click undoes any zoom."""
    defaults = {"sizing_mode": "stretch_both", "toolbar_location": None, "min_border": 4}
    made = figure(tools=[ResetTool()], outline_line_color=None, **defaults | properties)
    made.grid.visible = False
    for axis in made.axis:
        axis.update(
            axis_line_color=RULE,
            major_tick_line_color=RULE,
            major_tick_in=0,
            major_tick_out=4,
            minor_tick_line_color=None,
            major_label_text_color=TEXT,
            axis_label_text_color=TEXT,
            axis_label_text_font_style="normal",
            axis_label_text_font_size="12px",
        )
    reset = CustomJS(args={"plot": made}, code="plot.reset.emit()")
    made.js_on_event("doubletap", reset)
    made.js_on_change("tags", reset)
    return made


def unzoom(made: figure) -> None:
    """Only the browser can reset a plot; a change of its tags is the signal."""
    made.tags = [] if made.tags else ["reset"]


def labelled(label: str, widget: Widget, name: str) -> Row:
    """`name` becomes the widget's CSS class."""
    widget.update(css_classes=[name], margin=(2, 14, 2, 6), height=CONTROL_HEIGHT)
    return row(html(text(label), sizing_mode=None, align="center"), widget)


def checkbox(label: str, is_ticked: bool = False) -> CheckboxGroup:
    """A group of one, because the label of Bokeh's single checkbox cannot be clicked."""
    return CheckboxGroup(
        labels=[label], active=ticks(is_ticked), align="center", margin=(4, 6, 0, 6)
    )


def ticks(is_ticked: bool) -> list[int]:
    return [0] if is_ticked else []


def card(name: str, kind: str, *children: LayoutDOM) -> Column:
    """`kind` is a class of page.css."""
    return column(*children, name=name, css_classes=["card", kind], sizing_mode="stretch_both")
