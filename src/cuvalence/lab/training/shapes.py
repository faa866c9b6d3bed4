"""The line shapes that a model carries: for fitting, and for naming materials."""

import numpy as np

from cuvalence.lab.training import theory
from cuvalence.lab.training.draws import Random
from cuvalence.lab.training.overlaps import draw_overlap
from cuvalence.lab.training.phases import Phases
from cuvalence.lab.training.specimens import Pool
from cuvalence.lab.training.theory import Assumptions
from cuvalence.models.forward import Shapes
from cuvalence.models.library import Library
from cuvalence.physics import instrument
from cuvalence.physics.kinds import KINDS, KINDS_TO_STATES
from cuvalence.physics.overlaps import OVERLAPS

MODES = 32
SAMPLED = 4000  # curves, for each part's principal components
SEEN = (instrument.ENERGY > 920) & (instrument.ENERGY < 968)  # only this range ranks the modes
OVERLAP_HEIGHT_ERROR = 0.5  # as a share of the proposed height
LIBRARY_RESOLUTION = 0.5  # eV


def make_shapes(pool: Pool, assumptions: Assumptions, rng: Random) -> Shapes:
    parts = [spectra[:SAMPLED] for spectra in pool.spectra]
    for symbol in OVERLAPS:
        curves = draw_overlap(symbol, instrument.ENERGY, SAMPLED, assumptions.recipe.overlaps, rng)
        parts.append(curves * rng.normal(1, OVERLAP_HEIGHT_ERROR, (SAMPLED, 1)))
    means = np.array([curves.mean(axis=0, dtype=float) for curves in parts])
    modes = [
        _principal_components(curves - mean) for curves, mean in zip(parts, means, strict=True)
    ]
    return Shapes(means.astype(np.float32), np.array(modes, np.float32))


def _principal_components(deviations: np.ndarray) -> np.ndarray:
    covariance = deviations.T @ deviations[:, SEEN] / len(deviations)
    variances, axes = np.linalg.eigh(covariance[SEEN])
    return (covariance @ axes[:, -MODES:] / np.sqrt(np.maximum(variances[-MODES:], 1e-12))).T[::-1]


def make_library(phases: Phases, assumptions: Assumptions) -> Library:
    """Each formula's commonest material, with the mean corrections."""
    ordered = phases[np.argsort(-phases.popularity, kind="stable")]
    materials = ordered[np.sort(np.unique(ordered.formula, return_index=True)[1])]
    sites = phases[np.isin(phases.material_id, materials.material_id)]
    shares = (materials.material_id[:, None] == sites.material_id) * sites.share.astype(np.float32)
    spectra = shares @ theory.corrected(sites, assumptions.calibration)
    fractions = shares @ KINDS_TO_STATES[[KINDS.index(kind) for kind in sites.kind]]
    blurred = instrument.blurred(spectra, np.full(1, LIBRARY_RESOLUTION))
    names = zip(materials.formula, materials.material_id, strict=True)
    return Library(
        name=np.array([f"{formula} ({name})" for formula, name in names]),
        elements=materials.elements,
        state=fractions.argmax(axis=1),
        common=np.log1p(materials.popularity),
        spectra=blurred.astype(np.float16),
    )
