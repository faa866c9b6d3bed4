"""Cases of known state, made from measured spectra by mixing and distorting them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from cuvalence.core.spectrum import FWHM_PER_SIGMA, Spectrum
from cuvalence.core.states import CONTINUUM, STANDARDS
from cuvalence.lab.calibration.sheet import PLATEAU, Sample
from cuvalence.lab.training.draws import Random
from cuvalence.models import shipped_model
from cuvalence.physics.instrument import saturated
from cuvalence.prepare.axis import Grid

GRID = Grid(920.0, 968.0, 0.1)
REPEATS, MIXTURES = 4, 20  # for each distortion: of each spectrum, and of each set of standards
NOISE = 0.05  # per eV, in edge steps


@dataclass(frozen=True)
class Case:
    spectrum: Spectrum
    lowest: float  # the true state lies between these two
    highest: float
    elements: str


def per_atom(sample: Sample) -> Case:
    """On GRID, rising from 0 to 1. A scan of L3 alone takes its height from the simulation."""
    energy, values = sample.binned(GRID)
    is_whole = energy[-1] >= CONTINUUM[1]
    low, high = CONTINUUM if is_whole else PLATEAU
    window = (energy >= low) & (energy <= high)
    height = (
        1.0 if is_whole else shipped_model().typical_edge(sample.compound, energy[window]).mean()
    )
    spectrum = Spectrum(energy, values * height / values[window].mean())
    return Case(spectrum, sample.lowest, sample.highest, sample.elements)


def mixture(standards: Sequence[Case], weights: np.ndarray) -> Case:
    energy = min((case.spectrum.energy for case in standards), key=len)
    curves = [np.interp(energy, *case.spectrum) for case in standards]
    lowest, highest = weights @ [(case.lowest, case.highest) for case in standards]
    return Case(Spectrum(energy, weights @ curves), lowest, highest, standards[0].elements)


def l3_only(energy: np.ndarray, values: np.ndarray, rng: Random) -> Spectrum:
    kept = (energy > rng.uniform(921, 927)) & (energy < rng.uniform(940, 948))
    return Spectrum(energy[kept], values[kept])


def shifted(energy: np.ndarray, values: np.ndarray, rng: Random) -> Spectrum:
    return Spectrum(energy + rng.uniform(-1.5, 1.5), values)


def noisy(energy: np.ndarray, values: np.ndarray, rng: Random) -> Spectrum:
    noise = rng.normal(0, NOISE / GRID.step**0.5, len(energy))
    return Spectrum(energy, values + gaussian_filter1d(noise, rng.uniform(0.1, 2)))


def blurred(energy: np.ndarray, values: np.ndarray, rng: Random) -> Spectrum:
    deviation = rng.uniform(1, 1.8) / FWHM_PER_SIGMA / GRID.step
    return Spectrum(energy, gaussian_filter1d(values, deviation, mode="nearest"))


def self_absorbed(energy: np.ndarray, values: np.ndarray, rng: Random) -> Spectrum:
    return Spectrum(energy, saturated(values, 0.2 * 10 ** rng.random(1)))


def on_a_curve(energy: np.ndarray, values: np.ndarray, rng: Random) -> Spectrum:
    parabola = rng.uniform(-0.7, 0.7), rng.uniform(-1, 1), 4
    return Spectrum(energy, values + np.polyval(parabola, (energy - 945) / 22))


DISTORTIONS: dict[str, Callable[[np.ndarray, np.ndarray, Random], Spectrum]] = {
    "L3 only": l3_only,
    "Shifted by up to 1.5 eV": shifted,
    "Noise of 0.05 steps per eV": noisy,
    "Blurred by 1 to 1.8 eV": blurred,
    "Saturation of 0.2 to 2": self_absorbed,
    "Curved background": on_a_curve,
}


def cases_of_source(samples: Sequence[Sample], rng: Random) -> dict[str, list[Case]]:
    """By group. Mixtures are made if the source has Cu, Cu2O and CuO, which then share an axis."""
    scaled = [per_atom(sample) for sample in samples]
    by_name = {sample.compound: case for sample, case in zip(samples, scaled, strict=True)}
    standards = [by_name[name] for name in STANDARDS] if set(STANDARDS) <= set(by_name) else []

    def mixed(weights: np.ndarray) -> list[Case]:
        return [mixture(standards, row) for row in weights] if standards else []

    oxide = np.linspace(0, 0.4, 17)
    is_bare = bool(standards) and standards[0].highest == 0
    groups = {
        "As saved": [
            replace(c, spectrum=s.spectrum()) for c, s in zip(scaled, samples, strict=True)
        ],
        "Mixtures of Cu, Cu2O and CuO": mixed(rng.dirichlet([0.5] * 3, 2 * MIXTURES)),
        "Up to 40% Cu2O in metal": mixed(np.column_stack([1 - oxide, oxide, 0 * oxide])) * is_bare,
    }
    for name, distort in DISTORTIONS.items():
        cases = scaled * REPEATS + mixed(rng.dirichlet([0.5] * 3, MIXTURES))
        groups[name] = [
            replace(c, spectrum=distort(c.spectrum.energy, c.spectrum.intensity, rng))
            for c in cases
        ]
    return groups
