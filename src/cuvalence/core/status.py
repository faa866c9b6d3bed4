"""Why a spectrum did or did not get a number."""

from enum import IntEnum

import numpy as np


class Status(IntEnum):
    """The values are stored in maps, so they never change."""

    OK = 0
    NO_EDGE = 1
    UNEXPLAINED = 2
    AXIS_OFF = 3
    NO_DATA = 4
    SHORT_RANGE = 5
    COARSE = 6
    GAP = 7

    @property
    def text(self) -> str:
        return str(TEXTS[self])


TEXTS = np.array(
    [
        "ok",
        "no Cu edge",
        "no Cu mixture explains this",
        "energy axis is off",
        "no valid data",
        "energy range too short",
        "sampling too coarse",
        "gap in the edge",
    ],
    dtype=object,
)
