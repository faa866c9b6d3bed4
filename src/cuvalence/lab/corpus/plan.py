"""Decide what FEFF has to compute, in batches."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from cuvalence import storage
from cuvalence.lab.corpus import labels, selection, structures
from cuvalence.lab.corpus.common_phases import CommonPhase
from cuvalence.lab.corpus.entries import USER, Entry, Material
from cuvalence.lab.corpus.neighbours import neighbours_of
from cuvalence.lab.corpus.presets import PRESETS
from cuvalence.lab.corpus.shards import UNITS
from cuvalence.lab.corpus.structures import Candidate
from cuvalence.storage import PathLike


@dataclass(frozen=True)
class PlanSettings:
    """The keys of the config's `feff` section that decide what is computed."""

    preset: str = "fast"
    batch_size: int = 40
    quotas: Mapping[str, int] | None = None
    max_sites: int = 2
    compute_l2: bool = False


@dataclass(frozen=True)
class Job:
    candidate: Candidate
    preset: str

    @property
    def name(self) -> str:
        return self.candidate.material_id

    def gave(self, material: Material) -> bool:
        """Whether the material was computed from this structure at this preset."""
        made_from = material.material_id, material.structure_hash, material.preset
        return made_from == (self.name, self.candidate.structure_hash(), self.preset)


@dataclass(frozen=True)
class Plan:
    batches: list[list[Job]]
    left_out: dict[str, str] = field(default_factory=dict)  # the cause, by file or material
    own: list[str] = field(default_factory=list)  # ids of the user's structures, new or not

    @property
    def jobs(self) -> list[Job]:
        return [job for batch in self.batches for job in batch]


def choose_jobs(
    candidates: Sequence[Candidate], common: Mapping[str, CommonPhase], settings: PlanSettings
) -> tuple[list[Job], dict[str, str]]:
    """Common phases first, then the selection; and why each unlabelled structure has no label.

    Without quotas, a user's own structure is computed even if it has no label to train on.
    """
    states, unlabelled = {}, {}
    for candidate in candidates:
        label = _label(candidate)
        if np.isnan(label.state):
            unlabelled[candidate.material_id] = f"no label: {label.rule}"
        else:
            states[candidate.material_id] = label.state
    wanted = {c.material_id: c for c in candidates if c.material_id in states or c.source == USER}
    jobs = [
        Job(wanted.pop(name), max(phase.preset, settings.preset, key=_cost))
        for name, phase in common.items()
        if name in wanted
    ]
    others = list(wanted.values())
    if settings.quotas:
        labelled = [(c, states[c.material_id]) for c in others if c.material_id in states]
        others = selection.select(labelled, settings.quotas, settings.max_sites)
    return jobs + [Job(candidate, settings.preset) for candidate in others], unlabelled


def is_finished(job: Job, held: Entry, compare_structure: bool, needs_l2: bool) -> bool:
    """Whether the corpus's entry is at least as fine as the job's, with nothing worth retrying."""
    material = held.material
    if material.structure_hash:
        is_same = material.structure_hash == job.candidate.structure_hash()
    else:  # format 1 does not record it, and only the Materials Project's ids name one structure
        is_same = material.source != USER
    return (
        (is_same or not compare_structure)
        and _cost(material.preset) >= _cost(job.preset)
        and (held.has_l2 or not needs_l2)
        and all(site.is_repeatable for site in held.sites)
    )


def batched(jobs: Sequence[Job], size: int) -> list[list[Job]]:
    """Batches that each take about as long as `size` materials of the fast preset."""
    batches: list[list[Job]] = []
    room = 0
    for job in jobs:
        if room <= 0:
            batches.append([])
            room = size
        batches[-1].append(job)
        room -= _cost(job.preset)
    return batches


def _cost(preset: str) -> int:
    """Spectra that the Materials Project served were computed with the paper's cards."""
    return PRESETS.get(preset, PRESETS["paper"]).relative_cost


def _label(candidate: Candidate) -> labels.Label:
    every_copper = {i: 1 for i, symbol in enumerate(candidate.species) if symbol == "Cu"}
    return labels.vetted_label(
        candidate.composition,
        lambda: neighbours_of(candidate.structure(), every_copper, candidate.material_id),
    )


def left_out_arrays(left_out: Mapping[str, str]) -> storage.Arrays:
    return {
        "left_out/name": np.array(list(left_out), str),
        "left_out/cause": np.array(list(left_out.values()), str),
    }


def stored_left_out(stored: storage.Stored) -> dict[str, str]:
    names, causes = stored["left_out/name"].tolist(), stored["left_out/cause"].tolist()
    return dict(zip(names, causes, strict=True))


def write_plan(path: PathLike, plan: Plan, settings: PlanSettings) -> None:
    jobs = plan.jobs
    arrays = {
        "batch": np.array([n for n, batch in enumerate(plan.batches) for _ in batch], int),
        "preset": np.array([job.preset for job in jobs], str),
        "own": np.array(plan.own, str),
        **storage.grouped("structures", structures.to_arrays([job.candidate for job in jobs])),
        **left_out_arrays(plan.left_out),
    }
    storage.write(path, "plan", arrays, asdict(settings), UNITS)


def read_plan(path: PathLike) -> Plan:
    stored = storage.read(path, "plan")
    candidates = structures.from_arrays(stored.group("structures"))
    batches: dict[int, list[Job]] = {}
    for batch, candidate, preset in zip(stored["batch"], candidates, stored["preset"], strict=True):
        batches.setdefault(batch, []).append(Job(candidate, str(preset)))
    own = stored["own"].tolist() if stored.version > 1 else []
    return Plan(list(batches.values()), stored_left_out(stored), own)
