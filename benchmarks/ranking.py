"""How often `cuvalence simulate --compare` keeps the true structure among a dozen candidates.

    python benchmarks/ranking.py [--trials N]

Each trial draws corrections, an axis offset, a resolution and noise for one candidate. The truth
comes from the same model as the fit, so this tests the statistics, not the physics.
"""

import argparse
from collections import Counter

import numpy as np

import cuvalence
from cuvalence.lab.corpus import shards, spectra
from cuvalence.lab.pipeline.template import TEMPLATE
from cuvalence.lab.simulation.comparison import measurement_from, rank
from cuvalence.lab.simulation.compound import make_compound
from cuvalence.lab.simulation.inputs import shipped_assumptions
from cuvalence.lab.training.theory import draw_errors
from cuvalence.models.forward import detected
from cuvalence.physics.instrument import sampling

CANDIDATES = {
    "mp-30": "Cu",
    "mp-987": "CuZn",
    "mp-361": "Cu2O",
    "mp-22914": "CuCl",
    "mp-6088": "LaCuSO",
    "mp-504": "CuS",
    "mp-3497": "CuFeS2",
    "mp-1478": "Cu4O3",
    "CuO-tenorite": "CuO",
    "mp-505105": "Cu(OH)2",
    "mp-20674": "YBa2Cu3O7",
    "mp-4541": "NaCuO2",
}
ENERGY = np.arange(918, 968, 0.2)


def measured(compound, assumptions, rng):
    errors = draw_errors(len(compound.kinds), assumptions, rng)[None]
    mu = compound.absorption(assumptions.calibration, errors)[0].sum(axis=0)
    conditions = np.array([rng.normal(0, 1), rng.uniform(0.3, 1.5), 0, 0])
    noise = np.exp(rng.uniform(np.log(0.01), np.log(0.2)))
    return 2 + detected(mu, conditions) @ sampling(ENERGY) + rng.normal(0, noise, len(ENERGY))


def outcome(truth, compounds, assumptions, rng):
    fit = cuvalence.fit(ENERGY, measured(truth, assumptions, rng))
    try:
        ranking = rank(compounds, measurement_from(fit, False, assumptions), assumptions)
    except cuvalence.InputError:
        return "spectrum refused"
    names = [match.compound.name for match in ranking.contenders]
    if truth.name in names:
        return "true one alone" if len(names) == 1 else "true one among several"
    return "only wrong ones" if names else "no candidate fits"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=96)
    trials, assumptions, rng = (
        parser.parse_args().trials,
        shipped_assumptions(),
        np.random.default_rng(0),
    )
    entries = shards.read_entries(shards.shards(TEMPLATE / "corpus"))
    chosen = spectra.checked([e for e in entries if e.material.material_id in CANDIDATES])
    compounds = [make_compound(entry) for entry in chosen]
    truths = (compounds[trial % len(compounds)] for trial in range(trials))
    for name, count in Counter(outcome(t, compounds, assumptions, rng) for t in truths).items():
        print(f"{name}: {count} of {trials}")
