"""Test cases with known answers, made from the sample sheet's spectra. Never used in training."""

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.ndimage import gaussian_filter1d

from cuvalence.analysis.prediction import predict
from cuvalence.core.result import NUMBERS
from cuvalence.core.spectrum import FWHM_PER_SIGMA, Spectrum
from cuvalence.lab.paper.regression import rmse
from cuvalence.lab.paper.samples import spectrum_of, standard_sets
from cuvalence.models import Forest, Model
from cuvalence.models.correction import CONTINUUM, ternary_fractions
from cuvalence.prepare.axis import Grid, UnusableAxis, bin_weights, make_axis
from cuvalence.prepare.source import make_source
from cuvalence.storage import Arrays

GRID = Grid(915.0, 972.0, 0.1)
PRE_EDGE_END = 926.0  # eV
SHIFTS = (-1.0, -0.5, 0.5, 1.0)  # eV
NOISE, NOISE_DRAWS = 0.2, 3  # edge steps per channel
BLUR = 1.5  # eV FWHM


@dataclass(frozen=True)
class Case:
    group: str
    spectrum: Spectrum  # (rows, channels)
    fractions: np.ndarray  # (rows, 3)
    elements: str


def binary_fractions(state: np.ndarray) -> np.ndarray:
    """The mixture of the two nearest integer states that has this mean, along a new last axis."""
    return np.clip(1 - np.abs(np.subtract.outer(state, np.arange(3))), 0, 1)


def per_atom(spectrum: Spectrum) -> Spectrum:
    """On the 0.1 eV grid: 0 before the edge and 1 in the continuum."""
    axis = make_axis(spectrum.energy)
    weights = bin_weights(axis.energy, GRID.edges)
    covered = weights.any(axis=0)
    energy, values = (
        GRID.centres[covered],
        (axis.take(spectrum.intensity[None]) @ weights)[0, covered],
    )
    values = (
        values
        - values[(energy > PRE_EDGE_END - 4) & (energy <= max(PRE_EDGE_END, energy[0]))].mean()
    )
    return Spectrum(
        energy,
        values
        / values[(energy >= min(CONTINUUM[0], energy[-20])) & (energy <= CONTINUUM[1])].mean(),
    )


def mixtures_of(samples: Arrays, rows: list[int], fractions: np.ndarray) -> Spectrum:
    """Atom-weighted mixtures of three standards, on the energies that they share."""
    parts = [per_atom(spectrum_of(samples, row)) for row in rows]
    shared = reduce(np.intersect1d, (part.energy for part in parts))
    curves = [part.intensity[np.isin(part.energy, shared)] for part in parts]
    return Spectrum(shared, fractions @ curves)


def make_cases(samples: Arrays) -> list[Case]:
    rng, cases = np.random.default_rng(0), []
    for row in np.flatnonzero(np.isfinite(samples["state"])).tolist():
        saved = spectrum_of(samples, row)
        energy, values = per_atom(saved)
        fractions = binary_fractions(samples["state"][row])
        variants = [
            ("as saved", saved.energy, saved.intensity[None]),
            *(("shifted", energy + shift, values[None]) for shift in SHIFTS),
            ("noisy", energy, values + rng.normal(0, NOISE, (NOISE_DRAWS, len(energy)))),
            (
                "blurred",
                energy,
                gaussian_filter1d(values, BLUR / FWHM_PER_SIGMA / GRID.step, mode="nearest")[None],
            ),
        ]
        elements = str(samples["elements"][row])
        cases += [
            Case(g, Spectrum(e, rows), np.tile(fractions, (len(rows), 1)), elements)
            for g, e, rows in variants
        ]
    for technique, rows in standard_sets(samples).items():
        fractions, elements = ternary_fractions(5), ",".join(samples["elements"][rows])
        cases.append(
            Case(
                f"{technique} mixtures", mixtures_of(samples, rows, fractions), fractions, elements
            )
        )
    return cases


def answers(
    model: Model, spectrum: Spectrum, elements: str | None = None, shift: float = 0.0
) -> Arrays:
    """As `predict`, but the forest answers whatever covers the edge, as in the paper."""
    if isinstance(model, Forest):
        with suppress(UnusableAxis):
            return model.estimate(make_source(spectrum, model.grid, shift).prepared()[1].values)
    result = predict(spectrum, elements=elements, model=model, shift=shift)
    return {name: np.atleast_1d(getattr(result, name)) for name in NUMBERS}


def answer_all(model: Model, cases: list[Case], with_elements: bool = False) -> Arrays:
    results = [
        answers(model, case.spectrum, case.elements if with_elements else None) for case in cases
    ]
    fractions = np.concatenate([case.fractions for case in cases])
    return {
        name: np.concatenate([r[name] for r in results])
        for name in NUMBERS
        if all(name in r for r in results)
    } | {
        "group": np.concatenate([[case.group] * len(case.fractions) for case in cases]),
        "fractions": fractions,
        "truth": fractions @ np.arange(3),
    }


def overall_rmse(model: Model, cases: list[Case]) -> float:
    result = answer_all(model, cases)
    return rmse(result["oxidation_state"], result["truth"])
