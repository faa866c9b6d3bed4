"""The default model: Cu(0), Cu(I) and Cu(II) fractions with an interval, and a check on the fit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cuvalence import storage
from cuvalence.core.elements import GROUPS, group_flags
from cuvalence.core.result import Estimate
from cuvalence.core.status import Status
from cuvalence.models.network import Network, softmax
from cuvalence.models.protocol import Assessment, Request
from cuvalence.prepare.axis import Grid
from cuvalence.prepare.edge import Edge, without_line
from cuvalence.prepare.low_loss import shift_rows
from cuvalence.storage import Arrays

FRACTIONS = ("cu0", "cu1", "cu2")


def fractions_of(numbers: Arrays) -> np.ndarray:
    return np.column_stack([numbers[name] for name in FRACTIONS])


GRID = Grid(924.0, 966.0, 0.3)
STATES = np.arange(3, dtype=np.float32)
# Columns of the estimator's output.
LOGITS, BOUNDS, OFFSET = slice(0, 3), slice(3, 5), 5
ELEMENT_FEATURES = 1 + len(GROUPS)
VERDICTS = np.array([Status.OK, Status.NO_EDGE, Status.UNEXPLAINED], np.int8)  # the judge's classes

WEAKEST_SIGNIFICANCE = 9.0  # standard deviations; the noise's own estimate is noisy too
LEAST_BELIEF = 0.1  # in a Cu mixture; measured spectra are stranger than any simulated one
TYPICAL_OFFSET, LARGEST_AXIS_ERROR = 0.75, 3.2  # eV; midway between laboratories, and from there
CUPRIC_BESIDE_PR = 0.1  # more could as well be Pr M4,5
COMMON_PHASE_BONUS = 0.02  # correlation per log popularity; of like matches, name the familiar
LEAST_FRACTION = 0.15  # of a state, for its materials to be named
UNLISTED_ELEMENTS = {"H", "C", "O"}  # too common to rule a material out


def spectrum_features(edge: Edge) -> np.ndarray:
    """The shape of the edge, free of scale and tilt, then what is known of its quality."""
    scale = np.maximum(edge.contrast, 1e-30)
    layout, bins = edge.layout, edge.relief.shape[1]
    features = np.empty((len(scale), bins + 5), np.float32)
    np.arcsinh(edge.relief * (1.5 / scale)[:, None], out=features[:, :bins])
    features[:, bins] = np.log(np.clip(edge.noise / scale, 0.03, 3)) + 2
    features[:, bins + 1] = np.arcsinh(edge.tilt / scale / 4)
    missing = layout.covered.start, bins - layout.covered.stop
    features[:, bins + 2 :] = missing[0] / 10, missing[1] / 20, max(layout.axis.step, GRID.step)
    return features


def element_features(elements: frozenset[str] | None) -> np.ndarray:
    return np.append(elements is not None, group_flags(elements or ())).astype(np.float32)


@dataclass(frozen=True)
class FractionModel:
    KIND: ClassVar[str] = "fraction model"
    grid = GRID
    label = KIND
    fits_data = True

    estimator: Network
    judge: Network
    margins: np.ndarray  # added to each side of the interval: without, and with, elements
    library: Arrays  # name, elements and spectrum of each material, the most common first

    def estimate(self, features: np.ndarray, element_rows: np.ndarray) -> Arrays:
        """`element_rows` is one row of `element_features` for all spectra, or one for each."""
        known = np.broadcast_to(element_rows, (len(features), ELEMENT_FEATURES))
        output = self.estimator(np.hstack([features, known]))
        fractions = softmax(output[:, LOGITS])
        state = np.minimum(fractions @ STATES, 2)
        margin = self.margins[known[:, 0].astype(int)]
        low, high = output[:, BOUNDS].T
        return {
            "oxidation_state": state,
            "low": np.clip(low - margin, 0, state),
            "high": np.clip(high + margin, state, 2),
            **dict(zip(FRACTIONS, fractions.T, strict=True)),
            "energy_offset": output[:, OFFSET],
        }

    def assess(self, edge: Edge, request: Request) -> Assessment:
        """The network's answer, with the simulated Cu, Cu2O and CuO scaled to the edge."""
        found, count = self.judged(edge, request.elements), len(edge.signal)
        fractions = np.pad(fractions_of(found), ((0, 0), (0, 1)))
        half = (found["high"] - found["low"])[:, None] / 2
        estimate = replace(
            Estimate.empty(count, Status.OK),
            oxidation_state=found["oxidation_state"],
            low=found["low"],
            high=found["high"],
            code=found["code"],
            fractions=fractions,
            fractions_low=(fractions - half).clip(0),
            fractions_high=(fractions + half).clip(max=1),
            offset=found["energy_offset"] - 1,
            signal=edge.signal,
            closest=self.closest(edge, found, request.elements, request.closest)
            if request.closest
            else None,
        )
        cause = np.zeros(count, np.int8)
        if not request.with_curves:
            return Assessment(estimate, cause)
        formulas = [name.split()[0] for name in self.library["name"].tolist()]
        shapes = self.library["spectra"][[formulas.index(n) for n in ("Cu", "Cu2O", "CuO", "CuO")]]
        energy = edge.layout.fitted_energy
        moved = energy - found["energy_offset"][:, None]
        parts = (
            np.stack([np.interp(moved, GRID.centres, s) for s in shapes], 1) * fractions[..., None]
        )
        parts *= (edge.signal / parts.sum(1)[:, energy > 930].mean(1))[:, None, None]
        return Assessment(estimate, cause, parts, edge.background.at(energy))

    def judged(self, edge: Edge, elements: frozenset[str] | None) -> Arrays:
        """The estimate, the `belief` that a Cu mixture explains the edge, and a status `code`."""
        features = spectrum_features(edge)
        found = self.estimate(features, element_features(elements))
        belief = softmax(self.judge(features))
        codes = VERDICTS[
            np.where(belief[:, 0] >= LEAST_BELIEF, 0, 1 + belief[:, 1:].argmax(axis=1))
        ]
        doubtful = np.abs(found["energy_offset"] - TYPICAL_OFFSET) > LARGEST_AXIS_ERROR
        if elements and "Pr" in elements:
            doubtful |= found["cu2"] > CUPRIC_BESIDE_PR
        codes[doubtful & (codes == Status.OK)] = Status.UNEXPLAINED
        codes[edge.significance < WEAKEST_SIGNIFICANCE] = Status.NO_EDGE
        return found | {"code": codes, "belief": belief[:, 0]}

    def closest(
        self, edge: Edge, found: Arrays, elements: frozenset[str] | None, count: int
    ) -> np.ndarray:
        """Names of the simulated materials that correlate best, once the offset is undone."""
        similarity = (
            shift_rows(GRID.centres, edge.relief, found["energy_offset"]) @ self._unit_reliefs.T
        )
        similarity /= np.maximum(edge.contrast, 1e-30)[:, None] * np.sqrt(edge.relief.shape[1])
        similarity += COMMON_PHASE_BONUS * self.library["common"]
        similarity[fractions_of(found)[:, self.library["state"]] < LEAST_FRACTION] = -np.inf
        if elements is not None:
            allowed = elements | UNLISTED_ELEMENTS
            similarity[:, [not needed <= allowed for needed in self._element_sets]] = -np.inf
        best = np.argsort(-similarity, axis=1)[:, :count]
        return np.where(
            np.take_along_axis(similarity, best, 1) > -np.inf, self.library["name"][best], ""
        )

    @cached_property
    def _unit_reliefs(self) -> np.ndarray:
        relief = without_line(GRID.centres, self.library["spectra"].astype(np.float32))[0]
        return relief / np.linalg.norm(relief, axis=1, keepdims=True)

    @cached_property
    def _element_sets(self) -> list[set[str]]:
        return [set(text.split(",")) for text in self.library["elements"].tolist()]

    def save(self, path: storage.PathLike, settings: Mapping[str, Any]) -> None:
        arrays = {
            **storage.grouped("estimator", self.estimator.to_arrays()),
            **storage.grouped("judge", self.judge.to_arrays()),
            **storage.grouped("library", self.library),
            "margins": self.margins,
            "energy": GRID.centres,
        }
        storage.write(path, self.KIND, arrays, settings, {"energy": "eV"})

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> "FractionModel":
        estimator, judge = (Network.from_arrays(stored.group(n)) for n in ("estimator", "judge"))
        return cls(estimator, judge, stored["margins"], stored.group("library"))
