"""What `cuvalence simulate` starts from: FEFF's sites, the corrections and a measurement."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cuvalence.analysis import files
from cuvalence.analysis.options import Options
from cuvalence.analysis.single import fit_each
from cuvalence.core.errors import InputError, naming
from cuvalence.lab.calibration.parameters import read_calibration
from cuvalence.lab.corpus import shards, sites, spectra
from cuvalence.lab.corpus.entries import Entry
from cuvalence.lab.corpus.neighbours import neighbours_of
from cuvalence.lab.corpus.structures import Candidate
from cuvalence.lab.pipeline.template import TEMPLATE
from cuvalence.lab.simulation.comparison import Measurement, measurement_from
from cuvalence.lab.simulation.compound import FROM_CORPUS, is_standard
from cuvalence.lab.training.recipe import read_recipe
from cuvalence.lab.training.theory import Assumptions

SHIPPED_COPPER = "mp-30"
UNSTRAINED = 0.012  # a share of the bond length; takes in measured cells and those relaxed by DFT


def shipped_assumptions() -> Assumptions:
    config = TEMPLATE / "config"
    return Assumptions(
        read_recipe(config / "recipe.yaml"), read_calibration(config / "calibration.json")
    )


def cache_for(out: Path) -> Path:
    """The workflow's own cache when run in its folder, and otherwise one beside the results."""
    return sites.CACHE if Path("workflow/rules/simulate.smk").exists() else out / "feff"


def computed(candidate: Candidate, preset: str | None, command: str | None, cache: Path) -> Entry:
    """The candidate's checked sites, by default at the fast preset.

    Cu metal is the exception, since its three L3 peaks need the metal preset. That takes a minute,
    so an unstrained fcc cell gets the corpus's spectrum, on which the corrections were calibrated.
    """
    name = candidate.material_id
    if preset is None and set(candidate.species) == {"Cu"}:
        neighbours = neighbours_of(candidate.structure(), candidate.copper_sites(), name)
        preset = "metal" if is_standard("Cu", neighbours) else None
        is_unstrained = is_standard("Cu", neighbours, UNSTRAINED)
        if command is None and is_unstrained and len(candidate.primitive()) == 1:
            shipped = _shipped_copper()
            material = replace(shipped.material, material_id=name, source=FROM_CORPUS)
            return spectra.checked([replace(shipped, material=material)])[0]
    calculation = sites.Calculation.of(preset or "fast", command)
    return spectra.checked([sites.compute_material(candidate, calculation, cache)])[0]


def _shipped_copper() -> Entry:
    entries = (e for path in shards.shards(TEMPLATE / "corpus") for e in shards.read_file(path))
    return next(entry for entry in entries if entry.material.material_id == SHIPPED_COPPER)


def read_measurement(
    path: Path,
    selection: files.Selection,
    options: Options,
    candidates: Sequence[Candidate],
    assumptions: Assumptions,
) -> Measurement:
    """The candidates' elements tell the general fit which edges may overlap Cu's."""
    elements = frozenset(symbol for candidate in candidates for symbol in candidate.species)
    with naming(path):
        spectrum = files.read_one(path, selection, options)
        if spectrum.count > 1:
            raise InputError(
                f"holds {spectrum.count} spectra; choose one with --signal-column, or save a sum"
            )
        spectrum = files.loaded(spectrum)
        single = replace(spectrum, intensity=spectrum.intensity.ravel(), axes=(), labels=())
        fit = fit_each(single, replace(options, elements=elements))
        return measurement_from(fit, options.calibrated, assumptions)
