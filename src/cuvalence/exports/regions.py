"""Tables of a map's pixels, and of the regions and lines drawn on it."""

from collections.abc import Mapping, Sequence

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.result import Fit, Prediction, Provenance
from cuvalence.exports.answers import axis_column, result_numbers
from cuvalence.exports.curves import MAX_ROWS, fit_columns
from cuvalence.exports.table import Column, Table, rounded, significant
from cuvalence.maps.mapping import Maps
from cuvalence.maps.regions import Line, Region

REGIONS, REGION_CURVES, PROFILES = "regions.csv", "region_curves.csv", "profiles.csv"
TABLE_NAMES = (REGIONS, REGION_CURVES, PROFILES)


def region_tables(
    maps: Maps, fits: Mapping[Region | Line, Fit], made_by: Provenance
) -> dict[str, Table]:
    """By file name, those of `TABLE_NAMES` for which there is a shape."""
    regions = {shape: fit for shape, fit in fits.items() if isinstance(shape, Region)}
    lines = {shape: fit for shape, fit in fits.items() if isinstance(shape, Line)}
    tables = {}
    if regions:
        rows = [_region_row(maps, region, fit) for region, fit in regions.items()]
        tables[REGIONS] = _with_provenance(_stacked(rows), made_by)
        curves = [_region_curves(region, fit) for region, fit in regions.items()]
        tables[REGION_CURVES] = Table(_stacked(curves))
    if lines:
        rows = [_profile_rows(maps, line, fit) for line, fit in lines.items()]
        tables[PROFILES] = _with_provenance(_stacked(rows), made_by)
    return tables


def pixels_table(maps: Maps, made_by: Provenance) -> Table:
    result = maps.prediction
    if result.code.size > MAX_ROWS:
        raise InputError(f"more than {MAX_ROWS:,} pixels; `cuvalence map` writes them as images")
    y, x = np.indices(result.code.shape).reshape(2, -1)
    return _with_provenance({"pixel_x": x, "pixel_y": y, **_answers(result)}, made_by)


def _region_row(maps: Maps, region: Region, fit: Fit) -> dict[str, np.ndarray]:
    pixels = region.mask(maps.prediction.code.shape).sum()
    return {"region": np.array([region.name]), "pixels": np.array([pixels]), **_answers(fit)}


def _region_curves(region: Region, fit: Fit) -> dict[str, np.ndarray]:
    return {"region": np.full(len(fit.energy), region.name), **fit_columns(fit)}


def _profile_rows(maps: Maps, line: Line, fit: Fit) -> dict[str, np.ndarray]:
    distances, points = line.distances(maps), line.points(maps.prediction.code.shape).round(2)
    return {
        "line": np.full(len(points), line.name),
        axis_column(distances): significant(distances.values, 6),
        "pixel_x": points[:, 0],
        "pixel_y": points[:, 1],
        "width": np.full(len(points), line.width),
        **_answers(fit),
    }


def _answers(result: Prediction) -> dict[str, np.ndarray]:
    numbers = {name: rounded(np.ravel(a)) for name, a in result_numbers(result).items()}
    return numbers | {"status": np.ravel(result.status)}


def _stacked(parts: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _with_provenance(columns: Mapping[str, Column], made_by: Provenance) -> Table:
    """In the first row only: a map has many."""
    rest = [None] * (len(Table(columns)) - 1)
    record = {"version": made_by.version, "model": made_by.model, "options": dict(made_by.options)}
    return Table({**columns, **{name: [value, *rest] for name, value in record.items()}})
