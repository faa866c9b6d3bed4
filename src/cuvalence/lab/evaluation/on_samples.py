"""Either model on the sample sheet's spectra, or on the simulated standards in their place.

Each model gets spectra that are fair to it. The forest knows only the paper's energy axis, so it is
scored on the rows that say how to reach that axis. The default model takes every axis as saved.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cuvalence.analysis.options import Options
from cuvalence.analysis.single import predict_each
from cuvalence.core.result import Estimate
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import binary_fractions
from cuvalence.lab.evaluation.scores import RMSE, ScoreTable, rmse
from cuvalence.lab.paper.noise import with_noise
from cuvalence.lab.paper.samples import Samples, blurred
from cuvalence.lab.pipeline.tables import Table
from cuvalence.models.correction import per_atom, ternary_fractions
from cuvalence.models.forest import GRID, Forest, prepared
from cuvalence.models.protocol import Model
from cuvalence.prepare.axis import UnusableAxis

SCAN_SHIFTS = np.round(np.arange(-2.5, 2.51, 0.1), 1)  # eV
SERIES_STATES = np.linspace(0, 2, 41)
SERIES_FRACTIONS = binary_fractions(SERIES_STATES)[:, :3]
CASE_SHIFTS = (-1.0, -0.5, 0.5, 1.0)  # eV
CASE_NOISE, CASE_DRAWS = 0.2, 10
CASE_BLUR = 1.5  # eV FWHM
UNALIGNED = "As saved, on other axes"
WITH_ELEMENTS, COVERAGE = "RMSE with elements", "Coverage of the 90% interval"


@dataclass(frozen=True)
class Robustness(Table):
    """One model's answers as the axis is moved and as noise is added."""

    shift: np.ndarray  # eV from the axis as saved
    state_by_shift: np.ndarray  # (samples, shifts); NaN where the model refuses
    level: np.ndarray  # of the noise; the first is 0
    rmse_by_level: np.ndarray  # (levels, seeds), over the series of every set of standards


@dataclass(frozen=True)
class Series(Table):
    """Mixtures from Cu through Cu2O to CuO; each array is (sets of standards, mixtures)."""

    name: np.ndarray
    truth: np.ndarray  # from the middle of each standard's range
    state: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Case:
    group: str
    spectrum: Spectrum  # on the axis that the model is to see
    lowest: np.ndarray  # the range of each spectrum's true state
    highest: np.ndarray
    elements: str


def answer(model: Model, spectrum: Spectrum, elements: str | None = None) -> Estimate:
    """One row for each spectrum. The forest answers whatever covers the edge, as in the paper."""
    if not isinstance(model, Forest):
        rows = Spectrum(spectrum.energy, np.atleast_2d(spectrum.intensity))
        return predict_each(rows, Options.checked(model, elements))
    try:
        return model.estimate(prepared(spectrum))
    except UnusableAxis as refusal:
        return Estimate.empty(spectrum.count, refusal.status)


def edges_for(model: Model, samples: Samples, rows: Sequence[int]) -> np.ndarray:
    """Background-free spectra per atom on the forest's grid, on the axis that suits the model."""
    return per_atom(np.concatenate([prepared(_on_axis_of(model, samples, row)) for row in rows]))


def mixtures_for(
    model: Model, samples: Samples, rows: Sequence[int], fractions: np.ndarray
) -> Case:
    """Of the three standards in `rows`, weighted by atom."""
    return Case(
        group=f"Mixtures, {samples.technique[rows[0]]}",
        spectrum=Spectrum(GRID.centres, fractions @ edges_for(model, samples, rows)),
        lowest=fractions @ samples.lowest[rows],
        highest=fractions @ samples.highest[rows],
        elements=",".join(samples.elements[rows]),
    )


def robustness(
    model: Model, samples: Samples, levels: Sequence[float], seeds: int, seed: int
) -> Robustness:
    by_shift = [
        [
            answer(model, _moved(samples.spectrum(row), shift)).oxidation_state
            for shift in SCAN_SHIFTS
        ]
        for row in range(len(samples))
    ]
    series, rng = _series_cases(model, samples), np.random.default_rng(seed)
    edges = np.concatenate([case.spectrum.intensity for case in series])

    def error(level: float) -> float:
        found = answer(model, Spectrum(GRID.centres, with_noise(edges, level, rng)))
        return _rmse(found.oxidation_state, series)

    by_level = [[error(0)] * seeds, *([error(level) for _ in range(seeds)] for level in levels)]
    return Robustness(
        SCAN_SHIFTS, np.squeeze(by_shift, axis=2), np.array([0, *levels], float), np.array(by_level)
    )


def series(model: Model, samples: Samples) -> Series:
    cases = _series_cases(model, samples)
    found = [answer(model, case.spectrum) for case in cases]
    return Series(
        name=np.array(list(samples.standard_sets())),
        truth=np.array([(case.lowest + case.highest) / 2 for case in cases]),
        state=np.array([estimate.oxidation_state for estimate in found]),
        low=np.array([estimate.low for estimate in found]),
        high=np.array([estimate.high for estimate in found]),
    )


def scores_by_case(model: Model, samples: Samples) -> ScoreTable:
    groups: dict[str, list[Case]] = {}
    for case in _cases(model, samples):
        groups.setdefault(case.group, []).append(case)
    return ScoreTable.of({name: _scores(model, cases) for name, cases in groups.items()})


def overall_rmse(model: Model, samples: Samples) -> float:
    """With the same weight for each kind of case."""
    return float(np.sqrt(np.mean(scores_by_case(model, samples).column(RMSE) ** 2)))


def _cases(model: Model, samples: Samples) -> Iterator[Case]:
    rng, labelled = np.random.default_rng(0), np.isfinite(samples.lowest)
    is_aligned = np.isfinite(samples.shift)

    def case(group: str, row: int, spectrum: Spectrum) -> Case:
        each = [row] * spectrum.count
        return Case(
            group, spectrum, samples.lowest[each], samples.highest[each], samples.elements[row]
        )

    for row in np.flatnonzero(labelled & is_aligned).tolist():
        saved, edge = _on_axis_of(model, samples, row), edges_for(model, samples, [row])
        noisy = with_noise(np.repeat(edge, CASE_DRAWS, axis=0), CASE_NOISE, rng)
        yield case("Undistorted", row, saved)
        for shift in CASE_SHIFTS:
            yield case("Shifted by 0.5 to 1 eV", row, _moved(saved, shift))
        yield case(f"Noise of {CASE_NOISE}", row, Spectrum(GRID.centres, noisy))
        yield case(f"Blurred by {CASE_BLUR} eV", row, blurred(GRID.centres, edge, CASE_BLUR))
    for rows in samples.standard_sets().values():
        yield mixtures_for(model, samples, rows, ternary_fractions(5))
    if not isinstance(model, Forest):
        for row in np.flatnonzero(labelled & ~is_aligned).tolist():
            yield case(UNALIGNED, row, samples.spectrum(row))


def _series_cases(model: Model, samples: Samples) -> list[Case]:
    sets = samples.standard_sets().values()
    return [mixtures_for(model, samples, rows, SERIES_FRACTIONS) for rows in sets]


def _scores(model: Model, cases: Sequence[Case]) -> dict[str, float]:
    found = [answer(model, case.spectrum) for case in cases]
    scores = {RMSE: _rmse(np.concatenate([one.oxidation_state for one in found]), cases)}
    if isinstance(model, Forest):
        return scores
    informed = [answer(model, case.spectrum, case.elements or None) for case in cases]
    covered = [
        (one.low <= case.highest + 1e-6) & (case.lowest - 1e-6 <= one.high)
        for one, case in zip(found, cases, strict=True)
    ]
    return scores | {
        WITH_ELEMENTS: _rmse(np.concatenate([one.oxidation_state for one in informed]), cases),
        COVERAGE: float(np.concatenate(covered).mean()),
    }


def _rmse(states: np.ndarray, cases: Sequence[Case]) -> float:
    lowest = np.concatenate([case.lowest for case in cases])
    return rmse(states, lowest, np.concatenate([case.highest for case in cases]))


def _on_axis_of(model: Model, samples: Samples, row: int) -> Spectrum:
    shift = np.nan_to_num(samples.shift[row]) if isinstance(model, Forest) else 0.0
    return _moved(samples.spectrum(row), shift)


def _moved(spectrum: Spectrum, shift: float) -> Spectrum:
    return Spectrum(spectrum.energy + shift, spectrum.intensity)
