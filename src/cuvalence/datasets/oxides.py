"""Fit several spectra at once as mixtures of Cu, Cu2O and CuO.

A single spectrum could be any of many compounds, so its interval is wide. If all the purest spectra
of a data set fit one set of line shapes for these three, at one resolution and saturation, those
shapes' narrow spread between laboratories is all the doubt that is left.
"""

from dataclasses import dataclass

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.core.result import Estimate
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import STANDARDS
from cuvalence.models.default import FittingModel
from cuvalence.models.fitting import LEAST_CONDITIONS
from cuvalence.models.forward import detected, projection
from cuvalence.models.proposal import CONDITIONS
from cuvalence.physics.kinds import KINDS
from cuvalence.prepare.source import make_source

THEORY_ERROR = 0.03  # of a curve's structure
CONDITION_ERRORS = np.array([0.3, 0.3, 0.1, 0.3])  # of the model's readings of its CONDITIONS
WORST_RESIDUAL = 2.0  # mean square, in units of the noise and the theory's error
WORST_STRAIN = 1.0  # mean square of the line shapes' modes, in their deviations
DISAGREEMENT = 0.1  # by which a fraction may lie outside the single spectrum's interval
ITERATIONS, PROBE = 4, 0.01


@dataclass(frozen=True)
class OxideFit:
    """The amounts are free to be negative, so this is a likelihood, with no leaning to purity."""

    amounts: np.ndarray  # (spectra, 3), in edge steps
    covariance: np.ndarray  # of the flattened amounts
    saturation: float


def fit_oxides(
    energy: np.ndarray, spectra: np.ndarray, readings: Estimate, steps: np.ndarray, options: Options
) -> OxideFit | None:
    """From the single-spectrum `readings` and edge `steps`. None if the three do not fit."""
    model = options.model
    if not isinstance(model, FittingModel) or (options.elements and "O" not in options.elements):
        return None
    source = make_source(Spectrum(energy, spectra / steps[:, None]), model.grid)
    edge, onto = source.prepared()[1], projection(source.layout)
    data = edge.as_measured @ onto.from_bins
    structure = np.sqrt(np.mean(np.square(data), axis=1))
    weight = 1 / np.hypot(edge.noise / model.grid.step**0.5, THEORY_ERROR * structure)[:, None]
    kinds = [KINDS.index(name) for name in STANDARDS]
    means, modes = model.shapes.means[kinds], model.shapes.modes[kinds]
    # One instrument saw them all, but each has its own thickness.
    shared = [
        np.median(values) for values in (readings.offset, readings.resolution, readings.saturation)
    ]
    condition_of = np.minimum(np.arange(len(shared) + len(spectra)), len(shared))
    first, errors = np.append(shared, 0.0)[condition_of], CONDITION_ERRORS[condition_of]
    seen_under = np.array([[*range(len(shared)), len(shared) + row] for row in range(len(spectra))])
    count = len(spectra) * len(kinds)

    def residuals(trials: np.ndarray) -> np.ndarray:
        """Each row holds the amounts, then the conditions and the modes in their deviations."""
        amounts, moves, weights = np.split(trials, [count, count + len(first)], axis=1)
        amounts = amounts.reshape(len(trials), -1, len(kinds))
        by_kind = weights.reshape(len(trials), len(kinds), -1).swapaxes(0, 1)
        shapes, total = means + (by_kind @ modes).swapaxes(0, 1), amounts.sum(2, keepdims=True)
        conditions = (first + moves * errors).astype(np.float32)[:, seen_under]
        seen = detected((amounts / total @ shapes).astype(np.float32), conditions)
        fitted = total * (seen.reshape(-1, seen.shape[2]) @ onto.to_cosines).reshape(
            -1, *data.shape
        )
        return ((fitted - data) * weight).reshape(len(trials), -1)

    unknowns = np.zeros(count + len(first) + modes[..., 0].size)
    unknowns[:count] = readings.fractions[:, : len(kinds)].ravel() + 0.01
    prior, conditions = np.diag(np.arange(len(unknowns)) >= count), slice(count, count + len(first))
    for _ in range(ITERATIONS):
        found = residuals(unknowns + PROBE * np.eye(len(unknowns) + 1, len(unknowns), -1))
        slopes = (found[1:] - found[0]) / PROBE
        least = (LEAST_CONDITIONS[condition_of] - first) / errors
        # A condition that presses against its limit stays there.
        slopes[conditions][
            (unknowns[conditions] <= least) & (slopes[conditions] @ found[0] > 0)
        ] = 0
        covariance = np.linalg.inv(slopes @ slopes.T + prior)
        step = covariance @ (slopes @ found[0] + prior @ unknowns)
        unknowns -= step
        unknowns[conditions] = np.maximum(unknowns[conditions], least)
        if np.abs(step[:count]).max() < 0.01:
            break

    amounts = unknowns[:count].reshape(-1, len(kinds))
    residual = np.mean(np.square(residuals(unknowns[None]).reshape(data.shape)), axis=1).max()
    fractions = amounts / amounts.sum(axis=1, keepdims=True)
    low, high = (
        bound[:, : len(kinds)] for bound in (readings.fractions_low, readings.fractions_high)
    )
    outside = np.maximum(low - fractions.clip(0, 1), fractions.clip(0, 1) - high).max()
    strain = np.mean(np.square(unknowns[count:]))
    if not (residual < WORST_RESIDUAL and strain < WORST_STRAIN and outside < DISAGREEMENT):
        return None
    scale = np.repeat(steps, len(kinds))
    inflated = covariance[:count, :count] * max(residual, 1)
    found_conditions = first + unknowns[conditions] * errors
    saturation = float(found_conditions[CONDITIONS.index("saturation")])
    return OxideFit(amounts * steps[:, None], inflated * np.outer(scale, scale), saturation)
