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


class Cause(IntEnum):
    """What a curve that no Cu mixture explains most resembles."""

    UNKNOWN = 0
    OTHER_EDGE = 1
    DERIVATIVE = 2
    PHOTOEMISSION = 3
    UPSIDE_DOWN = 4
    DISPERSION = 5

    @property
    def text(self) -> str:
        return CAUSES[self]


CAUSES = (
    "the fit leaves structure that is not Cu's; look at it with --plot",
    "it looks like another element's edge (Pr, Ce or second-order Ti), with little or no Cu",
    "it looks like a derivative or a difference; give the absorption itself",
    "it looks like Cu 2p photoemission, not absorption",
    "it looks upside down; give absorbance, or the transmitted signal with its I0",
    "the edges are the wrong distance apart; check the dispersion",
)
