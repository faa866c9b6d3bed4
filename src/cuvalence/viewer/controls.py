"""The settings that the page can change. Each change asks for a new fit at once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bokeh.layouts import column, row
from bokeh.models import Select, TextInput, Widget

from cuvalence.analysis.numerals import number
from cuvalence.core.elements import parse_elements
from cuvalence.core.errors import InputError
from cuvalence.viewer import parts
from cuvalence.viewer.choosers import UNSET, Reading, Standards
from cuvalence.viewer.contents import Map, Request, Spectra
from cuvalence.viewer.workspace import Workspace

AVERAGES = (1, 3, 5, 7, 9, 15)  # pixels


class Controls:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shown: Request | None = None
        self._elements = TextInput(placeholder="any", width=120)
        self._shift = TextInput(width=64)
        self._calibrated = parts.checkbox("Axis is calibrated")
        self._series = parts.checkbox("Fit as one series")
        self._average = Select(width=110)
        self._averaging = parts.labelled("Average", self._average, "average")
        self._standards, self._reading = Standards(workspace), Reading(workspace)

        self._on(
            self._elements, "value", lambda v: self._options(elements=parse_elements(v or None))
        )
        self._on(self._shift, "value", lambda v: self._options(shift=_electronvolts(v)))
        self._on(self._calibrated, "active", lambda v: self._options(calibrated=bool(v)))
        self._on(self._series, "active", lambda v: self._settings(series=bool(v)))
        self._on(self._average, "value", self._averaged)
        common = row(
            parts.labelled("Elements", self._elements, "elements"),
            parts.labelled("Shift (eV)", self._shift, "shift"),
            self._averaging,
            self._standards.toggle,
            self._reading.toggle,
            self._calibrated,
            self._series,
        )
        self.layout = column(
            common,
            self._standards.layout,
            self._reading.layout,
            name="controls",
            css_classes=["controls"],
            sizing_mode="stretch_width",
        )
        self.layout.margin = 0

    def show(self) -> None:
        request, contents = self._workspace.request, self._workspace.contents
        self.layout.visible = bool(request.paths)
        self._averaging.visible = isinstance(contents, Map) or request.average is not None
        has_many = isinstance(contents, Spectra) and contents.count > 1
        self._series.visible = has_many or (request.settings.series and not self._averaging.visible)
        self._reading.show()
        self._standards.show()
        if request == self._shown:
            return
        self._shown, options = request, request.settings.options
        parts.show(self._elements, value=",".join(sorted(options.elements or ())))
        parts.show(self._shift, value=f"{options.shift:g}")
        parts.show(self._calibrated, active=parts.ticks(options.calibrated))
        parts.show(self._series, active=parts.ticks(request.settings.series))
        widths = sorted({*AVERAGES, request.average or 1})
        averages = [(str(n), f"{n} × {n}" if n > 1 else "none") for n in widths]
        value = str(request.average or UNSET)
        parts.show(self._average, options=[(UNSET, "automatic"), *averages], value=value)

    def _on(self, widget: Widget, attribute: str, changed: Callable[[Any], Request]) -> None:
        def ask(value: Any) -> None:
            try:
                self._workspace.ask(changed(value))
            except InputError as error:
                self._workspace.tell(error)

        parts.on_input(widget, attribute, ask)

    def _averaged(self, width: str) -> Request:
        return replace(self._workspace.request, average=int(width) if width else None)

    def _settings(self, **changes: Any) -> Request:
        request = self._workspace.request
        return replace(request, settings=replace(request.settings, **changes))

    def _options(self, **changes: Any) -> Request:
        return self._settings(options=replace(self._workspace.request.settings.options, **changes))


def _electronvolts(typed: str) -> float:
    try:
        return number(typed.strip() or "0")
    except ValueError:
        raise InputError(f"the shift is {typed!r}; give a number of eV") from None
