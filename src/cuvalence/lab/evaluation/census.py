"""What the corpus holds, what failed or was left out, and how strong FEFF's white lines are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cuvalence.lab.corpus.entries import OK, Entry, state_class
from cuvalence.lab.corpus.spectra import MaterialSpectra
from cuvalence.lab.evaluation.scores import ScoreTable
from cuvalence.lab.pipeline.tables import Table

WHITE_LINE = (-1.0, 3.0)  # eV from the Fermi level
MATERIALS, SITES, FAILED = "Materials", "Sites run", "Sites failed"


@dataclass(frozen=True)
class Census(Table):
    by_family: ScoreTable
    state: np.ndarray  # for each material: "0", "1", "2", "3" or "mixed"
    white_line: np.ndarray  # for each material, in L3 edge steps
    site_failure: np.ndarray  # the reason, for each site that has no spectrum
    left_out_name: np.ndarray  # structures that were asked for and have no part in training
    left_out_cause: np.ndarray
    multi_site: int
    observed_or_stable: int
    labels_changed: int  # from those of the Materials Project's rule
    cpu_hours: float


def census(
    entries: Sequence[Entry], spectra: MaterialSpectra, left_out: Mapping[str, str]
) -> Census:
    sites = [(entry.material.family, site) for entry in entries for site in entry.sites]
    materials = Counter(spectra.family.tolist())
    run = Counter(family for family, _ in sites)
    failed = Counter(family for family, site in sites if site.status != OK)
    window = (spectra.above_fermi >= WHITE_LINE[0]) & (spectra.above_fermi <= WHITE_LINE[1])
    return Census(
        by_family=ScoreTable.of(
            {n: {MATERIALS: materials[n], SITES: run[n], FAILED: failed[n]} for n in sorted(run)}
        ),
        state=np.array([state_class(label) for label in spectra.label]),
        white_line=spectra.l3[:, window].max(axis=1),
        site_failure=np.array([site.status for _, site in sites if site.status != OK], str),
        left_out_name=np.array(list(left_out), str),
        left_out_cause=np.array(list(left_out.values()), str),
        multi_site=int((spectra.sites > 1).sum()),
        observed_or_stable=int(spectra.known.sum()),
        labels_changed=int((np.abs(np.nan_to_num(spectra.mp_label) - spectra.label) > 0.01).sum()),
        cpu_hours=sum(site.cpu_seconds for _, site in sites) / 3600,
    )
