"""A picture as a list of marks. Lengths are in points, from the top left corner."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from cuvalence.plots.palette import INK

TEXT_SIZE, SMALL_TEXT = 7.5, 6.5
BASELINE = 0.36  # font sizes from the middle of a capital down to its foot
RIM = 0.7  # of a hollow dot
NO_POINTS = np.empty((0, 2))  # for a mark that only shows a legend how to look


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def corners(self) -> np.ndarray:
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])


@dataclass(frozen=True)
class Line:
    points: np.ndarray  # (n, 2)
    colour: str = INK
    width: float = 0.6


@dataclass(frozen=True)
class Area:
    points: np.ndarray  # its outline
    colour: str
    opacity: float = 1.0


@dataclass(frozen=True)
class Dots:
    points: np.ndarray
    colour: str
    diameter: float = 3.0
    is_hollow: bool = False


@dataclass(frozen=True)
class Pixels:
    box: Box
    rgb: np.ndarray  # (rows, columns, 3) bytes


@dataclass(frozen=True)
class Text:
    """One line, shown as it is written: no character has a special meaning."""

    x: float
    y: float  # of the middle of a capital
    text: str
    size: float = TEXT_SIZE
    align: Literal["left", "center", "right"] = "left"
    colour: str = INK
    is_bold: bool = False
    is_upright: bool = False  # reads upwards, centred on x and y


Mark = Line | Area | Dots | Pixels | Text


@dataclass
class Drawing:
    """Later marks cover earlier ones, and text covers all."""

    width: float
    height: float
    marks: list[Mark] = field(default_factory=list)

    def add(self, *marks: Mark) -> None:
        self.marks += marks

    @property
    def texts(self) -> list[str]:
        return [mark.text for mark in self.marks if isinstance(mark, Text)]
