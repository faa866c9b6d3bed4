"""What a phase's true spectrum might be, given FEFF's and the ways in which FEFF errs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.simulate.edges import ABOVE_FERMI, l2_from_l3
from cuvalence.training.phases import Phases
from cuvalence.training.rows import (
    lorentzian,
    normal,
    ramp,
    ripples,
    sample_rows,
    soft_step,
    uniform,
)

STEP = 0.15  # eV
ENERGY = np.arange(912, 978, STEP, dtype=np.float32)
ABOVE_ONSET = np.arange(-20, 48, STEP, dtype=np.float32)
LIFETIME = 0.6  # eV FWHM of the L3 hole
WHITE_LINE_END = 3.0  # eV above the onset


def realise(phases: Phases, settings: Mapping[str, Any], rng: np.random.Generator) -> np.ndarray:
    """One plausible L2,3 spectrum on ENERGY for each phase, per atom."""
    count, x = len(phases), ABOVE_ONSET
    is_metal, is_cupric = (phases.state[:, None] == state for state in (0, 2))

    gap = uniform(rng, settings["continuum_gap"], count) * ~is_metal
    stretch = 1 + normal(rng, settings["energy_stretch"], count)
    l3 = sample_rows(ABOVE_FERMI, phases.l3, (x - gap * ramp(x, 9)) / stretch)
    l3 *= np.minimum(ABOVE_FERMI[0] / np.minimum(x, -1), 1)
    step = soft_step(x, LIFETIME)
    l3 = step + (l3 - step) * uniform(rng, settings["fine_structure"], count)
    pull = uniform(rng, settings["core_hole_pull"], count) * np.where(is_metal, 0.3, 1)
    above = np.maximum(x - 0.5, 0)
    l3 *= np.exp(pull.astype(np.float32) * (np.exp(-above) - 0.55 * np.exp(-above / 5)))
    l3 *= 1 + settings["ripple"] * ripples(rng, x, 2.0, count)
    if settings["white_line_area"]:
        cupric = is_cupric[:, 0]
        l3[cupric] = _with_d_hole(l3[cupric], settings, rng)

    onset = _onsets(phases, settings["onset"], rng)
    l2 = l2_from_l3(x, l3) * uniform(rng, settings["l2_weight"], count)
    l2_onset = onset + uniform(rng, settings["spin_orbit_split"], count)
    return sample_rows(x, l3, ENERGY - onset) + sample_rows(x, l2, ENERGY - l2_onset)


def _with_d_hole(
    l3: np.ndarray, settings: Mapping[str, Any], rng: np.random.Generator
) -> np.ndarray:
    """Replace FEFF's erratic Cu(II) white line by that of one d hole, below a weakened continuum."""
    count, x = len(l3), ABOVE_ONSET
    beyond = np.searchsorted(x, WHITE_LINE_END)
    ceiling = l3[:, beyond : beyond + 20].mean(axis=1, keepdims=True) * soft_step(x, LIFETIME)
    continuum = np.where(x < WHITE_LINE_END, np.minimum(l3, ceiling), l3)
    continuum = sample_rows(x, continuum, x - uniform(rng, settings["white_line_gap"], count))
    kept = uniform(rng, settings["continuum_kept"], count)
    width = uniform(rng, settings["white_line_width"], count)
    area = settings["white_line_area"] * np.exp(normal(rng, settings["white_line_spread"], count))
    # Phonons and band width add a Gaussian part, which shortens the Lorentzian's tails.
    line = lorentzian(x, width) ** uniform(rng, (1.0, 1.3), count)
    line *= area / (line.sum(axis=1, keepdims=True) * STEP)
    return line + continuum * (kept + (1 - kept) * ramp(x, 20))


def _onsets(phases: Phases, onsets: Mapping[str, Any], rng: np.random.Generator) -> np.ndarray:
    kinds = np.select(
        [
            phases.is_standard,
            phases.state == 0,
            phases.state == 2,
            phases.ligand_holes,
            phases.family == "oxide",
        ],
        [phases.formula, "alloy", "cupric", "cuprous_with_holes", "cuprous_oxide"],
        "cuprous_other",
    )
    low, high = np.array([onsets[kind] for kind in kinds], np.float32).T[..., None]
    return low + (high - low) * rng.beta(2, 2, (len(kinds), 1)).astype(np.float32)
