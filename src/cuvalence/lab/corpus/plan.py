"""Decide what FEFF has to compute, in batches, and carry a batch out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cuvalence import storage
from cuvalence.lab.corpus import labels, selection, sites, structures
from cuvalence.lab.corpus.common_phases import CommonPhase
from cuvalence.lab.corpus.shards import UNITS, Entry
from cuvalence.lab.corpus.structures import Candidate
from cuvalence.storage import PathLike

# How many materials of the fast preset take as long as one of each preset.
RELATIVE_COST = {"fast": 1, "fine": 6, "metal": 12, "paper": 300}


@dataclass(frozen=True)
class Job:
    candidate: Candidate
    preset: str


@dataclass
class Plan:
    batches: list[list[Job]]
    problems: dict[str, str] = field(default_factory=dict)  # what was left out, and why


def make_plan(
    candidates: Sequence[Candidate],
    finished: set[tuple[str, str]],
    common: Mapping[str, CommonPhase],
    settings: Mapping[str, Any],
) -> Plan:
    """Common phases first, then the selection, less the (id, preset) pairs already `finished`."""
    labelled, problems = [], {}
    for candidate in candidates:
        label = labels.vetted_label(candidate.composition, candidate.structure)
        if np.isnan(label.state):
            problems[candidate.material_id] = f"no label: {label.rule}"
        else:
            labelled.append((candidate, label.state))
    by_id = {candidate.material_id: candidate for candidate, _ in labelled}
    rest = [pair for pair in labelled if pair[0].material_id not in common]
    others = [candidate for candidate, _ in rest]
    if quotas := settings["quotas"]:
        others = selection.select(rest, quotas, settings["max_sites"])
    preset = settings["preset"]
    jobs = [
        Job(by_id[name], max(phase.preset, preset, key=RELATIVE_COST.__getitem__))
        for name, phase in common.items()
        if name in by_id
    ] + [Job(candidate, preset) for candidate in others]
    pending = [job for job in jobs if (job.candidate.material_id, job.preset) not in finished]
    return Plan(_batched(pending, settings["batch_size"]), problems)


def _batched(jobs: Sequence[Job], size: int) -> list[list[Job]]:
    batches: list[list[Job]] = []
    room = 0
    for job in jobs:
        if room <= 0:
            batches.append([])
            room = size
        batches[-1].append(job)
        room -= RELATIVE_COST[job.preset]
    return batches


def problem_arrays(problems: Mapping[str, str]) -> storage.Arrays:
    return {
        "left_out/name": np.array(list(problems), str),
        "left_out/cause": np.array(list(problems.values()), str),
    }


def write_plan(path: PathLike, plan: Plan, settings: Mapping[str, Any]) -> None:
    jobs = [job for batch in plan.batches for job in batch]
    arrays = {
        "batch": np.array([n for n, batch in enumerate(plan.batches) for _ in batch], int),
        "preset": np.array([job.preset for job in jobs], str),
        **storage.grouped("structures", structures.to_arrays([job.candidate for job in jobs])),
        **problem_arrays(plan.problems),
    }
    storage.write(path, "plan", arrays, settings, UNITS)


def read_batch(path: PathLike, batch: int) -> list[Job]:
    plan = storage.read(path, "plan")
    rows = np.flatnonzero(plan["batch"] == batch)
    candidates = structures.from_arrays(plan.group("structures"), rows)
    return [Job(*job) for job in zip(candidates, plan["preset"][rows].tolist(), strict=True)]


def run_batch(
    jobs: Sequence[Job], cache: Path, compute_l2: bool, command: str | None
) -> list[Entry]:
    return [
        sites.compute_material(
            job.candidate, sites.Calculation(job.preset, compute_l2, command), cache
        )
        for job in jobs
    ]
