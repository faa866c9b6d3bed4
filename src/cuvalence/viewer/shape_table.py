"""The table of a map's regions and lines."""

from collections.abc import Callable

from bokeh.models import (
    CellEditor,
    ColumnDataSource,
    CustomJS,
    DataTable,
    StringEditor,
    TableColumn,
)

from cuvalence.core.result import Fit
from cuvalence.core.states import STATES
from cuvalence.core.status import Status
from cuvalence.maps.regions import Line, Region, Shapes
from cuvalence.viewer import parts

WIDTHS = {"Name": 130, "Pixels": 70, "Oxidation state": 170} | {s.label: 60 for s in STATES}
ROW_HEIGHT, MOST_ROWS = 23, 4  # before it scrolls


class ShapeTable:
    def __init__(
        self,
        choose: Callable[[Region | Line], None],
        rename: Callable[[Region | Line, str], None],
    ) -> None:
        self._shapes: tuple[Region | Line, ...] = ()
        self._cells = ColumnDataSource({title: [] for title in WIDTHS}, name="shapes")
        columns = [
            TableColumn(field=t, title=t, width=WIDTHS[t], editor=CellEditor()) for t in WIDTHS
        ]
        columns[0].editor = StringEditor()
        self.layout = DataTable(
            source=self._cells,
            columns=columns,
            editable=True,
            sortable=False,
            reorderable=False,
            index_position=None,
            row_height=ROW_HEIGHT,
            sizing_mode="stretch_width",
            margin=(4, 0, 0, 0),
            visible=False,
        )

        # By itself the table is redrawn only when its number of rows changes.
        redraw = CustomJS(args={"view": self.layout.view}, code="view.change.emit()")
        self._cells.js_on_change("data", redraw)

        def selected(rows: list[int]) -> None:
            if rows and rows[0] < len(self._shapes):
                choose(self._shapes[rows[0]])

        def edited(cells: dict[str, list[str]]) -> None:
            for shape, name in zip(self._shapes, cells["Name"], strict=False):
                if name != shape.name:
                    rename(shape, name)

        parts.on_input(self._cells.selected, "indices", selected)
        parts.on_input(self._cells, "data", edited)

    def show(self, shapes: Shapes, fits: dict[Region | Line, Fit], chosen: object) -> None:
        self._shapes = shapes.all
        rows = [_cells(shape, shapes, fits.get(shape)) for shape in self._shapes]
        cells = {title: [row.get(title, "") for row in rows] for title in WIDTHS}
        if cells != self._cells.data:
            parts.show(self._cells, data=cells)
        indices = [number for number, shape in enumerate(self._shapes) if shape == chosen]
        parts.show(self._cells.selected, indices=indices)
        height = ROW_HEIGHT * (1 + min(len(rows), MOST_ROWS)) + 6
        self.layout.update(visible=bool(rows), height=height)


def _cells(shape: Region | Line, shapes: Shapes, fit: Fit | None) -> dict[str, str]:
    if isinstance(shape, Line):
        size = f"{len(shape.points(shapes.map_shape))} × {shape.width}"
        return {"Name": shape.name, "Pixels": size, "Oxidation state": "profile"}
    cells = {"Name": shape.name, "Pixels": f"{shape.mask(shapes.map_shape).sum():,}"}
    if fit is None or fit.code != Status.OK:
        return cells | {"Oxidation state": str(fit.status) if fit else "…"}
    state = f"{fit.oxidation_state:.2f} ({fit.low:.2f} to {fit.high:.2f})"
    shares = {s.label: f"{share:.0%}" for s, share in zip(STATES, fit.fractions, strict=True)}
    return cells | {"Oxidation state": state} | shares
