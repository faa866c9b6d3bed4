"""A fully connected network with rectified hidden layers."""

from dataclasses import dataclass

import numpy as np

from cuvalence.storage import Arrays


@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def activations(self, inputs: np.ndarray) -> list[np.ndarray]:
        """The input, every hidden layer and the output."""
        layers = [inputs]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            layer = layers[-1] @ weight
            layer += bias
            if len(layers) < len(self.weights):
                np.maximum(layer, 0, out=layer)
            layers.append(layer)
        return layers

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.activations(inputs)[-1]

    def to_arrays(self) -> Arrays:
        return {f"weight_{i}": weight for i, weight in enumerate(self.weights)} | {
            f"bias_{i}": bias for i, bias in enumerate(self.biases)
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Network":
        depth = range(max(1, len(arrays) // 2))
        return cls([arrays[f"weight_{i}"] for i in depth], [arrays[f"bias_{i}"] for i in depth])


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def softplus(values: np.ndarray) -> np.ndarray:
    """log(1 + exp(x)), in a form that cannot overflow."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))
