"""The L2,3 absorption of one Cu site: FEFF's bands, corrected for what FEFF leaves out.

    mu(E) = C(E - E0) + W(E - E0) + [w C' + v W'](E - E0 - split)

C is the continuum: FEFF's L3, which is computed without a core hole. W holds the lines that the
hole binds below it: an exciton for Cu(I), the 2p to 3d white line for Cu(II) and Cu(III). Primes
mark the shorter lifetime of the L2 hole. The division follows Grioni et al., Phys. Rev. B 39, 1541
(1989) and 45, 3309 (1992).
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args

import numpy as np
from scipy.fft import dct, idct
from scipy.interpolate import CubicSpline

from cuvalence.core.spectrum import FWHM_PER_SIGMA
from cuvalence.physics.curves import gaussian, pseudo_voigt, ramp, sample_rows, soft_step
from cuvalence.physics.instrument import ENERGY, per_atom

STEP = 0.15  # eV
ABOVE_FERMI = np.arange(-26.4, 50.4, STEP, dtype=np.float32)
LIFETIME = 0.6  # eV FWHM by which FEFF broadens L3
WHITE_LINE_END = 3.0  # eV above the Fermi level
GAP_REACH = 9.0  # eV above the Fermi level, by which the bands have moved by the whole gap
# eV above the Fermi level. They spread out as the photoelectron's lifetime shortens.
KNOTS = np.array([0, 1, 2, 3, 4, 5.2, 6.5, 8, 9.5, 11, 12.5, 14, 16, 18, 20.5, 24, 28, 33, 40])


class Limits(NamedTuple):
    lowest: float
    highest: float


@dataclass(frozen=True)
class LineShape:
    """Columns with one row for each site. Energies are in eV, and areas in eV times the L3 step."""

    onset: Annotated[np.ndarray, Limits(926, 940)]  # E0, the peak of the main line
    line_area: Annotated[np.ndarray, Limits(0, 60)]
    line_width: Annotated[np.ndarray, Limits(0.6, 4)]
    line_tails: Annotated[np.ndarray, Limits(0, 1)]  # the Lorentzian's share
    line_skew: Annotated[np.ndarray, Limits(-0.5, 3)]
    satellite_area: Annotated[np.ndarray, Limits(0, 10)]  # valence holes, or d8 states
    satellite_position: Annotated[np.ndarray, Limits(-6, 12)]  # from the onset
    satellite_width: Annotated[np.ndarray, Limits(0.8, 5)]
    continuum_start: Annotated[np.ndarray, Limits(-2, 8)]  # FEFF's Fermi level less E0
    stretch: Annotated[np.ndarray, Limits(0.75, 1.3)]  # from lattice and self-energy errors
    gap: Annotated[np.ndarray, Limits(-1.5, 5)]  # FEFF underestimates band gaps
    fine_structure: Annotated[np.ndarray, Limits(0.1, 1.8)]  # what vibration leaves of it
    drain: Annotated[np.ndarray, Limits(-1.5, 1)]  # what the lines draw from the threshold
    drain_reach: Annotated[np.ndarray, Limits(1.5, 30)]
    rise: Annotated[np.ndarray, Limits(-0.6, 1)]  # over 30 eV, beyond FEFF's
    phonon_width: Annotated[np.ndarray, Limits(0.2, 3)]  # Gaussian FWHM of the continuum
    excess_lifetime: Annotated[np.ndarray, Limits(0, 0.4)]  # what FEFF adds too much
    split: Annotated[np.ndarray, Limits(19.3, 20.5)]  # spin-orbit
    l2_weight: Annotated[np.ndarray, Limits(0.15, 0.9)]  # w; FEFF gives 0.485
    l2_line_weight: Annotated[np.ndarray, Limits(0.1, 0.9)]  # v
    l2_width: Annotated[np.ndarray, Limits(0.1, 1.5)]  # added by Coster-Kronig decay
    ripple: Annotated[np.ndarray, Limits(-0.7, 1.5)]  # FEFF's remaining error, at KNOTS

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> "LineShape":
        """From the PARAMETERS and then the ripple's knots, each kept within its limits."""
        parts = np.split(rows, np.arange(len(PARAMETERS)) + 1, axis=1)
        limits = (get_args(member.type)[1] for member in fields(cls))
        return cls(*(np.clip(part, *bounds) for part, bounds in zip(parts, limits, strict=True)))


PARAMETERS = tuple(member.name for member in fields(LineShape))[:-1]


def bands(above_fermi: np.ndarray, l3: np.ndarray, has_d_hole: bool) -> np.ndarray:
    """One FEFF L3 spectrum on ABOVE_FERMI. It may begin with NaN.

    With a hole in the d shell, FEFF's white line depends erratically on where the Fermi level
    falls, so it is cut off; `absorption` supplies the line.
    """
    x, known = ABOVE_FERMI, np.isfinite(l3)
    first = min(above_fermi[known][0], -1)
    curve = np.interp(x, above_fermi[known], l3[known]) * first / np.minimum(x, first)
    if has_d_hole:
        level = curve[(x > WHITE_LINE_END) & (x < 2 * WHITE_LINE_END)].mean()
        ceiling = level * soft_step(x, LIFETIME)
        curve = np.where(x < WHITE_LINE_END, np.minimum(curve, ceiling), curve)
    return curve.astype(np.float32)


def absorption(feff: np.ndarray, shape: LineShape, polarisation: Any = 1.0) -> np.ndarray:
    """Rows on ENERGY, per atom, from rows of `bands`.

    `polarisation` multiplies the lines: 3/2 sin^2 of the angle between the electric field and the
    normal of an oriented x^2-y^2 orbital, and 1 for a powder.
    """
    l3 = _continuum(feff, shape)
    l2 = _rebroadened(l3, lorentzian=shape.l2_width)
    above = ENERGY - shape.onset
    band_energy = above - shape.continuum_start
    continuum = sample_rows(ABOVE_FERMI, l3, band_energy)
    continuum += shape.l2_weight * sample_rows(ABOVE_FERMI, l2, band_energy - shape.split)
    lines = _lines(above, shape, 0.0)
    lines += shape.l2_line_weight * _lines(above - shape.split, shape, shape.l2_width)
    l3_step = 1 / (1 + shape.l2_weight)
    return per_atom(per_atom(continuum) + polarisation * l3_step * lines)


def _continuum(feff: np.ndarray, shape: LineShape) -> np.ndarray:
    x = ABOVE_FERMI
    step = soft_step(x, LIFETIME)
    structure = sample_rows(x, feff, x / shape.stretch) - step
    # A gap moves the higher bands up. The features in between spread out but gain no weight.
    origin = x - shape.gap * ramp(x - 0.8, GAP_REACH)
    structure = sample_rows(x, structure, origin) * np.gradient(origin, STEP, axis=1)
    # Damping spares the threshold peak, which comes from the absorbing atom itself.
    l3 = step + structure * (1 + (shape.fine_structure - 1) * ramp(x - 1, 3))
    above = np.maximum(x, 0)
    l3 *= (1 - shape.drain * np.exp(-above / shape.drain_reach)) * (1 + shape.rise * above / 30)
    l3 *= 1 + shape.ripple @ _knot_curves()
    return _rebroadened(l3, shape.phonon_width, -shape.excess_lifetime)


def _lines(above: np.ndarray, shape: LineShape, extra_width: Any) -> np.ndarray:
    width = shape.line_width + extra_width
    tails = 1 - (1 - shape.line_tails) * shape.line_width / width
    main = pseudo_voigt(above, width, tails, shape.line_skew * shape.line_width / width)
    satellite = pseudo_voigt(
        above - shape.satellite_position, shape.satellite_width + extra_width, 0.4
    )
    return shape.line_area * main + shape.satellite_area * satellite


def _rebroadened(rows: np.ndarray, normal: Any = 0.0, lorentzian: Any = 0.0) -> np.ndarray:
    """Convolve with a Gaussian and a Lorentzian of these FWHM; a negative Lorentzian sharpens."""
    frequency = np.arange(rows.shape[1], dtype=np.float32) * (np.pi / rows.shape[1] / STEP)
    blur = gaussian(frequency * normal / FWHM_PER_SIGMA, FWHM_PER_SIGMA)
    return idct(dct(rows) * blur * np.exp(-frequency * lorentzian / 2))


@cache
def _knot_curves() -> np.ndarray:
    spline = CubicSpline(KNOTS, np.eye(len(KNOTS)), bc_type="clamped")
    return spline(np.clip(ABOVE_FERMI, KNOTS[0], KNOTS[-1])).T.astype(np.float32)
