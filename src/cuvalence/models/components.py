"""A fit as curves on the user's own channels."""

import numpy as np

from cuvalence.models.fitting import Fitted
from cuvalence.models.forward import Projection, Shapes, background_terms, detected
from cuvalence.physics import instrument
from cuvalence.physics.kinds import KINDS_TO_STATES
from cuvalence.physics.overlaps import OVERLAPS
from cuvalence.prepare.edge import Edge

# From the kinds and overlaps to one curve for each state, and a last one for the overlaps.
GROUPING = np.pad(KINDS_TO_STATES, ((0, len(OVERLAPS)), (0, 1)))
GROUPING[-len(OVERLAPS) :, -1] = 1


def components_and_background(
    edge: Edge, fitted: Fitted, shapes: Shapes, projection: Projection
) -> tuple[np.ndarray, np.ndarray]:
    """As (rows, states, channels) and (rows, channels). Overlapping edges count as background."""
    layout, parts = edge.layout, GROUPING.T @ fitted.parts(shapes)
    whole = parts.sum(axis=1, keepdims=True)
    if edge.kernel is not None:
        parts = instrument.with_losses(parts, edge.kernel[:, None])
    coefficients = detected(parts, fitted.conditions[:, None], whole)
    coefficients *= np.maximum(fitted.scale, 0)[:, None, None]
    curves = instrument.product(coefficients, projection.to_channels)

    rest = edge.as_measured - coefficients.sum(axis=1) @ projection.to_bins
    parabola = rest @ np.linalg.pinv(background_terms(layout.grid.centres[layout.covered])).T
    energy = layout.fitted_energy
    smooth = edge.background.at(energy) + parabola @ background_terms(energy).T
    return curves[:, :-1], smooth + curves[:, -1]
