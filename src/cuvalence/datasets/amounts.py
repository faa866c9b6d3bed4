"""Each spectrum's amounts of the shared curves, with its noise and whether they explain it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cuvalence.datasets import curves, noise
from cuvalence.datasets.drift import CLEAR_EDGE, track
from cuvalence.datasets.noise import NoiseShape
from cuvalence.datasets.outliers import faulty, stands_out
from cuvalence.datasets.projection import Basis, Projection
from cuvalence.datasets.survey import ROUNDING

NOISE_SAMPLE = 512  # spectra
ROUGH_MARGIN = 2.5  # chance seldom puts a spectrum's roughness further below its variance
GROSS_MISFIT = 0.35  # of the fitted edge's structure


class Leftovers(NamedTuple):
    """What the curves left at L3 in each spectrum that they do not explain."""

    rows: np.ndarray  # ascending
    values: np.ndarray  # in standard deviations


@dataclass(frozen=True)
class Amounts:
    values: np.ndarray  # (spectra, curves)
    variance: np.ndarray  # of one channel; it scales `noise`
    misfit: np.ndarray  # the residual beyond noise, as a share of the fitted edge's structure
    drift: np.ndarray  # eV
    valid: np.ndarray
    unexplained: np.ndarray
    leftovers: Leftovers
    noise: NoiseShape
    scale: float  # the input's units in one of these

    @property
    def usable(self) -> np.ndarray:
        return self.valid & ~self.unexplained

    def rebased(self, matrix: np.ndarray) -> "Amounts":
        """For other curves that span the same space."""
        shape = self.noise._replace(amounts=matrix.T @ self.noise.amounts @ matrix)
        return replace(self, values=self.values @ matrix.astype(np.float32), noise=shape)


def measure(basis: Basis, drift: np.ndarray, tolerance: float, is_ordered: bool = True) -> Amounts:
    """Fit every spectrum, starting from this drift. A misfit within `tolerance` is let pass."""
    stack, survey = basis.stack, basis.stack.survey
    drift, found = track(basis, drift, is_ordered)
    residual = np.maximum((survey.power - found.explained) / basis.freedom, survey.least_variance)
    is_live = survey.valid & (survey.power > basis.freedom * survey.least_variance)
    is_live &= survey.power > (ROUNDING / 10) ** 2 * curves.squared_norms(survey.background)
    variance, shape = _noise(basis, found, drift, residual, is_live)

    # Both estimates of the noise are rough, so only what is well beyond them counts.
    in_l3 = curves.squared_norms(found.leftovers)
    overall = basis.freedom * (residual - np.minimum(variance, ROUGH_MARGIN * survey.roughness))
    excess = np.maximum(overall, in_l3 - 3 * float(np.trace(shape.leftovers)) * variance).clip(
        min=0
    )
    misfit = np.sqrt(excess / (found.explained + basis.freedom * variance / 100))

    leftovers = found.leftovers @ noise.whitening(shape.leftovers).astype(np.float32)
    leftovers /= np.sqrt(variance)[:, None]
    has_edge = found.explained > CLEAR_EDGE * variance
    unexplained = stands_out(leftovers, has_edge, stack.shape if is_ordered else None)
    unexplained &= in_l3 > tolerance**2 * found.explained
    if not shape.is_denoised:
        unexplained |= (misfit > tolerance) & (residual > 2 * variance)
    unexplained |= (misfit > GROSS_MISFIT) & (residual > 6 * survey.roughness)
    unexplained &= is_live
    if is_ordered:
        unexplained |= faulty(stack) & survey.valid
    return Amounts(
        values=found.amounts,
        variance=variance,
        misfit=misfit,
        drift=drift,
        valid=survey.valid,
        unexplained=unexplained,
        leftovers=Leftovers(np.flatnonzero(unexplained), leftovers[unexplained]),
        noise=shape,
        scale=stack.scale,
    )


def _noise(
    basis: Basis, found: Projection, drift: np.ndarray, residual: np.ndarray, is_live: np.ndarray
) -> tuple[np.ndarray, NoiseShape]:
    """Each spectrum's variance, given the mean square of its `residual`; and what all share."""
    stack, survey = basis.stack, basis.stack.survey
    sample = np.flatnonzero(is_live if is_live.any() else survey.power == survey.power.max())
    sample = sample[curves.spread_over(len(sample), NOISE_SAMPLE)]
    filters = basis.at(float(np.median(drift[sample])))
    rest = basis.residuals(stack.store.take(sample), drift[sample]) / np.sqrt(
        residual[sample, None]
    )
    area = noise.shared_area(noise.neighbour_correlations(found.leftovers, stack.shape))
    if not noise.is_denoised(rest):
        # Roughness is a coarse measure of noise, but misfit cannot inflate it.
        ratio = float(np.median(residual[sample] / survey.roughness[sample]))
        variance = np.minimum(
            residual, ROUGH_MARGIN * ratio * survey.roughness + survey.least_variance
        )
        return variance, NoiseShape(
            *noise.filtered_covariances(rest, filters, stack.backgrounds), area, False
        )

    covariance = (filters.amounts @ filters.amounts.T).astype(float)
    variance = survey.least_variance * basis.freedom
    if guess := noise.noise_from_neighbours(found.amounts, survey.background[:, 0], survey.valid):
        gain = float(np.trace(np.linalg.solve(covariance, guess[1]))) / len(covariance)
        variance = np.maximum(guess[0] * gain * area, variance)
        # A direction that PCA has emptied of noise holds little truth either.
        covariance = guess[1] / gain + covariance / 2
    return variance, NoiseShape(covariance, np.eye(len(filters.leftovers)), area, True)
