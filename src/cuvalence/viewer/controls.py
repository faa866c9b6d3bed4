"""The settings that the page can change. Each change asks for a new fit at once."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from bokeh.layouts import column, row
from bokeh.models import Button, Checkbox, CustomJS, Row, Select, TextInput, Toggle, Widget

from cuvalence.core.elements import parse_elements
from cuvalence.core.errors import InputError
from cuvalence.core.states import STATES
from cuvalence.viewer import parts
from cuvalence.viewer.contents import Map, Request, Spectra
from cuvalence.viewer.workspace import Workspace

AVERAGES = (1, 3, 5, 7, 9, 15)  # pixels
READING = {
    "dataset": "Data set",
    "energy_column": "Energy",
    "signal_column": "Signal",
    "i0_column": "I0",
}
FEWEST_STANDARDS = 2
UNSET = ""


def labelled(label: str, widget: Widget, name: str) -> Row:
    """`name` becomes the widget's CSS class."""
    widget.update(css_classes=[name], margin=(2, 14, 2, 6), height=parts.CONTROL_HEIGHT)
    return row(parts.html(parts.text(label), sizing_mode=None, align="center"), widget)


class Controls:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shown: Request | None = None
        self._elements = TextInput(placeholder="any", width=120)
        self._shift = TextInput(width=64)
        self._calibrated = Checkbox(label="Axis is calibrated", align="center")
        self._series = Checkbox(label="Fit as one series", align="center")
        self._average = Select(width=110)
        self._averaging = labelled("Average", self._average, "average")
        self._reading = {key: Select(max_width=220) for key in READING}
        self._choices = {key: labelled(READING[key], self._reading[key], key) for key in READING}
        self._standards = Standards(workspace)

        self._on(
            self._elements, "value", lambda v: self._options(elements=parse_elements(v or None))
        )
        self._on(self._shift, "value", lambda v: self._options(shift=_electronvolts(v)))
        self._on(self._calibrated, "active", lambda v: self._options(calibrated=v))
        self._on(self._series, "active", lambda v: self._settings(series=v))
        self._on(self._average, "value", self._averaged)
        for key, select in self._reading.items():
            self._on(select, "value", partial(self._selection, key))
        common = row(
            labelled("Elements", self._elements, "elements"),
            labelled("Shift (eV)", self._shift, "shift"),
            self._averaging,
            self._standards.toggle,
            self._calibrated,
            self._series,
        )
        self.layout = column(
            common,
            self._standards.layout,
            row(*self._choices.values()),
            name="controls",
            css_classes=["controls"],
            sizing_mode="stretch_width",
        )
        self.layout.margin = 0

    def show(self) -> None:
        request, contents = self._workspace.request, self._workspace.contents
        self.layout.visible = bool(request.paths)
        self._averaging.visible = isinstance(contents, Map) or request.average is not None
        has_many = isinstance(contents, Spectra) and len(contents.batch.rows) > 1
        self._series.visible = has_many or (request.settings.series and not self._averaging.visible)
        self._show_choices(request)
        self._standards.show()
        if request == self._shown:
            return
        self._shown, options = request, request.settings.options
        parts.show(self._elements, value=",".join(sorted(options.elements or ())))
        parts.show(self._shift, value=f"{options.shift:g}")
        parts.show(self._calibrated, active=options.calibrated)
        parts.show(self._series, active=request.settings.series)
        widths = sorted({*AVERAGES, request.average or 1})
        averages = [(str(n), f"{n} × {n}" if n > 1 else "none") for n in widths]
        value = str(request.average or UNSET)
        parts.show(self._average, options=[(UNSET, "automatic"), *averages], value=value)

    def _show_choices(self, request: Request) -> None:
        """For a file that leaves a choice, or for which one was made."""
        offer = self._workspace.offers.get(request.paths)
        for key, select in self._reading.items():
            value = getattr(request.settings.selection, key) or UNSET
            names = () if offer is None else offer.datasets if key == "dataset" else offer.columns
            options = {UNSET: "automatic"} | {name: name for name in (*names, value) if name}
            if key == "i0_column":
                options["none"] = "none"
            self._choices[key].visible = bool(names or value)
            parts.show(select, options=list(options.items()), value=value)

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

    def _selection(self, key: str, name: str) -> Request:
        selection = self._workspace.request.settings.selection
        return self._settings(selection=replace(selection, **{key: name or None}))


class Standards:
    """A file for each whole state, and for any other state that the command line gave one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shown: object = None
        given = [state for _, state in workspace.request.settings.standards]
        self._states = sorted(given + [float(s.charge) for s in STATES if s.charge not in given])
        self._selects = [Select(width=170, value=UNSET) for _ in self._states]
        names = {float(state.charge): state.label for state in STATES}
        slots = [
            labelled(names.get(state, f"State {state:g}"), select, f"standard-{state:g}")
            for state, select in zip(self._states, self._selects, strict=True)
        ]
        for select in self._selects:
            parts.on_input(select, "value", lambda _: self._chosen())
        add = Button(label="Add files…", margin=2, height=parts.CONTROL_HEIGHT)
        add.js_on_click(CustomJS(code='chooseFiles("keep")'))
        hint = parts.html("Choose at least two.", sizing_mode=None, align="center", margin=(0, 8))
        self.layout = row(*slots, add, hint, visible=False, styles={"flex-wrap": "wrap"})
        self.toggle = Toggle(margin=(2, 10, 2, 0), height=parts.CONTROL_HEIGHT)
        self.toggle.js_link("active", self.layout, "visible")

    def show(self) -> None:
        workspace = self._workspace
        standards, files = workspace.request.settings.standards, workspace.files
        options = [(UNSET, "none"), *((str(i), workspace.label((f,))) for i, f in enumerate(files))]
        for select in self._selects:
            parts.show(select, options=options)
        self.toggle.label = f"Standards: {len(standards) or 'none'} ▾"
        if standards == self._shown:
            return
        self._shown, unplaced = standards, list(standards)
        for state, select in zip(self._states, self._selects, strict=True):
            standard = next((standard for standard in unplaced if standard[1] == state), None)
            parts.show(select, value=str(files.index(standard[0])) if standard else UNSET)
            if standard:
                unplaced.remove(standard)

    def _chosen(self) -> None:
        request, files = self._workspace.request, self._workspace.files
        slots = zip(self._selects, self._states, strict=True)
        chosen = tuple((files[int(select.value)], state) for select, state in slots if select.value)
        self._shown = standards = chosen if len(chosen) >= FEWEST_STANDARDS else ()
        if standards != request.settings.standards:
            settings = replace(request.settings, standards=standards)
            self._workspace.ask(replace(request, settings=settings))


def _electronvolts(typed: str) -> float:
    with suppress(ValueError):
        if math.isfinite(shift := float(typed.replace(",", ".").replace("−", "-").strip() or 0)):
            return shift
    raise InputError(f"the shift is {typed!r}; give a number of eV")
