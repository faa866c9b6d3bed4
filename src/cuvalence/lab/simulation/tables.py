"""Simulated spectra and their ranking, as tables."""

import numpy as np

from cuvalence.exports.table import Column, Table, significant
from cuvalence.lab.simulation.comparison import Ranking
from cuvalence.lab.simulation.spectrum import ENERGY, Simulation

DIGITS = 6


def spectrum_table(simulation: Simulation) -> Table:
    """Only `absorption` is named like a signal, so `predict` reads the file as one spectrum."""
    curves = {
        "absorption": simulation.absorption,
        "uncertainty_low": simulation.low,
        "uncertainty_high": simulation.high,
        **{f"site_{n}_contribution": part for n, part in enumerate(simulation.site_parts, 1)},
        "raw_feff": simulation.raw_feff,
    }
    notes = [*simulation.notes, *simulation.site_names][: len(ENERGY)]
    return Table(
        {
            "energy_eV": ENERGY,
            **{name: significant(curve, DIGITS) for name, curve in curves.items()},
            "notes": [*notes, *[None] * (len(ENERGY) - len(notes))],
        }
    )


def ranking_table(ranking: Ranking) -> Table:
    matches = ranking.matches
    numbers = {
        "behind_best": [ranking.behind_best(match) for match in matches],
        "misfit": [match.misfit for match in matches],
        "strain": [match.strain for match in matches],
        "oxidation_state": [match.compound.state for match in matches],
        "offset": [match.conditions.offset for match in matches],
        "resolution": [match.conditions.resolution for match in matches],
        "saturation": [match.conditions.saturation for match in matches],
        "thickness": [match.conditions.thickness for match in matches],
    }
    words: dict[str, Column] = {
        "rank": list(range(1, len(matches) + 1)),
        "structure": [match.compound.name for match in matches],
        "formula": [match.compound.entry.material.formula for match in matches],
        "verdict": [ranking.verdict_on(match) for match in matches],
    }
    return Table({**words, **{name: np.round(column, 3) for name, column in numbers.items()}})
