"""Cu materials, their oxidation states and their L-edge spectra from the Materials Project."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from pymatgen.core import Structure

from cuvalence import storage
from cuvalence.core.errors import InputError
from cuvalence.lab.corpus import structures
from cuvalence.lab.corpus.entries import OK, Entry, Site
from cuvalence.lab.corpus.labels import labelled
from cuvalence.lab.corpus.neighbours import neighbours_of
from cuvalence.lab.corpus.plan import left_out_arrays
from cuvalence.lab.corpus.quality import gated
from cuvalence.lab.corpus.shards import write_entries
from cuvalence.lab.corpus.sites import describe
from cuvalence.lab.corpus.structures import Candidate
from cuvalence.storage import PathLike

SOURCE = "Materials Project"
SERVED = "served"  # stands in for the preset of spectra that we did not compute
KEY_LENGTH = 32
TIMEOUT = 120  # seconds; the XAS route is slow
IDS_PER_REQUEST = 100
LAST_NUMERIC_ID = 3_347_529
# No field holds the Fermi level, but FEFF's energy grid shows it: it is the 11th of 100 points,
# followed by fine steps. An average over sites is resampled, which keeps only the grid's start.
RAW_GRID_POINTS, RAW_FERMI_INDEX, RAW_FINE_STEP = 100, 10, 0.1
GRID_START_BELOW_FERMI = 2.438  # eV

Document = Mapping[str, Any]
IdKey = tuple[str, int]  # the prefix and the number


@dataclass(frozen=True)
class DownloadSettings:
    """The config's `materials_project` section, without `enabled`."""

    endpoint: str
    ids: Sequence[str] = ()
    use_spectra: bool = True


@dataclass
class Fetched:
    served: list[Entry] = field(default_factory=list)  # with usable L2 and L3 spectra
    to_compute: list[Candidate] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)


def id_key(name: object) -> IdKey:
    """`mp-149`, `mp-ft` and `aaaaaaft` are one material; `mvc-149` is another."""
    from emmet.core.mpid import AlphaID

    prefix, _, code = str(name).strip().lower().rpartition("-")
    with suppress(ValueError):
        if code and prefix in ("", "mp", "mvc"):
            return prefix or "mp", int(AlphaID(code))
    raise InputError(f"{name!r} is not a Materials Project id; write it like mp-361")


def canonical_id(name: object) -> str:
    """The id as the service prints it: in digits up to its last numeric one, then in letters."""
    from emmet.core.mpid import AlphaID

    prefix, number = id_key(name)
    code = number if number <= LAST_NUMERIC_ID else str(AlphaID(number, padlen=8))
    return f"{prefix}-{code}"


def download(path: PathLike, settings: DownloadSettings) -> None:
    """Store the served spectra as a shard, beside the structures that FEFF must compute."""
    fetched = fetch(settings)
    extra = storage.grouped("structures", structures.to_arrays(fetched.to_compute))
    write_entries(path, fetched.served, asdict(settings), extra | left_out_arrays(fetched.left_out))


def fetch(settings: DownloadSettings) -> Fetched:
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


def _fetch(key: str, settings: DownloadSettings) -> Fetched:
    from mp_api.client.routes.materials.oxidation_states import OxidationStatesRester
    from mp_api.client.routes.materials.summary import SummaryRester
    from mp_api.client.routes.materials.xas import XASRester

    options: dict[str, Any] = {"api_key": key, "endpoint": settings.endpoint, "timeout": TIMEOUT}
    options |= {"use_document_model": False, "mute_progress_bars": True}
    wanted = [canonical_id(name) for name in settings.ids]
    summaries = _summaries(SummaryRester(**options), wanted)
    states = _copper_states(OxidationStatesRester(**options), list(summaries))
    use_spectra = settings.use_spectra and summaries and not wanted
    spectra = _spectra(XASRester(**options)) if use_spectra else {}

    missing = {name: "not in the Materials Project" for name in wanted if name not in summaries}
    fetched = Fetched(left_out=missing)
    for name, summary in summaries.items():
        known = bool(summary.get("is_stable")) or not summary.get("theoretical", False)
        try:
            candidate = _candidate(summary["structure"], name, known)
        except InputError as error:
            fetched.left_out[name] = str(error)
            continue
        candidate = replace(candidate, mp_label=states.get(name))
        # A spectrum's task id is the material's former id, which may have changed since.
        pairs = (spectra.get(id_key(task), {}) for task in [name, *(summary.get("task_ids") or ())])
        served = (_served_site(candidate, pair) for pair in pairs if len(pair) == 2)
        if site := next(filter(None, served), None):
            neighbours = neighbours_of(candidate.structure(), candidate.copper_sites(), name)
            fetched.served.append(labelled(Entry(describe(candidate, SERVED), [site], neighbours)))
        else:
            fetched.to_compute.append(candidate)
    return fetched


def _copper_states(rester: Any, ids: Sequence[str]) -> dict[str, float]:
    """NaN where the service has looked and found none, as for alloys."""
    documents = _by_ids(rester, ids, ["material_id", "average_oxidation_states"])
    return {
        canonical_id(d["material_id"]): (d["average_oxidation_states"] or {}).get("Cu", np.nan)
        for d in documents
    }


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


def _spectra(rester: Any) -> dict[IdKey, dict[str, Document]]:
    by_task: dict[IdKey, dict[str, Document]] = {}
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
                by_task.setdefault(id_key(document["task_id"]), {})[edge] = plain
    return by_task


def _structure(document: Any) -> Structure:
    return document if isinstance(document, Structure) else Structure.from_dict(document)


def _candidate(document: Any, name: str, known: bool) -> Candidate:
    return structures.from_structure(_structure(document), name, SOURCE, known)


def _stands_for(candidate: Candidate, spectrum: Document) -> bool:
    """Whether a spectrum is of this compound, which ids do not prove, and of all its Cu sites."""
    formula = _structure(spectrum["structure"]).composition.element_composition.reduced_formula
    if formula != candidate.composition.reduced_formula:
        return False
    is_average = spectrum.get("absorbing_index") is None
    return is_average or len(_candidate(spectrum["structure"], "", True).copper_sites()) == 1


def served_fermi_level(energy: np.ndarray) -> float:
    steps = np.diff(energy)
    after = steps[RAW_FERMI_INDEX : RAW_FERMI_INDEX + 3]
    is_raw = (
        len(energy) == RAW_GRID_POINTS
        and np.ptp(steps) > 0.1
        and np.allclose(after, RAW_FINE_STEP, atol=0.005)
    )
    return float(energy[RAW_FERMI_INDEX] if is_raw else energy[0] + GRID_START_BELOW_FERMI)


def _served_site(candidate: Candidate, pair: Mapping[str, Document]) -> Site | None:
    """The material's spectrum as one site, or None if FEFF has to compute it."""
    (l3_energy, l3_mu), (l2_energy, l2_mu) = (
        np.array([pair[e]["x"], pair[e]["y"]], float) for e in ("L3", "L2")
    )
    if (
        min(len(l3_energy), len(l2_energy)) < RAW_GRID_POINTS
        or not 15 < l2_energy[0] - l3_energy[0] < 25
    ):
        return None
    if not all(_stands_for(candidate, spectrum) for spectrum in pair.values()):
        return None
    curves = {"l3_energy": l3_energy, "l3_mu": l3_mu, "l2_energy": l2_energy, "l2_mu": l2_mu}
    settings, fermi = json.dumps({"preset": SERVED}), served_fermi_level(l3_energy)
    site = Site(candidate.material_id, 0, 1, OK, settings, fermi)
    site = gated(replace(site, **curves))
    return site if site.status == OK else None
