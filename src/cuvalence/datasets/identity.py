"""Turn a data set's purest phases into references: what each consists of, and how many atoms."""

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.records import rows_of
from cuvalence.core.result import Estimate
from cuvalence.core.states import STATES
from cuvalence.datasets.amounts import Amounts
from cuvalence.datasets.curves import squared_norms
from cuvalence.datasets.evidence import Evidence
from cuvalence.datasets.make_up import PRESENT, count_errors, draw_amounts, make_up_covariance
from cuvalence.datasets.oxides import fit_oxides
from cuvalence.datasets.phases import Phases, corners
from cuvalence.datasets.readings import (
    SIGMAS_IN_HALF_INTERVAL,
    Readings,
    at_one_thickness,
    reaches_continuum,
)
from cuvalence.datasets.results import References
from cuvalence.datasets.saturation import NOTICEABLE
from cuvalence.datasets.stack import Stack

# The line shapes' spread is known from about five sources: Student's 95% point over the normal one.
FEW_SOURCES = 1.3
ALIKE = 0.1  # make-ups that differ by less cannot unmix their curves
SATURATION_ERROR = 0.5  # relative error of a reference's amount, for each unit of saturation
NAMED_FRACTION = 0.05


def identify(
    stack: Stack,
    shapes: np.ndarray,
    phases: Phases,
    readings: Readings,
    amounts: Amounts,
    options: Options,
    is_series: bool,
) -> tuple[References, np.ndarray]:
    """The references, and the amounts of `shapes` that make each."""
    whitening, estimate = amounts.noise.whitening, readings.estimate
    lengths = np.sqrt(squared_norms(phases.amounts @ whitening))
    chosen = corners(phases, _atom_rule(phases.direction, readings.step / lengths))
    chosen = chosen[np.argsort(estimate.oxidation_state[chosen])]
    if len(chosen) > (estimate.fractions.max(axis=0) > PRESENT).sum():
        readings = at_one_thickness(stack.energy, readings)
    purest = rows_of(readings, chosen)
    to_corners = np.linalg.pinv(phases.amounts[chosen] @ whitening)
    sums = phases.amounts @ whitening @ to_corners

    oxides = fit_oxides(stack.energy, purest.spectra, purest.estimate, purest.step, options)
    atoms = oxides.amounts.sum(axis=1) if oxides else _atom_rule(sums, readings.step)
    atoms = np.maximum(atoms, 0.2 * purest.step)
    phase_atoms = np.maximum(sums @ atoms, 0.2 * readings.step)
    shares, to_shares = sums * atoms / phase_atoms[:, None], to_corners * atoms
    noise = to_shares.T @ to_shares * np.square(phases.noise * lengths / phase_atoms)[:, None, None]
    evidence = Evidence.from_readings(shares, chosen, estimate)
    if oxides:
        evidence = Evidence.from_oxides(oxides).blended(evidence)
    is_well_known = oxides is not None and reaches_continuum(stack.energy)
    evidence = evidence.with_count_error(is_well_known).given_continuum(
        shares, readings.continuum / phase_atoms, readings.background / phase_atoms
    )
    # A weak white line can pass for saturation, so both judges must see it.
    saturation = min(float(np.median(estimate.saturation)), oxides.saturation if oxides else np.inf)
    if is_series and saturation < NOTICEABLE:  # or else the fitted total is not the amount of Cu
        scans = np.flatnonzero(amounts.usable)
        evidence = evidence.given_conservation(amounts.values[scans] @ whitening @ to_shares, scans)
    draws = draw_amounts(evidence, shares, chosen, noise)
    by_state = draws.mean(axis=0)
    make_up = by_state / by_state.sum(axis=1, keepdims=True)
    corner_amounts = phases.amounts[chosen] / (atoms * by_state.sum(axis=1))[:, None]

    covariance = make_up_covariance(draws) * FEW_SOURCES**2
    if len(chosen) == 1:  # a lone phase is the purest of nothing, so its reading stands
        make_up, covariance = purest.estimate.fractions, _covariance_of(purest.estimate)

    # The data leave each curve's smooth part open; the model's curve for each state supplies it.
    typical = (
        readings.components.sum(axis=0) / (readings.step @ estimate.fractions + 1e-30)[:, None]
    )
    edges = corner_amounts @ shapes + make_up @ typical @ stack.backgrounds.T @ stack.backgrounds
    references = References(
        energy=stack.energy,
        curves=edges,
        make_up=make_up,
        names=_names(make_up),
        parts=_parts(edges, make_up, typical),
        make_up_covariance=covariance,
        scale_error=np.hypot(count_errors(draws), SATURATION_ERROR * saturation),
        offset=float(np.median(estimate.offset)),
        resolution=float(np.median(estimate.resolution)),
        saturation=saturation,
        closest=purest.estimate.closest,
    )
    return references, corner_amounts


def _covariance_of(reading: Estimate) -> np.ndarray:
    """Wide enough to hold both ends of one spectrum's intervals."""
    value = np.append(reading.fractions, reading.oxidation_state)
    low, high = (
        np.append(reading.fractions_low, reading.low),
        np.append(reading.fractions_high, reading.high),
    )
    return np.square(np.maximum(value - low, high - value) / SIGMAS_IN_HALF_INTERVAL)[:, None, None]


def _atom_rule(amounts: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """The weights on `amounts` that best give the phases' atoms, evening out their errors."""
    return np.linalg.lstsq(amounts / atoms[:, None], np.ones(len(atoms)), rcond=0.01)[0]


def _parts(edges: np.ndarray, make_up: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Unmix the curves by state, leaning on `typical` curves where the make-ups are alike."""
    overlaps = make_up @ make_up.T + ALIKE**2 * np.eye(len(make_up))
    pure = typical + make_up.T @ np.linalg.solve(overlaps, edges - make_up @ typical)
    # What remains is how a reference differs from others of the same states.
    return make_up[:, :, None] * (pure + (edges - make_up @ pure)[:, None])


def _names(make_up: np.ndarray) -> tuple[str, ...]:
    """Such as "Cu(II)" or "70% Cu(0) + 30% Cu(I)", with a letter where two are alike."""
    names = []
    for row in make_up:
        present = [state for state in np.argsort(-row) if row[state] >= NAMED_FRACTION]
        terms = [f"{row[state]:.0%} {STATES[state].label}" for state in present]
        names.append(" + ".join(terms) if len(terms) > 1 else STATES[present[0]].label)
    return tuple(
        f"{name} {chr(ord('A') + names[:index].count(name))}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    )
