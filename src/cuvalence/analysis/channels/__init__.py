"""From a reader's named channels to spectra of absorption, in the same way for every format."""

from dataclasses import replace
from functools import partial

import numpy as np

from cuvalence.analysis.channels import absorption, sweeps
from cuvalence.analysis.channels.energy import Group, groups_of
from cuvalence.analysis.channels.selection import Selection, listing
from cuvalence.analysis.channels.signals import Chooser, Detector
from cuvalence.analysis.options import Options
from cuvalence.core.errors import AmbiguousInput, InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.readers.names import Quantity
from cuvalence.readers.scans import Channel, Scan


def spectra_of(scan: Scan, selection: Selection, options: Options) -> list[Spectrum]:
    groups, found, problem = groups_of(scan, selection), [], None
    for group in groups:
        try:
            found += _of_group(scan, group, selection, options, len(groups) > 1)
        except AmbiguousInput:
            raise
        except InputError as error:
            problem = error
    if not found:
        raise problem or InputError(f"no column of intensities; {listing(scan)}")
    return found


def _of_group(
    scan: Scan, group: Group, selection: Selection, options: Options, is_one_of_several: bool
) -> list[Spectrum]:
    energy = group.energy.in_ev()
    parts, labelling = sweeps.sweeps_of(energy + options.shift, [*scan.texts, *group.others])
    others = [channel for channel in group.others if channel not in labelling]
    if not others:
        return []
    if wide := sweeps.as_channels(scan, group.energy, others, parts):
        return spectra_of(wide, selection, options)
    detectors, remarks = Chooser(scan, energy, selection, options).detectors(others)
    notes = partial(_notes, scan, len(others), remarks)
    found = []
    for stack in (d for d in detectors if d.signal.values.ndim > 1):
        if "loss" in group.energy.words:  # EELS, which is never transmission
            stack = replace(stack, quantity=Quantity.ABSORPTION)
        values, done = absorption.of_stack(energy, stack, options, not selection.i0_column)
        name, axes = stack.signal.name, stack.signal.axes
        found.append(Spectrum(energy, values, name, axes=axes, notes=notes([stack], done)))
    if not (lists := [d for d in detectors if d.signal.values.ndim == 1]):
        return found
    rows, done = absorption.of_spectra(energy, lists, options)
    labels = tuple(scan.label(detector.signal) for detector in lists)
    name = f"{scan.name} {labels[0]}".strip() if is_one_of_several else scan.name
    spectrum = Spectrum(energy, rows, name, labels, notes=notes(lists, done))
    if len(lists) == 1:
        spectrum = _single(spectrum, lists[0].signal)
    if parts:
        return found + sweeps.separated(spectrum, parts, options.shift)
    kept = np.isfinite(energy)
    return [*found, replace(spectrum, energy=energy[kept], intensity=spectrum.intensity[..., kept])]


def _notes(
    scan: Scan, offered: int, remarks: list[str], detectors: list[Detector], conversions: list[str]
) -> tuple[str, ...]:
    """What was done. `offered` is how many channels there were to choose from."""

    def listed(channels: list[Channel]) -> str:
        labels = list(dict.fromkeys(map(scan.label, channels)))
        return ", ".join(map(repr, labels[:5])) + ", ..." * (len(labels) > 5)

    notes = list(scan.notes)
    if offered > len(detectors):
        notes.append(f"signal from {listed([d.signal for d in detectors])}")
    if monitors := [d.i0 for d in detectors if d.i0]:
        notes.append(f"divided by {listed(monitors)}")
    return (*notes, *remarks, *conversions)


def _single(spectrum: Spectrum, signal: Channel) -> Spectrum:
    """An array keeps its path as its name. A label is needed only where it names the sample."""
    return replace(
        spectrum,
        intensity=spectrum.intensity[0],
        name=signal.name if signal.is_array else spectrum.name,
        labels=spectrum.labels if signal.sample else (),
    )
