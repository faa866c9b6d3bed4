"""Regions and lines drawn on a map, the pixels that they take in, and their file.

A point is (x, y) in pixels: x counts columns and y rows, from 0 at the first pixel's centre.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence.core.errors import InputError, naming
from cuvalence.storage import FORMAT_VERSION, PathLike

Point = tuple[float, float]
Shape = tuple[int, int]  # rows, columns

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

    def mask(self, shape: Shape) -> np.ndarray:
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


@dataclass(frozen=True)
class Line:
    name: str
    start: Point
    end: Point
    width: int = 1  # pixels

    def points(self, shape: Shape) -> np.ndarray:
        """(steps, 2): one for each row or column that it crosses, whichever are more."""
        start, end = np.rint([self.start, self.end]).clip(0, np.array(shape[::-1]) - 1)
        return np.linspace(start, end, int(np.abs(end - start).max()) + 1)

    def steps(self, shape: Shape) -> np.ndarray:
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


@dataclass(frozen=True)
class Drawing:
    """All that was drawn on a map of this shape."""

    shape: Shape
    regions: tuple[Region, ...] = ()
    lines: tuple[Line, ...] = ()

    def to_json(self) -> str:
        return json.dumps({"kind": KIND, "format_version": FORMAT_VERSION, **asdict(self)}) + "\n"

    def check_fits(self, shape: tuple[int, ...]) -> None:
        if tuple(shape) != self.shape:
            drawn, given = (" × ".join(map(str, sizes[::-1])) for sizes in (self.shape, shape))
            raise InputError(
                f"the regions were drawn on {drawn} pixels, and this map has {given}; "
                "draw them on it in `cuvalence view`"
            )


def read_drawing(path: PathLike) -> Drawing:
    with naming(path):
        try:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"larger than {MAX_FILE_BYTES // 10**6} MB")
            return _drawing(json.loads(Path(path).read_bytes()))
        except OSError as error:
            raise InputError(f"{error.strerror}; check the path") from error
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            problem = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"not a file of regions ({problem}); save one from `cuvalence view`"
            ) from error


def _drawing(content: Any) -> Drawing:
    if content["kind"] != KIND:
        raise ValueError(f"its kind is {content['kind']!r}")
    if content["format_version"] > FORMAT_VERSION:
        raise InputError(f"format version {content['format_version']} is newer; upgrade cuvalence")
    rows, columns = map(int, content["shape"])
    regions, lines = content.get("regions", ()), content.get("lines", ())
    if len(regions) + len(lines) > MAX_SHAPES:
        raise InputError(f"more than {MAX_SHAPES} regions and lines; split the file")
    return Drawing((rows, columns), tuple(map(_region, regions)), tuple(map(_line, lines)))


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
