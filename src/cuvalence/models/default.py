"""The default model: a network proposes a composition, and a physical fit checks it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from cuvalence import storage
from cuvalence.core.records import members
from cuvalence.core.result import Estimate
from cuvalence.models import fitting, verdict
from cuvalence.models.components import components_and_background
from cuvalence.models.features import GRID, HINTS, hint_features, spectrum_features
from cuvalence.models.forward import Shapes, projection
from cuvalence.models.library import Library
from cuvalence.models.network import Network, softmax
from cuvalence.models.proposal import Proposal
from cuvalence.models.protocol import Assessment, Request
from cuvalence.physics.instrument import ENERGY
from cuvalence.physics.kinds import KINDS
from cuvalence.prepare.edge import Edge

OFFSET_ERROR, CALIBRATED_OFFSET_ERROR = 0.3, 0.1  # eV; how far the fit may move the proposal


@dataclass(frozen=True)
class FittingModel:
    KIND: ClassVar[str] = "fitting model"
    grid = GRID
    fits_data = True

    proposer: Network
    screen: Network  # what the curve is, if not a Cu edge
    margins: np.ndarray  # (without and with elements, KINDS, QUANTITIES)
    shapes: Shapes
    library: Library
    label: str = KIND

    def assess(self, edge: Edge, request: Request) -> Assessment:
        hints = np.broadcast_to(hint_features(request), (len(edge.noise), HINTS))
        inputs = np.hstack([spectrum_features(edge), hints])
        proposal, screen = Proposal.from_output(self.proposer(inputs)), softmax(self.screen(inputs))
        onto = projection(edge.layout)
        start = fitting.scaled(
            self.shapes,
            onto,
            edge.values[:, edge.layout.covered] @ onto.from_bins,
            edge.noise / np.float32(GRID.step**0.5),
            np.hstack([proposal.amounts, proposal.overlaps]),
            proposal.conditions,
        )
        is_copper = verdict.looks_like_copper(screen)
        error = CALIBRATED_OFFSET_ERROR if request.calibrated else OFFSET_ERROR
        fitted = fitting.refined(start, self.shapes, onto, is_copper | request.with_curves, error)
        significance = verdict.significance(start, fitted, is_copper) * edge.is_filled

        values, (offset, resolution, saturation, _) = proposal.values, fitted.conditions.T
        low, high = proposal.intervals(self.margins[int(request.elements is not None)])
        closest = None
        if request.closest:
            closest = self.library.closest(
                edge, offset, values[:, 1:], request.elements, request.closest
            )
        estimate = Estimate(
            oxidation_state=values[:, 0],
            low=low[:, 0],
            high=high[:, 0],
            fractions=values[:, 1:],
            fractions_low=low[:, 1:],
            fractions_high=high[:, 1:],
            offset=offset,
            resolution=resolution,
            saturation=saturation,
            misfit=verdict.misfit(fitted, onto),
            signal=edge.signal.copy(),
            code=verdict.status(screen, significance, fitted, onto),
            closest=closest,
        )
        curves = (
            components_and_background(edge, fitted, self.shapes, onto)
            if request.with_curves
            else ()
        )
        return Assessment(estimate, verdict.likely_cause(screen), *curves)

    def typical_edge(self, formula: str, energy: np.ndarray) -> np.ndarray:
        """A material's corrected FEFF spectrum, as a good beamline would see it, in edge steps."""
        return self.library.typical_edge(formula, energy)

    def save(self, path: storage.PathLike, settings: Mapping[str, Any]) -> None:
        arrays = {
            **storage.grouped("proposer", self.proposer.to_arrays()),
            **storage.grouped("screen", self.screen.to_arrays()),
            **storage.grouped("shapes", members(self.shapes)),
            **storage.grouped("library", members(self.library)),
            "margins": self.margins,
            "kinds": np.array(KINDS),
            "energy": ENERGY,
        }
        units = {"energy": "eV"} | dict.fromkeys(("means", "modes", "spectra"), "edge step")
        storage.write(path, self.KIND, arrays, settings, units)

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> "FittingModel":
        if tuple(stored["kinds"]) != KINDS:
            raise ValueError("it knows other kinds of Cu site")
        return cls(
            proposer=Network.from_arrays(stored.group("proposer")),
            screen=Network.from_arrays(stored.group("screen")),
            margins=stored["margins"],
            shapes=Shapes(**stored.group("shapes")),
            library=Library(**stored.group("library")),
            label=f"{cls.KIND} {stored.digest[:12]}",
        )
