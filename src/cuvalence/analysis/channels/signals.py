"""Which channels are the sample's signals, and which I0 goes with each.

Names decide where they can. The model is asked only about channels whose names leave a doubt.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from cuvalence.analysis.channels.recognise import shows_copper
from cuvalence.analysis.channels.selection import (
    Selection,
    ambiguous,
    find,
    find_several,
    listing,
)
from cuvalence.analysis.options import Options
from cuvalence.core.errors import InputError
from cuvalence.core.lazy import sampled_rows
from cuvalence.readers.names import (
    ANONYMOUS,
    MONITORS,
    REFERENCE,
    SECOND_CHAMBER,
    SIGNALS,
    Quantity,
    subject_of,
)
from cuvalence.readers.scans import Channel, Scan, is_ordered

FEW_COLUMNS = 4
MOST_DETECTORS = 24  # more channels than this, named alike, are spectra side by side
MOST_ASKED = 200
BEAM_JITTER = 0.1  # from point to point, as a share; more is a dead channel's noise
EXACT = 1e-4  # the share of variance by which a calculated column may differ, through rounding


@dataclass(frozen=True)
class Detector:
    signal: Channel
    i0: Channel | None
    quantity: Quantity  # of the signal


@dataclass(frozen=True)
class Chooser:
    scan: Scan
    energy: np.ndarray  # eV
    selection: Selection
    options: Options

    def detectors(self, channels: list[Channel]) -> tuple[list[Detector], list[str]]:
        """Among `channels`, which share these energies. Also returns notes for the user."""
        wanted, chosen = self.selection.signal_column, set[Channel]()
        if wanted:
            here = set(channels)
            signals = [c for c in dict.fromkeys(find_several(self.scan, wanted)) if c in here]
            chosen = set(signals)
        monitors, watching = self._monitors([c for c in channels if c not in chosen])
        if chosen & watching:
            raise InputError("--signal-column and --i0-column name the same column; give two")
        rest = [c for c in channels if c not in watching]
        calculated = _calculated(rest, monitors)
        quantities = {c: Quantity.ABSORPTION if c in calculated else c.quantity for c in rest}
        if not wanted:
            signals = self._signals(quantities, bool(monitors))
        raw = [s for s in signals if quantities[s] is not Quantity.ABSORPTION]
        divided = signals if self.selection.i0_column else raw
        i0 = dict(zip(divided, self._paired(divided, monitors), strict=True))
        dead = [c for c in watching if c.quantity is Quantity.I0 and raw and not monitors]
        notes = [f"not divided by {c.name!r}, which holds no beam" for c in dead[:1]]
        found = [Detector(s, i0.get(s), quantities[s]) for s in signals]
        return found, [] if self.selection.refuses_i0 else notes

    def _monitors(self, channels: list[Channel]) -> tuple[list[Channel], set[Channel]]:
        """The channels to divide by, and all that watch the beam."""
        certain = [c for c in channels if c.quantity is Quantity.I0]
        possible = [c for c in channels if c.quantity is Quantity.POSSIBLE_I0]
        # "Cu mesh" may be a sample, and a second ion chamber may stand behind one.
        doubtful = [c for c in possible if subject_of(c.words) or SECOND_CHAMBER.search(c.words)]
        samples = set(compress(doubtful, self._show_copper(doubtful, either_way_up=True)))
        if possible == channels and not self.selection.signal_column:
            samples |= set(sorted(possible, key=_rank)[-1:] if doubtful else [])
        watching = {*certain, *possible} - samples
        live = [c for c in channels if c in watching and _is_live(c)]
        monitors = [c for c in live if _rank(c) == min(map(_rank, live[:MOST_ASKED]))]
        if self.selection.refuses_i0:
            return [], watching
        if self.selection.i0_column:
            monitors = find(self.scan, self.selection.i0_column)
            monitors = [c for c in monitors if c in channels] or monitors
        return monitors, watching | set(monitors)

    def _signals(self, quantities: dict[Channel, Quantity], has_i0: bool) -> list[Channel]:
        channels = [c for c, q in quantities.items() if q is not Quantity.DERIVATIVE]
        if not channels and quantities:
            name = next(iter(quantities)).name
            raise InputError(
                f"{name!r} is a derivative or a difference; give the absorption itself, or if "
                "this is absorption, name it with --signal-column"
            )
        if len(channels) == 1 and quantities[channels[0]] is not Quantity.HOUSEKEEPING:
            return channels
        ignored = (Quantity.BY_PRODUCT, Quantity.PHOTOELECTRON_ENERGY)
        channels = _measuring([c for c in channels if quantities[c] not in ignored])
        declared = [c for c in channels if c.declared is Quantity.SIGNAL]
        channels = [c for c in declared if c.quantity in SIGNALS] or _of_one_kind(channels)
        of_sample = [c for c in channels if not REFERENCE.search(c.words)]
        if ready := [c for c in of_sample if quantities[c] is Quantity.ABSORPTION]:
            channels = _without_sources(channels, ready, has_i0)
        named = {c for c in channels if quantities[c] in SIGNALS or c.values.ndim > 1}
        others = [c for c in channels if c not in named]
        if _is_series(others) and not (named and ANONYMOUS.fullmatch(others[0].words)):
            return channels
        has_edge = set(compress(others, self._show_copper(others, either_way_up=has_i0)))
        if named.intersection(of_sample):
            return [c for c in channels if c in named or c in has_edge]
        channels = [c for c in channels if c in has_edge or c.quantity is not Quantity.HOUSEKEEPING]
        if not channels:
            raise InputError(
                f"no column of intensities; give --signal-column; {listing(self.scan)}"
            )
        has_edge |= named | set(others[MOST_ASKED:])
        if (has_i0 or self.selection.refuses_i0) and has_edge:
            return [c for c in channels if c in has_edge or not ANONYMOUS.fullmatch(c.words)]
        if not has_i0 and _may_hide_i0(channels, has_edge):
            problem = "cannot tell signal from I0 and other columns"
            raise ambiguous(self.scan, f"{problem}; give --signal-column (and --i0-column)")
        return channels

    def _show_copper(self, channels: Sequence[Channel], either_way_up: bool) -> np.ndarray:
        if not channels:
            return np.zeros(0, bool)
        rows = np.array([_curve(c) for c in channels[:MOST_ASKED]])
        rows *= np.where(_median(rows) < 0, -1, 1)[:, None]
        readings = [rows, -np.log(rows)] if either_way_up else [rows]
        found = shows_copper(self.energy, np.concatenate(readings), self.options)
        return found.reshape(len(readings), -1).any(axis=0)

    def _paired(self, signals: list[Channel], monitors: list[Channel]) -> list[Channel | None]:
        if len(monitors) < 2:
            return [next(iter(m for m in monitors if _fits(m, s)), None) for s in signals]
        if len(monitors) == len(signals) and not any("/" in m.name for m in monitors):
            by_subject = {subject_of(m.words): m for m in monitors}
            matched = [by_subject.get(subject_of(s.words)) for s in signals]
            return matched if None not in matched and len(set(matched)) > 1 else [*monitors]
        return [self._nearest(signal, monitors) for signal in signals]

    def _nearest(self, signal: Channel, monitors: list[Channel]) -> Channel | None:
        """The closest in the file's tree, or else of the same subject, or else of none."""

        def closeness(monitor: Channel) -> tuple[int, bool, bool, int]:
            folders = [posixpath.dirname(c.name).split("/") for c in (signal, monitor)]
            subject = subject_of(monitor.words)
            is_same = subject == subject_of(signal.words)
            return len(posixpath.commonprefix(folders)), is_same, not subject, -monitor.values.ndim

        ranks = {m: closeness(m) for m in monitors if _fits(m, signal)}
        best = max(ranks.values(), default=None)
        nearest = [monitor for monitor, rank in ranks.items() if rank == best]
        curves = [_curve(monitor) for monitor in nearest[:MOST_DETECTORS]]
        if not all(np.allclose(c / c[0], curves[0] / curves[0][0], 1e-4, 0, True) for c in curves):
            raise ambiguous(self.scan, "several I0 columns; give --i0-column")
        return nearest[0] if nearest else None


def _rank(monitor: Channel) -> tuple[int, bool]:
    ranks = (rank for rank, names in enumerate(MONITORS) if names.search(monitor.words))
    return next(ranks, 0), not re.search(r"\bi ?[0o]\b", monitor.words)


def _fits(monitor: Channel, signal: Channel) -> bool:
    return monitor.values.ndim == 1 or monitor.values.shape == signal.values.shape


def _curve(channel: Channel) -> np.ndarray:
    values = channel.values
    return values.astype(float) if values.ndim == 1 else sampled_rows(values, 16).mean(0, float)


def _median(rows: np.ndarray) -> np.ndarray:
    return np.array([np.median(r[np.isfinite(r)]) if np.isfinite(r).any() else 0 for r in rows])


def _is_live(channel: Channel) -> bool:
    curve = _curve(channel)
    level, jitter = _median(np.array([curve[1:], np.abs(np.diff(curve))]))
    # What is called I0 may be noisy, as long as it stands clear of zero.
    return bool(jitter < (0.5 if channel.quantity is Quantity.I0 else BEAM_JITTER) * abs(level))


def _measuring(channels: list[Channel]) -> list[Channel]:
    """Without those that stay constant or only count up, which no spectrum does."""
    lists = [c for c in channels if c.values.ndim == 1]
    if not lists:
        return channels
    values = np.array([c.values for c in lists])
    is_constant = ~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
    is_unknown = np.array([c.quantity not in SIGNALS for c in lists])
    is_housekeeping = np.array([c.quantity is Quantity.HOUSEKEEPING for c in lists])
    steps = np.diff(values[:, :50])
    is_counter = (steps == 1).mean(axis=1) > 0.9
    is_idle = is_constant | (is_unknown & is_counter) | (is_housekeeping & is_ordered(values))
    idle = set(compress(lists, is_idle))
    return [c for c in channels if c not in idle]


def _of_one_kind(channels: list[Channel]) -> list[Channel]:
    """A stack outranks its own means, but a detector's raw frames do not outrank a yield."""
    if all(c.values.ndim == 1 for c in channels):
        return channels
    yields = [c.values.ndim for c in channels if c.quantity is Quantity.YIELD]
    dimensions = max(yields or [c.values.ndim for c in channels])
    channels = [c for c in channels if c.values.ndim == dimensions]
    if dimensions == 1:
        return channels
    return [c for c in channels if c.quantity is not Quantity.HOUSEKEEPING] or channels


def _without_sources(channels: list[Channel], ready: list[Channel], has_i0: bool) -> list[Channel]:
    """What is already normalised stands for the raw columns that it was made from."""
    ready = [c for c in ready if c.words != "flat"] or ready
    kept, subjects = set(ready), {subject_of(c.words) for c in ready}
    if has_i0 and ("" in subjects or any(c.quantity is not Quantity.ABSORPTION for c in ready)):
        return ready
    return [c for c in channels if c in kept or subject_of(c.words) not in {"", *subjects}]


def _calculated(channels: list[Channel], monitors: list[Channel]) -> set[Channel]:
    """Those that equal another over I0, or the logarithm of that, whatever their names."""
    lists = [c for c in channels if c.values.ndim == 1]
    if not (2 <= len(lists) <= MOST_DETECTORS and monitors and monitors[0].values.ndim == 1):
        return set()
    if not all(np.array_equal(_curve(m), monitors[0].values) for m in monitors[1:]):
        return set()
    raw = np.array([c.values for c in lists])
    ratios = raw / monitors[0].values
    measured = np.isfinite(monitors[0].values) & (monitors[0].values != 0)

    def standardised(rows: np.ndarray) -> np.ndarray:
        rows = np.nan_to_num(rows[:, measured], posinf=0, neginf=0)
        rows = rows - rows.sum(axis=1, keepdims=True) / rows.shape[1]
        return np.nan_to_num(rows / np.linalg.norm(rows, axis=1, keepdims=True))

    def misfit(others: np.ndarray) -> np.ndarray:
        return 1 - np.square(standardised(raw) @ standardised(others).T)

    with_i0 = np.minimum(misfit(ratios), misfit(np.log(np.abs(ratios))))
    matches = (with_i0 < EXACT) & (with_i0 < 0.01 * misfit(raw) - 1e-12)
    return set(compress(lists, matches.any(axis=1)))


def _is_series(channels: Sequence[Channel]) -> bool:
    """Whether the names differ only in numbers, as "0.1 V" and "0.2 V" do, or are very many."""
    patterns = {re.sub(r"[\d ]+", "", channel.words) for channel in channels}
    if len(channels) < 2 or len(patterns) > 1:
        return False
    is_named = channels[0].quantity is Quantity.UNKNOWN and not _are_anonymous(channels[:1])
    return is_named or len(channels) > MOST_DETECTORS


def _are_anonymous(channels: Iterable[Channel]) -> bool:
    return all(ANONYMOUS.fullmatch(channel.words) for channel in channels)


def _may_hide_i0(channels: list[Channel], has_edge: set[Channel]) -> bool:
    """Whether a channel with no edge could be the beam, by which the others need dividing."""
    if len(channels) < 2 or not any(c not in has_edge and _is_live(c) for c in channels):
        return False
    if _are_anonymous(channels):
        return True
    return (
        0 < len(has_edge) < (len(channels) if len(channels) <= FEW_COLUMNS else len(channels) / 2)
    )
