"""Simulated data as the files that an instrument would leave, for the demo and the manual."""

from pathlib import Path

import numpy as np

from cuvalence.core.spectrum import SeriesAxis, Spectrum
from cuvalence.exports import images, publish

PARTICLE = "simulated_particle.hspy"
NAMES = (PARTICLE,)


def write_examples(folder: Path, particle: Spectrum) -> list[Path]:
    """Replaces any files of these `NAMES`. `particle` comes from `maps.demo.simulate_particle`."""
    contents = {PARTICLE: spectrum_image_file(particle)}
    for name, content in contents.items():
        publish.write(folder / name, content)
    return [folder / name for name in contents]


def spectrum_image_file(image: Spectrum) -> bytes:
    axes = (*image.axes, SeriesAxis("Energy loss", image.energy, "eV"))
    return images.hspy(np.asarray(image.intensity), axes, image.name, navigation=len(image.axes))
