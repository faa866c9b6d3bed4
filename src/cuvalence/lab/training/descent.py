"""Gradient descent on a `Network`, with Adam."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from cuvalence.models.network import Network

BATCH = 512
PEAK_RATE = 3e-3
MOMENTUM, SMOOTHING = 0.9, 0.99
VARIANCE_FLOOR = 0.2  # fainter directions are mostly noise, and are not raised further
ROWS_AT_ONCE = 40_000

# From the outputs for some rows, and those rows' indices, to the loss's gradient by output.
LossGradient = Callable[[np.ndarray, np.ndarray], np.ndarray]


def learn(
    inputs: np.ndarray,
    layers: Sequence[int],
    loss: LossGradient,
    epochs: int,
    decay: float,
    rng: np.random.Generator,
) -> Network:
    """A network for `inputs`, which are overwritten. `layers` ends with the number of outputs.

    Neighbouring energies move together, which hides faint fine structure from gradient descent.
    So it learns on decorrelated inputs, and the first layer then takes over that transform.
    """
    sample = inputs[:: max(1, len(inputs) // ROWS_AT_ONCE)].astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    whitening = (axes / np.sqrt(variances + VARIANCE_FLOOR) @ axes.T).astype(np.float32)
    centre = sample.mean(axis=0)
    for start in range(0, len(inputs), ROWS_AT_ONCE):
        rows = inputs[start : start + ROWS_AT_ONCE]
        rows[:] = (rows - centre) @ whitening
    network = random_network([inputs.shape[1], *layers], rng)
    descend(network, inputs, loss, epochs, decay, rng)
    network.weights[0] = whitening @ network.weights[0]
    network.biases[0] -= centre @ network.weights[0]
    return network


def random_network(sizes: Sequence[int], rng: np.random.Generator) -> Network:
    weights = [
        rng.standard_normal(shape, np.float32) * (1.5 / shape[0]) ** 0.5
        for shape in pairwise(sizes)
    ]
    return Network(weights, [np.zeros(size, np.float32) for size in sizes[1:]])


def gradients(
    network: Network, layers: list[np.ndarray], by_output: np.ndarray
) -> list[np.ndarray]:
    """Back-propagate; the result is ordered as the weights, then the biases."""
    by_weight, by_bias, upstream = [], [], by_output
    for depth in reversed(range(len(network.weights))):
        by_weight.append(layers[depth].T @ upstream)
        by_bias.append(upstream.sum(axis=0))
        if depth:
            upstream = upstream @ network.weights[depth].T
            upstream *= layers[depth] > 0
    return by_weight[::-1] + by_bias[::-1]


def descend(
    network: Network,
    inputs: np.ndarray,
    loss: LossGradient,
    epochs: int,
    decay: float,
    rng: np.random.Generator,
) -> None:
    """Train in place, with a rate that warms up and then falls to zero."""
    parameters = network.weights + network.biases
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    order = np.concatenate([rng.permutation(len(inputs)) for _ in range(epochs)])
    batches = np.array_split(order, -(-len(order) // BATCH))
    for step, rows in enumerate(batches, 1):
        progress = step / len(batches)
        rate = PEAK_RATE * min(progress / 0.05, 1 - progress)
        layers = network.activations(inputs[rows].astype(np.float32))
        slopes = gradients(network, layers, (loss(layers[-1], rows) / len(rows)).astype(np.float32))
        unbias = (1 - SMOOTHING**step) ** 0.5 / (1 - MOMENTUM**step)
        for parameter, slope, mean, square in zip(parameters, slopes, means, squares, strict=True):
            slope += 1e-12  # keeps a dead unit's moments clear of slow subnormal numbers
            mean += (1 - MOMENTUM) * (slope - mean)
            square += (1 - SMOOTHING) * (slope * slope - square)
            parameter *= 1 - rate * decay
            parameter -= rate * unbias * mean / (np.sqrt(square) + 1e-8)
