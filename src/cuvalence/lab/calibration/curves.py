"""One measured spectrum as a least-squares problem in the parameters of its Cu sites."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pymatgen.core import Composition
from scipy.special import expit, logit

from cuvalence.core.errors import InputError
from cuvalence.core.states import STANDARDS
from cuvalence.lab.calibration.sheet import PLATEAU, Sample
from cuvalence.lab.training.phases import Phases
from cuvalence.lab.training.recipe import Normal
from cuvalence.physics import instrument
from cuvalence.physics.kinds import STATE_OF_KIND
from cuvalence.physics.line_shapes import LineShape, absorption
from cuvalence.prepare.axis import Grid

GRID = Grid(921.0, 968.0, 0.2)
CONDITIONS = (
    "offset",
    "resolution",
    "log saturation",
    "log polarisation",
    "log odds",
    "scale",
    "level",
    "slope",
)
# Errors that more counts would not shrink: in edge steps, and as a share of the signal.
ERROR_FLOOR, RELATIVE_ERROR = 0.012, 0.015
# Even a good standard may have a skin of oxide, or be reduced by the beam: about a hundredth.
USUAL_IMPURITY, IMPURITY_ODDS = {"Cu": "Cu2O", "Cu2O": "CuO", "CuO": "Cu2O"}, Normal(-4.6, 1.0)
PLATEAU_HEIGHT = 0.6  # about, in edge steps


@dataclass(frozen=True)
class Curve:
    sample: Sample
    sites: Phases  # the main one, then any of a neighbouring state
    log_odds: Normal  # of the second site, before the fit
    energy: np.ndarray
    values: np.ndarray  # roughly in edge steps
    deviation: np.ndarray

    @cached_property
    def _sampling(self) -> np.ndarray:
        return instrument.sampling(self.energy)

    def model(self, rows: np.ndarray) -> np.ndarray:
        """For rows of CONDITIONS followed by each site's `LineShape`."""
        conditions, shapes = np.split(rows, [len(CONDITIONS)], axis=1)
        offset, resolution, log_saturation, log_polarisation, log_odds, scale, level, slope = (
            conditions.T[..., None]
        )
        spectra = [
            absorption(
                np.tile(bands, (len(rows), 1)), LineShape.from_rows(shape), np.exp(log_polarisation)
            )
            for bands, shape in zip(
                self.sites.bands, np.hsplit(shapes, len(self.sites)), strict=True
            )
        ]
        mu = instrument.saturated(
            spectra[0] + expit(log_odds) * (spectra[-1] - spectra[0]),
            np.exp(log_saturation) * self.sample.may_saturate,
        )
        edge = instrument.transformed(mu, instrument.transfer(offset, resolution)) @ self._sampling
        return scale * edge + level + slope * (self.energy - 925) / 40

    def residuals(self, rows: np.ndarray) -> np.ndarray:
        return (self.model(rows) - self.values) / self.deviation


def make_curve(sample: Sample, phases: Phases) -> Curve:
    centres, values = sample.binned(GRID)
    values *= PLATEAU_HEIGHT / values[(centres > PLATEAU[0]) & (centres < PLATEAU[1])].mean()
    noise = 0.6 * np.median(np.abs(np.diff(values[centres > 937], n=2)))
    deviation = np.sqrt(noise**2 + ERROR_FLOOR**2 + (RELATIVE_ERROR * values) ** 2)
    return Curve(sample, *_sites_of(sample, phases), centres, values, deviation)


def _sites_of(sample: Sample, phases: Phases) -> tuple[Phases, Normal]:
    """The compound's sites on either side of its state, and the log odds of the second."""
    state, formula = (
        (sample.lowest + sample.highest) / 2,
        Composition(sample.compound).reduced_formula,
    )
    is_standard = sample.compound in STANDARDS
    found = phases[np.isin(phases.kind, STANDARDS) if is_standard else phases.formula == formula]
    found = found[np.argsort(-found.popularity, kind="stable")]
    found = found[np.unique(found.kind, return_index=True)[1]]
    distance = np.array([abs(STATE_OF_KIND[kind] - state) for kind in found.kind.tolist()])
    near = np.argsort(distance)[: np.count_nonzero(distance < 1)]
    if not near.size:
        raise InputError(
            f"{sample.path}: the corpus has no {sample.compound} near state {state:g}; "
            "add its structure, or drop this row"
        )
    if len(near) == 1:
        impurity = np.flatnonzero(found.kind == USUAL_IMPURITY.get(sample.compound))
        return found[np.append(near, impurity)], IMPURITY_ODDS
    share, deviation = distance[near[0]], (sample.highest - sample.lowest) / 4
    return found[near], Normal(logit(share), deviation / (share * (1 - share)))
