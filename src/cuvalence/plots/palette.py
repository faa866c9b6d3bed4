"""Colours and words that every picture and the viewer share. No drawing library is imported."""

from collections.abc import Sequence

import numpy as np

from cuvalence.core.states import STATES
from cuvalence.core.status import Status

STATE_NAMES = tuple(state.label for state in STATES)
# No mixture of three of these gives the fourth: Cu + CuO is violet, and Cu2O gold. They also stay
# apart under the common forms of colour blindness.
STATE_COLOURS = ("#1E78E0", "#F0B400", "#D81B50", "#00A890")
INK, DATA, GUIDE, FAINT = "#111111", "#666666", "#999999", "#E4E4E4"
NO_COPPER, REFUSED = "#FFFFFF", "#B4B4B4"  # pixels without an answer
ENERGY_LABEL, STATE_LABEL, FRACTION_LABEL = "Energy (eV)", "Oxidation state", "Fraction of Cu"
# For quantities that are not a fraction: nine stops of viridis, which is even in lightness.
NEUTRAL_RAMP = (
    *("#440154", "#472D7B", "#3B528B", "#2C728E", "#21918C"),
    *("#28AE80", "#5EC962", "#ADDC30", "#FDE725"),
)


def highest_state(states: np.ndarray) -> int:
    """Where a scale of states ends: at 2, unless more than a few stray answers lie well above."""
    return 3 if (states > 2.15).sum() > 0.002 * np.isfinite(states).sum() else 2


def rgb(colour: str) -> np.ndarray:
    """Of "#RRGGBB", from 0 to 255."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).astype(np.float32)


def mixed(fractions: np.ndarray) -> np.ndarray:
    """(..., states) to (..., 3) bytes: each state's colour in proportion to its atoms."""
    colours = np.array([rgb(colour) for colour in STATE_COLOURS])
    return (np.nan_to_num(fractions) @ colours).clip(0, 255).round().astype(np.uint8)


def mixed_colour(fractions: np.ndarray) -> str:
    return "#" + mixed(fractions).tobytes().hex()


def composite(fractions: np.ndarray, code: np.ndarray) -> np.ndarray:
    """The colours of a map's pixels, from their fractions and their `Status`."""
    return with_refusals(mixed(fractions), code)


def fraction_ramp(state: int) -> tuple[str, ...]:
    """From near black, so that none of a state does not look like no Cu at all."""
    return "#101018", STATE_COLOURS[state]


def shaded(values: np.ndarray, ramp: Sequence[str], limits: tuple[float, float]) -> np.ndarray:
    """(...) to (..., 3) bytes, with `limits` at the ends of the ramp."""
    stops, levels = np.array([rgb(colour) for colour in ramp]), np.linspace(0, len(ramp) - 1, 256)
    table = np.column_stack([np.interp(levels, range(len(ramp)), part) for part in stops.T])
    share = np.nan_to_num((values - limits[0]) / (limits[1] - limits[0])).clip(0, 1)
    return table.round().astype(np.uint8).take((255 * share + 0.5).astype(np.uint8), axis=0)


def with_refusals(pixels: np.ndarray, code: np.ndarray) -> np.ndarray:
    """Paints, in place, the pixels that have no answer."""
    pixels[code != Status.OK] = rgb(REFUSED)
    pixels[code == Status.NO_EDGE] = rgb(NO_COPPER)
    return pixels
