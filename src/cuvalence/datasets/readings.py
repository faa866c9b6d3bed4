"""What the single-spectrum model says about a few spectra of high quality."""

from dataclasses import dataclass, fields, replace

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import fit_each
from cuvalence.core.result import Estimate
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import CONTINUUM, STANDARDS, STATES
from cuvalence.core.status import Status
from cuvalence.models import shipped_model

L3_CONTINUUM = (943.0, 948.0)  # eV; it stands in for scans that stop before L2
BELOW_PLASMON = (926.0, 941.0)  # eV
LONG_PRE_EDGE = 910.0  # eV; data that start here or lower allow a background's extrapolation
SIGMAS_IN_HALF_INTERVAL = 1.645


@dataclass(frozen=True)
class Readings:
    """One row for each spectrum."""

    spectra: np.ndarray
    estimate: Estimate
    components: np.ndarray  # (spectra, states, channels); zero below the fitted range
    step: np.ndarray  # the edge's height in the continuum, which counts the Cu atoms
    continuum: np.ndarray  # its height above the background that the pre-edge gives, or NaN
    background: np.ndarray  # that background's height there
    notes: tuple[str, ...]

    @property
    def is_ok(self) -> np.ndarray:
        return (self.estimate.code == Status.OK) & (self.step > 0)


def axis_is_off(codes: np.ndarray) -> bool:
    """For a whole data set: on a misplaced axis, a few spectra may pass for some other mixture."""
    return bool(2 * np.sum(codes == Status.AXIS_OFF) > np.sum(codes == Status.OK))


def read_spectra(energy: np.ndarray, spectra: np.ndarray, options: Options) -> Readings:
    """`energy` already has any shift."""
    fit = fit_each(Spectrum(energy, spectra), replace(options, shift=0.0))
    estimate = Estimate(**{field.name: getattr(fit, field.name) for field in fields(Estimate)})
    components = np.zeros((len(spectra), len(STATES), len(energy)))
    components[..., np.searchsorted(energy, fit.energy - 1e-6)] = fit.components
    step = edge_steps(energy, components.sum(axis=1), fit.fractions)
    height = total = np.full(len(spectra), np.nan)
    if reaches_continuum(energy) and energy[0] <= LONG_PRE_EDGE and fit.edge_energy is not None:
        height, total = (
            edge_steps(axis, rows, fit.fractions)
            for axis, rows in ((fit.edge_energy, np.asarray(fit.edge)), (energy, spectra))
        )
    return Readings(spectra, estimate, components, step, height, total - height, fit.notes)


def at_one_thickness(energy: np.ndarray, readings: Readings) -> Readings:
    """With steps that do not grow with plural scattering, for phases that differ in it.

    Plasmons raise the continuum but leave L3 alone. So atoms are counted by L3's area, with one
    factor for each state that gives the measured steps on average.
    """
    is_l3 = (energy > BELOW_PLASMON[0]) & (energy < BELOW_PLASMON[1])
    area, fractions = readings.components[..., is_l3].sum(axis=(1, 2)), readings.estimate.fractions
    per_atom = area / readings.step
    mean = per_atom.mean()
    expected = mean + fractions @ np.linalg.lstsq(fractions, per_atom - mean, rcond=0.05)[0]
    factor = (per_atom / expected).clip(0.5, 2)
    return replace(readings, step=readings.step * factor, continuum=readings.continuum * factor)


def edge_steps(energy: np.ndarray, edges: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """Of background-free edges. On a short scan, typical curves give the rest of the way."""
    low, high = CONTINUUM if reaches_continuum(energy) else L3_CONTINUUM
    high, width = min(high, energy[-1]), high - low
    window = (energy >= high - width) & (energy <= high)
    if reaches_continuum(energy):
        return edges[:, window].mean(axis=1)
    formulas = [STANDARDS[min(state, len(STANDARDS) - 1)] for state in range(len(STATES))]
    heights = [shipped_model().typical_edge(name, energy[window]).mean() for name in formulas]
    return edges[:, window].mean(axis=1) / (fractions @ heights)


def reaches_continuum(energy: np.ndarray) -> bool:
    return bool(energy[-1] >= CONTINUUM[0])
