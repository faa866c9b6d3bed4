"""`cuvalence map` and `cuvalence demo`."""

import gc
from argparse import Namespace
from pathlib import Path

import numpy as np

from cuvalence import readers, storage
from cuvalence.cli.sources import low_loss_choice
from cuvalence.core.errors import InputError, printable
from cuvalence.core.spectrum import SeriesAxis
from cuvalence.core.status import Status
from cuvalence.maps import export
from cuvalence.maps.demo import simulate_particle
from cuvalence.maps.mapping import Maps, map_spectrum
from cuvalence.models import load_model

DEMO_INPUT = "simulated_particle.hspy"


def run_map(options: Namespace) -> int:
    export.check_free(options.out, options.overwrite)
    sources = {path.resolve() for path in (options.file, options.low_loss, options.model) if path}
    if clash := sources & {path.resolve() for path in export.targets(options.out)}:
        raise InputError(
            f"{clash.pop()}: the results would replace this input; choose another --out"
        )
    model = load_model(options.model)
    spectrum = low_loss_choice(options)(
        readers.read(options.file, dataset=options.dataset, lazy=True)
    )
    try:
        maps = map_spectrum(
            spectrum, options.elements, model=model, shift=options.shift, average=options.average
        )
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from error
    settings = {"file": options.file.name, "elements": options.elements, "shift": options.shift}
    return _deliver(maps, options.out, options.file.name, settings)


def run_demo(options: Namespace) -> int:
    export.check_free(options.out, options.overwrite, [DEMO_INPUT])
    particle, truth = simulate_particle()
    with storage.atomic(options.out / DEMO_INPUT) as scratch:
        axes = (*particle.axes, SeriesAxis("Energy loss", particle.energy, "eV"))
        export.write_hspy(
            scratch, particle.intensity.astype(np.uint16), axes, particle.name, navigation=2
        )
    maps = map_spectrum(particle)
    error = np.sqrt(np.nanmean(np.square(maps.prediction.oxidation_state - truth)))
    print(f"{particle.name}, saved as {options.out / DEMO_INPUT}; RMSE of its map {error:.2f}")
    return _deliver(maps, options.out, particle.name, {"file": DEMO_INPUT, "simulated": True})


def _deliver(maps: Maps, folder: Path, title: str, settings: dict[str, object]) -> int:
    # Matplotlib's import makes many objects that all stay; scanning them takes a tenth of a run.
    gc.disable()
    from cuvalence.plots.overview import overview
    from cuvalence.plots.style import save

    gc.freeze()
    gc.enable()

    export.write_maps(folder, maps, settings)
    save(overview(maps, printable(title)), folder / export.OVERVIEW)
    result = maps.prediction
    print(*result.notes, sep="\n")
    for code in np.flatnonzero(np.bincount(result.code.ravel())):
        where = result.code == code
        print(f"{where.sum():>10,} pixels: {result.status.flat[where.argmax()]}")
    print(f"maps written to {folder}; start with {folder / export.OVERVIEW}")
    return int(not (result.code == Status.OK).any() or (result.code == Status.AXIS_OFF).any())
