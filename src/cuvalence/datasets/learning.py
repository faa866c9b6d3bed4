"""Learn a data set's own references."""

from dataclasses import dataclass

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.records import rows_of
from cuvalence.core.result import Estimate, Fit
from cuvalence.core.states import STATES
from cuvalence.datasets import curves, drift, pooling
from cuvalence.datasets.amounts import Amounts, faulty, measure
from cuvalence.datasets.atom_count import AtomCount
from cuvalence.datasets.make_up import MakeUp, draw_make_up
from cuvalence.datasets.phases import Phases, corners, find_phases
from cuvalence.datasets.pooling import Pooled
from cuvalence.datasets.projection import Basis
from cuvalence.datasets.readings import CONTINUUM, Readings, reaches_continuum, read_spectra
from cuvalence.datasets.results import References
from cuvalence.datasets.stack import Stack
from cuvalence.datasets.subspace import choose_examples, shared_curves

TOLERANCE = 0.05  # the misfit beyond which a spectrum is fitted alone
STRETCHES = {True: 8, False: 32}  # in an image and a line: whose offsets give a first drift
LARGE_DRIFT = 0.7  # eV; less is found without the model's help
LONG_PRE_EDGE = 910.0  # eV; data that start here or lower allow a background's extrapolation


@dataclass(frozen=True)
class Learned:
    """With no references, `readings` say why, and the amounts are of other curves."""

    references: References | None
    amounts: Amounts
    pooled: Pooled
    spectra: np.ndarray  # of the phases
    readings: Fit


def learn(stack: Stack, options: Options, is_conserved: bool) -> Learned | None:
    """None if no spectrum shows any structure at L3. `is_conserved` says that it is a series."""
    usable = stack.survey.valid & ~faulty(stack)
    examples = choose_examples(stack, usable)
    if examples is None:
        return None
    first_drift = _rough_drift(stack, usable, options)
    shapes, found = shared_curves(stack, examples, first_drift[examples.place.astype(int)])
    order = np.argsort(examples.place)
    start = drift.between(stack.count, examples.place[order], found[order])
    amounts = measure(Basis(stack, stack.energy, shapes), start, TOLERANCE)
    pooled = pooling.adaptively(amounts, stack.shape)
    phases = find_phases(amounts, pooled, stack.survey.background)
    if phases is None:
        return None

    spectra = phases.amounts @ shapes + phases.background @ stack.backgrounds
    readings = read_spectra(stack.energy, spectra, options)
    if not readings.is_ok.any():
        return Learned(None, amounts, pooled, spectra, readings.fit)
    series = amounts if is_conserved and stack.shape[0] == 1 else None
    references, corner_amounts = _references(stack, shapes, phases, readings, amounts, series)
    if len(corner_amounts) == len(shapes):
        to_references = np.linalg.inv(corner_amounts)
        amounts, pooled = amounts.rebased(to_references), pooled.rebased(to_references)
    else:
        basis = Basis(stack, references.energy, references.curves)
        amounts = measure(basis, amounts.drift, TOLERANCE)
        pooled = pooling.adaptively(amounts, stack.shape)
    return Learned(references, amounts, pooled, spectra, readings.fit)


def _rough_drift(stack: Stack, usable: np.ndarray, options: Options) -> np.ndarray:
    """By the model, since a shift of a few eV looks like another state to any linear fit."""
    middles, means = drift.stretch_means(stack, STRETCHES[stack.shape[0] > 1], usable)
    readings = read_spectra(stack.energy, means.spectra(np.arange(means.count)), options)
    offsets = readings.fit.offset[readings.is_ok]
    if len(offsets) < 2 or np.ptp(offsets) < LARGE_DRIFT:
        return np.zeros(stack.count, np.float32)
    return drift.between(stack.count, middles[readings.is_ok], offsets - np.median(offsets))


def _references(
    stack: Stack,
    shapes: np.ndarray,
    phases: Phases,
    readings: Readings,
    amounts: Amounts,
    series: Amounts | None,
) -> tuple[References, np.ndarray]:
    """The references, and the amounts of `shapes` that make each."""
    fit, ok = readings.fit, readings.is_ok
    phases, steps = rows_of(phases, ok), readings.step[ok]
    estimate = _estimate_of(fit, ok)
    lengths = np.sqrt(curves.squared_norms(phases.amounts @ amounts.noise.whitening))
    chosen = corners(phases, _evened(phases.direction, steps / lengths))
    chosen = chosen[np.argsort(estimate.oxidation_state[chosen])]
    sums = phases.direction @ np.linalg.pinv(phases.direction[chosen])
    atoms = _evened(sums, steps / lengths)
    per_length = atoms[chosen]
    shares = sums * per_length / atoms[:, None]
    to_shares = np.linalg.pinv(phases.direction[chosen]) * per_length
    noise = to_shares.T @ to_shares * np.square(phases.noise / atoms)[:, None, None]
    draws = draw_make_up(shares, chosen, estimate, noise)
    make_up, atoms = draws.mean(axis=0), atoms * lengths

    count = AtomCount.prior(len(STATES), reaches_continuum(fit.energy))
    if reaches_continuum(fit.energy) and stack.energy[0] <= LONG_PRE_EDGE:
        height, background = (values[ok] / atoms for values in _extrapolated_continuum(fit))
        count = count.given_continuum(shares @ make_up, height, background)
    if series is not None:
        rows, whitening = np.flatnonzero(series.usable), series.noise.whitening
        count = count.given_conservation(
            series.values[rows] @ whitening @ to_shares @ make_up, rows
        )
    factors = np.exp(count.mean)
    draws = draws * factors
    found = MakeUp.of(draws / draws.sum(axis=2, keepdims=True))

    components = np.zeros((len(steps), len(STATES), len(stack.energy)))
    components[..., _channels_of(fit.energy, stack.energy)] = fit.components[ok]
    corner_atoms = (atoms[chosen] * (make_up @ factors))[:, None]
    corner_amounts = phases.amounts[chosen] / corner_atoms
    # The data leave each curve's smooth part open; the model's fit supplies it.
    smooth = components[chosen].sum(axis=1) @ stack.backgrounds.T @ stack.backgrounds
    edges = corner_amounts @ shapes + smooth / corner_atoms
    typical = components.sum(axis=0) / (steps @ estimate.fractions * factors + 1e-30)[:, None]
    references = References(
        energy=stack.energy,
        curves=edges,
        make_up=found.fractions,
        names=names_of(found.fractions),
        parts=_parts(edges, found.fractions, typical),
        make_up_covariance=found.covariance,
        scale_error=count.errors(found.fractions),
        offset=float(np.median(estimate.offset)),
        resolution=float(np.median(estimate.resolution)),
        saturation=float(np.median(estimate.saturation)),
        closest=None if estimate.closest is None else estimate.closest[chosen],
    )
    return references, corner_amounts


def _evened(amounts: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """The phases' numbers of atoms by one linear rule, which evens out the readings' errors."""
    rule = np.linalg.lstsq(amounts / atoms[:, None], np.ones(len(atoms)))[0]
    return np.maximum(amounts @ rule, 0.2 * atoms)


def _estimate_of(fit: Fit, rows: np.ndarray) -> Estimate:
    return rows_of(
        Estimate(**{name: getattr(fit, name) for name in Estimate.__annotations__}), rows
    )


def _channels_of(fitted: np.ndarray, energy: np.ndarray) -> np.ndarray:
    return np.searchsorted(energy, fitted - 1e-6)


def _extrapolated_continuum(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Its height above the background that the pre-edge gives, and that background."""
    assert fit.edge is not None and fit.edge_energy is not None
    height, data = (
        rows[:, (energy >= min(CONTINUUM[0], energy[-1] - 2)) & (energy <= CONTINUUM[1])].mean(1)
        for rows, energy in ((fit.edge, fit.edge_energy), (fit.data, fit.energy))
    )
    return height, data - height


def _parts(edges: np.ndarray, make_up: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Unmix the curves by state, leaning on `typical` curves where the make-ups are alike."""
    ridge = 0.1**2 * np.eye(len(make_up))
    pure = typical + make_up.T @ np.linalg.solve(
        make_up @ make_up.T + ridge, edges - make_up @ typical
    )
    # What remains is how a reference differs from others of the same states.
    return make_up[:, :, None] * (pure + (edges - make_up @ pure)[:, None])


def names_of(make_up: np.ndarray) -> tuple[str, ...]:
    """Such as "Cu(II)" or "70% Cu(0) + 30% Cu(I)", with a letter where two are alike."""
    names = []
    for row in make_up:
        present = [state for state in np.argsort(-row) if row[state] >= 0.05]
        terms = [f"{row[state]:.0%} {STATES[state].label}" for state in present]
        names.append(" + ".join(terms) if len(terms) > 1 else STATES[present[0]].label)
    return tuple(
        f"{name}, phase {'ABCDEF'[names[:index].count(name)]}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    )
