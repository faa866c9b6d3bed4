"""Pictures of the spectra that the user's own structures give."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cuvalence.lab.corpus.entries import Entry
from cuvalence.lab.pipeline.tables import Table
from cuvalence.lab.simulation.figures import encoded, own_structure_figures
from cuvalence.lab.training.theory import Assumptions

MOST_SHOWN = 12  # keeps the page small, however many structures there are


@dataclass(frozen=True)
class OwnStructures(Table):
    name: np.ndarray
    png: np.ndarray  # in Base64
    not_shown: int


def own_structures(
    entries: Sequence[Entry], own_ids: Sequence[str], assumptions: Assumptions
) -> OwnStructures:
    wanted = set(own_ids)
    own = [entry for entry in entries if entry.material.material_id in wanted and entry.good_sites]
    figures = own_structure_figures(own[:MOST_SHOWN], assumptions)
    pictures = [base64.b64encode(encoded(figure, "png")).decode() for figure in figures.values()]
    return OwnStructures(
        np.array(list(figures), str), np.array(pictures, str), len(own[MOST_SHOWN:])
    )
