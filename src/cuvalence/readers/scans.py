"""What every reader returns: named channels, with no choice made among them."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cuvalence.core.spectrum import Image, SeriesAxis
from cuvalence.prepare.axis import covers_edge, in_ev
from cuvalence.readers.names import ENERGY, MONITORING, Quantity, quantity_named, words_of

ENERGY_UNIT = re.compile(r"\b([km]?) ?(ev|electron ?volts?)\b")
EV_PER_UNIT = {"": 1.0, "k": 1e3, "m": 1e-3}
HIGHEST_ENERGY = 2e5  # eV; an axis that goes beyond is in eV, though it says keV
MOST_LENDERS = 100  # scans that are searched for an I0 stored apart
METRES = {"m", "meter", "meters", "metre", "metres"}


@dataclass(frozen=True, eq=False)
class Channel:
    """A column of a table, or an array with the scan's points along its last dimension."""

    name: str  # a heading or a path; "" if it has none
    values: Any  # a NumPy array, or a Dask array if large
    aliases: tuple[str, ...] = ()  # what it is called, where that is more or less than the name
    units: str = ""
    declared: Quantity = Quantity.UNKNOWN  # by the format itself
    axes: tuple[SeriesAxis, ...] = ()  # of the other dimensions
    sample: str = ""  # where the file names it apart from the quantity

    @property
    def is_array(self) -> bool:
        """Whether the name is that of an array, and so a path, rather than a heading."""
        return bool(self.aliases) and not self.sample

    @cached_property
    def words(self) -> str:
        return words_of(" ".join(self.aliases) or self.name)

    @cached_property
    def quantity(self) -> Quantity:
        if self.declared not in (Quantity.UNKNOWN, Quantity.SIGNAL):
            return self.declared
        named = quantity_named(self.words)
        return self.declared if named is Quantity.UNKNOWN else named

    @property
    def is_named_energy(self) -> bool:
        return bool(
            self.quantity in (Quantity.ENERGY, Quantity.PHOTOELECTRON_ENERGY)
            or ENERGY.search(self.words)
            or ENERGY_UNIT.search(words_of(self.units))
        )

    def in_ev(self) -> np.ndarray:
        """The values as energies, by the units that they declare or else by their size."""
        values = np.asarray(self.values, float)
        unit = ENERGY_UNIT.search(f"{words_of(self.units)} {self.words}")
        factor = EV_PER_UNIT[unit[1]] if unit else 1.0
        if factor != 1 and factor * float(np.fmax.reduce(values)) < HIGHEST_ENERGY:
            return values * factor
        is_zero_loss_peak = unit and np.fmin.reduce(values) < 0
        return values if is_zero_loss_peak else in_ev(values)


@dataclass(frozen=True)
class Scan:
    """Channels recorded at the same points."""

    name: str
    channels: Sequence[Channel]
    texts: Sequence[Channel] = ()  # columns of words, such as the sample in a long table
    notes: tuple[str, ...] = ()

    def label(self, channel: Channel) -> str:
        return channel.name or f"column {self._numbers[channel]}"

    @cached_property
    def _numbers(self) -> dict[Channel, int]:
        return {channel: number for number, channel in enumerate(self.channels, 1)}


@dataclass(frozen=True)
class Contents:
    scans: Sequence[Scan]
    images: Sequence[Image] = ()


def folders_of(path: str) -> Iterator[str]:
    """The groups that hold a path, nearest first."""
    while path.strip("/"):
        path = posixpath.dirname(path)
        yield path


def is_ordered(columns: np.ndarray) -> np.ndarray:
    """Whether each row of `columns` climbs or falls steadily, as one or several sweeps do."""
    spread = columns[..., :: max(1, columns.shape[-1] // 100)]
    steps = np.diff(spread)
    rising, falling = (steps > 0).sum(axis=-1), (steps < 0).sum(axis=-1)
    moving = rising + falling
    is_steady = np.maximum(rising, falling) > 0.93 * moving
    return is_steady & (moving > 0.3 * np.isfinite(steps).sum(axis=-1))


def is_counter(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool(np.mean(np.diff(values) == 1) > 0.9)


def looks_like_energy(values: np.ndarray) -> bool:
    """Whether numbers without a name could be the energies of a scan across the edge."""
    return covers_edge(in_ev(values)) and bool(is_ordered(values)) and not is_counter(values)


def energy_channel(axis: SeriesAxis) -> Channel | None:
    """The axis as a channel, if it is a calibrated energy axis."""
    channel = Channel(axis.name or "energy", axis.values, (axis.name or "x",), axis.units)
    if len(axis.values) < 2 or not (channel.is_named_energy or not axis.units):
        return None
    if not ENERGY_UNIT.search(words_of(axis.units)) and is_counter(axis.values):
        return None
    if channel.quantity is Quantity.PHOTOELECTRON_ENERGY:
        return channel
    is_energy = channel.is_named_energy or looks_like_energy(axis.values)
    return replace(channel, declared=Quantity.ENERGY) if is_energy else None


def energy_dimension(energies: dict[int, Channel]) -> int:
    """Of several, the one that covers the edge most closely: others are a detector's channels."""

    def merit(dimension: int) -> tuple[bool, float, int]:
        energy = energies[dimension].in_ev()
        return (
            covers_edge(energy),
            float(np.fmin.reduce(energy) - np.fmax.reduce(energy)),
            dimension,
        )

    return max(energies, key=merit)


def without_metres(axis: SeriesAxis) -> SeriesAxis:
    """Positions in nm or µm, which a scale bar can show."""
    if axis.units.lower() not in METRES:
        return axis
    factor, units = (1e9, "nm") if abs(axis.step) < 1e-7 else (1e6, "µm")
    return SeriesAxis(axis.name, axis.values * factor, units)


def with_shared_monitors(scans: list[Scan], entries: list[str]) -> list[Scan]:
    """An I0 stored apart, on energies of its own, serves the scans of its entry that have none."""

    def monitors(scan: Scan) -> list[Channel]:
        return [c for c in scan.channels if c.quantity in MONITORING]

    def is_apart(scan: Scan) -> bool:
        idle = {*MONITORING, Quantity.HOUSEKEEPING}
        return all(c.quantity in idle or _is_other_energy(c) for c in scan.channels[1:])

    apart = [pair for pair in zip(scans, entries, strict=True) if is_apart(pair[0])][:MOST_LENDERS]
    shared = []
    for scan, entry in zip(scans, entries, strict=True):
        lenders = [] if monitors(scan) else [other for other, e in apart if e in ("", entry)]
        lent = (_moved(c, other, scan) for other in lenders for c in monitors(other))
        shared.append(replace(scan, channels=[*scan.channels, *filter(None, lent)]))
    return shared


def _is_other_energy(channel: Channel) -> bool:
    return channel.is_named_energy and channel.values.ndim == 1 and bool(is_ordered(channel.values))


def _moved(monitor: Channel, source: Scan, target: Scan) -> Channel | None:
    old, new = source.channels[0].in_ev(), target.channels[0].in_ev()
    if np.array_equal(old, new):
        return monitor
    if monitor.values.ndim > 1 or not covers_edge(old) or not covers_edge(new):
        return None
    order = np.argsort(old)
    return replace(
        monitor, values=np.interp(new, old[order], monitor.values[order], np.nan, np.nan)
    )
