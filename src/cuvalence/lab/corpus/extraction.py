"""Bring the three sources of materials together into one plan."""

from collections.abc import Mapping, Sequence
from typing import Any

from cuvalence import storage
from cuvalence.lab.corpus import materials_project, plan, shards, structures
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.storage import PathLike


def download(path: PathLike, settings: Mapping[str, Any]) -> None:
    """Store the served spectra as a shard, beside the structures that FEFF must compute."""
    fetched = materials_project.fetch(settings)
    extra = storage.grouped("structures", structures.to_arrays(fetched.to_compute))
    shards.write_entries(
        path, fetched.served, settings, extra | plan.problem_arrays(fetched.problems)
    )


def extract(
    shard_files: Sequence[PathLike],
    structure_files: Sequence[PathLike],
    downloads: Sequence[PathLike],
    common_phases: PathLike,
    settings: Mapping[str, Any],
) -> plan.Plan:
    """What the shards lack. Materials asked for by id are computed even if they are there."""
    candidates, problems = structures.read_structures(structure_files)
    materials = [entry.material for entry in shards.read_entries(shard_files)]
    finished = {(material.material_id, material.preset) for material in materials}
    for stored in map(storage.read, downloads):
        own = {candidate.material_id for candidate in candidates}
        fetched = structures.from_arrays(stored.group("structures"))
        candidates += [candidate for candidate in fetched if candidate.material_id not in own]
        problems |= dict(
            zip(stored["left_out/name"].tolist(), stored["left_out/cause"].tolist(), strict=True)
        )
        if stored.settings["ids"]:
            asked = {candidate.material_id for candidate in fetched}
            finished = {pair for pair in finished if pair[0] not in asked}
    made = plan.make_plan(candidates, finished, read_common_phases(common_phases), settings)
    made.problems = problems | made.problems
    for name, cause in made.problems.items():
        print(f"left out: {name}: {cause}")
    print(f"{sum(map(len, made.batches))} materials to compute, in {len(made.batches)} batches")
    return made
