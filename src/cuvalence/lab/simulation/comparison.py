"""Fit candidate structures to a measured spectrum, and rank them by the evidence for each.

The unknowns u are the instrument's conditions and the errors of the corrections to FEFF, each in
deviations of its prior. With residuals r in deviations of the noise, Laplace's approximation gives

    -2 ln(evidence) = r.r + u.u + ln det(1 + J'J)

at the best fit, where J is the derivative of r by u (MacKay, Neural Computation 4, 415, 1992). The
last term charges a candidate for being flexible, so a vague one does not win by fitting anything.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from cuvalence.core.errors import InputError
from cuvalence.core.result import Fit
from cuvalence.core.status import Status
from cuvalence.lab.calibration.parameters import ERRORS
from cuvalence.lab.simulation.compound import Compound
from cuvalence.lab.simulation.spectrum import Conditions
from cuvalence.lab.training.theory import Assumptions
from cuvalence.models.forward import background_terms, detected
from cuvalence.physics import instrument
from cuvalence.prepare.axis import Grid, bin_weights

GRID = Grid(921.0, 966.0, 0.3)
# A greater difference in -2 ln(evidence) is "very strong" (Kass and Raftery, JASA 90, 773, 1995).
DECISIVE = 10.0
MODEL_ERROR = 0.05  # of the edge's RMS structure: what no choice of the corrections reproduces
MOST_CORRELATED = 0.8  # between the noise of neighbouring bins
# For the right structure, the RMS residual is about the noise or less, and the strain about 1.
MOST_RESIDUAL, MOST_STRAIN = 1.25, 1.75
STATE_TOLERANCE = 0.2  # beyond the interval that `predict` gives
STEP = 0.02  # deviations, for the numerical derivatives

# Medians and deviations of the logarithms. They span beamlines and microscopes, whose spectra are
# mostly neither saturated nor thick.
LOG_NORMAL_PRIORS = {
    "resolution": (0.5, 0.7),
    "saturation": (0.03, 1.8),
    "thickness": (0.05, 1.2),
    "polarisation": (1.0, 0.4),  # for cuprates, which are measured as oriented films and crystals
}
NUISANCES = 1 + len(LOG_NORMAL_PRIORS)  # with the offset


@dataclass(frozen=True)
class Measurement:
    """The edge on even bins, less its background and in units of its RMS structure."""

    energy: np.ndarray
    values: np.ndarray
    noise: float  # of a bin, raised as far as neighbouring bins are correlated
    offset_deviation: float  # eV by which the energy axis may be off
    state_interval: tuple[float, float]  # from the general fit; NaN if that was refused


@dataclass(frozen=True)
class Match:
    compound: Compound
    conditions: Conditions
    curve: np.ndarray  # on the measurement's bins, with the fitted scale and background
    typical_curve: np.ndarray  # the same with the corrections left at their means
    misfit: float  # RMS residual, as a share of the edge's structure
    strain: float  # RMS of the unknowns that the data determine, in deviations of their priors
    score: float  # -2 ln(evidence): lower is better
    is_adequate: bool


@dataclass(frozen=True)
class Ranking:
    measurement: Measurement
    matches: list[Match]  # best first

    def behind_best(self, match: Match) -> float:
        return match.score - self.matches[0].score

    def verdict_on(self, match: Match) -> str:
        if not match.is_adequate:
            return "needs implausible corrections" if match.strain > MOST_STRAIN else "does not fit"
        if self.behind_best(match) > DECISIVE:
            return "disfavoured"
        return "best" if len(self.contenders) == 1 else "cannot be told apart"

    @property
    def contenders(self) -> list[Match]:
        return [m for m in self.matches if m.is_adequate and self.behind_best(m) <= DECISIVE]

    @property
    def verdict(self) -> str:
        names = [match.compound.name for match in self.contenders]
        if not names:
            return "No candidate fits: the specimen may be a mixture, or another compound."
        if len(names) > 1:
            finding = f"The data cannot tell {', '.join(names[:-1])} and {names[-1]} apart."
        elif len(self.matches) > 1:
            finding = f"Of these candidates, the data favour {names[0]}."
        else:
            finding = f"{names[0]} fits the data; so might other compounds."
        low, high = self.measurement.state_interval
        states = np.array([match.compound.state for match in self.contenders])
        if np.all((states < low - STATE_TOLERANCE) | (states > high + STATE_TOLERANCE)):
            finding += (
                f" But `predict` finds another state, {low:.2f} to {high:.2f}: "
                "the specimen may be a mixture, or another compound."
            )
        return finding


def measurement_from(fit: Fit, calibrated: bool, assumptions: Assumptions) -> Measurement:
    """From the general fit of one spectrum, which has found its background and its noise.

    A curve that no known mixture explains is accepted: a new structure may be the explanation.
    """
    if fit.code not in (Status.OK, Status.UNEXPLAINED):
        raise InputError("; ".join([str(fit.status), *fit.notes]))
    weights = bin_weights(fit.energy, GRID.edges)
    covered = weights.any(axis=0)
    energy, weights = GRID.centres[covered], weights[:, covered].astype(float)
    edge, residual = (fit.data - fit.background) @ weights, fit.residual @ weights
    structure = np.std(_without_background(edge, energy))
    correlation = np.clip(np.corrcoef(residual[1:], residual[:-1])[0, 1], 0, MOST_CORRELATED)
    bins_per_independent = (1 + correlation) / (1 - correlation)
    noise = np.hypot(np.std(residual) / structure * bins_per_independent**0.5, MODEL_ERROR)
    axes = assumptions.recipe.instrument
    spread = axes.calibration_error / 3**0.5 if calibrated else axes.offset  # of an even spread
    interval = float(fit.low), float(fit.high)
    return Measurement(energy, edge / structure, float(noise), spread, interval)


def rank(
    compounds: Sequence[Compound], measurement: Measurement, assumptions: Assumptions
) -> Ranking:
    matches = [_Problem(compound, measurement, assumptions).solved() for compound in compounds]
    return Ranking(measurement, sorted(matches, key=lambda match: match.score))


def _without_background(curves: np.ndarray, energy: np.ndarray) -> np.ndarray:
    basis = np.linalg.qr(background_terms(energy))[0]
    return curves - curves @ basis @ basis.T


class _Problem:
    """One candidate's fit. Rows of unknowns hold the NUISANCES and then each kind's errors."""

    def __init__(self, compound: Compound, measurement: Measurement, assumptions: Assumptions):
        self.compound, self.measurement = compound, measurement
        self.calibration = assumptions.calibration
        self.size = NUISANCES + len(compound.kinds) * ERRORS
        self.data = _without_background(measurement.values, measurement.energy)
        self.to_bins = _without_background(
            instrument.sampling(measurement.energy), measurement.energy
        )

    def nuisances(self, unknowns: np.ndarray) -> np.ndarray:
        """The `Conditions`, and then the polarisation."""
        medians, log_spreads = np.array(list(LOG_NORMAL_PRIORS.values())).T
        others = medians * np.exp(log_spreads * unknowns[:, 1:NUISANCES].clip(-3, 3))
        return np.column_stack([self.measurement.offset_deviation * unknowns[:, 0], others])

    def residuals(self, unknowns: np.ndarray) -> np.ndarray:
        """In deviations of the noise, with the best scale and background for each row."""
        nuisances = self.nuisances(unknowns)
        polarisation = nuisances[:, -1] if self.compound.entry.material.is_cuprate else 1.0
        errors = unknowns[:, NUISANCES:].reshape(len(unknowns), len(self.compound.kinds), -1)
        mu = self.compound.absorption(self.calibration, errors, polarisation).sum(axis=1)
        curves = detected(mu, nuisances[:, :-1]) @ self.to_bins
        scale = np.maximum(curves @ self.data, 0) / np.square(curves).sum(axis=1)
        return (self.data - scale[:, None] * curves) / self.measurement.noise

    def with_prior(self, unknowns: np.ndarray) -> np.ndarray:
        return np.concatenate([self.residuals(unknowns[None])[0], unknowns])

    def jacobian(self, unknowns: np.ndarray) -> np.ndarray:
        """All the derivatives come from one batch of curves."""
        trials = self.residuals(unknowns + STEP * np.eye(self.size + 1, self.size, -1))
        return np.vstack([(trials[1:] - trials[0]).T / STEP, np.eye(self.size)])

    def starts(self) -> np.ndarray:
        """The best offset without saturation, and with it: a sharp line has false minima."""
        offsets = np.linspace(-4, 4, 65)
        trials = np.zeros((2, len(offsets), self.size))
        trials[..., 0], trials[1, :, 2] = offsets, 1.5
        costs = [np.square(self.residuals(rows)).sum(axis=1) + offsets**2 for rows in trials]
        return trials[[0, 1], np.argmin(costs, axis=1)]

    def solved(self) -> Match:
        fits = [
            least_squares(self.with_prior, start, self.jacobian, ftol=1e-4, max_nfev=40)
            for start in self.starts()
        ]
        best, measurement = min(fits, key=lambda fit: fit.cost), self.measurement
        residual = best.fun[: len(self.data)] * measurement.noise
        curvatures = np.linalg.eigvalsh(best.jac.T @ best.jac)
        determined = np.sum(1 - 1 / curvatures)
        misfit, strain = float(np.std(residual)), float(np.sqrt(best.x @ best.x / (determined + 1)))
        typical = np.where(np.arange(self.size) < NUISANCES, best.x, 0)
        return Match(
            compound=self.compound,
            conditions=Conditions(*self.nuisances(best.x[None])[0, :-1].tolist()),
            curve=measurement.values - residual,
            typical_curve=measurement.values - self.residuals(typical[None])[0] * measurement.noise,
            misfit=misfit,
            strain=strain,
            score=float(2 * best.cost + np.log(curvatures).sum()),
            is_adequate=misfit < MOST_RESIDUAL * measurement.noise and strain < MOST_STRAIN,
        )
