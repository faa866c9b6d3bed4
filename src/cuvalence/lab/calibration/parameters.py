"""The calibrated corrections to FEFF: a mean and a spread for each kind of Cu site."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from cuvalence import storage
from cuvalence.core.errors import InputError
from cuvalence.lab.training.recipe import Normal, Section, Theory
from cuvalence.physics.kinds import KINDS
from cuvalence.physics.line_shapes import KNOTS, PARAMETERS

MOST_DIFFERENCES = 4
ERRORS = len(PARAMETERS) + len(KNOTS) + MOST_DIFFERENCES  # each parameter's own, then those


class KindParameters(Section):
    spectra: int
    """How many measured spectra show this kind; with none, the numbers are the recipe's."""
    parameters: dict[str, Normal]
    ripple: list[float]
    """At each knot; only a standard, being one compound, has a mean ripple."""
    ripple_deviation: float
    differences: list[list[float]]
    """The principal ways in which laboratories' fits of a standard differ, each of one deviation.

    Parameters trade against each other, so varying them one by one would overstate these.
    """

    @classmethod
    def from_arrays(
        cls,
        spectra: int,
        mean: np.ndarray,
        deviation: np.ndarray,
        differences: Iterable[np.ndarray] = (),
    ) -> "KindParameters":
        """All arrays run over the parameters and then the knots, as `LineShape.from_rows` does."""
        mean, deviation = mean.round(4) + 0.0, deviation.round(4)
        return cls(
            spectra=spectra,
            parameters={n: Normal(mean[i], deviation[i]) for i, n in enumerate(PARAMETERS)},
            ripple=mean[len(PARAMETERS) :].tolist(),
            ripple_deviation=deviation[-1],
            differences=[(row.round(4) + 0.0).tolist() for row in differences],
        )

    def to_arrays(self) -> tuple[np.ndarray, np.ndarray]:
        ripple = [(mean, self.ripple_deviation) for mean in self.ripple]
        mean, deviation = np.array([*(self.parameters[name] for name in PARAMETERS), *ripple]).T
        return mean, deviation

    def moved(self, errors: np.ndarray) -> np.ndarray:
        """Rows for `LineShape.from_rows`. `errors` holds ERRORS standard normal numbers a row."""
        mean, deviation = self.to_arrays()
        spread = np.vstack([np.diag(deviation), *self.differences])
        return mean + errors[:, : len(spread)] @ spread


class Calibration(Section):
    credit: dict[str, str]
    """For each source of measured spectra."""
    kinds: dict[str, KindParameters]


def uncalibrated(theory: Theory) -> Calibration:
    ripple = [Normal(0, theory.ripple)] * len(KNOTS)
    kinds = {
        kind: KindParameters.from_arrays(0, *np.array(theory.prior(kind) + ripple).T)
        for kind in KINDS
    }
    return Calibration(credit={}, kinds=kinds)


def read_calibration(path: storage.PathLike) -> Calibration:
    try:
        return Calibration.model_validate_json(Path(path).read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise InputError(f"{path}: {problem}; make it again with the `calibrate` target") from error


def write_calibration(path: storage.PathLike, calibration: Calibration) -> None:
    with storage.atomic(path) as scratch:
        scratch.write_text(calibration.model_dump_json(indent=1) + "\n", encoding="utf-8")
