"""One least-squares fit of all measured curves, with a level for each source of variation.

A site's parameters are its kind's mean plus its own deviation. For Cu, Cu2O and CuO the deviations
are differences between laboratories; for other kinds, between compounds. Every unknown has a normal
prior from the recipe, so what the curves do not determine stays where it was.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from cuvalence.core.states import STANDARDS
from cuvalence.lab.calibration.curves import CONDITIONS, Curve, make_curve
from cuvalence.lab.calibration.parameters import (
    MOST_DIFFERENCES,
    Calibration,
    KindParameters,
    uncalibrated,
)
from cuvalence.lab.calibration.sheet import Sample
from cuvalence.lab.training.phases import CUPRATE_KINDS, Phases
from cuvalence.lab.training.recipe import Theory
from cuvalence.physics.line_shapes import PARAMETERS

SOURCE_OFFSET = 1.5  # eV; the deviation of a source's axis, if standards reveal it
SCAN_OFFSET = 0.05  # eV; of one scan from its source
# The curves' weight rises in stages, so that broad features settle before sharp ones.
STAGES, STEPS_PER_STAGE = (0.03, 0.1, 0.3, 1.0, 1.0), 6
FAINTEST_ODDS = -1.5  # log odds; a site with less says nothing of its own shape
PRIOR_SPECTRA = 1.0  # the recipe's deviation counts as this many spectra
ONSET = PARAMETERS.index("onset")


@dataclass
class _Unknowns:
    """Blocks of standard normal unknowns, and how each curve's parameters depend on them."""

    blocks: dict[Hashable, np.ndarray] = field(default_factory=dict)
    size: int = 0

    def block(self, key: Hashable, size: int) -> np.ndarray:
        if key not in self.blocks:
            self.blocks[key] = self.size + np.arange(size)
            self.size += size
        return self.blocks[key]


@dataclass(frozen=True)
class _Term:
    """A curve whose parameters are `start + shared_scale * u[shared] + own_scale * u[own]`."""

    curve: Curve
    start: np.ndarray
    shared: np.ndarray
    shared_scale: np.ndarray
    own: np.ndarray
    own_scale: np.ndarray

    def parameters(self, unknowns: np.ndarray) -> np.ndarray:
        moved = self.shared_scale * unknowns[self.shared] + self.own_scale * unknowns[self.own]
        return self.start + moved

    def linearised(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Residuals, their derivatives by the unknowns that they depend on, and those indices."""
        steps = 1e-2 * (self.shared_scale + self.own_scale) + 1e-9
        trials = self.parameters(unknowns) + np.vstack([0 * steps, np.diag(steps)])
        residuals = self.curve.residuals(trials)
        slopes = (residuals[1:] - residuals[0]).T / steps
        jacobian = np.hstack([slopes * self.shared_scale, slopes * self.own_scale])
        return residuals[0], jacobian, np.concatenate([self.shared, self.own])


@dataclass(frozen=True)
class FittedCurve:
    curve: Curve
    parameters: np.ndarray  # as `Curve.model` takes them
    variances: np.ndarray  # what the curves leave uncertain of each one's own deviation

    @property
    def conditions(self) -> dict[str, float]:
        return dict(zip(CONDITIONS, self.parameters.tolist(), strict=False))

    def __str__(self) -> str:
        conditions = ", ".join(f"{name} {value:.2f}" for name, value in self.conditions.items())
        residual = np.std(self.values - self.curve.values)
        return f"{self.curve.sample.path.name}: {conditions}; residual {residual:.3f} steps"

    def sites(self, kind: str) -> list[np.ndarray]:
        """The parameters, above their variances, of each site of this kind that shows."""
        both = np.array([self.parameters, self.variances])[:, len(CONDITIONS) :]
        kinds = self.curve.sites.kind
        shown = len(kinds) if self.conditions["log odds"] > FAINTEST_ODDS else 1
        return [
            site
            for site, k in zip(np.hsplit(both, len(kinds)), kinds[:shown], strict=False)
            if k == kind
        ]

    @property
    def values(self) -> np.ndarray:
        return self.curve.model(self.parameters[None])[0]


def calibrate(
    samples: Sequence[Sample], phases: Phases, theory: Theory
) -> tuple[Calibration, list[FittedCurve]]:
    curves, prior = [make_curve(sample, phases) for sample in samples], uncalibrated(theory)
    anchored = {sample.source for sample in samples if sample.compound in STANDARDS}
    layout = _Unknowns()
    terms = [
        _term(curve, number, curve.sample.source in anchored, prior, theory, layout)
        for number, curve in enumerate(curves)
    ]
    unknowns, variances = _solve(terms, layout.size)
    fitted = [
        FittedCurve(term.curve, term.parameters(unknowns), term.own_scale**2 * variances[term.own])
        for term in terms
    ]
    kinds = {kind: _summary(kind, fitted, prior, theory) for kind in prior.kinds}
    credit = {sample.source: sample.credit for sample in samples}
    return Calibration(credit=credit, kinds=kinds), fitted


def _deviations(kind: str, prior: Calibration, theory: Theory) -> tuple[np.ndarray, np.ndarray]:
    """Before the fit: of a kind's mean, and of one spectrum's site from that mean."""
    shared = prior.kinds[kind].to_arrays()[1]
    own = shared * (theory.laboratory_scatter if kind in STANDARDS else 1)
    if kind not in STANDARDS:
        shared[len(PARAMETERS) :] = 0  # different compounds have no ripple in common
    if kind == "CuO":
        shared[ONSET] = 0  # it defines the energy axis
    return shared, own


def _term(
    curve: Curve, number: int, anchored: bool, prior: Calibration, theory: Theory, layout: _Unknowns
) -> _Term:
    sample = curve.sample
    conditions = {  # the start, then the deviations of the source and of this scan
        "offset": (0, SOURCE_OFFSET * anchored, SCAN_OFFSET),
        "resolution": (0.4, 0.2, 0.1),
        "log saturation": (np.log(0.15 if sample.detection else 0.02), 1.2, 0.5),
        "log polarisation": (0, 0.5 * (curve.sites.kind[0] in CUPRATE_KINDS), 0),
        "log odds": (curve.log_odds.mean, 0, curve.log_odds.deviation),
        "scale": (1, 0, 0.5),
        "level": (0, 0, 0.1),
        "slope": (0, 0, 0.01),
    }
    start, shared_scale, own_scale = (
        [column] for column in np.array([conditions[n] for n in CONDITIONS], float).T
    )
    shared = [layout.block(("source", sample.source), len(CONDITIONS))]
    for kind in curve.sites.kind.tolist():
        start.append(prior.kinds[kind].to_arrays()[0])
        shared.append(layout.block(("kind", kind), len(start[-1])))
        deviations = _deviations(kind, prior, theory)
        shared_scale.append(deviations[0])
        own_scale.append(deviations[1])
    own = layout.block(("curve", number), sum(map(len, start)))
    joined = np.concatenate
    return _Term(curve, joined(start), joined(shared), joined(shared_scale), own, joined(own_scale))


def _solve(terms: Sequence[_Term], size: int) -> tuple[np.ndarray, np.ndarray]:
    """The unknowns and their variances, by Levenberg-Marquardt on the normal equations."""

    def cost(unknowns: np.ndarray, weights: list[float]) -> float:
        residuals = (term.curve.residuals(term.parameters(unknowns)[None]) for term in terms)
        return np.dot(weights, [np.square(r).sum() for r in residuals]) + unknowns @ unknowns

    unknowns, damping = np.zeros(size), 1.0
    for stage in np.repeat(STAGES, STEPS_PER_STAGE):
        curvature, gradient, weights = np.eye(size), unknowns.copy(), []
        for term in terms:
            residuals, jacobian, used = term.linearised(unknowns)
            # Smoothing hides noise, so a curve that cannot be fitted closely counts for less.
            weights.append(stage**2 / max(1, stage**2 * np.mean(residuals**2)))
            curvature[np.ix_(used, used)] += weights[-1] * jacobian.T @ jacobian
            gradient[used] += weights[-1] * jacobian.T @ residuals
        before = cost(unknowns, weights)
        for _ in range(8):
            trial = unknowns - np.linalg.solve(curvature + damping * np.eye(size), gradient)
            if cost(trial, weights) < before:
                unknowns, damping = trial, damping / 3
                break
            damping *= 4
    return unknowns, np.diag(np.linalg.inv(curvature))


def _summary(
    kind: str, fitted: Sequence[FittedCurve], prior: Calibration, theory: Theory
) -> KindParameters:
    """The mean over a kind's sites, and the spread to expect of another laboratory's."""
    found = [site for fit in fitted for site in fit.sites(kind)]
    if not (count := len(found)):
        return prior.kinds[kind]
    sites, variances = np.swapaxes(found, 0, 1)
    start = prior.kinds[kind].to_arrays()[0]
    shared, own = _deviations(kind, prior, theory)
    trust = shared**2 / (shared**2 + own**2 / count)
    mean = start + trust * (sites.mean(axis=0) - start)
    if kind in STANDARDS:
        freedom = count - 1 + PRIOR_SPECTRA
        _, sizes, directions = np.linalg.svd(sites - sites.mean(axis=0), full_matrices=False)
        directions *= np.sign(directions[:, [ONSET]] + 1e-12)  # the sign is arbitrary
        differences = (sizes[:, None] * directions)[: min(count - 1, MOST_DIFFERENCES)]
        unseen = own * (PRIOR_SPECTRA / freedom) ** 0.5
        return KindParameters.from_arrays(count, mean, unseen, differences / freedom**0.5)
    # Where the curves say nothing, the variances hand the recipe's deviation back.
    scatter = (np.square(sites - mean) + variances).sum(axis=0)
    deviation = np.sqrt((scatter + PRIOR_SPECTRA * own**2) / (count + PRIOR_SPECTRA))
    deviation[len(PARAMETERS) :] = np.sqrt(np.mean(deviation[len(PARAMETERS) :] ** 2))
    return KindParameters.from_arrays(count, mean, deviation)
