"""Which channels are the sample's signals.

Names decide where they can. The model is asked only about channels whose names leave a doubt.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from cuvalence.analysis.channels import monitors
from cuvalence.analysis.channels.recognise import channels_with_copper
from cuvalence.analysis.channels.selection import Selection, ambiguous, find, find_several, listing
from cuvalence.analysis.options import Options
from cuvalence.core.errors import InputError
from cuvalence.readers.names import ANONYMOUS, REFERENCE, SIGNALS, STEP, Quantity, subject_of
from cuvalence.readers.scans import Channel, Scan, is_ordered

FEW_COLUMNS = 4
MOST_DETECTORS = 24  # more channels than this, named alike, are spectra side by side
MOST_ASKED = 200  # further channels count as spectra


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
        wanted, present = self.selection.signal_column, set(channels)
        chosen = dict.fromkeys(find_several(self.scan, wanted) if wanted else [])
        others = [c for c in channels if c not in chosen]
        watching = monitors.watching_beam(others, self.energy, self.options, bool(wanted))
        beams = self._beams(watching, present)
        if not chosen.keys().isdisjoint(beams):
            raise InputError("--signal-column and --i0-column name the same column; give two")
        excluded = {*watching, *beams}
        rest = [c for c in channels if c not in excluded]
        divided = monitors.already_divided(rest, beams)
        quantities = {c: Quantity.ABSORPTION if c in divided else c.quantity for c in rest}
        if wanted:
            signals = [c for c in chosen if c in present]
        else:
            signals = self._signals(quantities, bool(beams))
        is_forced = bool(self.selection.i0_column)
        raw = [s for s in signals if is_forced or quantities[s] is not Quantity.ABSORPTION]
        i0 = dict(zip(raw, monitors.paired(self.scan, raw, beams), strict=True))
        dead = [c for c in watching if c.quantity is Quantity.I0 and not (beams or is_forced)]
        notes = [f"not divided by {c.name!r}, which holds no beam" for c in dead[:1] if raw]
        return [Detector(s, i0.get(s), quantities[s]) for s in signals], notes

    def _beams(self, watching: list[Channel], present: set[Channel]) -> list[Channel]:
        if self.selection.refuses_i0:
            return []
        if not self.selection.i0_column:
            return monitors.best_of(watching)
        found = find(self.scan, self.selection.i0_column)
        return [c for c in found if c in present] or found

    def _signals(self, quantities: dict[Channel, Quantity], has_i0: bool) -> list[Channel]:
        names = {c.name for c in quantities}
        channels = [c for c in quantities if not _is_derivative(c, names)]
        if quantities and not channels:
            raise InputError(
                f"{next(iter(quantities)).name!r} is a derivative or a difference; give the "
                "absorption itself, or if this is absorption, name it with --signal-column"
            )
        if len(channels) == 1 and quantities[channels[0]] is not Quantity.HOUSEKEEPING:
            return channels
        channels = _by_name(channels, quantities, has_i0)
        named = {c for c in channels if quantities[c] in SIGNALS or c.values.ndim > 1}
        others = [c for c in channels if c not in named]
        if _is_series(others) and not (named and _are_anonymous(others)):
            return channels
        found = channels_with_copper(others[:MOST_ASKED], self.energy, self.options, has_i0)
        found |= {*named, *others[MOST_ASKED:]}
        if any(not REFERENCE.search(c.words) for c in named):
            return [c for c in channels if c in found]
        channels = [c for c in channels if c in found or c.quantity is not Quantity.HOUSEKEEPING]
        if not channels:
            problem = "no column of intensities; give --signal-column"
            raise InputError(f"{problem}; {listing(self.scan)}")
        if has_i0:
            return (
                [c for c in channels if c in found]
                if found and _are_anonymous(others)
                else channels
            )
        if not self.selection.refuses_i0 and _may_hide_i0(channels, found):
            raise ambiguous(
                self.scan,
                "cannot tell signal from I0 and other columns; give --signal-column and "
                "--i0-column, or --i0-column none if all are spectra",
            )
        return channels


def _is_derivative(channel: Channel, names: set[str]) -> bool:
    """Or a difference, which may be named for its terms: "CuO - Cu2O"."""
    terms = [term.strip() for term in re.split("[-−–]", channel.name)]
    is_difference = len(terms) == 2 and all(terms) and names.issuperset(terms)
    return is_difference or channel.quantity is Quantity.DERIVATIVE


def _by_name(
    channels: list[Channel], quantities: dict[Channel, Quantity], has_i0: bool
) -> list[Channel]:
    """Without those that their names, or the file's own declarations, rule out."""
    ignored = (Quantity.BY_PRODUCT, Quantity.PHOTOELECTRON_ENERGY)
    channels = _measuring([c for c in channels if quantities[c] not in ignored])
    declared = [c for c in channels if c.declared is Quantity.SIGNAL and c.quantity in SIGNALS]
    channels = declared or _of_one_kind(channels)
    absorption = [c for c in channels if quantities[c] is Quantity.ABSORPTION]
    ready = [c for c in absorption if not REFERENCE.search(c.words)]
    return _without_sources(channels, ready, has_i0) if ready else channels


def _measuring(channels: list[Channel]) -> list[Channel]:
    """Without those that stay constant or only run one way, which no spectrum does."""
    lists = [c for c in channels if c.values.ndim == 1]
    if not lists:
        return channels
    values = np.array([c.values for c in lists])
    is_constant = ~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
    is_housekeeping = np.array([c.quantity is Quantity.HOUSEKEEPING for c in lists])
    is_counter = (np.diff(values[:, :50]) == 1).mean(axis=1) > 0.9
    idle = set(compress(lists, is_constant | is_counter | (is_housekeeping & is_ordered(values))))
    return [c for c in channels if c not in idle]


def _of_one_kind(channels: list[Channel]) -> list[Channel]:
    """A stack outranks its own means, but a detector's raw frames do not outrank a yield."""
    if all(c.values.ndim == 1 for c in channels):
        return channels
    measured = [c for c in channels if c.quantity is not Quantity.HOUSEKEEPING] or channels
    yields = [c for c in channels if c.quantity is Quantity.YIELD]
    dimensions = max(c.values.ndim for c in yields or measured)
    return [c for c in measured if c.values.ndim == dimensions]


def _without_sources(channels: list[Channel], ready: list[Channel], has_i0: bool) -> list[Channel]:
    """What is already normalised stands for the raw columns that it was made from."""
    ready = [c for c in ready if c.words != "flat"] or ready
    kept, subjects = set(ready), {subject_of(c.words) for c in ready}
    if has_i0 and ("" in subjects or any(c.quantity is not Quantity.ABSORPTION for c in ready)):
        return ready
    subjects.add("")
    return [c for c in channels if c in kept or subject_of(c.words) not in subjects]


def _are_numbered(channels: Sequence[Channel]) -> bool:
    """Whether there are several, whose names differ only in numbers."""
    return len(channels) > 1 and len({re.sub(r"[\d ]+", "", c.words) for c in channels}) == 1


def _is_series(channels: Sequence[Channel]) -> bool:
    is_many = len(channels) > MOST_DETECTORS
    return _are_numbered(channels) and (is_many or bool(STEP.search(channels[0].words)))


def _are_anonymous(channels: Sequence[Channel]) -> bool:
    if _are_numbered(channels) and not STEP.search(channels[0].words):
        return True
    return all(ANONYMOUS.fullmatch(channel.words) for channel in channels)


def _may_hide_i0(channels: list[Channel], spectra: set[Channel]) -> bool:
    """Whether a channel with no edge could be the beam, by which the others need dividing."""
    if len(channels) < 2 or not any(c not in spectra and monitors.is_live(c) for c in channels):
        return False
    needed = len(channels) if len(channels) <= FEW_COLUMNS else len(channels) / 2
    return _are_anonymous(channels) or 0 < len(spectra) < needed
