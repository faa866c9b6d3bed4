"""Simulated data as the files that an instrument would leave, for the demo and the manual."""

import io
from pathlib import Path

import numpy as np

from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.core.states import STANDARDS
from cuvalence.exports import images, publish
from cuvalence.maps import demo

PARTICLE, SERIES, SPECTRUM = (
    "simulated_particle.hspy",
    "simulated_series.csv",
    "simulated_spectrum.csv",
)
STANDARD_FILES = tuple(f"simulated_{formula}.csv" for formula in STANDARDS)
NAMES = (PARTICLE, SERIES, SPECTRUM, *STANDARD_FILES)


def write_examples(folder: Path, particle: Spectrum) -> list[Path]:
    """Replaces any files of these `NAMES`. `particle` comes from `maps.demo.simulate_particle`."""
    spectra = [demo.simulate_series()[0], demo.simulate_spectrum()[0], *demo.simulate_standards()]
    contents = [_spectrum_image_file(particle), *map(_spectra_file, spectra)]
    for name, content in zip(NAMES, contents, strict=True):
        publish.write(folder / name, content)
    return [folder / name for name in NAMES]


def _spectra_file(spectra: Spectrum) -> bytes:
    file, names = io.BytesIO(), ",".join(spectra.labels or ["intensity"])
    header = f"# {spectra.name}: not a measurement\nenergy (eV),{names}"
    columns = np.column_stack([spectra.energy, spectra.intensity.T])
    np.savetxt(file, columns, "%.6g", ",", header=header, comments="")
    return file.getvalue()


def _spectrum_image_file(image: Spectrum) -> bytes:
    axes = (*image.axes, SeriesAxis("Energy loss", image.energy, "eV"))
    counts = np.rint(image.intensity).clip(0, None).astype(np.uint16)
    return images.hspy(counts, axes, image.name, navigation=len(image.axes))
