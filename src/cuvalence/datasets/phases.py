"""The distinct compositions in a data set, and the most extreme of them."""

from dataclasses import dataclass

import numpy as np

from cuvalence.datasets.amounts import Amounts
from cuvalence.datasets.curves import spread_over, squared_norms
from cuvalence.datasets.pooling import Pooled

MOST_PHASES = 16
SAMPLE, NEAREST = 3000, 24  # spectra from everywhere, and about each extreme
FEWEST = 2.5  # spectra in a phase of a large data set; a single one may be a fault
CLEAR = 10.0  # signal over noise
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
    rows = np.flatnonzero(amounts.usable & (length > CLEAR * np.sqrt(pooled.noise)))
    if not rows.size:
        return None
    rows = rows[length[rows] > 0.1 * np.quantile(length[rows][:: 1 + len(rows) // SAMPLE], 0.9)]
    direction, variance = points[rows] / length[rows, None], pooled.noise[rows] / length[rows] ** 2
    starts = _unlike(direction, np.sqrt(variance))
    kept = spread_over(len(rows), SAMPLE)
    if len(rows) > SAMPLE:  # the sample may have missed a rare phase
        closeness = direction[starts] @ direction.T
        kept = np.union1d(kept, np.argpartition(-closeness, NEAREST, axis=1)[:, :NEAREST])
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
    while len(chosen) < MOST_PHASES:
        closest = np.maximum(closest, direction @ direction[chosen[-1]])
        distance = np.sqrt(np.maximum(2 - 2 * closest, 0)) - 3 * noise
        if distance.max() < FINEST:
            break
        chosen.append(int(distance.argmax()))
    return chosen


def corners(phases: Phases, atoms: np.ndarray) -> np.ndarray:
    """The indices of the phases that enclose the others best, as few as the noise allows.

    Successive projection (Araujo et al., Chemom. Intell. Lab. Syst. 57, 65, 2001), after which
    each corner is chosen again given the others. `atoms` is each direction's amount of Cu: per
    atom, mixtures lie on straight lines between their parts.
    """
    scale = np.median(atoms) / atoms
    points, margin = phases.direction * scale[:, None], 3 * phases.noise * scale

    def beyond(others: list[int]) -> np.ndarray:
        basis = np.linalg.qr(points[others].T)[0]
        return np.sqrt(squared_norms(points - points @ basis @ basis.T)) - margin

    chosen = [int(margin.argmin())]
    while len(chosen) < points.shape[1]:
        distance = beyond(chosen)
        if distance.max() < FINEST / 2 + margin[chosen].mean():
            break
        chosen.append(int(distance.argmax()))
        for index in [*range(len(chosen))] * 2:
            chosen[index] = int(beyond(chosen[:index] + chosen[index + 1 :]).argmax())
    return np.array(chosen)
