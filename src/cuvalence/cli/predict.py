"""`cuvalence predict`."""

import os
import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cuvalence import readers
from cuvalence.analysis.prediction import predict
from cuvalence.cli.sources import low_loss_choice
from cuvalence.core.elements import parse_elements
from cuvalence.core.errors import InputError
from cuvalence.core.progress import with_progress
from cuvalence.core.result import NUMBERS, Prediction
from cuvalence.core.spectrum import Spectrum
from cuvalence.core.status import Status
from cuvalence.exports import table as output
from cuvalence.exports.table import Row
from cuvalence.maps import export
from cuvalence.models import Forest, Model, load_model
from cuvalence.models.correction import Correction
from cuvalence.prepare.source import make_source
from cuvalence.readers.columns import ColumnChoice

MAX_SPECTRA = 300_000  # in one file
CLOSEST = 3


def run_predict(options: Namespace) -> int:
    if options.out:
        output.check_target(options.out)
    elements, model = parse_elements(options.elements), load_model(options.model)
    with_low_loss = low_loss_choice(options)
    correction = _correction(model, options) if options.standards else None
    choice = ColumnChoice(options.energy_column, options.signal_column, options.i0_column)
    plotter = None
    if options.plot:
        from cuvalence.plots.spectra import Plotter

        plotter = Plotter(options.plot, model, elements, options.shift)
    rows: list[Row] = []
    for path in with_progress(list(_files(options.files)), "predicting"):
        try:
            spectra = [with_low_loss(s) for s in readers.read_all(path, choice, options.dataset)]
            if sum(spectrum.count for spectrum in spectra) > MAX_SPECTRA:
                raise InputError(f"more than {MAX_SPECTRA:,} spectra; use `cuvalence map`")
            for spectrum in map(readers.loaded, spectra):
                result = predict(
                    spectrum, elements=elements, model=model, shift=options.shift, closest=CLOSEST
                )
                labels = _labels(spectrum, named=len(spectra) > 1)
                rows += _rows(path, labels, result, correction)
                if plotter:
                    plotter.add(path, labels, spectrum, result)
        except InputError as error:
            rows.append({"file": str(path), "status": str(error)})
    if options.out:
        output.write_table(options.out, rows)
    remarks = plotter.finish() if plotter else []
    print(*output.readable(rows), *remarks, sep="\n")
    return int(any(row["status"] != Status.OK.text for row in rows))


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    """Folders give their files of known kinds; this command's own tables are passed over."""
    for path in paths:
        found = [path]
        if path.is_dir():
            inside = (
                p for p in path.rglob("*") if p.suffix.lower() in readers.SUFFIXES and p.is_file()
            )
            visible = (
                p
                for p in inside
                if not any(part.startswith((".", "~$")) for part in p.relative_to(path).parts)
            )
            found = sorted((p for p in visible if not _is_map_result(p)), key=_natural_key)
        # A path that yields nothing is still read, and so gets its row with the cause.
        fresh = [p for p in found if not (os.access(p, os.R_OK) and output.is_result_table(p))]
        yield from fresh or ([path] if path.is_dir() or len(paths) == 1 else [])


def _is_map_result(path: Path) -> bool:
    return path.with_name(export.TABLE).exists() and path in export.targets(path.parent)


def _labels(spectrum: Spectrum, named: bool) -> list[str]:
    shape = spectrum.intensity.shape[:-1]
    labels = spectrum.labels or [",".join(map(str, index)) for index in np.ndindex(shape)]
    prefix = spectrum.name if named else ""
    return [label if label == prefix else f"{prefix} {label}".strip() for label in labels]


def _rows(
    path: Path, labels: list[str], result: Prediction, correction: Correction | None
) -> list[Row]:
    arrays = {name: getattr(result, name).ravel() for name in (*NUMBERS, "status")}
    if result.forest:
        arrays |= {name: getattr(result.forest, name).ravel() for name in ("median", "mode", "std")}
        if correction:
            arrays["corrected"] = correction(arrays)
        arrays["trees"] = result.forest.trees.reshape(len(labels), -1)
    columns = {name: values.tolist() for name, values in arrays.items()} | {"spectrum": labels}
    if result.closest is not None:
        columns["closest"] = [
            list(filter(None, names)) for names in result.closest.reshape(len(labels), -1).tolist()
        ]
    shared = {"file": str(path), "notes": list(result.notes)}
    return [
        shared | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]


def _correction(model: Model, options: Namespace) -> Correction:
    if not isinstance(model, Forest):
        raise InputError("--standards corrects the paper's forest; give it with --model")
    prepared, states = [], []
    for path in options.standards:
        spectrum = readers.read(path)
        result = predict(spectrum, shift=options.shift)
        if spectrum.count != 1 or result.code != Status.OK:
            problem = "holds several spectra" if spectrum.count != 1 else result.status
            raise InputError(f"{path}: {problem}; a standard must be one usable spectrum")
        prepared.append(make_source(spectrum, model.grid, options.shift).prepared()[1].values[0])
        states.append(result.oxidation_state.item())
    if states != sorted(set(states)):
        raise InputError(
            "the standards do not rise in state; give Cu(0), Cu(I) and Cu(II), in that order"
        )
    return Correction.fit(model, np.array(prepared))


def _natural_key(path: Path) -> list[tuple[int, str]]:
    """Puts scan2 before scan10, so that a folder reads as a series."""
    return [
        (int(digits or -1), text) for digits, text in re.findall(r"([0-9]+)|([^0-9]+)", str(path))
    ]
