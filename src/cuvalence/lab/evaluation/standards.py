"""Both models on the sample sheet's spectra, as in the paper's experimental sections."""

from collections.abc import Iterable

import numpy as np

from cuvalence.core.spectrum import Spectrum
from cuvalence.lab.evaluation.cases import answers, binary_fractions
from cuvalence.lab.paper.samples import spectrum_of, standard_sets
from cuvalence.models import FittingModel, Forest
from cuvalence.models.correction import Correction, per_atom, ternary_fractions
from cuvalence.models.forest import GRID
from cuvalence.prepare.source import make_source
from cuvalence.storage import Arrays

SHIFTS = np.round(np.arange(-2, 2.01, 0.1), 1)  # eV
WINDOWS = np.array([0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0])  # eV
SERIES = np.linspace(0, 2, 41)
STATE = "oxidation_state"


def scans(forest: Forest, default: FittingModel, samples: Arrays) -> Arrays:
    """Each sample's prepared edge and trees on the paper's axis, then smoothing and shift scans."""
    spectra = [spectrum_of(samples, row) for row in range(len(samples["state"]))]
    prepared = _prepared(samples, range(len(spectra)))
    by_shift = {
        name: np.array(
            [[answers(model, s, shift=shift)[STATE][0] for shift in SHIFTS] for s in spectra]
        )
        for name, model in (("forest_by_shift", forest), ("default_by_shift", default))
    }
    return by_shift | {
        "prepared": prepared,
        "trees": forest.estimate(prepared)["trees"],
        "shift": SHIFTS,
        "window": WINDOWS,
        "by_window": np.column_stack(
            [forest.estimate(prepared, window)[STATE] for window in WINDOWS]
        ),
    }


def mixture_series(
    forest: Forest, default: FittingModel, samples: Arrays, stand_ins: Arrays
) -> Arrays:
    """From Cu through Cu2O to CuO: the simulated standards first, then each measured set."""
    fractions = binary_fractions(SERIES)
    sets = {"simulated": (stand_ins, standard_sets(stand_ins)["simulated"])}
    sets |= {name: (samples, rows) for name, rows in standard_sets(samples).items()}
    series = [fractions @ per_atom(_prepared(table, rows)) for table, rows in sets.values()]
    results = {
        "forest": [forest.estimate(mixed) for mixed in series],
        "default": [answers(default, Spectrum(GRID.centres, mixed)) for mixed in series],
    }
    wanted = {"forest": (STATE, "median", "mode", "std"), "default": (STATE, "low", "high")}
    return {"name": np.array(list(sets)), "truth": SERIES} | {
        f"{model}_{field}": np.array([result[field] for result in results[model]])
        for model, fields in wanted.items()
        for field in fields
    }


def correction(forest: Forest, default: FittingModel, samples: Arrays) -> Arrays:
    """Fitted on mixtures of the last set of standards (XAS) and tested on the first (EELS)."""
    sets = list(standard_sets(samples).items())
    (fit_name, fit_rows), (test_name, test_rows) = sets[-1], sets[0]
    pure = [_prepared(samples, rows) for rows in (fit_rows, test_rows)]
    fitted = Correction.fit(forest, pure[0])
    fractions = ternary_fractions(10)
    mixed = [fractions @ per_atom(standards) for standards in pure]
    estimates = [forest.estimate(edges) for edges in mixed]
    return {
        "name": np.array([fit_name, test_name]),
        "truth": fractions @ np.arange(3),
        "forest": np.array([estimate[STATE] for estimate in estimates]),
        "corrected": np.array([fitted(estimate) for estimate in estimates]),
        "default": np.array([answers(default, Spectrum(GRID.centres, e))[STATE] for e in mixed]),
    }


def _prepared(samples: Arrays, rows: Iterable[int]) -> np.ndarray:
    """Edges on the paper's axis. Prepare them once: the forest reads the faint baseline."""
    sources = (make_source(spectrum_of(samples, row), GRID, samples["shift"][row]) for row in rows)
    return np.concatenate([source.prepared()[1].values for source in sources])
