"""STXM stacks that hold transmitted intensity."""

from dataclasses import replace

import numpy as np

from cuvalence.maps.cube import Cube
from cuvalence.readers.edge_direction import edge_direction
from cuvalence.spectrum import Spectrum

EXTREME_SHARE = 0.01  # of the pixels: the darkest show the edge, the brightest the open beam
CLEAR_BEAM = 0.5  # the open beam's own Cu edge may be this deep beside the darkest pixels'
L3_WINDOW = (926.0, 940.0)  # eV


def as_absorption(cube: Cube) -> tuple[Cube, list[str]]:
    """Convert to optical density, in place, if the edge points down. Also returns what was done."""
    if cube.zero_loss is not None or not cube.valid.any():
        return cube, []
    covered = cube.layout.weights.any(axis=0)
    energy = np.append(cube.layout.pre_edge_centres, cube.layout.grid.centres)[covered]
    dark, bright = (spectrum[covered] for spectrum in _extremes(cube))
    if min(dark.min(), bright.min()) <= 0 or edge_direction(energy, bright) > 0:
        return cube, []
    # Where the beam's flicker hides the edge, the ratio still shows it.
    if (edge_direction(energy, dark) or edge_direction(energy, dark / bright)) >= 0:
        return cube, []

    in_l3 = (energy > L3_WINDOW[0]) & (energy < L3_WINDOW[1])
    depth = [np.ptp(np.log(spectrum[in_l3])) for spectrum in (dark, bright)]
    if depth[0] <= depth[1] * CLEAR_BEAM:  # the bright pixels hold the edge: this is absorption
        return cube, []
    has_open_beam = edge_direction(energy, bright) == 0 or depth[1] < CLEAR_BEAM * depth[0]
    beam = np.full(len(covered), bright.max())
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
    count = int(np.clip(EXTREME_SHARE * len(order), 5, 1000))
    spectra = []
    for pixels in (order[:count], order[-count:]):
        chosen = np.zeros(cube.valid.shape, bool)
        chosen.flat[pixels] = True
        found = [cube.values[rows][chosen[rows]] for rows in cube.bands() if chosen[rows].any()]
        spectra.append(np.median(np.concatenate(found), axis=0).astype(float))
    return spectra
