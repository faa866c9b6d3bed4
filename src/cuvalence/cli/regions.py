"""The files that `cuvalence map --regions` adds."""

import re
from collections.abc import Mapping, Sequence

from cuvalence.core.result import Fit, Provenance
from cuvalence.exports.regions import TABLE_NAMES, region_tables
from cuvalence.maps.mapping import Maps
from cuvalence.maps.regions import Line, Region, Shapes
from cuvalence.plots.output import FORMATS, encoded
from cuvalence.plots.regions import outlined_map, shape_figure

FILE_NAME = re.compile("|".join([*TABLE_NAMES, rf"region(s|_\d+)\.({'|'.join(FORMATS)})"]))


def file_names(shapes: Shapes, formats: Sequence[str]) -> list[str]:
    return [*TABLE_NAMES, *(f"{stem}.{kind}" for stem in _stems(shapes) for kind in formats)]


def contents(
    maps: Maps,
    shapes: Shapes,
    fits: Mapping[Region | Line, Fit],
    title: str,
    made_by: Provenance,
    formats: Sequence[str],
) -> dict[str, bytes]:
    drawings = [outlined_map(maps, shapes, title=title)]
    drawings += [shape_figure(maps, shape, fits[shape]) for shape in shapes.all]
    pictures = {
        f"{stem}.{kind}": encoded(drawing, kind)
        for stem, drawing in zip(_stems(shapes), drawings, strict=True)
        for kind in formats
    }
    return pictures | {name: t.csv() for name, t in region_tables(maps, fits, made_by).items()}


def _stems(shapes: Shapes) -> list[str]:
    """By number, since a shape's name may be any text."""
    return ["regions", *(f"region_{number + 1}" for number in range(len(shapes.all)))]
