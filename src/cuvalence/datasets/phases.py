"""The distinct compositions in a data set, and the most extreme of them."""

from dataclasses import dataclass

import numpy as np

from cuvalence.datasets.amounts import Amounts
from cuvalence.datasets.curves import spread_over, squared_norms, thinned
from cuvalence.datasets.pooling import Pooled

UNLIKE_STARTS, COMMON_STARTS = 14, 8
SAMPLE, NEAREST = 3000, 24  # spectra from everywhere, and about each extreme
FEWEST = 2.5  # spectra in a phase of a large data set; a single one may be a fault
CLEAR = 7.0  # signal over noise
FINEST = 0.02  # radians; closer compositions differ by about 0.02 in a fraction


@dataclass(frozen=True)
class Phases:
    """Each is the mean of spectra of one composition. Angles are measured in whitened amounts."""

    amounts: np.ndarray  # (phases, curves)
    background: np.ndarray  # on the stack's backgrounds
    direction: np.ndarray  # unit rows
    noise: np.ndarray  # radians


def find_phases(amounts: Amounts, pooled: Pooled, background: np.ndarray) -> Phases | None:
    """Modes of the compositions, sought from starts that are as unlike as can be.

    Noise scatters single spectra beyond the purest phase; climbing to a mode brings them back.
    """
    points = pooled.values @ amounts.noise.whitening.astype(np.float32)
    length = np.sqrt(squared_norms(points))
    rows = np.flatnonzero(amounts.usable & (length > CLEAR * pooled.doubt))
    if not rows.size:
        return None
    rows = rows[length[rows] > 0.1 * np.quantile(thinned(length[rows]), 0.9)]
    direction, variance = points[rows] / length[rows, None], pooled.noise[rows] / length[rows] ** 2
    # Stray spectra could use up the unlike starts, so some are taken from the crowd.
    starts = [*_unlike(direction, np.sqrt(variance)), *spread_over(len(rows), COMMON_STARTS)]
    kept = spread_over(len(rows), SAMPLE)
    if len(rows) > SAMPLE:  # the sample may have missed a rare phase
        extremes = direction[starts[:-COMMON_STARTS]]
        kept = np.union1d(
            kept, [np.argpartition(direction @ -e, NEAREST)[:NEAREST] for e in extremes]
        )
    centres, direction = direction[starts].astype(float), direction[kept].astype(float)
    rows, variance = rows[kept], variance[kept].astype(float)

    width = 2 * variance + (FINEST / 4) ** 2
    for _ in range(8):
        kernel = np.exp(-np.minimum((1 - centres @ direction.T) / width, 50))
        weights = kernel / width
        centres = weights @ direction
        centres /= np.sqrt(squared_norms(centres))[:, None]
    weights /= weights.sum(axis=1, keepdims=True)
    # Spectra that were averaged together count once. A phase of few was picked for being extreme,
    # which makes it likely that noise moved it far.
    independent = np.maximum(kernel @ (1 / pooled.count[rows]), 1)
    noise = np.sqrt(weights @ variance / independent) * (1 + 1.5 / independent)
    is_distinct = ~np.triu(1 - centres @ centres.T < FINEST**2 / 8, 1).any(axis=0)
    is_distinct &= kernel.sum(axis=1) >= min(
        FEWEST, len(rows) / SAMPLE * FEWEST, kernel.sum(1).max()
    )
    found = (weights @ pooled.values[rows], weights @ background[rows], centres, noise)
    return Phases(*(values[is_distinct] for values in found))


def _unlike(direction: np.ndarray, noise: np.ndarray) -> list[int]:
    """Each next row is the furthest, beyond its noise, from those before."""
    chosen, closest = [int(noise.argmin())], np.full(len(direction), -1, np.float32)
    while len(chosen) < UNLIKE_STARTS:
        closest = np.maximum(closest, direction @ direction[chosen[-1]])
        distance = np.sqrt(np.maximum(2 - 2 * closest, 0)) - 3 * noise
        if distance.max() < FINEST:
            break
        chosen.append(int(distance.argmax()))
    return chosen


def corners(phases: Phases, atom_rule: np.ndarray) -> np.ndarray:
    """The indices of the phases that enclose the others best, as few as the noise allows.

    Successive projection (Araujo et al., Chemom. Intell. Lab. Syst. 57, 65, 2001), after which
    each corner is chosen again given the others. `direction @ atom_rule` is an amount of Cu: per
    atom, mixtures lie on straight lines between their parts.
    """
    atoms = phases.direction @ atom_rule
    atom_rule, atoms = atom_rule / np.median(atoms), np.maximum(atoms / np.median(atoms), 0.05)
    points, margin = phases.direction / atoms[:, None], 3 * phases.noise / atoms

    def beyond(others: list[int]) -> np.ndarray:
        """Each point's distance from the others' span, less what noise can add to it."""
        basis = np.linalg.qr(points[others].T)[0]
        away = points - points @ basis @ basis.T
        distance = np.sqrt(squared_norms(away))[:, None] + 1e-12
        # Noise in the amount of Cu moves a point too, the more so the further out it is.
        return distance[:, 0] - margin * np.sqrt(
            squared_norms(away / distance - distance * atom_rule)
        )

    chosen = [int(margin.argmin())]
    while len(chosen) < points.shape[1]:
        distance = beyond(chosen)
        if distance.max() < FINEST / 2 + margin[chosen].mean():
            break
        chosen.append(int(distance.argmax()))
        for index in [*range(len(chosen))] * 2:
            chosen[index] = int(beyond(chosen[:index] + chosen[index + 1 :]).argmax())
    return np.array(chosen)
