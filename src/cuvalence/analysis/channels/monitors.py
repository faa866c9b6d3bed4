"""Which channels watch the incident beam, and which of them is each signal's I0."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import compress

import numpy as np

from cuvalence.analysis.channels.recognise import channels_with_copper, curve_of
from cuvalence.analysis.channels.selection import ambiguous
from cuvalence.analysis.options import Options
from cuvalence.readers.names import MONITORING, MONITORS, SECOND_CHAMBER, Quantity, subject_of
from cuvalence.readers.scans import Channel, Scan, folders_of

# From point to point, as a share of the level; more is a dead channel's noise.
JITTER_OF_I0, JITTER_OF_OTHERS = 0.5, 0.1
MOST_COMPARED = 24  # channels
EXACT = 1e-4  # the share of variance by which a calculated column may differ, through rounding


def watching_beam(
    channels: list[Channel], energy: np.ndarray, options: Options, has_signal: bool
) -> list[Channel]:
    named = [c for c in channels if c.quantity in MONITORING]
    possible = [c for c in named if c.quantity is Quantity.POSSIBLE_I0]
    # "Cu mesh" may be a sample, and a second ion chamber may stand behind one.
    doubtful = [c for c in possible if subject_of(c.words) or SECOND_CHAMBER.search(c.words)]
    samples = channels_with_copper(doubtful, energy, options, either_way_up=True)
    if (
        doubtful and not (samples or has_signal) and named == channels
    ):  # one of them must be the signal
        samples = {max(doubtful, key=_rank)}
    return [c for c in named if c not in samples]


def best_of(watching: Sequence[Channel]) -> list[Channel]:
    """Those of the best kind that is live."""
    ranks = {channel: _rank(channel) for channel in watching if is_live(channel)}
    best = min(ranks.values(), default=None)
    return [channel for channel, rank in ranks.items() if rank == best]


def is_live(channel: Channel) -> bool:
    curve = curve_of(channel)
    curve = curve[np.isfinite(curve)]
    allowed = JITTER_OF_I0 if channel.quantity is Quantity.I0 else JITTER_OF_OTHERS
    return len(curve) > 1 and np.median(np.abs(np.diff(curve))) < allowed * abs(np.median(curve))


def _rank(monitor: Channel) -> tuple[int, bool]:
    kinds = (rank for rank, names in enumerate(MONITORS) if names.search(monitor.words))
    return next(kinds, 0), not re.search(r"\bi ?[0o]\b", monitor.words)


def paired(scan: Scan, signals: list[Channel], monitors: list[Channel]) -> list[Channel | None]:
    """For each signal the nearest monitor in the file's tree, and of its own subject if any is.

    In a table with as many monitors as signals and no subjects to go by, they pair in order.
    """
    within: dict[tuple[str, str | None], list[Channel]] = defaultdict(list)
    for monitor in monitors:
        for folder in _folders(monitor):
            within[folder, subject_of(monitor.words)].append(monitor)
            within[folder, None].append(monitor)

    @cache
    def only_one(place: tuple[str, str | None], shape: tuple[int, ...]) -> Channel | None:
        lists = [m for m in within[place] if m.values.ndim == 1]
        fitting = lists or [m for m in within[place] if m.values.shape == shape]
        if not _are_alike(fitting[:MOST_COMPARED]):
            raise ambiguous(scan, "several I0 columns; give --i0-column")
        return next(iter(fitting), None)

    def nearest(signal: Channel) -> Channel | None:
        subjects = (subject_of(signal.words), "", None)
        places = ((folder, subject) for folder in _folders(signal) for subject in subjects)
        found = (only_one(place, signal.values.shape) for place in places if place in within)
        return next(filter(None, found), None)

    is_table = all(c.values.ndim == 1 and _folders(c) == [""] for c in (*signals, *monitors))
    if is_table and len(monitors) == len(signals) > 1:
        counts = (len(within.get(("", subject_of(signal.words)), [])) for signal in signals)
        if any(count != 1 for count in counts) or len({subject_of(s.words) for s in signals}) == 1:
            return list(monitors)
    return list(map(nearest, signals)) if monitors else [None] * len(signals)


def _folders(channel: Channel) -> list[str]:
    return list(folders_of(channel.name if channel.is_array else "")) or [""]


def _are_alike(monitors: Sequence[Channel]) -> bool:
    """Whether they differ only in scale, as a current and its counts do."""
    if len(monitors) < 2:
        return True
    curves = np.nan_to_num([curve_of(monitor) for monitor in monitors])
    shapes = curves / curves.sum(axis=1, keepdims=True)
    return np.allclose(shapes, shapes[0], rtol=1e-4, atol=0)


def already_divided(channels: list[Channel], monitors: list[Channel]) -> set[Channel]:
    """Those that equal another over I0, or the logarithm of that, whatever their names."""
    lists = [c for c in channels if c.values.ndim == 1]
    if not (2 <= len(lists) <= MOST_COMPARED and monitors and _are_alike(monitors[:2])):
        return set()
    i0 = curve_of(monitors[0])
    measured = np.isfinite(i0) & (i0 != 0)
    raw = np.array([c.values[measured] for c in lists])
    ratios = raw / i0[measured]

    def standardised(rows: np.ndarray) -> np.ndarray:
        rows = np.nan_to_num(rows, posinf=0, neginf=0)
        rows = rows - rows.sum(axis=1, keepdims=True) / rows.shape[1]
        return np.nan_to_num(rows / np.linalg.norm(rows, axis=1, keepdims=True))

    def misfit(others: np.ndarray) -> np.ndarray:
        return 1 - np.square(standardised(raw) @ standardised(others).T)

    with_i0 = np.minimum(misfit(ratios), misfit(np.log(np.abs(ratios))))
    # With a steady beam, a raw column fits just as well undivided.
    matches = (with_i0 < EXACT) & (with_i0 < 0.01 * misfit(raw) - 1e-12)
    return set(compress(lists, matches.any(axis=1)))
