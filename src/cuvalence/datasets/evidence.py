"""What is known of the amounts of each state in a data set's purest spectra, its corners.

White lines differ between laboratories by tens of percent per atom, which biases every mixture. A
data set can correct that: through its continuum, and in a series because Cu is conserved.
"""

from dataclasses import dataclass, replace

import numpy as np

from cuvalence.core.result import Estimate
from cuvalence.core.states import STATES
from cuvalence.datasets.oxides import OxideFit
from cuvalence.datasets.readings import SIGMAS_IN_HALF_INTERVAL

LEAST_ERROR = 0.01  # of a fraction
MIXTURE_ERROR = 0.1  # at least, of a fraction read in a phase that is no corner
COUNT_ERRORS = {True: 0.1, False: 0.2}  # relative; for the oxides with their continuum, or not
READ_STEP_ERROR = 0.05  # relative, of one spectrum's number of atoms
CONTINUUM_ERROR = 0.03  # relative; phases differ so much in their fine structure there
STEP_ERROR = 0.1  # relative; plural scattering raises every phase's continuum
EXTRAPOLATION_ERROR = 0.02  # of the background under the continuum
YIELD_ERROR = 0.05  # relative; a detector's yield per atom depends on the phase
TREND_ERRORS = (10.0, 1.0, 0.2)  # of the terms of a parabola in time, for the total's logarithm
STRETCHES = 24
INDEPENDENT = 4  # errors are shared, so any number of phases or stretches count as this many
FALSE_PREMISE_ODDS, FALSE_PREMISE_ERROR = 0.3, 0.6  # beforehand; and the relative error if so


@dataclass(frozen=True)
class Evidence:
    """A normal likelihood. Each corner's amounts add to about 1, its supposed number of atoms."""

    amounts: np.ndarray  # (corners, states)
    covariance: np.ndarray  # of the flattened amounts
    leaning: float  # how much of the prior for absent states is yet to be applied

    @classmethod
    def from_readings(
        cls, shares: np.ndarray, corners: np.ndarray, readings: Estimate
    ) -> "Evidence":
        """Fractions are linear in the `shares` (phases, corners), so every reading bears on them.

        The readings' errors are shared, so many are no surer than one. They already lean to purity,
        which can hide a minor state in a mixture whatever its interval says.
        """
        width = (readings.fractions_high - readings.fractions_low) / (2 * SIGMAS_IN_HALF_INTERVAL)
        error = np.hypot(width, LEAST_ERROR)
        weights = np.minimum(error**-2, MIXTURE_ERROR**-2) * min(INDEPENDENT / len(error), 1)
        weights[corners] = error[corners] ** -2
        normal = np.einsum("ps,pk,pl->skl", weights, shares, shares)
        target = np.einsum("ps,pk->sk", weights * readings.fractions, shares)
        found = np.linalg.solve(normal, target[..., None])[..., 0].T
        found /= found.sum(axis=1, keepdims=True)
        # What a lesser state gains, the largest loses.
        is_largest = np.eye(len(STATES))[found.argmax(axis=1)]
        moves = (np.eye(len(STATES)) - is_largest[:, None]) * error[corners][:, :, None]
        blocks = (
            moves.swapaxes(1, 2) @ moves + READ_STEP_ERROR**2 * found[:, :, None] * found[:, None]
        )
        blocks += LEAST_ERROR**2 * np.eye(len(STATES))
        covariance = np.einsum("kst,kl->kslt", blocks, np.eye(len(found)))
        return cls(found, covariance.reshape(found.size, -1), leaning=0.7)

    @classmethod
    def from_oxides(cls, fit: OxideFit) -> "Evidence":
        count, kinds = fit.amounts.shape
        total = fit.amounts.sum(axis=1)
        scaling = np.kron(np.diag(1 / total), np.eye(len(STATES), kinds))
        covariance = scaling @ fit.covariance @ scaling.T + LEAST_ERROR**2 * np.eye(len(scaling))
        return cls((scaling @ fit.amounts.ravel()).reshape(count, -1), covariance, leaning=1.0)

    def blended(self, other: "Evidence") -> "Evidence":
        """Two judgements of the same spectra: no surer for that, and less so if they differ."""
        gain = np.linalg.solve(self.covariance + other.covariance, self.covariance).T
        change = gain @ (other.amounts - self.amounts).ravel()
        amounts = self.amounts + change.reshape(self.amounts.shape)
        return replace(
            self, amounts=amounts, covariance=self.covariance + np.diag(np.square(change))
        )

    def with_count_error(self, is_well_known: bool) -> "Evidence":
        """Each state's amounts may all be wrong by one factor."""
        amounts, same_state = (
            self.amounts.ravel(),
            np.tile(np.eye(len(STATES)), (len(self.amounts),) * 2),
        )
        extra = np.outer(amounts, amounts) * same_state * COUNT_ERRORS[is_well_known] ** 2
        return replace(self, covariance=self.covariance + extra)

    def given_continuum(
        self, shares: np.ndarray, height: np.ndarray, background: np.ndarray
    ) -> "Evidence":
        """For each phase: the continuum and its extrapolated background, per supposed atom."""
        if not (height > 0).all():
            return self
        common = STEP_ERROR**2 + np.outer(background, background) * EXTRAPOLATION_ERROR**2
        return self._given_atoms(shares, np.log(height), common, CONTINUUM_ERROR)

    def given_conservation(self, scans: np.ndarray, time: np.ndarray) -> "Evidence":
        """The total of a series' amounts (scans, corners) changes slowly, whatever reacts."""
        if len(scans) < 8:
            return self
        stretches = np.array_split(np.arange(len(scans)), min(STRETCHES, len(scans)))
        scans, time = (
            np.array([a[rows].mean(axis=0) for rows in stretches]) for a in (scans, time)
        )
        total = scans.sum(axis=1)
        if not (total > 0).all():
            return self
        shares, observed = scans / total[:, None], -np.log(total / total.mean())
        trend = np.vander((time - time.mean()) / np.ptp(time), len(TREND_ERRORS), increasing=True)
        terms, by_yield = np.column_stack([trend, shares]), shares @ self.amounts * YIELD_ERROR
        left = observed - terms @ np.linalg.lstsq(terms, observed, rcond=1e-2)[0]
        common = (trend * np.square(TREND_ERRORS)) @ trend.T + by_yield @ by_yield.T
        return self._given_atoms(shares, observed, common, np.hypot(2 * left.std(), 0.003))

    def _given_atoms(
        self, shares: np.ndarray, observed: np.ndarray, common: np.ndarray, error: float
    ) -> "Evidence":
        """`observed` is the logarithm of each mixture's atoms over their supposed number."""
        design = np.repeat(shares, len(STATES), axis=1)
        own = error**2 * max(len(observed) / INDEPENDENT, 1) * np.eye(len(observed))
        reach, surprise = design @ self.covariance, observed + 1 - design @ self.amounts.ravel()
        spread = reach @ design.T + common + own
        # The premise may be false, as when Cu dissolves or another edge lies under the continuum.
        if_true, if_false = (
            -(surprise @ np.linalg.solve(matrix, surprise) + np.linalg.slogdet(matrix)[1]) / 2
            for matrix in (spread, spread + shares @ shares.T * FALSE_PREMISE_ERROR**2)
        )
        trust = 1 / (1 + FALSE_PREMISE_ODDS * np.exp(min(if_false - if_true, 50)))
        gain = np.linalg.solve(spread, reach).T
        change = gain @ surprise
        covariance = self.covariance - trust * (
            gain @ reach - (1 - trust) * np.outer(change, change)
        )
        amounts = self.amounts + trust * change.reshape(self.amounts.shape)
        return replace(self, amounts=amounts, covariance=covariance)
