"""Choose among the spectra of one file, and give each its low-loss data and survey image."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuvalence.analysis.channels.selection import MOST_LISTED, is_called, place_from_one
from cuvalence.core.errors import AmbiguousInput, InputError
from cuvalence.core.lazy import sampled_rows
from cuvalence.core.spectrum import Image, Spectrum
from cuvalence.prepare.axis import L3_ENERGY, covers_edge
from cuvalence.prepare.low_loss import has_zero_loss_peak, is_low_loss

SAMPLED_LOW_LOSS = 16  # spectra


def names_of(spectra: Sequence[Spectrum]) -> list[str]:
    """As they can be typed: one whose name is missing or shared goes by its number."""
    uses = Counter(spectrum.name.casefold() for spectrum in spectra)
    numbered = enumerate(spectra, 1)
    return [s.name if s.name and uses[s.name.casefold()] == 1 else str(n) for n, s in numbered]


def ambiguous(problem: str, offered: Sequence[Spectrum], among: Sequence[Spectrum]) -> InputError:
    names = dict(zip(map(id, among), names_of(among), strict=True))
    choices = [names[id(spectrum)] for spectrum in offered]
    described = [
        f"{name!r} ({np.fmin.reduce(s.energy):g} to {np.fmax.reduce(s.energy):g} eV)"
        for name, s in zip(choices[:MOST_LISTED], offered, strict=False)
    ]
    listed = ", ".join(described) + ", ..." * (len(offered) > MOST_LISTED)
    return AmbiguousInput(f"{problem}; choose with --dataset from: {listed}", datasets=choices)


def on_edge(spectra: Sequence[Spectrum], shift: float) -> list[Spectrum]:
    return [spectrum for spectrum in spectra if covers_edge(spectrum.energy + shift)]


def nearest_to_edge(spectra: Sequence[Spectrum]) -> Spectrum:
    return min(spectra, key=lambda s: np.fmin.reduce(np.abs(s.energy - L3_ENERGY)))


def called(spectra: Sequence[Spectrum], wanted: str) -> list[Spectrum]:
    """By name, by number, by a part of a path, or by the label of one spectrum among several."""
    if found := [s for s in spectra if s.name.casefold() == wanted.casefold()]:
        return found
    if (place := place_from_one(wanted, len(spectra))) is not None:
        return [spectra[place]]
    return [s for s in spectra if is_called(s.name, wanted)] or [
        replace(s, intensity=np.atleast_2d(s.intensity)[row], name=label, labels=())
        for s in spectra
        for row, label in enumerate(s.labels)
        if is_called(label, wanted)
    ]


def stacked(spectra: Sequence[Spectrum], name: str) -> list[Spectrum]:
    """Single spectra on the same energies become one series, labelled by their names."""
    first = spectra[0]
    is_series = len(spectra) > 1 and all(
        s.intensity.ndim == 1 and np.array_equal(s.energy, first.energy) for s in spectra
    )
    if not is_series:
        return list(spectra)
    rows = np.array([spectrum.intensity for spectrum in spectra])
    labels = tuple(spectrum.name.removeprefix(name).strip() for spectrum in spectra)
    notes = [note for note in first.notes if all(note in s.notes for s in spectra)]
    return [Spectrum(first.energy, rows, name, labels, notes=tuple(notes))]


def holds_zero_loss(spectrum: Spectrum) -> bool:
    rows = sampled_rows(spectrum.intensity, SAMPLED_LOW_LOSS)
    return bool(has_zero_loss_peak(spectrum.energy, rows).mean() >= 0.25)


def low_loss_among(spectra: Sequence[Spectrum]) -> list[Spectrum]:
    return [spectrum for spectrum in spectra if is_low_loss(spectrum.energy)]


def with_low_loss(core: Spectrum, candidates: Sequence[Spectrum]) -> Spectrum:
    shapes = (core.intensity.shape[:-1], ())
    fitting = [s for s in candidates if s is not core and s.intensity.shape[:-1] in shapes]
    partners = list(filter(holds_zero_loss, fitting[:MOST_LISTED]))
    partners = [s for s in partners if s.count == core.count] or partners
    if len(partners) == 1:
        return replace(core, low_loss=partners[0])
    if partners:
        note = "several low-loss data sets, so none was used; give one with --low-loss"
    else:
        note = "the low-loss data hold no zero-loss peak, so they were not used"
    return replace(core, notes=(*core.notes, note)) if fitting else core


def with_survey(spectrum: Spectrum, images: Sequence[Image]) -> Spectrum:
    """Of several pictures: the one called a survey, or else a dark-field one, or else the first."""

    def merit(image: Image) -> tuple[bool, bool]:
        return "survey" in image.name.lower(), "adf" in image.name.lower()

    return replace(spectrum, survey=max(images, key=merit)) if images else spectrum
