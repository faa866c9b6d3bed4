"""What the networks see: the edge's shape, how well it was measured, and what the user said."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cuvalence.core.elements import GROUPS, group_flags
from cuvalence.models.protocol import Request
from cuvalence.physics.overlaps import OVERLAPS
from cuvalence.prepare.axis import Grid
from cuvalence.prepare.channels import Layout
from cuvalence.prepare.edge import Edge, without_line

GRID = Grid(924.0, 966.0, 0.3, shortest_reach=939.0)
L3_BINS = 54  # up to 940 eV
# eV. Beyond L3 the features are wider than the bins, and a few wide ones tie L3 to the rest.
WIDE_EDGES = np.r_[923.85:939:4.05, 940.05:966.2:0.6]
PRE_EDGE_EDGES = np.arange(909.0, 925.0, 3.0)
LARGEST = 8.0  # times the structure of L3
HINTS, ARE_LISTED = (
    2 + len(GROUPS) + len(OVERLAPS),
    1,
)  # how many; which says that elements are given


@dataclass(frozen=True)
class _Matrices:
    shape: np.ndarray  # from the covered bins
    pre_edge: np.ndarray  # from the pre-edge bins, as are the next
    slow_noise: np.ndarray  # curvatures over a few eV, which smoothing cannot hide
    coverage: np.ndarray


def spectrum_features(edge: Edge) -> np.ndarray:
    """Free of scale. L3 comes first, less its own straight line, so it looks alike in any range."""
    matrices = _matrices(edge.layout)
    shape = edge.values[:, edge.layout.covered] @ matrices.shape
    l3_power = _mean_square(shape[:, :L3_BINS])
    scale = 1 / np.sqrt(np.maximum(l3_power, 0.03 * _mean_square(shape)) + 1e-36)
    noises = np.column_stack(
        [edge.noise, np.sqrt(_mean_square(edge.pre_edge @ matrices.slow_noise))]
    )
    parts = (
        shape,
        edge.pre_edge @ matrices.pre_edge,
        noises,
        np.broadcast_to(matrices.coverage, (len(shape), len(matrices.coverage))),
    )
    features = np.concatenate(parts, axis=1, dtype=np.float32)
    sized = features.shape[1] - len(matrices.coverage)
    features[:, :sized] *= scale[:, None]
    features[:, sized - 2 : sized] = np.log(features[:, sized - 2 : sized].clip(0.02, 3)) / 2 + 1
    return np.clip(features, -LARGEST, LARGEST, out=features)


def element_flags(symbols: frozenset[str] | list[str]) -> np.ndarray:
    """Which chemical groups, and which elements of OVERLAPS, are among them."""
    return np.append(group_flags(symbols), [symbol in symbols for symbol in OVERLAPS])


def hint_features(request: Request) -> np.ndarray:
    stated = [request.calibrated, request.elements is not None]
    return np.append(stated, element_flags(request.elements or [])).astype(np.float32)


def _mean_square(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows) / np.float32(rows.shape[1])


@lru_cache(maxsize=4)
def _matrices(layout: Layout) -> _Matrices:
    covered = layout.covered
    energy = GRID.centres[covered]
    identity, in_l3 = (
        np.eye(len(energy), dtype=np.float32),
        min(L3_BINS, covered.stop) - covered.start,
    )
    l3 = np.zeros((len(energy), L3_BINS), np.float32)
    l3[:, covered.start : covered.start + in_l3], l3_rise = without_line(
        energy[:in_l3], identity[:, :in_l3]
    )
    structure, rise = without_line(energy, identity)
    height = identity[:, :in_l3].mean(axis=1)
    wide = structure @ _averages(energy, WIDE_EDGES)
    shape = np.column_stack([l3, wide, l3_rise / 4, rise / 4, height / 2])

    below = layout.pre_edge_centres
    curvatures = np.diff(
        _averages(below, below[-1] + 0.5 - 2 * np.arange(len(below) // 2 + 1)[::-1]), n=2
    )
    slow_noise = curvatures / 3**0.5 if curvatures.shape[1] > 1 else np.zeros((len(below), 1))
    channels = layout.axis.energy
    coverage = [
        covered.start / 10,
        (len(GRID.centres) - covered.stop) / 50,
        np.log1p(below[-1] - below[0]) / 2,
        max(layout.axis.step, GRID.step),
        max(np.diff(channels[layout.fitted_channels]).max(), GRID.step) ** 0.5,
    ]
    matrices = shape, _averages(below, PRE_EDGE_EDGES), slow_noise, coverage
    return _Matrices(*(np.asarray(matrix, np.float32) for matrix in matrices))


def _averages(energy: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The matrix that averages the bins between each pair of edges; zero where there are none."""
    inside = (energy[:, None] >= edges[:-1]) & (energy[:, None] < edges[1:])
    return (inside / np.maximum(inside.sum(axis=0), 1)).astype(np.float32)
