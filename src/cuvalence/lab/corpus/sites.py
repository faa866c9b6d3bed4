"""Compute a material's Cu sites, keeping each finished one so that it is never run twice."""

import hashlib
import json
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from pymatgen.core import Structure

from cuvalence import storage
from cuvalence.lab.corpus import decks, feff, labels
from cuvalence.lab.corpus.presets import PRESETS
from cuvalence.lab.corpus.shards import OK, UNITS, Entry, Material, Site, from_columns, to_columns
from cuvalence.lab.corpus.structures import Candidate


@dataclass(frozen=True)
class Calculation:
    """Everything besides the structure that decides a site's spectra."""

    preset: str
    compute_l2: bool = False
    command: str | None = None


def describe(candidate: Candidate, preset: str) -> Material:
    composition = candidate.composition
    label = labels.vetted_label(composition, candidate.structure)
    served = candidate.mp_label
    return Material(
        material_id=candidate.material_id,
        formula=composition.reduced_formula,
        elements=",".join(sorted(set(candidate.species))),
        family=labels.family(composition),
        source=candidate.source,
        known=candidate.known,
        mp_label=labels.mp_label(candidate.structure()) if served is None else served,
        label=label.state,
        label_rule=label.rule,
        preset=preset,
    )


def compute_material(candidate: Candidate, calculation: Calculation, cache: Path) -> Entry:
    decks.lightshow()
    material = describe(candidate, calculation.preset)
    try:
        multiplicities = decks.copper_sites(candidate.primitive())
    except (ValueError, TypeError) as error:  # overlapping atoms defeat the symmetry search
        cause = f"symmetry search failed: {error}"
        return Entry(material, [Site(material.material_id, 0, 1, cause, "{}")])
    sites = [
        replace(cached_site(candidate, index, calculation, cache), multiplicity=multiplicity)
        for index, multiplicity in multiplicities.items()
    ]
    return Entry(material, sites)


def cached_site(candidate: Candidate, index: int, calculation: Calculation, cache: Path) -> Site:
    """`index` counts the sites of the primitive cell."""
    path = cache / f"{_fingerprint(candidate, index, calculation)}.h5"
    if not path.exists():
        print(f"{candidate.material_id}: site {index}")
        columns = to_columns(Site, [compute_site(candidate.primitive(), index, calculation)])
        storage.write(path, "site", columns, asdict(calculation), UNITS)
    (site,) = from_columns(Site, storage.read(path, "site").arrays)
    return replace(site, material_id=candidate.material_id)


def compute_site(structure: Structure, index: int, calculation: Calculation) -> Site:
    """Run FEFF, once more with gentler mixing if it fails. A failure is a status, not an error."""
    preset, started = PRESETS[calculation.preset], feff.cpu_seconds()
    for retry in (False, True):
        cards = decks.site_cards(structure, index, preset, retry)
        settings = json.dumps({"preset": calculation.preset, "cards": cards})
        site = Site("", index, 1, OK, settings)
        try:
            site = _with_spectra(site, structure, cards, calculation)
            break
        except feff.FeffFailure as failure:
            print(f"site {index} failed: {failure}")
            site = replace(site, status=str(failure))
            if isinstance(failure, feff.FeffTimeout):
                break
    return replace(site, cpu_seconds=feff.cpu_seconds() - started)


def _with_spectra(
    site: Site, structure: Structure, cards: dict[str, str], calculation: Calculation
) -> Site:
    preset = PRESETS[calculation.preset]

    def run(edge: str) -> tuple[feff.Edge, float]:
        with tempfile.TemporaryDirectory(prefix="cuvalence-") as scratch:
            folder = decks.write_deck(Path(scratch), structure, site.index, edge, cards, preset)
            feff.run(folder, calculation.command, preset.time_limit)
            return feff.read_result(folder, edge)

    l3, d_count = run("L3")
    site = replace(
        site, fermi=l3.fermi, d_count=d_count, l3_norm=l3.norm, l3_energy=l3.energy, l3_mu=l3.mu
    )
    if not calculation.compute_l2:
        return site
    l2, _ = run("L2")
    return replace(site, l2_norm=l2.norm, l2_energy=l2.energy, l2_mu=l2.mu)


def _fingerprint(candidate: Candidate, index: int, calculation: Calculation) -> str:
    geometry = np.round([*candidate.lattice, *candidate.frac_coords], 6).tolist()
    settings = asdict(calculation), asdict(PRESETS[calculation.preset])
    text = json.dumps([candidate.species, geometry, index, settings])
    return hashlib.sha256(text.encode()).hexdigest()[:24]
