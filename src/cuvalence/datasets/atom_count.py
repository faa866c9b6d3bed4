"""How many atoms each state's curve stands for.

White lines differ between laboratories by tens of percent per atom, which biases every mixture.
A data set can correct that: through its continuum, and in a series because Cu is conserved.
"""

from dataclasses import dataclass

import numpy as np

PRIOR_ERRORS = {True: 0.12, False: 0.25}  # relative, with and without the continuum in range
CONTINUUM_ERROR = 0.03  # relative; phases differ so much in their fine structure there
EXTRAPOLATION_ERROR = 0.02  # of the background under the continuum
YIELD_ERROR = 0.06  # relative; a detector's yield per atom depends on the phase
TREND_ERRORS = (10.0, 1.0, 0.2)  # of the terms of a parabola in time, for the total's logarithm
STRETCHES = 24
INDEPENDENT = 4  # errors are shared, so any number of phases or stretches count as this many


@dataclass(frozen=True)
class AtomCount:
    """A normal distribution for the logarithm of a factor on each state's amount."""

    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def prior(cls, states: int, has_continuum: bool) -> "AtomCount":
        return cls(np.zeros(states), np.eye(states) * PRIOR_ERRORS[has_continuum] ** 2)

    def given_continuum(
        self, fractions: np.ndarray, height: np.ndarray, background: np.ndarray
    ) -> "AtomCount":
        """For each phase: the continuum and its extrapolated background, per supposed atom."""
        if not (height > 0).all():
            return self
        common = 1 + np.outer(background, background) * EXTRAPOLATION_ERROR**2
        return self._updated(fractions, np.log(height), common, CONTINUUM_ERROR)

    def given_conservation(self, amounts: np.ndarray, time: np.ndarray) -> "AtomCount":
        """The total of a series' amounts (spectra, states) changes slowly, whatever reacts."""
        if len(amounts) < 8:
            return self
        stretches = np.array_split(np.arange(len(amounts)), min(STRETCHES, len(amounts)))
        amounts = np.array([amounts[rows].mean(axis=0) for rows in stretches])
        time, total = np.array([time[rows].mean() for rows in stretches]), amounts.sum(axis=1)
        if not (total > 0).all():
            return self
        fractions = amounts / total[:, None]
        trend = np.vander((time - time.mean()) / np.ptp(time), len(TREND_ERRORS), increasing=True)
        terms = np.column_stack([trend, fractions])
        left = np.log(total) - terms @ np.linalg.lstsq(terms, np.log(total), rcond=1e-2)[0]
        common = (
            trend * np.square(TREND_ERRORS)
        ) @ trend.T + fractions @ fractions.T * YIELD_ERROR**2
        return self._updated(fractions, -np.log(total), common, np.hypot(2 * left.std(), 0.003))

    def _updated(
        self, fractions: np.ndarray, observed: np.ndarray, common: np.ndarray, error: float
    ) -> "AtomCount":
        """Given observed = fractions @ logarithms + errors, unless that contradicts the prior."""
        own = error**2 * max(len(observed) / INDEPENDENT, 1) * np.eye(len(observed))
        reach = fractions @ self.covariance
        gain = np.linalg.solve(reach @ fractions.T + common + own, reach).T
        change = gain @ (observed - fractions @ self.mean)
        if (np.abs(change) > 2.5 * np.sqrt(np.diag(self.covariance))).any():
            return self  # as when Cu dissolves, or another edge lies under the continuum
        return AtomCount(self.mean + change, self.covariance - gain @ reach)

    def errors(self, make_up: np.ndarray) -> np.ndarray:
        """Of each reference's count, relative to the others'."""
        contrast = make_up - make_up.mean(axis=0)
        variance = np.einsum("ks,st,kt->k", contrast, self.covariance, contrast)
        return np.sqrt(variance * len(make_up) / max(len(make_up) - 1, 1))
