"""Training examples: simulated raw spectra, put through the same preparation as a user's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.core.spectrum import Spectrum
from cuvalence.core.threads import joined, map_in_threads
from cuvalence.lab.training import instrument
from cuvalence.lab.training.impostors import draw_impostors
from cuvalence.lab.training.specimens import Pool, draw_specimens
from cuvalence.models.fractions import GRID, WEAKEST_SIGNIFICANCE, spectrum_features
from cuvalence.prepare.source import make_source
from cuvalence.storage import Arrays

SITTING = 400  # spectra that share one energy axis and resolution


def make_examples(
    pool: Pool,
    count: int,
    settings: Mapping[str, Any],
    rng: np.random.Generator,
    impostors: bool = False,
) -> Arrays:
    """About `count` examples; those too faint to be given an answer are dropped."""

    def sitting(rng: np.random.Generator) -> Arrays:
        drawn = draw_specimens(pool, SITTING, settings["specimens"], rng)
        spectra, verdict = drawn.spectra, np.zeros(SITTING, int)
        offsets = instrument.draw_offsets(settings["instrument"], SITTING, rng)
        if impostors:
            spectra, verdict = draw_impostors(spectra, settings["instrument"]["offset"], rng)
            offsets *= 0
        raw = Spectrum(*instrument.measure(spectra, offsets, settings["instrument"], rng))
        _, edge = make_source(raw, GRID).prepared()
        arrays = {
            "features": spectrum_features(edge).astype(np.float16),  # halves the memory
            "element_rows": drawn.element_rows.astype(np.float16),
            "fractions": drawn.fractions,
            "offset": offsets[:, 0],
            "verdict": verdict,
        }
        return {
            name: rows[edge.significance >= WEAKEST_SIGNIFICANCE] for name, rows in arrays.items()
        }

    return joined(map_in_threads(sitting, rng.spawn(-(-count // SITTING))))
