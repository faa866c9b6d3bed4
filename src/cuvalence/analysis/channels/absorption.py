"""From what a detector recorded to absorption: divided by I0, and the right way up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cuvalence.analysis.channels.recognise import binned, copper_height, is_negative, shows_copper
from cuvalence.analysis.channels.signals import Detector
from cuvalence.analysis.options import Options
from cuvalence.core.lazy import Region, lazy_array, sampled_rows
from cuvalence.prepare.axis import L3_ENERGY, covers_edge
from cuvalence.readers.names import CERTAINLY_TRANSMITTED, Quantity

MOST_ASKED = 16  # of many spectra of one kind
SAMPLED_VALUES = 20_000_000  # of a stack
EXTREME_SHARE = 0.01  # of the pixels: the darkest show the edge, the brightest the open beam
SAME_BRIGHTNESS = 0.98
CLEAR_BEAM = 0.3  # an edge this high beside the sample's is Cu on the optics
STEEPEST_BEAM = 0.15  # its relative change in 1 eV
COMPARED = L3_ENERGY + np.arange(-25.0, 26.0)  # eV

Reading = Callable[[np.ndarray], np.ndarray]


def optical_density(transmitted: np.ndarray) -> np.ndarray:
    """-ln(I/I0), and NaN where nothing passed."""
    return -np.log(np.where(transmitted > 0, transmitted, np.nan))


def _density_of_negative(current: np.ndarray) -> np.ndarray:
    return optical_density(-current)


NOTES: dict[Reading, str] = {
    np.negative: "the sign of a negative current reversed",
    optical_density: "transmission converted to optical density",
    _density_of_negative: "transmission converted to optical density",
}


def of_spectra(
    energy: np.ndarray, detectors: Sequence[Detector], options: Options
) -> tuple[np.ndarray, list[str]]:
    """One row for each detector, and notes of what was done."""
    rows = np.array([d.signal.values / d.i0.values if d.i0 else d.signal.values for d in detectors])
    negative = is_negative(rows)
    kinds: dict[tuple[Reading, ...], list[int]] = {}
    for index, detector in enumerate(detectors):
        kinds.setdefault(_readings(detector, negative[index]), []).append(index)
    notes = []
    for readings, members in kinds.items():
        chosen = _chosen(energy, rows[members], readings, options)
        for place in set(chosen.tolist()):
            changed = np.array(members)[chosen == place]
            rows[changed] = readings[place](rows[changed])
            notes.append(NOTES.get(readings[place]))
    return rows, sorted(filter(None, set(notes)))


def _readings(detector: Detector, negative: bool) -> tuple[Reading, ...]:
    """The ways in which a row could be meant. The first stands if the model can choose none."""
    density = _density_of_negative if negative else optical_density
    upright: tuple[Reading, ...] = (np.positive, np.negative) if negative else (np.positive,)
    if detector.quantity is Quantity.TRANSMITTED and detector.i0:
        is_certain = CERTAINLY_TRANSMITTED.search(detector.signal.words)
        return (density,) if is_certain else (*upright, density)
    may_transmit = detector.i0 and detector.quantity not in (Quantity.YIELD, Quantity.ABSORPTION)
    if may_transmit or detector.quantity is Quantity.TRANSMITTED:
        return (*upright, density)
    return upright


def _chosen(
    energy: np.ndarray, rows: np.ndarray, readings: Sequence[Reading], options: Options
) -> np.ndarray:
    """For each row, the place of the first reading that shows Cu; or else that of most rows."""
    chosen = np.zeros(len(rows), int)
    if len(readings) == 1:
        return chosen
    asked = np.arange(0, len(rows), 1 + (len(rows) - 1) // MOST_ASKED)
    trials = np.concatenate([reading(rows[asked]) for reading in readings])
    found = shows_copper(energy, trials, options).reshape(len(readings), -1)
    decided, first = found.any(axis=0), found.argmax(axis=0)
    chosen[:] = np.bincount(first[decided], minlength=1).argmax()
    chosen[asked[decided]] = first[decided]
    return chosen


def of_stack(
    energy: np.ndarray, detector: Detector, options: Options, may_use_open_beam: bool
) -> tuple[Any, list[str]]:
    """A line or an image of spectra. One that is on disk stays there."""
    values = detector.signal.values
    if detector.i0:
        values = _applied(np.divide, values, detector.i0.values)
    if detector.quantity is Quantity.ABSORPTION or not covers_edge(energy + options.shift):
        return values, []
    sample = sampled_rows(values, max(2, SAMPLED_VALUES // len(energy)))
    extremes = _extremes(sample, energy + options.shift)
    if extremes is None:
        return values, []
    dark, bright = extremes[:-1], extremes[-1]
    if is_negative(bright):
        if _chosen(energy, dark[:1], (np.positive, np.negative), options)[0]:
            return _applied(np.multiply, values, np.array([-1.0])), [NOTES[np.negative]]
        return values, []
    is_positive = (extremes > 0).mean() > 0.9
    if detector.quantity is Quantity.YIELD or not is_positive:
        return values, []
    evidence = _weighed(energy, dark, bright, options)
    if not evidence.is_transmitted:
        return values, []
    has_stored_beam = bool(detector.i0 and detector.i0.values.ndim == 1 and evidence.shows_alone)
    beam, note = np.array([1.0 if detector.i0 else np.fmax.reduce(bright)]), NOTES[optical_density]
    if may_use_open_beam and evidence.has_open_beam and not has_stored_beam:
        beam, note = bright, f"{note}, with the brightest pixels as I0"
    elif may_use_open_beam and not detector.i0:
        note += ", with no I0, as no pixel is free of Cu"
    return _applied(lambda part, i0: optical_density(part / i0), values, beam), [note]


@dataclass(frozen=True)
class _Evidence:
    is_transmitted: bool
    shows_alone: bool  # the dark pixels show the edge without being divided by the bright ones
    has_open_beam: bool


def _weighed(
    energy: np.ndarray, dark: np.ndarray, bright: np.ndarray, options: Options
) -> _Evidence:
    """Noise does not show an edge in both halves of the dark pixels, so both must."""
    trials = np.vstack([bright, optical_density(np.vstack([bright, dark, dark / bright]))])
    heights = copper_height(energy, trials, options)
    (upright, in_beam), alone, in_ratio = heights[:2], heights[2:4], heights[4:]
    # Where the beam's own structure hides the edge, the ratio still shows it.
    by_ratio = in_ratio.all() and _could_be_beam(energy + options.shift, bright, dark[0])
    return _Evidence(
        is_transmitted=bool(not upright and (alone.all() or by_ratio)),
        shows_alone=bool(alone.all()),
        has_open_beam=bool(in_ratio.all() and in_beam <= CLEAR_BEAM * in_ratio.mean()),
    )


def _extremes(rows: np.ndarray, energy: np.ndarray) -> np.ndarray | None:
    """The median spectra of two halves of the darkest pixels, and of the brightest."""
    near = np.flatnonzero(np.abs(energy - L3_ENERGY) < 25)
    brightness = rows[:, near[:: 1 + len(near) // 32]].sum(axis=1, dtype=float)
    order = np.flatnonzero(np.isfinite(brightness) & (brightness != 0))
    order = order[np.argsort(brightness[order])]
    if not order.size:
        return None
    count = int(np.clip(EXTREME_SHARE * len(order), min(40, 1 + len(order) // 8), 1000))
    # Take every pixel that is as bright as those, so that a faint edge among them shows.
    as_bright = np.sum(brightness[order] >= SAME_BRIGHTNESS * brightness[order[-count]])
    brightest = order[-np.clip(as_bright, count, 1000) :]
    # A small particle has fewer pixels than that, and the open beam must not outvote them.
    midway = (brightness[order[min(3, count - 1)]] + brightness[order[-count]]) / 2
    darkest = order[: np.clip(np.sum(brightness[order] <= midway), 1, count)]
    halves = (darkest[::2], darkest[1::2] if len(darkest) > 1 else darkest)
    return np.array([np.median(rows[pixels], axis=0) for pixels in (*halves, brightest)], float)


def _could_be_beam(energy: np.ndarray, bright: np.ndarray, dark: np.ndarray) -> bool:
    """Not if it has a sharp line, or holds the edge that the ratio shows, as in EELS or a yield."""
    in_bright, in_ratio = np.diff(binned(energy, np.log([bright, bright / dark]), COMPARED))
    is_smooth = np.abs(in_bright).max(initial=0) < STEEPEST_BEAM
    return bool(is_smooth and in_bright @ in_ratio < 0.5 * in_ratio @ in_ratio)


def _applied(function: Callable[[Any, Any], np.ndarray], values: Any, other: Any) -> Any:
    """In float32, and a region at a time if either is on disk. `other` may be one spectrum."""
    if isinstance(other, np.ndarray):
        other = np.broadcast_to(other.astype(np.float32), values.shape)

    def read(region: Region) -> np.ndarray:
        with np.errstate(all="ignore"):
            return function(*(np.asarray(a[region], np.float32) for a in (values, other)))

    if isinstance(values, np.ndarray):
        return read((slice(None),))
    return lazy_array(values.shape, np.float32, read, values.chunksize)
