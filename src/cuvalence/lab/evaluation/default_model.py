"""How good the default model is, and what makes it so."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from cuvalence.core.elements import parse_elements
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.states import STANDARDS
from cuvalence.lab.corpus.common_phases import CommonPhase
from cuvalence.lab.evaluation import cases
from cuvalence.lab.paper import mixtures as mixing
from cuvalence.lab.paper.regression import grow, held_out_scores, rmse
from cuvalence.lab.training import fit, instrument, phases, specimens
from cuvalence.lab.training.theory import BONDING
from cuvalence.models import Forest, FractionModel
from cuvalence.models.fractions import STATES, fractions_of
from cuvalence.prepare.source import make_source
from cuvalence.storage import Arrays

Settings = Mapping[str, Any]
Common = Mapping[str, CommonPhase]

CORPUS_SHARES = (0.1, 0.3, 1.0)
RESOLUTION = 0.5  # eV FWHM, for the comparison with the forest
COMPARED_SPECTRA = 2500  # for each shift; rare large misses make fewer too noisy
SEEDS = 3
# Each entry switches one ingredient off.
ABLATIONS: dict[str, dict[str, Any]] = {
    "no d hole": {"theory.white_line_area": 0},
    "no phase weights": {"specimens.common_share": [0.05] * 3, "specimens.oxide_series": 0.01},
    "no chemical shifts": {
        f"theory.onset.{kind}": [931.9, 932.5]
        for kind in ("alloy", "cuprous_oxide", "cuprous_other", "cuprous_with_holes")
    },
    "no core hole or gap": {
        f"theory.{name}.{kind}": [0, 0]
        for name in ("continuum_gap", "core_hole_drain", "phonon_width")
        for kind in BONDING
    },
    "no errors in fine structure": {
        **{f"theory.fine_structure.{kind}": [1, 1] for kind in BONDING},
        "theory.energy_stretch": 0,
        "theory.ripple": [0, 0],
    },
    "no satellites": {f"theory.satellite_share.{kind}": [0, 0] for kind in BONDING},
    "no vacancy peak": {"theory.vacancy_height": 0},
    "FEFF's lifetime": {"theory.excess_lifetime_width": [0, 0]},
    "L2 as heavy as L3": {"theory.l2_weight": [1, 1]},
    "no energy offset": {
        "instrument.offset": [-0.1, 0.1],
        "instrument.calibrated_share": 0,
        "instrument.stray_share": 0,
    },
    "no blur or noise": {"instrument.resolution": [0.1, 0.2], "instrument.noise": [0.003, 0.004]},
    "no background error": {"instrument.background_error": 0},
    "no saturation or plural scattering": {
        "instrument.saturated_share": 0,
        "instrument.thick_share": 0,
    },
    "without Cu, Cu2O and CuO": {"leave_out": list(STANDARDS)},
}


def measured_accuracy(forest: Forest, default: FractionModel, samples: Arrays) -> Arrays:
    made = cases.make_cases(samples)
    alone, informed = (cases.answer_all(default, made, stated) for stated in (False, True))
    results = {
        "forest": cases.answer_all(forest, made),
        "default": alone,
        "with_elements": informed,
    }
    groups = list(dict.fromkeys(alone["group"].tolist()))
    by_group = {
        name: np.array(
            [
                rmse(r["oxidation_state"][rows], r["truth"][rows])
                for g in groups
                for rows in [r["group"] == g]
            ]
        )
        for name, r in results.items()
    }
    return {"group": np.array(groups)} | by_group | _quality(alone, alone["fractions"])


def unseen(
    forest: Forest,
    default: FractionModel,
    spectra: Arrays,
    common: Common,
    model: Settings,
    seed: int,
) -> Arrays:
    """On formulas that neither trained nor calibrated the default model."""
    rng = np.random.default_rng([seed, 2])
    test = phases.split(phases.from_spectra(spectra, common), model, seed)[2]
    examples = fit.unseen_examples(test, model, rng)
    result = default.estimate(examples["features"], examples["element_rows"])
    pool = specimens.make_pool(test, COMPARED_SPECTRA, model, rng)
    energy, made = cases.GRID.centres, []
    for shift in cases.SHIFTS:
        drawn = specimens.draw_specimens(pool, COMPARED_SPECTRA, model["specimens"], rng)
        curves = drawn.spectra @ instrument.response(energy, RESOLUTION) / instrument.EDGE_STEP
        noisy = Spectrum(energy + shift, curves + rng.normal(0, cases.NOISE, curves.shape))
        made.append(cases.Case("", noisy, drawn.fractions, ""))
    stated = examples["element_rows"][:, 0] > 0
    pure_phases: Arrays = {}
    for state in range(3):
        for suffix, side in (("", ~stated), ("_with_elements", stated)):
            rows = side & (examples["fractions"][:, state] == 1)
            quality = _quality({k: v[rows] for k, v in result.items()}, examples["fractions"][rows])
            pure_phases |= {f"pure_cu{state}_{k}{suffix}": quality[k] for k in ("rmse", "coverage")}
    return (
        _quality(result, examples["fractions"])
        | pure_phases
        | {
            "materials": np.array(len(test)),
            "distorted_default_rmse": np.array(cases.overall_rmse(default, made)),
            "distorted_forest_rmse": np.array(cases.overall_rmse(forest, made)),
        }
    )


def learning_curve(
    aligned: Arrays,
    spectra: Arrays,
    samples: Arrays,
    common: Common,
    mixtures: Settings,
    model: Settings,
    studies_trees: int,
    studies_examples: int,
    seed: int,
    threads: int,
) -> Arrays:
    """Errors of small forests and briefly trained default models against the corpus's size."""
    made, settings = cases.make_cases(samples), {**model, "examples": studies_examples}
    training, calibration, test = phases.split(phases.from_spectra(spectra, common), model, seed)
    rng = np.random.default_rng([seed, 3])
    examples, luck = fit.unseen_examples(test, settings, rng), rng.random(len(training))
    rows = []
    for share in CORPUS_SHARES:
        table = mixing.material_split(aligned, mixtures, seed, share)
        forest = grow(table, studies_trees, seed, threads)
        subset = training[(luck < share) | (training.popularity > 0) | training.is_standard]
        network = fit.train_on(subset, calibration, settings, seed)
        simulated = _quality(
            network.estimate(examples["features"], examples["element_rows"]), examples["fractions"]
        )
        rows.append(
            {
                "forest_materials": (~table["is_test"] & (table["set"] < 0)).sum(),
                "forest_simulated": held_out_scores(forest, table)["rmse"],
                "forest_measured": cases.overall_rmse(forest, made),
                "default_materials": len(subset),
                "default_simulated": simulated["rmse"],
                "default_measured": _rmse_without_refusals(network, made, False),
            }
        )
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def ablation(
    spectra: Arrays,
    samples: Arrays,
    common: Common,
    model: Settings,
    studies_examples: int,
    seed: int,
) -> Arrays:
    """The full recipe at several seeds, then with each ingredient off. All are trained briefly."""
    made, everything = cases.make_cases(samples), phases.from_spectra(spectra, common)
    full = {**model, "examples": studies_examples}
    examples = fit.unseen_examples(
        phases.split(everything, model, seed)[2], full, np.random.default_rng([seed, 3])
    )
    runs = {f"everything, seed {seed + n}": (full, seed + n) for n in range(SEEDS)}
    runs |= {name: (overridden(full, changes), seed) for name, changes in ABLATIONS.items()}
    rows = []
    for settings, training_seed in runs.values():
        network = fit.train_on(
            *phases.split(everything, settings, seed)[:2], settings, training_seed
        )
        result = network.estimate(examples["features"], examples["element_rows"])
        errors = [_rmse_without_refusals(network, made, stated) for stated in (False, True)]
        rows.append([*errors, _quality(result, examples["fractions"])["rmse"]])
    names = ("measured", "measured_with_elements", "simulated")
    return {"name": np.array(list(runs))} | dict(zip(names, np.array(rows).T, strict=True))


def overridden(settings: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with the dotted keys of `changes` replaced."""
    result = deepcopy(dict(settings))
    for path, value in changes.items():
        *sections, key = path.split(".")
        section = result
        for name in sections:
            section = section.setdefault(name, {})
        section[key] = value
    return result


def _rmse_without_refusals(model: FractionModel, made: list[cases.Case], stated: bool) -> float:
    """A briefly trained judge refuses erratically, which would hide what a study compares."""
    states = [
        model.judged(
            make_source(case.spectrum, model.grid).prepared()[1],
            parse_elements(case.elements) if stated else None,
        )["oxidation_state"]
        for case in made
    ]
    return rmse(np.concatenate(states), np.concatenate([c.fractions for c in made]) @ STATES)


def _quality(result: Arrays, fractions: np.ndarray) -> Arrays:
    truth = fractions @ STATES
    figures = {
        "rmse": rmse(result["oxidation_state"], truth),
        "fraction_rmse": rmse(fractions_of(result), fractions),
        "coverage": np.mean((result["low"] <= truth + 1e-6) & (truth - 1e-6 <= result["high"])),
        "median_width": np.median(np.nan_to_num(result["high"] - result["low"], nan=2.0)),
    }
    return {name: np.array(value) for name, value in figures.items()}
