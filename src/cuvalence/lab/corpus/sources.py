"""Bring the three sources of materials together: the corpus, structure files and a download."""

from collections.abc import Sequence
from pathlib import Path

from cuvalence import storage
from cuvalence.core.errors import InputError
from cuvalence.lab.corpus import plan, shards, structures
from cuvalence.lab.corpus.common_phases import read_common_phases
from cuvalence.lab.corpus.entries import USER, Entry
from cuvalence.lab.corpus.plan import Job, Plan, PlanSettings
from cuvalence.storage import PathLike


def make_plan(
    shard_files: Sequence[PathLike],
    structure_files: Sequence[PathLike],
    downloads: Sequence[PathLike],
    common_phases: PathLike,
    settings: PlanSettings,
) -> Plan:
    """What the shards lack. Materials asked for by id are computed even if they are there."""
    from_files, left_out = structures.read_structures(structure_files)
    file_ids = {candidate.material_id for candidate in from_files}
    candidates = list(from_files)
    held = {entry.material.material_id: entry for entry in shards.read_entries(shard_files)}
    for stored in map(storage.read, downloads):
        fetched = structures.from_arrays(stored.group("structures"))
        candidates += [candidate for candidate in fetched if candidate.material_id not in file_ids]
        left_out |= plan.stored_left_out(stored)
        if stored.settings["ids"]:
            for candidate in fetched:
                held.pop(candidate.material_id, None)

    def is_pending(job: Job) -> bool:
        if job.name not in held:
            return True
        # The service relaxes its cells again now and then, which is no reason to recompute them.
        compare_structure = job.name in file_ids
        return not plan.is_finished(job, held[job.name], compare_structure, settings.compute_l2)

    jobs, unlabelled = plan.choose_jobs(candidates, read_common_phases(common_phases), settings)
    made = Plan(
        batches=plan.batched(list(filter(is_pending, jobs)), settings.batch_size),
        left_out=left_out | unlabelled,
        own=[job.name for job in jobs if job.candidate.source == USER],
    )
    for name, cause in made.left_out.items():
        print(f"left out: {name}: {cause}")
    print(f"{len(made.jobs)} materials to compute, in {len(made.batches)} batches")
    return made


def left_out(made: Plan, checked: Sequence[Entry]) -> dict[str, str]:
    """Each structure that was asked for but gave training no new spectrum, with the cause."""
    entries = {entry.material.material_id: entry for entry in checked}
    causes = dict(made.left_out)
    for name in [*made.own, *(job.name for job in made.jobs)]:
        if not entries[name].good_sites:
            causes[name] = f"no good site: {entries[name].sites[0].status}"
    for job in made.jobs:
        if not job.gave(entries[job.name].material):
            causes[job.name] = "FEFF failed, so the corpus's earlier spectrum is kept"
    return causes


def add_batches_to_corpus(corpus: PathLike | None, plan_file: Path, batches: Path) -> Path | None:
    """Append the finished batches in a folder to the corpus, and return the new shard if any."""
    if corpus is None:
        raise InputError("there is no corpus to add to; set `corpus` in the config to a folder")
    jobs = {job.name: job for job in plan.read_plan(plan_file).jobs} if plan_file.exists() else {}
    held = {entry.material.material_id for entry in shards.read_entries(shards.shards(corpus))}
    planned, earlier = [], []
    for path in sorted(batches.glob("batch-*.h5"), key=lambda path: path.stat().st_mtime):
        for entry in shards.read_file(path):
            name = entry.material.material_id
            if name in jobs and jobs[name].gave(entry.material):
                planned.append(entry)
            elif name not in held:  # left by an earlier plan: it may add, but never replace
                earlier.append(entry)
    return shards.append_shard(corpus, shards.merged(earlier + planned))
