"""Two rows of settings that fold away: the standards, and what to read from a file."""

from dataclasses import replace
from functools import partial

from bokeh.layouts import row
from bokeh.models import Button, CustomJS, LayoutDOM, Row, Select, Toggle

from cuvalence.core.states import STATES
from cuvalence.viewer import parts
from cuvalence.viewer.workspace import Workspace

FEWEST_STANDARDS = 2
READING = {
    "dataset": "Data set",
    "energy_column": "Energy",
    "signal_column": "Signal",
    "i0_column": "I0",
}
UNSET = ""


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
            parts.labelled(names.get(state, f"State {state:g}"), select, f"standard-{state:g}")
            for state, select in zip(self._states, self._selects, strict=True)
        ]
        for select in self._selects:
            parts.on_input(select, "value", lambda _: self._chosen())
        add = Button(label="Add files…", margin=2, height=parts.CONTROL_HEIGHT)
        add.js_on_click(CustomJS(code='chooseFiles("keep")'))
        hint = parts.html("Choose at least two.", sizing_mode=None, align="center", margin=(0, 8))
        self.toggle, self.layout = _folded(*slots, add, hint)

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


class Reading:
    """It unfolds by itself for a file that could not be used as it was read."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._unfolded_for: object = None
        self._selects = {key: Select(width=190) for key in READING}
        self._slots = {
            key: parts.labelled(READING[key], self._selects[key], key) for key in READING
        }
        for key, select in self._selects.items():
            parts.on_input(select, "value", partial(self._chosen, key))
        self.toggle, self.layout = _folded(*self._slots.values())
        self.toggle.label = "What to read ▾"

    def show(self) -> None:
        request, contents = self._workspace.request, self._workspace.contents
        offer = self._workspace.offers.get(request.paths)
        for key, select in self._selects.items():
            value = getattr(request.settings.selection, key) or UNSET
            names = () if offer is None else offer.datasets if key == "dataset" else offer.columns
            options = {UNSET: "automatic"} | {name: name for name in (*names, value) if name}
            if key == "i0_column":
                options["none"] = "none"
            self._slots[key].visible = bool(len(names) > 1 or value)
            parts.show(select, options=list(options.items()), value=value)
        self.toggle.visible = any(slot.visible for slot in self._slots.values())
        has_failed = contents is not None and contents.unusable_file is not None
        if not self.toggle.visible:
            self.toggle.active = False
        elif has_failed and request.paths != self._unfolded_for:
            self.toggle.active, self._unfolded_for = True, request.paths

    def _chosen(self, key: str, name: str) -> None:
        request = self._workspace.request
        selection = replace(request.settings.selection, **{key: name or None})
        self._workspace.ask(
            replace(request, settings=replace(request.settings, selection=selection))
        )


def _folded(*children: LayoutDOM) -> tuple[Toggle, Row]:
    layout = row(*children, visible=False, styles={"flex-wrap": "wrap"})
    toggle = Toggle(margin=(2, 8, 2, 0), height=parts.CONTROL_HEIGHT)
    toggle.on_change("active", lambda attr, old, new: layout.update(visible=new))
    return toggle, layout
