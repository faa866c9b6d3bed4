"""The default model: a network proposes a composition, and a physical fit checks it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from cuvalence import storage
from cuvalence.core.records import members
from cuvalence.core.result import Estimate
from cuvalence.models import fitting, verdict
from cuvalence.models.components import components_and_background
from cuvalence.models.features import ARE_LISTED, GRID, HINTS, hint_features, spectrum_features
from cuvalence.models.forward import Shapes, projection
from cuvalence.models.library import Library
from cuvalence.models.network import Network, softmax
from cuvalence.models.proposal import Proposal
from cuvalence.models.protocol import Assessment, Request
from cuvalence.physics.instrument import ENERGY
from cuvalence.physics.kinds import KINDS
from cuvalence.prepare.edge import Edge

OFFSET_ERROR = 0.2  # eV; how far the proposed offset may be wrong


@dataclass(frozen=True)
class FittingModel:
    KIND: ClassVar[str] = "fitting model"
    grid = GRID
    fits_data = True

    proposer: Network
    screen: Network  # what the curve is, if not a Cu edge
    margins: np.ndarray  # what calibration adds to the intervals; see `Proposal.intervals`
    shapes: Shapes
    library: Library
    label: str = KIND

    def assess(self, edge: Edge, request: Request) -> Assessment:
        hints = np.broadcast_to(hint_features(request), (len(edge.noise), HINTS))
        found = self.assess_with_hints(edge, hints, request.with_curves)
        if not request.closest:
            return found
        names = self.library.closest(edge, found.estimate, request.elements, request.closest)
        return replace(found, estimate=replace(found.estimate, closest=names))

    def assess_with_hints(
        self, edge: Edge, hints: np.ndarray, with_curves: bool = False
    ) -> Assessment:
        """`hints` has a row of `hint_features` for each spectrum."""
        inputs = np.hstack([spectrum_features(edge), hints], dtype=np.float32)
        proposal, screen = Proposal.from_output(self.proposer(inputs)), softmax(self.screen(inputs))
        onto, is_copper = projection(edge.layout), verdict.looks_like_copper(screen)
        data = edge.values[:, edge.layout.covered] @ onto.from_bins
        amounts = np.hstack([proposal.amounts, proposal.overlaps])
        start = fitting.scaled(
            self.shapes, onto, data, edge.noise / GRID.step**0.5, amounts, proposal.conditions
        )
        fitted = fitting.refined(start, self.shapes, onto, is_copper | with_curves, OFFSET_ERROR)
        significance = verdict.significance(start, fitted, is_copper) * edge.is_filled

        values, (offset, resolution, saturation, _) = proposal.values, fitted.conditions.T
        low, high = proposal.intervals(self.margins, hints[:, ARE_LISTED] > 0)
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
        )
        curves = components_and_background(edge, fitted, self.shapes, onto) if with_curves else ()
        return Assessment(estimate, verdict.likely_cause(screen, fitted), *curves)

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
