"""A methods paragraph with its citations, and the command that repeats a run."""

import os
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from cuvalence.analysis.batch import Batch
from cuvalence.analysis.settings import Settings
from cuvalence.core.status import TEXTS, Status
from cuvalence.datasets.results import References
from cuvalence.maps.mapping import Maps

CITATIONS = {
    "paper": "S. P. Gleason, D. Lu and J. Ciston, Prediction of the Cu oxidation state from EELS "
    "and XAS spectra using supervised machine learning, npj Comput. Mater. 10, 221 (2024). "
    "doi:10.1038/s41524-024-01408-1",
    "feff": "J. J. Kas, F. D. Vila, C. D. Pemmaraju, T. S. Tan and J. J. Rehr, Advanced "
    "calculations of X-ray spectroscopies with FEFF10 and Corvus, J. Synchrotron Rad. 28, 1801 "
    "(2021). doi:10.1107/S1600577521008614",
    "structures": "A. Jain et al., Commentary: The Materials Project: A materials genome approach "
    "to accelerating materials innovation, APL Mater. 1, 011002 (2013). doi:10.1063/1.4812323",
}
THEORY = "spectra computed with FEFF [2] for structures from the Materials Project [3]"


def batch_methods(batch: Batch, paths: Sequence[Path]) -> str:
    sentences = [
        *_method(batch.settings, "spectrum", batch.references),
        *_record(batch.column("code"), "spectra", batch.common_notes),
    ]
    return _document(sentences, command_line("predict", paths, batch.settings))


def map_methods(maps: Maps, path: Path, settings: Settings, regions: Path | None = None) -> str:
    result = maps.prediction
    sentences = [
        *_method(settings, "pixel", result.references),
        *_record(result.code, "pixels", result.notes),
    ]
    more = ["--average", str(maps.width)] if maps.width else []
    more += ["--regions", _not_an_option(str(regions))] if regions else []
    return _document(sentences, command_line("map", [path], settings, [*more, "--out", "maps"]))


def command_line(
    command: str, files: Iterable[Path], settings: Settings, more: Sequence[str] = ()
) -> str:
    """Quoted for this system's shell. `more` holds further arguments."""
    words = ["cuvalence", command, *(_not_an_option(str(file)) for file in files)]
    for name, value in settings.provenance.options.items():
        option = f"--{name.replace('_', '-')}"
        if isinstance(value, list):
            words += [option, *map(_not_an_option, value)]
        elif value is True:
            words.append(option)
        elif value:
            words += [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]
    words += more
    if os.name != "nt":
        return shlex.join(words)
    return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in words)


def _not_an_option(path: str) -> str:
    return os.path.join(os.curdir, path) if path.startswith("-") else path


def _method(settings: Settings, unit: str, references: References | None) -> Iterable[str]:
    options, provenance = settings.options, settings.provenance
    yield (
        f"The oxidation state of Cu was determined from its L2,3 edge with cuvalence "
        f"{provenance.version} ({provenance.model}), which builds on ref. [1]."
    )
    if not options.model.fits_data:
        yield f"The state is the mean of a random forest trained on {THEORY}."
        if settings.standards:
            yield f"It was corrected as in ref. [1], with the standards {_standards(settings)}."
        yield "Ranges are the 5th to 95th percentile of the trees, not calibrated intervals."
    elif settings.standards:
        yield (
            f"Each {unit} was fitted with a linear combination of the standards "
            f"{_standards(settings)}, an energy shift and a smooth background."
        )
        yield f"The standards were checked against {THEORY}."
    elif references is not None:
        states = ", ".join(f"{state:z.2f}" for state in references.oxidation_state)
        yield (
            f"Each {unit} was fitted with a linear combination of reference spectra learned from "
            f"the whole data set (of mean states {states}), allowing for energy drift and a smooth "
            f"background. The make-up of each reference came from a fit of corrected {THEORY}."
        )
    else:
        yield (
            f"Each {unit} was fitted with components for Cu(0), Cu(I), Cu(II) and Cu(III), derived "
            f"from corrected {THEORY}, allowing for the energy offset, the resolution, saturation "
            "and a smooth background."
        )
    if options.model.fits_data:
        yield "Fractions are of the Cu atoms, and ranges are 90% intervals."
    if options.elements:
        yield f"The elements present were given as {', '.join(sorted(options.elements))}."
    if options.calibrated:
        yield "The energy axis was taken as true to 0.3 eV, with the L3 peak of CuO at 931.2 eV."


def _standards(settings: Settings) -> str:
    return ", ".join(f"{file.stem} (state {state:g})" for file, state in settings.standards)


def _record(codes: np.ndarray, units: str, notes: Sequence[str]) -> Iterable[str]:
    counts = np.bincount(codes.ravel(), minlength=len(Status))
    if causes := [f"{TEXTS[s]}: {counts[s]:,}" for s in Status if s != Status.OK and counts[s]]:
        answered = f"{counts[Status.OK]:,} of the {codes.size:,} {units}"
        yield f"An answer was obtained for {answered} ({'; '.join(causes)})."
    if notes:
        yield f"Record of the processing: {'; '.join(notes)}."


def _document(sentences: Sequence[str], command: str) -> str:
    cited = (f"[{number}] {text}" for number, text in enumerate(CITATIONS.values(), 1))
    return "\n".join([" ".join(sentences), "", *cited, "", f"To repeat the run: {command}", "", ""])
