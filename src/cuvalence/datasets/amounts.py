"""Each spectrum's amounts of the shared curves, with its noise and whether they explain it."""

from dataclasses import dataclass, replace

import numpy as np

from cuvalence.datasets import curves, noise
from cuvalence.datasets.drift import track
from cuvalence.datasets.neighbours import around, box_sum
from cuvalence.datasets.noise import NoiseShape
from cuvalence.datasets.projection import Basis, Projection
from cuvalence.datasets.stack import Stack
from cuvalence.datasets.survey import ROUNDING

NOISE_SAMPLE = 512  # spectra
FAULTY = 10.0  # times the noise or level of its neighbours
SIGNIFICANT = 5.0  # standard deviations, or as unlikely
GROSS_MISFIT = 0.35  # of the fitted edge's structure


@dataclass(frozen=True)
class Amounts:
    values: np.ndarray  # (spectra, curves)
    variance: np.ndarray  # of one channel; it scales `noise`
    misfit: np.ndarray  # the residual beyond noise, as a share of the fitted edge's structure
    drift: np.ndarray  # eV
    valid: np.ndarray
    unexplained: np.ndarray
    leftovers: np.ndarray  # of the unexplained, in standard deviations; 0 for the others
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
    freedom = max(len(stack.energy) - len(stack.backgrounds) - len(basis.shapes), 1)
    floor = survey.least_variance
    residual = np.maximum((survey.power - found.explained) / freedom, floor)

    is_flat = survey.power <= (ROUNDING / 10) ** 2 * curves.squared_norms(survey.background)
    is_live = survey.valid & ~is_flat & (survey.power > freedom * floor)
    sample = np.flatnonzero(is_live if is_live.any() else survey.power == survey.power.max())
    sample = sample[curves.spread_over(len(sample), NOISE_SAMPLE)]
    ratio = float(np.median(residual[sample] / (survey.roughness[sample] + 1e-30)))
    # Roughness is a coarse measure of noise, but misfit cannot inflate it.
    variance = np.minimum(residual, 2.5 * ratio * survey.roughness + floor)
    shape = _noise_shape(basis, found, sample, drift, residual)
    if shape.is_denoised:
        variance = floor * np.float32(freedom)
        if guess := noise.noise_from_neighbours(
            found.amounts, survey.background[:, 0], survey.valid
        ):
            gain = np.trace(guess[1]) / np.trace(shape.amounts)
            variance = np.maximum(guess[0] * np.float32(gain * shape.area), variance)
            shape = shape._replace(amounts=guess[1] / gain)

    leftovers = found.leftovers @ noise.whitening(shape.leftovers).astype(np.float32)
    leftovers /= np.sqrt(variance)[:, None]
    # Both estimates of the noise are rough, so only what is well beyond them counts.
    left_overall = freedom * (residual - np.minimum(variance, 2.5 * survey.roughness))
    left_in_l3 = curves.squared_norms(found.leftovers) - 3 * np.trace(shape.leftovers) * variance
    excess = np.maximum(np.maximum(left_overall, left_in_l3), 0)
    misfit = np.sqrt(excess / (found.explained + freedom * variance / 100))

    unexplained = (residual > 2 * variance) & (misfit > tolerance) & (not shape.is_denoised)
    matters = curves.squared_norms(found.leftovers) > tolerance**2 * found.explained
    unexplained |= matters & _stands_out(leftovers, found, variance, stack, is_ordered)
    unexplained |= (misfit > GROSS_MISFIT) & (residual > 6 * survey.roughness)
    unexplained = ((unexplained & is_live) | (is_ordered and faulty(stack))) & survey.valid
    leftovers = np.where(unexplained[:, None], leftovers, np.float32(0))
    return Amounts(
        found.amounts.copy(),
        variance.astype(np.float32),
        misfit.astype(np.float32),
        drift,
        survey.valid,
        unexplained,
        leftovers,
        shape,
        stack.scale,
    )


def faulty(stack: Stack) -> np.ndarray:
    """Spectra so much brighter or noisier than their neighbours that they must be kept apart."""
    survey, result = stack.survey, np.zeros(stack.count, bool)
    deviation = np.sqrt(survey.roughness)
    for values in (deviation, np.abs(survey.background[:, 0]) + np.sqrt(survey.power)):
        sample = values[:: 1 + len(values) // 10_000]
        suspects = np.flatnonzero(values > FAULTY * np.quantile(sample, 0.9, method="lower"))
        neighbours, inside = around(suspects, stack.shape, 2)
        alike = inside & (FAULTY * values[neighbours] > values[suspects, None])
        result[suspects[alike.sum(axis=1) < 3]] = True
    return result


def _noise_shape(
    basis: Basis, found: Projection, sample: np.ndarray, drift: np.ndarray, residual: np.ndarray
) -> NoiseShape:
    stack, filters = basis.stack, basis.at(float(np.median(drift[sample])))
    rest = basis.residuals(stack.store.take(sample), drift[sample])
    rest /= np.sqrt(residual[sample, None])
    area = noise.shared_area(noise.neighbour_correlations(found.leftovers, stack.shape))
    is_rounding = np.median(curves.squared_norms(rest)) < rest.shape[1] / 4
    if len(sample) >= noise.FEWEST_FOR_STATISTICS and (
        is_rounding or noise.has_few_dimensions(rest)
    ):
        white = (filters.amounts @ filters.amounts.T).astype(float)
        return NoiseShape(white, np.eye(len(filters.leftovers)), area, True)
    return NoiseShape(*noise.filtered_covariances(rest, filters, stack.backgrounds), area, False)


def _stands_out(
    leftovers: np.ndarray, found: Projection, variance: np.ndarray, stack: Stack, is_ordered: bool
) -> np.ndarray:
    """Whether L3 holds something that the curves lack, in one spectrum or in a small patch."""
    count = leftovers.shape[1]
    # Wilson and Hilferty's approximation to a quantile of chi-square.
    limit = count * (1 - 2 / (9 * count) + SIGNIFICANT * (2 / (9 * count)) ** 0.5) ** 3
    has_edge = found.explained > limit * variance

    def beyond_limit(chi_square: np.ndarray) -> np.ndarray:
        # Counting noise is largest in the white lines, by more than the mean profile says.
        usual = chi_square[has_edge][:: 1 + len(chi_square) // 10_000]
        is_many = len(usual) >= noise.FEWEST_FOR_STATISTICS
        inflation = np.quantile(usual, 0.8) / (count + 1.2 * count**0.5) if is_many else 1
        return chi_square > limit * max(inflation, 1)

    result = beyond_limit(curves.squared_norms(leftovers))
    if is_ordered:
        calm = np.where(result[:, None], np.float32(0), leftovers)
        patch = box_sum(calm, stack.shape, 3)
        strength = curves.squared_norms(patch)
        members = 9 if stack.shape[0] > 1 else 3
        # A pixel belongs to such a patch if it holds its own share of what is left there.
        has_share = np.einsum("ij,ij->i", calm, patch) > 0.7 * strength / members
        result |= beyond_limit(strength / members) & has_share
    return result
