"""Regions and lines drawn on a map, the pixels that they take in, and their file.

A point is (x, y) in pixels: x counts columns and y rows, from 0 at the first pixel's centre.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError, naming
from cuvalence.core.result import Fit
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.maps.mapping import Maps
from cuvalence.storage import FORMAT_VERSION, PathLike

Point = tuple[float, float]
Size = tuple[int, ...]  # rows, columns

KIND = "regions"
MAX_FILE_BYTES = 2_000_000
MAX_SHAPES = 500
MAX_CORNERS = 5_000
FARTHEST = 1e7  # pixels
UNUSED = -1


@dataclass(frozen=True)
class Region:
    name: str
    corners: tuple[Point, ...]

    def outline(self) -> np.ndarray:
        """(points, 2), ending where it starts."""
        return np.array([*self.corners, self.corners[0]])

    def mask(self, shape: Size) -> np.ndarray:
        """True for each pixel whose centre has an odd number of the outline's sides to its left."""
        x, y = np.array(self.corners, float).T
        next_x, next_y = np.roll(x, -1), np.roll(y, -1)
        rows = np.arange(shape[0])[:, None]
        row, side = np.nonzero((y <= rows) != (next_y <= rows))
        share = (row - y[side]) / (next_y - y)[side]
        first_to_right = np.ceil(x[side] + share * (next_x - x)[side]).clip(0, shape[1])
        crossings = np.zeros((shape[0], shape[1] + 1), bool)
        np.logical_xor.at(crossings, (row, first_to_right.astype(int)), True)
        return np.logical_xor.accumulate(crossings, axis=1)[:, :-1]

    def fit(self, maps: Maps) -> Fit:
        """Of the sum of its pixels."""
        return maps.region_fit(self.mask(maps.prediction.code.shape))


@dataclass(frozen=True)
class Line:
    name: str
    start: Point
    end: Point
    width: int = 1  # pixels

    def points(self, shape: Size) -> np.ndarray:
        """(steps, 2): one for each row or column that it crosses, whichever are more."""
        start, end = np.rint([self.start, self.end]).clip(0, np.array(shape[::-1]) - 1)
        return np.linspace(start, end, int(np.abs(end - start).max()) + 1)

    def steps(self, shape: Size) -> np.ndarray:
        """For each pixel within the width, the number of the nearest point; elsewhere `UNUSED`."""
        points = self.points(shape)
        stride = points[1] - points[0] if len(points) > 1 else np.array([1.0, 0.0])
        length = np.hypot(*stride)
        y, x = np.ogrid[: shape[0], : shape[1]]
        right, down = x - points[0, 0], y - points[0, 1]
        along = np.floor((right * stride[0] + down * stride[1]) / length**2 + 0.5).astype(int)
        across = (down * stride[0] - right * stride[1]) / length
        inside = (-self.width / 2 < across) & (across <= self.width / 2)
        return np.where(inside & (along >= 0) & (along < len(points)), along, UNUSED)

    def fit(self, maps: Maps) -> Fit:
        """A row for each point: of the sum of the pixels across the width."""
        return maps.region_fits(self.steps(maps.prediction.code.shape))

    def outline(self) -> np.ndarray:
        """(points, 2), ending where it starts."""
        start, end = np.array([self.start, self.end])
        along = (end - start) / (np.hypot(*(end - start)) or 1)
        half = np.array([-along[1], along[0]]) * self.width / 2
        return np.array([start - half, end - half, end + half, start + half, start - half])

    def distances(self, maps: Maps) -> SeriesAxis:
        """Of each point from the first."""
        points = self.points(maps.prediction.code.shape)
        width, height, units = pixel_size(maps.axes)
        return SeriesAxis("distance", np.hypot(*((points - points[0]) * (width, height)).T), units)


def pixel_size(axes: tuple[SeriesAxis, ...]) -> tuple[float, float, str]:
    """Width, height and their units. Pixels are taken as square if their axes' units differ."""
    rows, columns = axes
    height = rows.step if rows.units == columns.units else columns.step
    return abs(columns.step), abs(height), columns.units or "pixels"


@dataclass(frozen=True)
class Shapes:
    """All that was drawn on a map of this shape."""

    map_shape: Size
    regions: tuple[Region, ...] = ()
    lines: tuple[Line, ...] = ()

    @property
    def all(self) -> tuple[Region | Line, ...]:
        return *self.regions, *self.lines

    def holding(self, shapes: Iterable[Region | Line]) -> "Shapes":
        """In place of its own."""
        given = list(shapes)
        regions = tuple(shape for shape in given if isinstance(shape, Region))
        return Shapes(self.map_shape, regions, tuple(s for s in given if isinstance(s, Line)))

    def fit(self, maps: Maps) -> dict[Region | Line, Fit]:
        return {shape: shape.fit(maps) for shape in self.all}

    def encoded(self) -> bytes:
        """As `read_shapes` reads it."""
        content = {"kind": KIND, "format_version": FORMAT_VERSION, **asdict(self)}
        return f"{json.dumps(content)}\n".encode()

    def check_fits(self, shape: tuple[int, ...]) -> None:
        if tuple(shape) != self.map_shape:
            drawn, given = (" × ".join(map(str, sizes[::-1])) for sizes in (self.map_shape, shape))
            raise InputError(
                f"the regions were drawn on {drawn} pixels, and this map has {given}; "
                "draw them on it in `cuvalence view`"
            )
        for region in self.regions:
            if not region.mask(self.map_shape).any():
                raise InputError(f"the region {region.name!r} takes in no pixel; remove it")


def read_shapes(path: PathLike) -> Shapes:
    with naming(path):
        try:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"larger than {MAX_FILE_BYTES // 10**6} MB")
            return _shapes(json.loads(Path(path).read_bytes()))
        except OSError as error:
            raise InputError(f"{error.strerror}; check the path") from error
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            problem = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"not a file of regions ({problem}); save one from `cuvalence view`"
            ) from error


def _shapes(content: Any) -> Shapes:
    if content["kind"] != KIND:
        raise ValueError(f"its kind is {content['kind']!r}")
    if content["format_version"] > FORMAT_VERSION:
        raise InputError(f"format version {content['format_version']} is newer; upgrade cuvalence")
    rows, columns = map(int, content["map_shape"])
    regions, lines = content.get("regions", ()), content.get("lines", ())
    if len(regions) + len(lines) > MAX_SHAPES:
        raise InputError(f"more than {MAX_SHAPES} regions and lines; split the file")
    return Shapes((rows, columns), tuple(map(_region, regions)), tuple(map(_line, lines)))


def _region(content: Any) -> Region:
    if not 3 <= len(content["corners"]) <= MAX_CORNERS:
        raise ValueError(f"a region needs 3 to {MAX_CORNERS:,} corners")
    return Region(str(content["name"]), tuple(map(_point, content["corners"])))


def _line(content: Any) -> Line:
    width = content.get("width", 1)
    if not 1 <= width <= FARTHEST or width != int(width):
        raise ValueError("a line's width is a whole number of pixels, at least 1")
    return Line(str(content["name"]), _point(content["start"]), _point(content["end"]), int(width))


def _point(content: Any) -> Point:
    x, y = map(float, content)
    if not (abs(x) < FARTHEST and abs(y) < FARTHEST):
        raise ValueError(f"({x}, {y}) is no place on a map")
    return x, y
