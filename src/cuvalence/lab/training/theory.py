"""What a phase's true spectrum might be, given FEFF's and the ways in which FEFF errs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cuvalence.lab.corpus.edges import ABOVE_FERMI, l2_from_l3
from cuvalence.lab.training.phases import Phases
from cuvalence.lab.training.rows import (
    gaussian,
    lorentzian,
    normal,
    ramp,
    rebroadened,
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
RIPPLE_LENGTHS = (0.8, 2.0, 5.0)  # eV
WHITE_LINE_END = 3.0  # eV above the onset
# A study keeps the config that it was laid out with. Corrections that it does not name are off.
UNNAMED = {
    "gap_reach": (2, 10),
    "cuo_line_spread": 0.22,
    "satellite_share": dict.fromkeys(BONDING, (0, 0)),
    "vacancy_height": 0,
    **dict.fromkeys(("excess_lifetime_width", "satellite_loss", "vacancy_depth"), (0, 0)),
    **dict.fromkeys(("satellite_width", "vacancy_width"), (1, 1)),
}


def realise(phases: Phases, settings: Mapping[str, Any], rng: np.random.Generator) -> np.ndarray:
    """One plausible L2,3 spectrum on ENERGY for each phase, per atom."""
    count, x, settings = len(phases), ABOVE_ONSET, {**UNNAMED, **settings}
    is_metal, is_cupric = (phases.state[:, None] == state for state in (0, 2))
    is_ionic = np.isin(phases.family, ("oxide", "halide"))[:, None]
    is_standard = phases.is_standard[:, None]

    def draw(name: str) -> np.ndarray:
        return uniform(rng, settings[name], count)

    def by_bonding(name: str) -> np.ndarray:
        metal, covalent, ionic = (uniform(rng, settings[name][kind], count) for kind in BONDING)
        return np.where(is_metal, metal, np.where(is_ionic, ionic, covalent))

    stretch = 1 + normal(rng, settings["energy_stretch"], count)
    l3 = sample_rows(ABOVE_FERMI, phases.l3, x / stretch)
    l3 *= np.minimum(ABOVE_FERMI[0] / np.minimum(x, -1), 1)
    step = soft_step(x, LIFETIME)
    l3 = step + _with_gap(l3 - step, by_bonding("continuum_gap"), draw("gap_reach"))
    # Damping spares the threshold peak, which comes from the absorbing atom itself.
    l3 += (step - l3) * (1 - by_bonding("fine_structure")) * ramp(x - 1, 3)
    l3 = _with_exciton(l3, by_bonding("core_hole_drain"), draw("core_hole_return"))
    l3 = rebroadened(l3, by_bonding("phonon_width") / STEP, draw("excess_lifetime_width") / STEP)
    l3 = _with_satellite(l3, by_bonding("satellite_share"), settings, rng)
    ripple = np.where(is_standard, *settings["ripple"]).astype(np.float32)
    l3 *= 1 + ripple * _misplaced_weight(count, rng)
    has_gap = (phases.state == 1) & ~phases.ligand_holes
    l3 += (has_gap[:, None] & ~is_ionic) * _vacancy_peak(count, settings, rng)
    if settings["white_line_area"]:
        cupric = is_cupric[:, 0]
        spread = np.where(is_standard, settings["cuo_line_spread"], settings["white_line_spread"])
        l3[cupric] = _with_d_hole(l3[cupric], spread[cupric], settings, rng)

    onset = _onsets(_kinds(phases), settings["onset"], rng)
    l2 = l2_from_l3(x, l3) * draw("l2_weight")
    l2_onset = onset + draw("spin_orbit_split")
    return sample_rows(x, l3, ENERGY - onset) + sample_rows(x, l2, ENERGY - l2_onset)


def _with_gap(structure: np.ndarray, gap: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Move the higher bands up by `gap`. The features in between spread out but gain no weight."""
    x = ABOVE_ONSET
    origin = x - gap * ramp(x - 0.8, np.maximum(reach, 1.6 * gap))
    return sample_rows(x, structure, origin) * np.gradient(origin, STEP, axis=1)


def _with_exciton(l3: np.ndarray, drain: np.ndarray, returned: np.ndarray) -> np.ndarray:
    """FEFF ran without a core hole. A hole moves weight from the first few eV to the threshold."""
    x = ABOVE_ONSET
    lost = l3 * drain * (ramp(x - 0.6, 1.6) * np.exp(-np.maximum(x - 3, 0) / 6))
    threshold = l3 * np.exp(-np.maximum(x - 0.7, 0) / 0.8)
    gain = returned * lost.sum(axis=1, keepdims=True) / threshold.sum(axis=1, keepdims=True)
    return l3 - lost + gain * threshold


def _with_satellite(
    l3: np.ndarray, share: np.ndarray, settings: Mapping[str, Any], rng: np.random.Generator
) -> np.ndarray:
    """Some absorptions also shake up valence electrons, which repeats the edge higher up."""
    loss, width = (uniform(rng, settings[f"satellite_{n}"], len(l3)) for n in ("loss", "width"))
    satellite = sample_rows(ABOVE_ONSET, rebroadened(l3, width / STEP), ABOVE_ONSET - loss)
    return l3 + share * (satellite - l3)


def _misplaced_weight(count: int, rng: np.random.Generator) -> np.ndarray:
    """Errors on three scales. The finest fade as the photoelectron's lifetime shortens."""
    fine, middle, broad = (ripples(rng, ABOVE_ONSET, length, count) for length in RIPPLE_LENGTHS)
    return fine * np.exp(-np.abs(ABOVE_ONSET) / 8) + middle + broad


def _vacancy_peak(count: int, settings: Mapping[str, Any], rng: np.random.Generator) -> np.ndarray:
    """Cu vacancies leave holes in the valence band, which absorb below the edge."""
    depth, width = (uniform(rng, settings[f"vacancy_{n}"], count) for n in ("depth", "width"))
    height = uniform(rng, (-1, 1), count).clip(0) * settings["vacancy_height"]
    return height * gaussian(ABOVE_ONSET + depth, width)


def _with_d_hole(
    l3: np.ndarray, spread: np.ndarray, settings: Mapping[str, Any], rng: np.random.Generator
) -> np.ndarray:
    """Replace FEFF's erratic Cu(II) white line by one d hole's, below a weakened continuum."""
    count, x = len(l3), ABOVE_ONSET
    beyond = np.searchsorted(x, WHITE_LINE_END)
    ceiling = l3[:, beyond : beyond + 20].mean(axis=1, keepdims=True) * soft_step(x, LIFETIME)
    continuum = np.where(x < WHITE_LINE_END, np.minimum(l3, ceiling), l3)
    continuum = sample_rows(x, continuum, x - uniform(rng, settings["white_line_gap"], count))
    kept = uniform(rng, settings["continuum_kept"], count)
    width = uniform(rng, settings["white_line_width"], count)
    area = settings["white_line_area"] * np.exp(spread * normal(rng, 1, count))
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
