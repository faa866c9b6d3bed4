"""Other elements' signals that lie under the Cu edge. Each has about unit height."""

import numpy as np

from cuvalence.physics.curves import gaussian, lorentzian, soft_step

OVERLAPS = ("Pr", "Ce", "Ti")


def _peak(offset: np.ndarray, width: np.ndarray, tails: np.ndarray) -> np.ndarray:
    return tails * lorentzian(offset, width) + (1 - tails) * gaussian(offset, width)


def praseodymium(
    above_m5: np.ndarray,
    width: np.ndarray,
    tails: np.ndarray,
    split: np.ndarray,
    m4_height: np.ndarray,
    m5_shoulder: np.ndarray,
    m4_shoulder: np.ndarray,
    step: np.ndarray,
) -> np.ndarray:
    """Pr M5 near 930 eV and M4 20 eV higher, each with a multiplet shoulder below it.

    The multiplets are in Thole et al., Phys. Rev. B 32, 5107 (1985).
    """
    above_m4 = above_m5 - split
    m5 = _peak(above_m5, width, tails) + m5_shoulder * _peak(above_m5 + 2.7, width, tails)
    m4 = _peak(above_m4, 1.07 * width, tails) + m4_shoulder * _peak(above_m4 + 4.1, width, tails)
    return m5 + m4_height * m4 + step * (soft_step(above_m5, 3) + 0.7 * soft_step(above_m4, 3))


def cerium(
    above_m5: np.ndarray, plasmon: np.ndarray, width: np.ndarray, m4_width: np.ndarray
) -> np.ndarray:
    """Ce M5 near 883 eV and M4 18 eV higher, repeated one plasmon higher still."""
    above = above_m5 - plasmon
    return gaussian(above, width) + gaussian(above - 18, m4_width)


def titanium(above_l3: np.ndarray, width: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Ti L2,3 through a monochromator's second order, which doubles every energy.

    The t2g and eg lines of L3 and L2 in an oxide start at 2 x 458 eV. `heights` is (rows, 4).
    """
    lines = ((0.0, 0.4), (4.0, 1.0), (10.7, 1.0), (15.0, 1.35))  # eV, and relative width
    return np.sum(
        [
            heights[:, [number]] * gaussian(above_l3 - position, width * widening)
            for number, (position, widening) in enumerate(lines)
        ],
        axis=0,
    )


def neighbour(above: np.ndarray, split: np.ndarray, width: np.ndarray) -> np.ndarray:
    """A doublet just outside Cu's range, such as La or Nd M4,5, whose tail reaches into it."""
    upper = above - split
    lines = lorentzian(above, width) + lorentzian(upper, width)
    return lines + 0.1 * (soft_step(upper, width) + lorentzian(upper - 22, 18.0))
