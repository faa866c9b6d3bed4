"""Choose among the data sets of one file by what their energy axes cover."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuvalence.core.errors import InputError
from cuvalence.core.spectrum import Spectrum
from cuvalence.prepare.axis import L3_ENERGY, covers_edge
from cuvalence.prepare.low_loss import is_low_loss


def listing(spectra: Sequence[Spectrum]) -> str:
    described = (
        f"{s.name or 'unnamed'!r} ({np.nanmin(s.energy):g} to {np.nanmax(s.energy):g} eV)"
        for s in spectra
    )
    return f"choose with --dataset from: {', '.join(described)}"


def covering_edge(spectra: Sequence[Spectrum], wanted: str | None) -> list[Spectrum]:
    if not spectra:
        raise InputError("nothing in it has an energy axis in eV or keV; calibrate the axis")
    if wanted is None:
        # With no data set on the edge, the nearest one gets the verdict on its range.
        chosen = [s for s in spectra if covers_edge(s.energy)] or [min(spectra, key=_distance)]
    else:
        chosen = [s for s in spectra if s.name.casefold() == wanted.casefold()]
        chosen = chosen or [s for n, s in enumerate(spectra, 1) if str(n) == wanted]
        if not chosen:
            raise InputError(f"no data set {wanted!r}; {listing(spectra)}")
    return [_with_low_loss(spectrum, spectra) for spectrum in chosen]


def only_low_loss(spectra: Sequence[Spectrum]) -> Spectrum:
    found = [s for s in spectra if is_low_loss(s.energy)]
    if len(found) != 1:
        raise InputError(
            f"{len(found)} data sets hold a zero-loss peak and the plasmon; give a file with one"
        )
    return found[0]


def _distance(spectrum: Spectrum) -> float:
    return float(np.nanmin(np.abs(spectrum.energy - L3_ENERGY)))


def _with_low_loss(core: Spectrum, spectra: Sequence[Spectrum]) -> Spectrum:
    partners = [
        s
        for s in spectra
        if is_low_loss(s.energy)
        and not covers_edge(s.energy)
        and s.intensity.shape[:-1] in (core.intensity.shape[:-1], ())
    ]
    partners = [s for s in partners if s.count == core.count] or partners
    if len(partners) > 1:
        note = "several low-loss data sets, so none was used; give one with --low-loss"
        return replace(core, notes=(*core.notes, note))
    return replace(core, low_loss=partners[0]) if partners and partners[0] is not core else core
