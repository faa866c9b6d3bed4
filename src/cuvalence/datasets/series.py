"""Spectra that are fitted to shared references: a series, or any spectra with standards."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import analyse_each, first_notes
from cuvalence.core.records import members
from cuvalence.core.result import Fit, Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.datasets import curves
from cuvalence.datasets.fits import fit_of
from cuvalence.datasets.joint import Joint, analyse_stack
from cuvalence.datasets.results import JointFit, JointPrediction, References
from cuvalence.datasets.stack import read_stack
from cuvalence.datasets.standards import Standard, from_standards, last_energy
from cuvalence.prepare.axis import USED_RANGE, UnusableAxis

FEWEST_TO_LEARN_FROM = 3  # spectra
LEFT_OUT = "not fitted with the series, as its energy range or low-loss data differ"
LARGEST_SHORTFALL = 2.0  # eV by which a scan's range may fall short of the usual one


def analyse_together(
    spectra: Sequence[Spectrum],
    options: Options,
    *,
    series: bool = True,
    standards: Sequence[Standard] = (),
    with_curves: bool = False,
) -> list[JointPrediction]:
    """One result for each item, in its shape; a `JointFit` if `with_curves`.

    As a series the items follow one another, and are brought onto one axis. Otherwise every
    spectrum is fitted to the standards on its own.
    """
    references = from_standards(standards, options) if standards else None
    together = _on_one_axis(spectra, options.shift) if series else {}
    if references is None and sum(item.count for item in together.values()) < FEWEST_TO_LEARN_FROM:
        together = {}
    others = {index: item for index, item in enumerate(spectra) if index not in together}
    if together:
        others = {i: replace(item, notes=(*item.notes, LEFT_OUT)) for i, item in others.items()}
        spectra = [others.get(index, item) for index, item in enumerate(spectra)]
    results: dict[int, JointPrediction] = {}
    for group in filter(None, [together, *(_by_axis(others) if references else ())]):
        with suppress(UnusableAxis):
            stack = read_stack(_joined(list(group.values())), options, last_energy(references))
            is_series = group is together
            joint = analyse_stack(
                stack, options, references, is_ordered=is_series, is_series=is_series
            )
            starts = np.cumsum([0, *(item.count for item in group.values())])
            for index, start in zip(group, starts, strict=False):
                results[index] = _result(joint, spectra[index], start, with_curves)
    # Where the joint analysis answered nothing, an item's own has the fuller cause and advice.
    left = [index for index in range(len(spectra)) if not _is_settled(results.get(index))]
    found = analyse_each([spectra[index] for index in left], options, with_curves)
    results |= {
        index: _as_joint(alone, references) for index, alone in zip(left, found, strict=True)
    }
    return [results[index] for index in range(len(spectra))]


def _result(joint: Joint, spectrum: Spectrum, start: int, with_curves: bool) -> JointPrediction:
    rows, shape = np.arange(start, start + spectrum.count), spectrum.intensity.shape[:-1]
    notes = first_notes(spectrum, joint.options)
    return (
        fit_of(joint, rows, shape, notes) if with_curves else joint.prediction(rows, shape, notes)
    )


def _is_settled(result: JointPrediction | None) -> bool:
    if result is None:
        return False
    is_empty = result.references is not None and (result.code == Status.NO_EDGE).all()
    return bool(
        is_empty or Status.OK in result.code or Status.AXIS_OFF in result.code[~result.fitted_alone]
    )


def _as_joint(alone: Prediction, references: References | None) -> JointPrediction:
    return (JointFit if isinstance(alone, Fit) else JointPrediction)(
        **members(alone),
        references=references,
        drift=np.full(alone.code.shape, np.nan),
        random_error=np.asarray((alone.high - alone.low) / 2),
        fractions_random_error=(alone.fractions_high - alone.fractions_low) / 2,
        averaged=np.ones(alone.code.shape),
        fitted_alone=np.ones(alone.code.shape, bool),
    )


def _by_axis(spectra: dict[int, Spectrum]) -> list[dict[int, Spectrum]]:
    """By their index, the items that can be read as one."""
    groups: dict[bytes | int, dict[int, Spectrum]] = defaultdict(dict)
    for index, spectrum in spectra.items():
        if spectrum.count:
            groups[index if spectrum.low_loss else spectrum.energy.tobytes()][index] = spectrum
    return list(groups.values())


def _on_one_axis(spectra: Sequence[Spectrum], shift: float) -> dict[int, Spectrum]:
    """By their index, the items that cover the usual range, on the axis of a typical one."""
    spans = {}
    for index, spectrum in enumerate(spectra):
        known = spectrum.energy[np.isfinite(spectrum.energy)]
        if spectrum.count and known.size > 3:
            spans[index] = np.clip([known.min() + shift, known.max() + shift], *USED_RANGE) - shift
    if not spans:
        return {}
    ends, counts = np.array(list(spans.values())), [spectra[index].count for index in spans]
    usual = np.median(np.repeat(ends, counts, axis=0), axis=0)
    covers = ((ends - usual) * [1, -1] <= LARGEST_SHORTFALL).all(axis=1)
    kept = [index for index, is_covered in zip(spans, covers, strict=True) if is_covered]
    if not kept:
        return {}
    typical = spectra[min(kept, key=lambda index: np.abs(spans[index] - usual).sum())]
    kept = [i for i in kept if _has_like_low_loss(spectra[i], typical)]
    if all(np.array_equal(spectra[i].energy, typical.energy, equal_nan=True) for i in kept):
        return {index: spectra[index] for index in kept}
    first, last = max(spans[i][0] for i in kept), min(spans[i][1] for i in kept)
    energy = np.unique(typical.energy[(typical.energy >= first) & (typical.energy <= last)])
    return {index: _resampled(spectra[index], energy) for index in kept}


def _has_like_low_loss(spectrum: Spectrum, typical: Spectrum) -> bool:
    own, other = spectrum.low_loss, typical.low_loss
    return own is other or bool(own and other and np.array_equal(own.energy, other.energy))


def _resampled(spectrum: Spectrum, energy: np.ndarray) -> Spectrum:
    own, order = np.unique(spectrum.energy, return_index=True)
    order = order[np.isfinite(own)]
    rows = np.asarray(spectrum.intensity, float).reshape(spectrum.count, -1)[:, order]
    with np.errstate(invalid="ignore"):
        rows = curves.interpolated(own[: len(order)], np.ascontiguousarray(rows), energy)
    shape = (*spectrum.intensity.shape[:-1], len(energy))
    return replace(spectrum, energy=energy, intensity=rows.reshape(shape))


def _joined(spectra: list[Spectrum]) -> list[Spectrum]:
    """As one item if they can be, since each item has a cost of its own."""
    if len(spectra) == 1 or spectra[0].low_loss is not None:
        return spectra
    rows = [np.asarray(item.intensity).reshape(item.count, -1) for item in spectra]
    return [Spectrum(spectra[0].energy, np.concatenate(rows))]
