"""The menu of exports, and the command line that repeats what is shown."""

from functools import partial

from bokeh.layouts import row
from bokeh.models import Button, CustomJS, Select

from cuvalence.viewer import parts
from cuvalence.viewer.exporting import Export
from cuvalence.viewer.workspace import Workspace

PROMPT = "Export…"


class ExportBar:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._exports: dict[str, Export] = {}
        self.menu = Select(value=PROMPT, name="export", css_classes=["export"], width=110, margin=0)
        parts.on_input(self.menu, "value", self._start)
        self.menu.js_on_change("tags", CustomJS(code="download(cb_obj.tags[0])"))
        self._command = parts.html(css_classes=["command-line"], align="center")
        self._command.styles = {"min-width": "0"}
        copy = Button(label="Copy", margin=(0, 0, 0, 8), height=26)
        code = "navigator.clipboard.writeText(command.tags[0])"
        copy.js_on_click(CustomJS(args={"command": self._command}, code=code))
        self.footer = row(self._command, copy, name="command", sizing_mode="stretch_width")
        self.footer.css_classes = ["command"]

    def offer(self, exports: list[Export]) -> None:
        def command() -> bytes:
            return f"{self._command.tags[0]}\n".encode(errors="replace")

        exports = [*exports, Export("Command line", "command.txt", command)]
        self._exports = {export.label: export for export in exports}
        self.menu.options = [PROMPT, *self._exports]

    def show_command(self, command: str) -> None:
        """A long list of files is cut short on the page, so that the options stay in sight."""
        files, dashes, options = map(parts.text, command.partition(" --"))
        halves = (f'<code class="one-line">{half}</code>' for half in (files, dashes + options))
        markup = f'<div class="command-parts">{"".join(halves)}</div>'
        self._command.update(text=markup, tags=[command])

    def _start(self, label: str) -> None:
        document = self.menu.document

        def fetch(address: str) -> None:
            document.add_next_tick_callback(partial(self.menu.update, tags=[address]))

        parts.show(self.menu, value=PROMPT)
        if export := self._exports.get(label):
            self._workspace.export(export.file_name, export.make, fetch)
