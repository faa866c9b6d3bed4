"""What the analysis of a whole data set adds to a prediction."""

from dataclasses import dataclass

import numpy as np

from cuvalence.core.result import Fit, Prediction
from cuvalence.core.states import CHARGES


@dataclass(frozen=True, kw_only=True)
class References:
    """The curves that every spectrum is a sum of: learned from the data, or standards."""

    energy: np.ndarray  # eV
    curves: np.ndarray  # (references, energies): for equal numbers of Cu atoms, in edge steps
    make_up: np.ndarray  # (references, states): the share of each one's atoms in each state
    names: tuple[str, ...]
    parts: np.ndarray  # (references, states, energies): each curve divided among the states
    make_up_covariance: np.ndarray  # (states + 1, references, references); the last is the mean's
    scale_error: np.ndarray  # the relative standard deviation of each curve's number of atoms
    offset: float  # these three are as in `Estimate`
    resolution: float
    saturation: float
    are_standards: bool = False
    closest: np.ndarray | None = None  # (references, n) names of simulated materials
    notes: tuple[str, ...] = ()

    @property
    def oxidation_state(self) -> np.ndarray:
        return self.make_up @ CHARGES


@dataclass(frozen=True, kw_only=True)
class JointPrediction(Prediction):
    """Spectra fitted to shared references. `low` and `high` include the references' own doubt."""

    references: References | None  # None if there was too little Cu to learn from
    drift: np.ndarray  # eV by which each spectrum lies above the references
    random_error: np.ndarray  # of the state: the half-width of the interval from noise alone
    fractions_random_error: np.ndarray  # (..., states), likewise
    averaged: np.ndarray  # how many spectra's worth of counts stand behind each answer
    fitted_alone: np.ndarray  # True where the references did not explain the spectrum


@dataclass(frozen=True, kw_only=True)
class JointFit(JointPrediction, Fit):
    """With each spectrum's own curves."""
