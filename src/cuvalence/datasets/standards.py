"""The user's own standards as references."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import fit_each
from cuvalence.core.errors import InputError
from cuvalence.core.result import Fit
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import CHARGES, binary_fractions
from cuvalence.core.status import Status
from cuvalence.datasets import curves
from cuvalence.datasets.evidence import LEAST_ERROR
from cuvalence.datasets.readings import SIGMAS_IN_HALF_INTERVAL, edge_steps
from cuvalence.datasets.results import References
from cuvalence.physics.curves import gaussian
from cuvalence.prepare.axis import bin_weights
from cuvalence.prepare.source import make_source

MOST_STANDARDS = 12
STEP = 0.1  # eV
FIRST = 918.0  # eV; the curves start this early so that they can be shifted up
PRE_EDGE_END = 927.0  # eV
NORMALISED_STEPS = (0.7, 1.4)  # conventions for an edge step of 1 differ this much
SCALE_ERROR = 0.05  # relative, of a standard's number of atoms
UNLIKE_CLAIM = 0.05  # by which the model's interval must miss the claimed state
OTHER_AXIS = 0.8  # eV; standards that are further apart were not measured together


@dataclass(frozen=True)
class Standard:
    spectrum: Spectrum  # its `name` labels the reference; several scans are averaged
    state: float  # as claimed; a number between two states means a mixture of them


def from_standards(standards: Sequence[Standard], options: Options) -> References:
    """Each keeps the state that it claims. If it reads otherwise, the intervals allow for it."""
    if len(standards) > MOST_STANDARDS:
        raise InputError(f"more than {MOST_STANDARDS} standards; give those that can be present")
    names = [s.spectrum.name or f"standard {number}" for number, s in enumerate(standards, 1)]
    found = [_fitted(s.spectrum, name, options) for s, name in zip(standards, names, strict=True)]
    fits = [fit for fit, _ in found]
    claims = np.array([standard.state for standard in standards])
    make_up = binary_fractions(claims)
    low, high, offsets = (
        np.array([getattr(fit, name) for fit in fits]) for name in ("low", "high", "offset")
    )
    _check_order(claims, low, high, names)
    is_suspect = _miss(claims, low, high) > UNLIKE_CLAIM
    notes = [
        f"{name} is given as {claim:g} but reads {fit.oxidation_state:.2f} ({fit.low:.2f} to "
        f"{fit.high:.2f}); the intervals allow for that, but check it or give its true state"
        for name, claim, fit, suspect in zip(names, claims, fits, is_suspect, strict=True)
        if suspect
    ]

    is_known = np.isfinite(offsets) & ~is_suspect
    offset = float(np.quantile(offsets[is_known], 0.5, method="lower")) if is_known.any() else 0.0
    moves = np.where(is_known & (np.abs(offsets - offset) > OTHER_AXIS), offset - offsets, 0)
    notes += [
        f"{name} moved by {move:+.1f} eV to the other standards' energy axis"
        for name, move in zip(names, moves, strict=True)
        if move
    ]
    own = _per_atom(found, make_up)
    last = min(axis[-1] + move for (axis, _), move in zip(own, moves, strict=True))
    energy = np.arange(round(FIRST / STEP), np.floor(last / STEP + 1e-3) + 1) * STEP
    edges = [
        _resampled(axis + move, edge, energy) for (axis, edge), move in zip(own, moves, strict=True)
    ]
    read = np.where(is_suspect[:, None], [fit.fractions for fit in fits], make_up)
    return References(
        energy=energy,
        curves=np.array(edges),
        make_up=make_up,
        names=tuple(names),
        parts=make_up[:, :, None] * np.array(edges)[:, None],
        make_up_covariance=_doubt(make_up, read),
        scale_error=np.full(len(fits), SCALE_ERROR),
        offset=offset,
        resolution=_median([fit.resolution for fit in fits]),
        saturation=_median([fit.saturation for fit in fits]),
        are_standards=True,
        closest=np.array([fit.closest for fit in fits]) if options.closest else None,
        notes=tuple(notes),
    )


def last_energy(references: References | None) -> float:
    """Above which spectra cannot be fitted to these."""
    return np.inf if references is None else float(references.energy[-1])


def blurred(references: References, fwhm: float) -> References:
    """As an instrument would show them that adds a Gaussian blur of `fwhm` eV."""
    if not fwhm:
        return references
    reach = int(2 * fwhm / STEP) + 1
    kernel = gaussian(np.arange(-reach, reach + 1) * STEP, fwhm)

    def blur(rows: np.ndarray) -> np.ndarray:
        padded = np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(reach, reach)], "edge")
        return np.apply_along_axis(np.convolve, -1, padded, kernel / kernel.sum(), "valid")

    return replace(
        references,
        curves=blur(references.curves),
        parts=blur(references.parts),
        resolution=float(np.hypot(references.resolution, fwhm)),
    )


def _fitted(spectrum: Spectrum, name: str, options: Options) -> tuple[Fit, Spectrum]:
    """The model's fit of a standard, and its repaired channels, which reach further."""
    rows = np.asarray(spectrum.intensity, float).reshape(spectrum.count, len(spectrum.energy))
    mean = Spectrum(spectrum.energy, rows.mean(axis=0) if len(rows) else spectrum.energy * np.nan)
    # Standards come from the sample's instrument or from a library; the shift suits only the first.
    fits = {
        shift: fit_each(mean, replace(options, shift=shift, elements=None, calibrated=False))
        for shift in (options.shift, 0.0)
    }
    shift = min(fits, key=lambda shift: (fits[shift].code != Status.OK, abs(fits[shift].offset)))
    # A compound that the model does not know can still serve.
    if fits[shift].code not in (Status.OK, Status.UNEXPLAINED):
        raise InputError(f"{name} cannot serve as a standard: {fits[shift].status}")
    source = make_source(mean, options.fitting_model.grid, shift)
    energy, values = source.layout.axis.energy, source.repaired(slice(None)).channels[0]
    return fits[shift], Spectrum(
        energy[energy >= FIRST], values[energy >= FIRST].astype(float) * source.scale
    )


def _miss(claims: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.maximum(np.maximum(low - claims, claims - high), 0))


def _check_order(claims: np.ndarray, low: np.ndarray, high: np.ndarray, names: list[str]) -> None:
    for pair in map(list, combinations(range(len(claims)), 2)):
        as_given, swapped = (_miss(claims[p], low[pair], high[pair]) for p in (pair, pair[::-1]))
        if as_given.min() > 0.4 and swapped.sum() < as_given.sum() - 0.8:
            raise InputError(
                f"the standards {names[pair[0]]} and {names[pair[1]]} seem to be in the wrong "
                "order; give Cu(0), Cu(I) and Cu(II) in that order, or each with its state"
            )


def _per_atom(standards: list[tuple[Fit, Spectrum]], make_up: np.ndarray) -> list[Spectrum]:
    """Background-free, with an edge step of 1. A set that is already so is left as it is."""
    edges, is_normalised = [], True
    for (fit, whole), fractions in zip(standards, make_up, strict=True):
        energy, values = whole
        edge = values - np.polynomial.Polynomial.fit(fit.energy, fit.background, 2)(energy)
        level = values[energy <= max(PRE_EDGE_END, energy[0])].mean()
        step, plain = edge_steps(energy, np.array([edge, values - level]), fractions)
        is_normalised &= abs(level) < 0.1 and NORMALISED_STEPS[0] < plain < NORMALISED_STEPS[1]
        edges.append(Spectrum(energy, edge / step))
    return [whole for _, whole in standards] if is_normalised else edges


def _resampled(own: np.ndarray, edge: np.ndarray, energy: np.ndarray) -> np.ndarray:
    if np.median(np.diff(own)) < 0.7 * STEP:  # picking single channels would keep their noise
        inside = energy[(energy >= own[0]) & (energy <= own[-1])]
        own, edge = inside, edge @ bin_weights(own, np.append(inside, inside[-1] + STEP) - STEP / 2)
    # A noisy first channel would otherwise be held across the whole pre-edge.
    level = edge[own <= own[0] + 1].mean()
    return np.where(energy < own[0], level, curves.interpolated(own, edge[None], energy)[0])


def _doubt(claimed: np.ndarray, read: np.ndarray) -> np.ndarray:
    """Each standard's interval reaches a little beyond what the model reads."""
    gap = 1.2 * (read - claimed) / SIGMAS_IN_HALF_INTERVAL
    variance = np.square(np.column_stack([gap, gap @ CHARGES])) + LEAST_ERROR**2
    return variance.T[:, :, None] * np.eye(len(claimed))


def _median(values: list[np.ndarray]) -> float:
    known = np.array(values)[np.isfinite(values)]
    return float(np.median(known)) if known.size else np.nan
