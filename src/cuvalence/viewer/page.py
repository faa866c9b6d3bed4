"""One browser tab: the panels, and which of them the workspace's contents call for."""

from bokeh.document import Document
from bokeh.events import ClientReconnected, ConnectionLost
from bokeh.layouts import row
from bokeh.models import Button, CustomJS, Select

from cuvalence.core.result import Prediction
from cuvalence.viewer import exporting, messages, parts, transfers
from cuvalence.viewer.contents import Contents, Map, Spectra
from cuvalence.viewer.controls import Controls
from cuvalence.viewer.export_bar import ExportBar
from cuvalence.viewer.fit_panel import FitPanel
from cuvalence.viewer.map_panel import MapPanel
from cuvalence.viewer.series_panel import SeriesPanel
from cuvalence.viewer.workspace import Workspace

PROGRESS_MS = 200


class Page:
    """Each part is a root of its own, placed by page.html, so that its changes move no other."""

    def __init__(self, workspace: Workspace, document: Document) -> None:
        self._workspace, self._document = workspace, document
        self._contents: Contents | None = None
        self._is_stale = False
        self._controls, self._exports = Controls(workspace), ExportBar(workspace)
        self._fit, self._series = FitPanel(), SeriesPanel(self._show_choice)
        self._map = MapPanel(workspace, self._show_choice)
        self._detail = parts.card("detail", "detail", self._map.profile, self._fit.layout)
        self._build_header()
        self._build_messages()
        for root in (
            *(self._menu, self._progress, self._exports.menu, self._controls.layout, self._notice),
            *(self._start, self._problem, self._series.layout, self._map.layout, self._detail),
            self._exports.footer,
        ):
            document.add_root(root)
        _frame(document)
        document.add_periodic_callback(self._show_progress, PROGRESS_MS)
        workspace.listeners.append(self._refresh_soon)
        document.on_session_destroyed(lambda _: workspace.listeners.remove(self._refresh_soon))
        self._refresh()

    def _build_header(self) -> None:
        workspace = self._workspace
        self._menu = Select(name="menu", css_classes=["menu"], width=340, margin=0)
        parts.on_input(
            self._menu, "value", lambda n: workspace.choose([*workspace.sources][int(n)])
        )
        self._status = parts.html(css_classes=["status"], align="center", styles={"min-width": "0"})
        self._cancel = Button(label="Cancel", margin=(0, 0, 0, 8))
        self._cancel.on_click(workspace.cancel)
        self._progress = row(self._status, self._cancel, name="progress", css_classes=["progress"])

    def _build_messages(self) -> None:
        choose = Button(label="Choose files…", button_type="primary")
        choose.js_on_click(CustomJS(code='chooseFiles("open")'))
        demo = Button(label="Try the demo")
        demo.on_click(self._workspace.open_demo)
        buttons = row(choose, demo, align="center")
        self._start = parts.card("start", "message", parts.html(messages.WELCOME), buttons)
        self._cause = parts.html(css_classes=["cause"], max_width=760, align="center")
        self._problem = parts.card("problem", "message", self._cause)
        self._notice = parts.html(
            name="notice", css_classes=["notice"], sizing_mode=None, margin=None
        )

    def _refresh_soon(self) -> None:
        """Only a document's own callbacks may change it."""
        if not self._is_stale:
            self._is_stale = True
            self._document.add_next_tick_callback(self._refresh)

    def _refresh(self) -> None:
        workspace, before = self._workspace, self._contents
        self._contents, self._is_stale = workspace.contents, False
        if self._contents and before and self._contents.request.paths != before.request.paths:
            self._fit.unzoom()
            self._series.forget()
        has_fit = self._show_results()
        self._detail.visible = self._exports.footer.visible = self._exports.menu.visible = has_fit
        self._start.visible = not workspace.request.paths
        self._problem.visible = not has_fit and not self._start.visible
        if self._problem.visible:
            self._cause.text = messages.in_place_of_a_fit(workspace)
        self._notice.text = messages.notices(workspace)
        self._notice.visible = bool(self._notice.text)
        self._controls.show()
        self._show_menu()
        self._show_progress()

    def _show_results(self) -> bool:
        """Returns whether there are any."""
        contents, workspace, shapes = self._contents, self._workspace, None
        is_series = isinstance(contents, Spectra) and contents.has_fit and contents.count > 1
        self._series.layout.visible = is_series
        self._map.layout.visible = isinstance(contents, Map)
        self._map.profile.visible &= isinstance(contents, Map)
        if isinstance(contents, Map):
            self._map.show(contents)
            shapes = workspace.shapes[contents.grid]
        elif isinstance(contents, Spectra) and contents.has_fit:
            self._series.show(contents.batch, contents.request.watch)
        else:
            return False
        self._show_choice()
        self._exports.show_command(exporting.command_for(contents, shapes, workspace.as_typed))
        return True

    def _show_choice(self) -> None:
        contents, workspace = self._contents, self._workspace
        chosen: tuple[str, Prediction] | None
        if isinstance(contents, Map):
            chosen = self._map.chosen()
            view = workspace.shapes[contents.grid], self._map.quantity, self._map.shape
            exports = exporting.of_map(contents, *view, workspace.as_typed)
        else:
            assert isinstance(contents, Spectra)
            chosen, title = self._series.chosen(), workspace.label(contents.request.paths)
            exports = exporting.of_spectra(contents, title, workspace.as_typed)
        if chosen:
            self._fit.show(*chosen)
            exports = exporting.of_fit(*chosen) + exports
        self._exports.offer(exports)

    def _show_menu(self) -> None:
        sources, paths = [*self._workspace.sources], self._workspace.request.paths
        options = [(str(n), self._workspace.label(source)) for n, source in enumerate(sources)]
        value = str(sources.index(paths)) if paths else ""
        parts.show(self._menu, options=options, value=value, visible=bool(options))

    def _show_progress(self) -> None:
        self._status.text = messages.status(self._workspace)
        self._cancel.visible = messages.has_long_job(self._workspace)


def _frame(document: Document) -> None:
    document.title = "cuvalence"
    document.template = parts.asset("page.html")
    document.template_variables.update(
        page_css=parts.asset("page.css"),
        page_js=parts.asset("page.js"),
        max_bytes=transfers.MAX_UPLOAD_BYTES,
        max_files=transfers.MAX_UPLOAD_FILES,
        upload_limit=transfers.UPLOAD_LIMIT,
    )
    for event, is_hidden in ((ConnectionLost, "false"), (ClientReconnected, "true")):
        code = f'document.getElementById("ended").hidden = {is_hidden}'
        document.js_on_event(event, CustomJS(code=code))
