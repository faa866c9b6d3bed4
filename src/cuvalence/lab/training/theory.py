"""What a site's true spectrum might be, given FEFF's and the calibrated corrections to it."""

from dataclasses import dataclass

import numpy as np

from cuvalence.lab.calibration.parameters import ERRORS, Calibration, read_calibration
from cuvalence.lab.training.draws import Random, normal
from cuvalence.lab.training.phases import Phases
from cuvalence.lab.training.recipe import Recipe, read_recipe
from cuvalence.physics.line_shapes import KNOTS, PARAMETERS, LineShape, absorption
from cuvalence.storage import PathLike

ROWS_AT_ONCE = 500
RIPPLE_CORRELATION = 0.5  # between neighbouring knots


@dataclass(frozen=True)
class Assumptions:
    """All that is assumed before a spectrum is seen."""

    recipe: Recipe
    calibration: Calibration

    @classmethod
    def read(
        cls, recipe: PathLike, calibration: PathLike, examples: int | None = None
    ) -> "Assumptions":
        """`examples` replaces the recipe's number of training examples."""
        return cls(read_recipe(recipe).with_examples(examples), read_calibration(calibration))


def draw_errors(count: int, assumptions: Assumptions, rng: Random) -> np.ndarray:
    """Departures from the mean corrections, in deviations."""
    errors = rng.standard_normal((count, ERRORS), np.float32)
    for knot in range(len(PARAMETERS) + 1, len(PARAMETERS) + len(KNOTS)):
        errors[:, knot] *= (1 - RIPPLE_CORRELATION**2) ** 0.5
        errors[:, knot] += RIPPLE_CORRELATION * errors[:, knot - 1]
    return errors * np.exp(normal(rng, assumptions.recipe.theory.tail_weight, count))


def corrected(
    phases: Phases,
    calibration: Calibration,
    errors: np.ndarray | float = 0.0,
    polarisation: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Each site's absorption on instrument.ENERGY, per atom. With no `errors`, its typical one."""
    errors = np.broadcast_to(errors, (len(phases), ERRORS))
    parameters = np.empty((len(phases), len(PARAMETERS) + len(KNOTS)), np.float32)
    for kind in np.unique(phases.kind):
        parameters[phases.kind == kind] = calibration.kinds[kind].moved(errors[phases.kind == kind])
    factors = np.broadcast_to(np.float32(polarisation), (len(phases), 1))
    parts = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(phases), ROWS_AT_ONCE))
    return np.concatenate(
        [absorption(phases.bands[p], LineShape.from_rows(parameters[p]), factors[p]) for p in parts]
    )
