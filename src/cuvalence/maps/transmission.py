"""STXM stacks that hold transmitted intensity."""

from dataclasses import replace

import numpy as np

from cuvalence.core.spectrum import Spectrum
from cuvalence.maps.cube import Cube
from cuvalence.readers.recognise import copper_height

EXTREME_SHARE = 0.01  # of the pixels: the darkest show the edge, the brightest the open beam
SAME_BRIGHTNESS = 0.98
CLEAR_BEAM = 0.3  # an edge this high beside the sample's is Cu on the optics


def as_absorption(cube: Cube) -> tuple[Cube, list[str]]:
    """Convert to optical density, in place, if the edge points down. Also returns what was done."""
    if cube.zero_loss is not None or not cube.valid.any():
        return cube, []
    covered = cube.layout.weights.any(axis=0)
    energy = np.append(cube.layout.pre_edge_centres, cube.layout.grid.centres)[covered]
    dark, bright = (spectrum[covered] for spectrum in _extremes(cube))
    if min(dark.min(), bright.min()) <= 0:
        return cube, []
    # Where the beam's own structure hides the edge, the ratio still shows it.
    readings = np.array([bright, dark, -np.log(dark), np.log(bright / dark), -np.log(bright)])
    *absorbed, transmitted_height, ratio_height, beam_height = copper_height(energy, readings)
    if any(absorbed) or not (transmitted_height or ratio_height):
        return cube, []

    has_open_beam = beam_height <= CLEAR_BEAM * ratio_height
    beam = np.full(cube.bins, bright.max())
    if has_open_beam:
        beam[covered] = bright
    for rows in cube.bands():
        transmitted = cube.values[rows]
        cube.valid[rows] &= (transmitted[..., covered] > 0).all(axis=2)
        cube.values[rows] = np.log(beam / np.where(transmitted > 0, transmitted, beam))
    reference = "the brightest pixels as I0" if has_open_beam else "no I0, as none is free of Cu"
    note = f"transmission converted to optical density, with {reference}"
    return replace(cube, mean=Spectrum(energy, np.log(beam[covered] / dark)), scale=1.0), [note]


def _extremes(cube: Cube) -> list[np.ndarray]:
    """The median spectra of the darkest and of the brightest pixels, which faults cannot sway."""
    ones = np.ones(cube.bins, np.float32)
    brightness = np.concatenate([cube.values[rows] @ ones for rows in cube.bands()])
    order = np.flatnonzero(cube.valid)[np.argsort(brightness[cube.valid])]
    count = int(np.clip(EXTREME_SHARE * len(order), min(20, 1 + len(order) // 8), 1000))
    # Take every pixel that is as bright as those, so that a faint edge among them shows.
    as_bright = np.sum(brightness[cube.valid] >= SAME_BRIGHTNESS * brightness.flat[order[-count]])
    spectra = []
    for pixels in (order[:count], order[-np.clip(as_bright, count, 2000) :]):
        chosen = np.zeros(cube.valid.shape, bool)
        chosen.flat[pixels] = True
        found = [cube.values[rows][chosen[rows]] for rows in cube.bands() if chosen[rows].any()]
        spectra.append(np.median(np.concatenate(found), axis=0).astype(float))
    return spectra
