"""What a phase's true spectrum might be, given FEFF's and the ways in which FEFF errs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.simulate.edges import ABOVE_FERMI, l2_from_l3
from cuvalence.training.phases import Phases
from cuvalence.training.rows import (
    blurred,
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
BONDING = ("metal", "covalent", "ionic")
WHITE_LINE_END = 3.0  # eV above the onset


def realise(phases: Phases, settings: Mapping[str, Any], rng: np.random.Generator) -> np.ndarray:
    """One plausible L2,3 spectrum on ENERGY for each phase, per atom."""
    count, x = len(phases), ABOVE_ONSET
    is_metal, is_cupric = (phases.state[:, None] == state for state in (0, 2))

    is_ionic = np.isin(phases.family, ("oxide", "halide"))[:, None]

    def by_bonding(name: str) -> np.ndarray:
        metal, covalent, ionic = (uniform(rng, settings[name][kind], count) for kind in BONDING)
        return np.where(is_metal, metal, np.where(is_ionic, ionic, covalent))

    gap = by_bonding("continuum_gap")
    stretch = 1 + normal(rng, settings["energy_stretch"], count)
    opened = ramp(x - 0.8, np.maximum(uniform(rng, (2, 10), count), 1.6 * gap))
    l3 = sample_rows(ABOVE_FERMI, phases.l3, (x - gap * opened) / stretch)
    l3 *= np.minimum(ABOVE_FERMI[0] / np.minimum(x, -1), 1)
    step = soft_step(x, LIFETIME)
    # Damping spares the threshold peak, which comes from the absorbing atom itself.
    l3 += (step - l3) * (1 - by_bonding("fine_structure")) * ramp(x - 1, 3)
    drain = by_bonding("core_hole_drain")
    l3 = _with_exciton(l3, drain, uniform(rng, settings["core_hole_return"], count))
    l3 = blurred(l3, by_bonding("phonon_width") / STEP)
    # The common phases were computed with larger clusters.
    ripple = np.where(phases.popularity[:, None] > 0, *settings["ripple"]).astype(np.float32)
    l3 *= 1 + ripple * ripples(rng, x, 2.0, count)
    if settings["white_line_area"]:
        cupric = is_cupric[:, 0]
        l3[cupric] = _with_d_hole(l3[cupric], settings, rng)

    onset = _onsets(_kinds(phases), settings["onset"], rng)
    l2 = l2_from_l3(x, l3) * uniform(rng, settings["l2_weight"], count)
    l2_onset = onset + uniform(rng, settings["spin_orbit_split"], count)
    return sample_rows(x, l3, ENERGY - onset) + sample_rows(x, l2, ENERGY - l2_onset)


def _with_exciton(l3: np.ndarray, drain: np.ndarray, returned: np.ndarray) -> np.ndarray:
    """FEFF ran without a core hole. A hole moves weight from the first few eV to the threshold."""
    x = ABOVE_ONSET
    lost = l3 * drain * (ramp(x - 0.6, 1.6) * np.exp(-np.maximum(x - 3, 0) / 6))
    threshold = l3 * np.exp(-np.maximum(x - 0.7, 0) / 0.8)
    gain = returned * lost.sum(axis=1, keepdims=True) / threshold.sum(axis=1, keepdims=True)
    return l3 - lost + gain * threshold


def _with_d_hole(
    l3: np.ndarray, settings: Mapping[str, Any], rng: np.random.Generator
) -> np.ndarray:
    """Replace FEFF's erratic Cu(II) white line by one d hole's, below a weakened continuum."""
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


def _kinds(phases: Phases) -> np.ndarray:
    """Each phase's key in the table of onsets."""
    is_cuprous_oxide = phases.family == "oxide"
    return np.select(
        [
            phases.is_standard,
            phases.state == 0,
            phases.state == 2,
            phases.ligand_holes,
            is_cuprous_oxide,
        ],
        [phases.formula, "alloy", "cupric", "cuprous_with_holes", "cuprous_oxide"],
        "cuprous_other",
    )


def _onsets(kinds: np.ndarray, onsets: Mapping[str, Any], rng: np.random.Generator) -> np.ndarray:
    low, high = np.array([onsets[kind] for kind in kinds], np.float32).T[..., None]
    return low + (high - low) * rng.beta(2, 2, (len(kinds), 1)).astype(np.float32)
