"""Which channels of a scan are energies, and which others belong to each."""

import re
from dataclasses import dataclass

import numpy as np

from cuvalence.analysis.channels.selection import Selection, ambiguous, find, listing
from cuvalence.core.errors import InputError
from cuvalence.prepare.axis import covers_edge
from cuvalence.readers.names import (
    MONITORING,
    NOT_INCIDENT,
    READ_BACK,
    SET_POINT,
    SIGNALS,
    Quantity,
)
from cuvalence.readers.scans import Channel, Scan, is_counter, is_ordered

LEAST_FILLED = 0.05  # of the fullest column; an emptier one holds the user's side calculations


@dataclass(frozen=True)
class Group:
    energy: Channel
    others: list[Channel]


def groups_of(scan: Scan, selection: Selection) -> list[Group]:
    """One group, unless several spectra stand side by side, each with energies of its own."""
    lists = [channel for channel in scan.channels if channel.values.ndim == 1]
    values = np.array([channel.values for channel in lists], float)
    filled = np.isfinite(values).sum(axis=1)
    is_usable = filled >= max(2, LEAST_FILLED * filled.max())
    unusable = {lists[i] for i in np.flatnonzero(~is_usable)}
    usable = [channel for channel in scan.channels if channel not in unusable]
    candidates = _candidates([c for c in lists if c not in unusable], values[is_usable])
    if selection.energy_column:
        heads = find(scan, selection.energy_column)
        if heads[0] in unusable or heads[0].values.ndim > 1:
            raise InputError(f"{selection.energy_column!r} is no list of energies; {listing(scan)}")
        candidates = [c for c in candidates if c.is_named_energy] + heads
        heads = [head for head in heads if head in lists and head not in unusable]
    else:
        heads = _heads(scan, candidates, usable)
    left_out = {*candidates, *heads}
    whole = Group(heads[0], [c for c in usable if c not in left_out])
    if len(heads) == 1:
        return [whole]
    groups = {head: Group(head, []) for head in heads}
    current = None
    for channel in usable:
        current = groups.get(channel, current)
        if current and channel not in left_out:
            current.others.append(channel)
    # An I0 that comes with its own copy of the energies still belongs to the others.
    kinds = [{channel.quantity for channel in group.others} for group in groups.values()]
    has_lone_i0 = any(kind and kind <= MONITORING for kind in kinds)
    is_one_scan = has_lone_i0 and all(np.array_equal(h.values, heads[0].values) for h in heads)
    return [whole] if is_one_scan else list(groups.values())


def _candidates(channels: list[Channel], values: np.ndarray) -> list[Channel]:
    """Every channel that could be the energy, of the likeliest kind that there is."""
    if not channels:
        return []
    ordered = is_ordered(values)
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    named, unnamed = [], []
    for index in np.flatnonzero(varies):
        channel = channels[index]
        if channel.is_named_energy and not NOT_INCIDENT.search(channel.words):
            named += [index] * (not is_counter(channel.values))
        elif ordered[index] and not is_counter(channel.values):
            unnamed.append(index)
    on_edge = {i for i in (*named, *unnamed) if covers_edge(channels[i].in_ev())}
    declared = [i for i in named if channels[i].quantity is Quantity.ENERGY]
    incident = [i for i in named if channels[i].quantity is not Quantity.PHOTOELECTRON_ENERGY]
    unknown = [i for i in unnamed if i in on_edge and channels[i].quantity is Quantity.UNKNOWN]
    first = [0] * bool(varies[0] and not is_counter(values[0]))
    for found in (  # declared, named, unnamed, named but shuffled; then those off the edge
        declared and [i for i in incident if i in declared or ordered[i]],
        [i for i in incident if i in on_edge and ordered[i]],
        [i for i in unknown if covers_edge(values[i])] or unknown,  # a beam near 1 is not keV
        [i for i in incident if i in on_edge and channels[i].quantity not in SIGNALS][:1],
        [i for i in named if ordered[i]] or named[:1],
        [i for i in first if ordered[i] or covers_edge(channels[i].in_ev())],
    ):
        if found:
            return [channels[i] for i in found]
    return []


def _heads(scan: Scan, candidates: list[Channel], usable: list[Channel]) -> list[Channel]:
    """Energies named alike head their own spectra. Others are set points and read-backs."""
    if not candidates:
        raise ambiguous(scan, "no column of energies; give --energy-column")
    if declared := [c for c in candidates if c.quantity is Quantity.ENERGY]:
        return declared[:1]
    telling = candidates if any(c.is_named_energy for c in candidates) else usable
    if any(c.quantity is Quantity.PHOTOELECTRON_ENERGY for c in telling):
        raise InputError(
            "its axis is binding or kinetic energy, so this is photoemission, not absorption; "
            "if it is really photon energy or energy loss, name it with --energy-column"
        )
    preferred = [c for c in candidates if not SET_POINT.search(c.words)] or candidates
    preferred = [c for c in preferred if READ_BACK.search(c.words)] or preferred
    wanted = set(preferred)
    places = [i for i, c in enumerate(usable[:-1]) if c in wanted]
    apart = [i for i in places if i == 0 or usable[i - 1] not in wanted]
    is_even = len(set(np.diff([*apart, len(usable)]).tolist())) == 1
    is_alike = len({re.sub(r"\W|\d", "", usable[i].words) for i in apart}) == 1
    return [usable[i] for i in apart] if is_even or is_alike else preferred[:1]
