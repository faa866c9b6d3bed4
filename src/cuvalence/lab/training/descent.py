"""Gradient descent on a `Network`.

Neighbouring energies move together, which hides faint fine structure from plain Adam. So Adam runs
in the principal axes of each layer's gradients (SOAP: Vyas et al., arXiv:2409.11321).
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from cuvalence.lab.training.draws import Random
from cuvalence.models.network import Network

BATCH = 1024
PEAK_RATE, WARM_UP, DECAY = 6e-3, 0.02, 0.03
MOMENTUM, SMOOTHING = 0.95, 0.99
STEPS_BETWEEN_AXES = 40

# From the outputs for some rows, and those rows' indices, to the loss's gradient by output.
LossGradient = Callable[[np.ndarray, np.ndarray], np.ndarray]


class _Optimiser:
    """For one layer, whose bias is the last row of its matrix."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.mean, self.square = np.zeros((2, *shape), np.float32)
        self.moments = [np.zeros((size, size), np.float32) for size in shape]
        self.axes = [np.eye(size, dtype=np.float32) for size in shape]

    def direction(self, slope: np.ndarray, step: int) -> np.ndarray:
        if step % 2:
            for moment, side in zip(self.moments, (slope, slope.T), strict=True):
                moment += 2 * (1 - SMOOTHING) * (side @ side.T - moment)
        if step in (1, 5, 15) or step % STEPS_BETWEEN_AXES == 0:
            self._turn_axes()
        left, right = self.axes
        turned = left.T @ slope @ right
        turned += 1e-12  # keeps a dead unit's moments clear of slow subnormal numbers
        self.mean += (1 - MOMENTUM) * (turned - self.mean)
        self.square += (1 - SMOOTHING) * (turned * turned - self.square)
        unbias = (1 - SMOOTHING**step) ** 0.5 / (1 - MOMENTUM**step)
        return left @ (unbias * self.mean / (np.sqrt(self.square) + 1e-8)) @ right.T

    def _turn_axes(self) -> None:
        for moment in self.moments:
            moment += 1e-20
        axes = [
            np.linalg.eigh(moment.astype(float))[1].astype(np.float32) for moment in self.moments
        ]
        left, right = (new.T @ old + 1e-9 for new, old in zip(axes, self.axes, strict=True))
        self.mean = left @ self.mean @ right.T
        self.square = left**2 @ self.square @ right.T**2
        self.axes = axes


def learn(
    inputs: np.ndarray, layers: Sequence[int], loss: LossGradient, epochs: int, rng: Random
) -> Network:
    """`layers` ends with the number of outputs. The rate warms up, then falls to zero."""
    matrices = _random_layers([inputs.shape[1], *layers], rng)
    network = Network([matrix[:-1] for matrix in matrices], [matrix[-1] for matrix in matrices])
    optimisers = [_Optimiser(matrix.shape) for matrix in matrices]
    order = np.concatenate([rng.permutation(len(inputs)).astype(np.int32) for _ in range(epochs)])
    batches = np.array_split(order, -(-len(order) // BATCH))
    for step, rows in enumerate(batches, 1):
        progress = step / (len(batches) + 1)
        rate = PEAK_RATE * min(progress / WARM_UP, 1 - progress)
        activations = network.activations(inputs[rows].astype(np.float32))
        by_output = (loss(activations[-1], rows) / len(rows)).astype(np.float32)
        slopes = gradients(network, activations, by_output)
        for matrix, slope, optimiser in zip(matrices, slopes, optimisers, strict=True):
            matrix -= rate * (optimiser.direction(slope, step) + DECAY * matrix)
    return network


def _random_layers(sizes: Sequence[int], rng: Random) -> list[np.ndarray]:
    weights = (rng.standard_normal(s, np.float32) * (1 / s[0]) ** 0.5 for s in pairwise(sizes))
    return [np.pad(weight, ((0, 1), (0, 0))) for weight in weights]


def gradients(
    network: Network, activations: list[np.ndarray], by_output: np.ndarray
) -> list[np.ndarray]:
    """Back-propagate. Each layer's gradient has its bias as the last row."""
    slopes, upstream = [], by_output
    for depth in reversed(range(len(network.weights))):
        slopes.append(np.vstack([activations[depth].T @ upstream, upstream.sum(axis=0)]))
        if depth:
            upstream = upstream @ network.weights[depth].T
            upstream *= activations[depth] > 0
    return slopes[::-1]
