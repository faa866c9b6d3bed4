"""Cu materials, their oxidation states and their L-edge spectra from the Materials Project."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from pymatgen.core import Structure

from cuvalence.core.errors import InputError
from cuvalence.lab.corpus import sites, structures
from cuvalence.lab.corpus.quality import gated
from cuvalence.lab.corpus.shards import OK, Entry, Site
from cuvalence.lab.corpus.structures import Candidate

SOURCE = "Materials Project"
SERVED = "served"  # stands in for the preset of spectra that we did not compute
KEY_LENGTH = 32
TIMEOUT = 120  # seconds; the XAS route is slow
IDS_PER_REQUEST = 100
LAST_NUMERIC_ID = 3_347_529
# No field holds the Fermi level, but FEFF's energy grid shows it.
RAW_GRID_POINTS, RAW_FERMI_INDEX, RAW_FINE_STEP = 100, 10, 0.1
GRID_START_BELOW_FERMI = 2.438  # eV

Document = Mapping[str, Any]


@dataclass
class Fetched:
    served: list[Entry] = field(default_factory=list)  # with usable L2 and L3 spectra
    to_compute: list[Candidate] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)


def id_number(name: object) -> int:
    """`mp-149`, `mp-ft` and `aaaaaaft` are one number."""
    from emmet.core.mpid import AlphaID

    try:
        return int(AlphaID(str(name)))
    except ValueError:
        raise InputError(f"{name!r} is not a Materials Project id; write it like mp-361") from None


def canonical_id(name: object) -> str:
    number = id_number(name)
    letters = str(name).rpartition("-")[2]
    return (
        f"mp-{number}"
        if number <= LAST_NUMERIC_ID or letters.isdigit()
        else f"mp-{letters.rjust(8, 'a')}"
    )


def fetch(settings: Mapping[str, Any]) -> Fetched:
    """`settings` is the `materials_project` section of the config."""
    from mp_api.client.core import MPRestError
    from requests import RequestException

    key = os.environ.get("MP_API_KEY", "").strip()
    if len(key) != KEY_LENGTH:
        raise InputError(f"set MP_API_KEY to your {KEY_LENGTH}-character Materials Project key")
    try:
        return _fetch(key, settings)
    except (MPRestError, RequestException) as error:
        # A server may echo the key, so neither its text nor the original error is passed on.
        problem = str(error).replace(key, "<key>")
    raise InputError(
        f"the Materials Project refused or failed ({problem}); check MP_API_KEY and try again"
    )


def _fetch(key: str, settings: Mapping[str, Any]) -> Fetched:
    from mp_api.client.routes.materials.oxidation_states import OxidationStatesRester
    from mp_api.client.routes.materials.summary import SummaryRester
    from mp_api.client.routes.materials.xas import XASRester

    options = {"api_key": key, "endpoint": settings["endpoint"], "timeout": TIMEOUT}
    options |= {"use_document_model": False, "mute_progress_bars": True}
    wanted = [canonical_id(name) for name in settings["ids"]]
    summaries = _summaries(SummaryRester(**options), wanted)
    fetched = Fetched(
        problems={name: "not in the Materials Project" for name in wanted if name not in summaries}
    )
    documents = _by_ids(
        OxidationStatesRester(**options),
        list(summaries),
        ["material_id", "average_oxidation_states"],
    )
    states = {
        canonical_id(d["material_id"]): (d["average_oxidation_states"] or {}).get("Cu")
        for d in documents
    }
    spectra = (
        _spectra(XASRester(**options))
        if settings["use_spectra"] and summaries and not wanted
        else {}
    )
    for name, summary in summaries.items():
        known = bool(summary.get("is_stable")) or not summary.get("theoretical", False)
        try:
            candidate = structures.from_structure(
                _structure(summary["structure"]), name, SOURCE, known
            )
        except InputError as error:
            fetched.problems[name] = str(error)
            continue
        if name in states:
            candidate = replace(
                candidate, mp_label=np.nan if states[name] is None else states[name]
            )
        # A spectrum's task id is the material's former id, which may have drifted.
        pairs = (
            spectra.get(id_number(task), {}) for task in [name, *(summary.get("task_ids") or ())]
        )
        served = (_served_site(name, pair) for pair in pairs if len(pair) == 2)
        if site := next(filter(None, served), None):
            fetched.served.append(Entry(sites.describe(candidate, SERVED), [site]))
        else:
            fetched.to_compute.append(candidate)
    return fetched


def _by_ids(rester: Any, ids: Sequence[str], fields: list[str]) -> list[Document]:
    """Never asks with an empty list, which the client takes as a request for everything on S3."""
    groups = (ids[start : start + IDS_PER_REQUEST] for start in range(0, len(ids), IDS_PER_REQUEST))
    return [
        document
        for group in groups
        for document in rester.search(material_ids=list(group), fields=fields)
    ]


def _summaries(rester: Any, ids: Sequence[str]) -> dict[str, Document]:
    fields = ["material_id", "structure", "task_ids", "is_stable", "theoretical"]
    documents = _by_ids(rester, ids, fields)
    if not ids:
        # GNoME's entries are not for commercial use. Filters combine with AND, hence two searches.
        shared = {"elements": ["Cu"], "deprecated": False, "include_gnome": False, "fields": fields}
        documents = rester.search(theoretical=False, **shared) + rester.search(
            is_stable=True, **shared
        )
    return {canonical_id(document["material_id"]): document for document in documents}


def _spectra(rester: Any) -> dict[int, dict[str, Document]]:
    by_task: dict[int, dict[str, Document]] = {}
    for edge in ("L3", "L2"):
        found: Iterable[Document] = rester.search(
            edge=edge,
            absorbing_element="Cu",
            spectrum_type="XANES",
            fields=["task_id", "edge", "spectrum"],
        )
        for document in found:
            if spectrum := document.get("spectrum"):
                plain = spectrum if isinstance(spectrum, Mapping) else spectrum.as_dict()
                by_task.setdefault(id_number(document["task_id"]), {})[edge] = plain
    return by_task


def _structure(document: Any) -> Structure:
    return document if isinstance(document, Structure) else Structure.from_dict(document)


def served_fermi_level(energy: np.ndarray) -> float:
    steps = np.diff(energy)
    after = steps[RAW_FERMI_INDEX : RAW_FERMI_INDEX + 3]
    is_raw = (
        len(energy) == RAW_GRID_POINTS
        and np.ptp(steps) > 0.1
        and np.allclose(after, RAW_FINE_STEP, atol=0.005)
    )
    return float(energy[RAW_FERMI_INDEX] if is_raw else energy[0] + GRID_START_BELOW_FERMI)


def _served_site(name: str, pair: Mapping[str, Document]) -> Site | None:
    """The material's spectrum as one site, or None if FEFF has to compute it."""
    (l3_energy, l3_mu), (l2_energy, l2_mu) = (
        np.array([pair[e]["x"], pair[e]["y"]], float) for e in ("L3", "L2")
    )
    if (
        min(len(l3_energy), len(l2_energy)) < RAW_GRID_POINTS
        or not 15 < l2_energy[0] - l3_energy[0] < 25
    ):
        return None
    if pair["L3"].get("absorbing_index") is not None:  # one site's spectrum, not an average
        own = structures.from_structure(_structure(pair["L3"]["structure"]), name, SOURCE, True)
        if own.count_copper_sites() > 1:
            return None
    curves = {"l3_energy": l3_energy, "l3_mu": l3_mu, "l2_energy": l2_energy, "l2_mu": l2_mu}
    site = Site(name, 0, 1, OK, json.dumps({"preset": SERVED}), served_fermi_level(l3_energy))
    site = gated(replace(site, **curves))
    return site if site.status == OK else None
