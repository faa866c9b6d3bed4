"""From a reader's named channels to spectra of absorption, in the same way for every format."""

from dataclasses import replace

import numpy as np

from cuvalence.analysis.channels import absorption, sweeps
from cuvalence.analysis.channels.energy import Group, groups_of
from cuvalence.analysis.channels.selection import Selection, listing
from cuvalence.analysis.channels.signals import Chooser, Detector
from cuvalence.analysis.options import Options
from cuvalence.core.errors import AmbiguousInput, InputError
from cuvalence.core.spectrum import Spectrum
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
    numbers = {channel: number for number, channel in enumerate(scan.channels, 1)}

    def labels(detectors: list[Detector]) -> tuple[str, ...]:
        return tuple(d.signal.name or f"column {numbers[d.signal]}" for d in detectors)

    def notes(detectors: list[Detector], conversions: list[str]) -> tuple[str, ...]:
        chosen = f"signal from {', '.join(map(repr, labels(detectors[:5])))}"
        monitors = [d.i0.name or f"column {numbers[d.i0]}" for d in detectors if d.i0]
        divided = f"divided by {', '.join(map(repr, dict.fromkeys(monitors[:5])))}"
        done = [chosen] * (len(others) > len(detectors)) + [divided] * bool(monitors)
        return (*scan.notes, *done, *remarks, *conversions)

    found = []
    for stack in (d for d in detectors if d.signal.values.ndim > 1):
        values, done = absorption.of_stack(energy, stack, options, not selection.i0_column)
        name, axes = stack.signal.name, stack.signal.axes
        found.append(Spectrum(energy, values, name, axes=axes, notes=notes([stack], done)))
    if not (lists := [d for d in detectors if d.signal.values.ndim == 1]):
        return found
    rows, done = absorption.of_spectra(energy, lists, options)
    spectrum = Spectrum(energy, rows, scan.name, labels(lists), notes=notes(lists, done))
    if is_one_of_several:
        spectrum = replace(spectrum, name=f"{scan.name} {spectrum.labels[0]}".strip())
    if len(lists) == 1:
        spectrum = _single(spectrum, lists[0].signal)
    if parts:
        return found + sweeps.separated(spectrum, parts, options.shift)
    measured = np.isfinite(energy)
    return [
        *found,
        replace(spectrum, energy=energy[measured], intensity=spectrum.intensity[..., measured]),
    ]


def _single(spectrum: Spectrum, signal: Channel) -> Spectrum:
    """An array keeps its path as its name. A label is needed only where it names the sample."""
    is_array = bool(signal.aliases) and not signal.sample
    return replace(
        spectrum,
        intensity=spectrum.intensity[0],
        name=signal.name if is_array else spectrum.name,
        labels=spectrum.labels if signal.sample else (),
    )
