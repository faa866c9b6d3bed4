"""One browser tab: the panels, and which of them the workspace's contents call for."""

import time
from functools import partial

from bokeh.document import Document
from bokeh.events import ConnectionLost, MenuItemClick
from bokeh.layouts import column, row
from bokeh.models import Button, Column, CustomJS, Dropdown, Select

from cuvalence.core.result import Prediction
from cuvalence.viewer import exporting, parts, transfers
from cuvalence.viewer.contents import Contents, Map, Problem, Spectra
from cuvalence.viewer.controls import Controls
from cuvalence.viewer.fit_panel import FitPanel
from cuvalence.viewer.map_panel import MapPanel
from cuvalence.viewer.series_panel import SeriesPanel
from cuvalence.viewer.workspace import Workspace

PROGRESS_MS = 200
BRIEF = 0.3  # seconds; shorter work shows no progress
MOST_NAMED = 3  # files in a notice
WELCOME = f"""<div class="centred"><h2>Drop files here</h2>
<p>A Cu L<sub>2,3</sub> spectrum, a series or a spectrum image, from EELS or XAS.</p>
<p class="quiet">They stay on this computer. Up to {transfers.UPLOAD_LIMIT};
for more, run <code>cuvalence view FILE</code> or <code>FOLDER</code>.</p></div>"""


class Page:
    def __init__(self, workspace: Workspace, document: Document) -> None:
        self._workspace, self._document = workspace, document
        self._contents: Contents | None = None
        self._controls, self._fit = Controls(workspace), FitPanel()
        self._series = SeriesPanel(self._show_choice)
        self._map = MapPanel(workspace, self._show_choice)
        self._detail = _card("detail", "detail", self._map.profile, self._fit.layout)
        self._notice = parts.html(
            name="notice", css_classes=["notice"], sizing_mode=None, margin=None
        )
        self._cause = parts.html(css_classes=["cause"], max_width=720)
        self._problem = _card("problem", "message", self._cause)
        self._build_start()
        self._build_header()
        self._build_footer()
        for root in (
            *(self._menu, self._progress, self._export, self._controls.layout, self._notice),
            *(self._start, self._problem, self._series.layout, self._map.layout, self._detail),
            self._footer,
        ):
            document.add_root(root)
        document.title = "cuvalence"
        document.template = parts.asset("page.html")
        document.template_variables.update(
            page_css=parts.asset("page.css"),
            page_js=parts.asset("page.js"),
            max_bytes=transfers.MAX_UPLOAD_BYTES,
            max_files=transfers.MAX_UPLOAD_FILES,
            upload_limit=transfers.UPLOAD_LIMIT,
        )
        ended = CustomJS(code='document.getElementById("ended").hidden = false')
        document.js_on_event(ConnectionLost, ended)
        document.add_periodic_callback(self._show_progress, PROGRESS_MS)
        self._is_stale = False
        workspace.listeners.append(self._refresh_soon)
        document.on_session_destroyed(lambda _: workspace.listeners.remove(self._refresh_soon))
        self._refresh()

    def _build_start(self) -> None:
        choose = Button(label="Choose files…", button_type="primary")
        choose.js_on_click(CustomJS(code='chooseFiles("open")'))
        demo = Button(label="Try the demo")
        demo.on_click(lambda _: self._workspace.open_demo())
        self._start = _card(
            "start", "message", parts.html(WELCOME), row(choose, demo, align="center")
        )

    def _build_header(self) -> None:
        workspace = self._workspace
        self._menu = Select(name="menu", css_classes=["menu"], width=340, margin=0)
        parts.on_input(
            self._menu, "value", lambda i: workspace.choose([*workspace.sources][int(i)])
        )
        self._status, self._cancel = parts.html(css_classes=["status"]), Button(label="Cancel")
        self._cancel.on_click(lambda _: workspace.cancel())
        self._status.align = "center"
        self._progress = row(self._status, self._cancel, name="progress", css_classes=["progress"])
        self._export = Dropdown(label="Export", name="export", button_type="primary", margin=0)
        self._export.on_click(self._start_export)
        self._export.js_on_change("tags", CustomJS(code="download(cb_obj.tags[0])"))

    def _build_footer(self) -> None:
        self._command = parts.html(css_classes=["command-line"], align="center")
        self._command.styles = {"min-width": "0"}
        copy = Button(label="Copy", margin=(0, 0, 0, 8), height=26)
        code = "navigator.clipboard.writeText(command.tags[0])"
        copy.js_on_click(CustomJS(args={"command": self._command}, code=code))
        self._footer = row(
            self._command,
            copy,
            name="command",
            css_classes=["command"],
            sizing_mode="stretch_width",
        )

    def _refresh_soon(self) -> None:
        """Only a document's own callbacks may change it."""
        if not self._is_stale:
            self._is_stale = True
            self._document.add_next_tick_callback(self._refresh)

    def _refresh(self) -> None:
        self._is_stale = False
        workspace, before = self._workspace, self._contents
        self._contents = contents = workspace.contents
        if contents and before and contents.request.paths != before.request.paths:
            self._fit.unzoom()
            self._series.forget()
        answers = contents.batch.answers if isinstance(contents, Spectra) else ()
        has_fit = isinstance(contents, Map) or any(answer.error is None for answer in answers)
        is_series = has_fit and isinstance(contents, Spectra) and len(contents.batch.rows) > 1
        if isinstance(contents, Map):
            self._map.show(contents)
        elif isinstance(contents, Spectra) and has_fit:
            self._series.show(contents.batch, contents.request.watch)
        if has_fit and isinstance(contents, Spectra | Map):
            self._show_command(contents)
            self._show_choice()
        else:
            self._cause.text = self._without_fit()
        self._start.visible = not workspace.request.paths
        self._problem.visible = not has_fit and not self._start.visible
        self._series.layout.visible = is_series
        self._map.layout.visible = isinstance(contents, Map)
        self._map.profile.visible &= isinstance(contents, Map)
        self._detail.visible = self._footer.visible = self._export.visible = has_fit
        self._controls.show()
        self._show_menu()
        self._show_notice()
        self._show_progress()

    def _without_fit(self) -> str:
        contents, as_typed = self._contents, self._workspace.uploads.without_folder
        answers = contents.batch.answers if isinstance(contents, Spectra) else ()
        if isinstance(contents, Problem):
            heading, words = "This cannot be used", as_typed(str(contents.error))
        elif answers:
            heading = "None of these files can be used"
            words = as_typed(f"{answers[0].file}: {answers[0].error}")
        else:
            heading, words = "Waiting for the first spectrum" if contents else "Opening…", ""
        if (words and contents) and contents.request.paths in self._workspace.offers:
            heading = "Choose what to read, in the bar above"
        return f'<div class="centred"><h2>{heading}</h2><p>{parts.text(words)}</p></div>'

    def _show_choice(self) -> None:
        if chosen := self._chosen():
            self._fit.show(*chosen)
        self._export.menu = [export.label for export in self._exports(chosen)]

    def _chosen(self) -> tuple[str, Prediction] | None:
        if isinstance(self._contents, Map):
            return self._map.chosen()
        spectrum = self._series.chosen
        return f"{spectrum.file.name} {spectrum.label}".strip(), spectrum.result

    def _exports(self, chosen: tuple[str, Prediction] | None) -> list[exporting.Export]:
        contents, workspace = self._contents, self._workspace
        found = exporting.of_fit(*chosen) if chosen else []
        if isinstance(contents, Map):
            choice = workspace.shapes[contents.file], self._map.quantity, self._map.shape
            found += exporting.of_map(contents, *choice, workspace.as_typed)
        elif isinstance(contents, Spectra):
            title = workspace.label(contents.request.paths)
            found += exporting.of_spectra(contents, title, workspace.as_typed)
        command = f"{self._command.tags[0]}\n".encode(errors="replace")
        return [*found, exporting.Export("Command line", "command.txt", lambda: command)]

    def _show_command(self, contents: Spectra | Map) -> None:
        shapes = self._workspace.shapes[contents.file] if isinstance(contents, Map) else None
        command = exporting.command_for(contents, shapes, self._workspace.as_typed)
        files, gap, options = map(parts.text, command.partition(" --"))  # a long list is cut short
        halves = (
            f'<code class="one-line">{files}</code> <code class="one-line">{gap}{options}</code>'
        )
        self._command.update(text=f'<div class="command-parts">{halves}</div>', tags=[command])

    def _show_menu(self) -> None:
        workspace = self._workspace
        options = [(str(i), workspace.label(source)) for i, source in enumerate(workspace.sources)]
        paths = workspace.request.paths
        value = str([*workspace.sources].index(paths)) if paths else ""
        parts.show(self._menu, options=options, value=value, visible=bool(options))

    def _show_notice(self) -> None:
        notices, contents = (
            [self._workspace.uploads.without_folder(self._workspace.notice)],
            self._contents,
        )
        if isinstance(contents, Spectra):
            unusable = [answer.file for answer in contents.batch.answers if answer.error]
            for words, files in (
                ("Could not be used (choose one in the menu to see why)", unusable),
                ("Spectrum images are shown apart (choose one in the menu)", contents.images),
            ):
                names = ", ".join(file.name for file in files[:MOST_NAMED])
                more = f" and {len(files) - MOST_NAMED:,} more" * (len(files) > MOST_NAMED)
                notices.append(f"{words}: {names}{more}" * bool(files))
        markup = "<br>".join(parts.text(notice) for notice in notices if notice)
        self._notice.update(text=markup, visible=bool(markup))

    def _show_progress(self) -> None:
        job, contents, markup = self._workspace.busy, self._contents, ""
        is_long = job is not None and time.monotonic() - (job.busy_since or 0) > BRIEF
        if job and is_long:
            value = f'value="{job.share:.2f}"' * (0 < job.share < 1)
            markup = f"{parts.text(job.stage.capitalize())} <progress {value}></progress>"
        elif self._workspace.is_watching and isinstance(contents, Spectra):
            waiting = [f"; waiting for {file.name} to be finished" for file in contents.waiting[:1]]
            markup = f'<span class="one-line">● Watching{parts.text("".join(waiting))}</span>'
        self._status.text = f'<div class="status">{markup}</div>'
        self._cancel.visible = is_long

    def _start_export(self, event: MenuItemClick) -> None:
        for export in self._exports(self._chosen()):
            if export.label == event.item:
                self._workspace.export(export.file_name, export.make, self._fetch_soon)

    def _fetch_soon(self, address: str) -> None:
        self._document.add_next_tick_callback(partial(self._export.update, tags=[address]))


def _card(name: str, kind: str, *children: object) -> Column:
    classes = ["card", kind]
    return column(*children, name=name, css_classes=classes, sizing_mode="stretch_both")
