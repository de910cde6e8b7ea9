"""RareNet's trained network as plain arrays, so that scoring needs no torch."""

from dataclasses import dataclass

import numpy as np

_ROWS = 128  # always as many at a time, since a matrix product's rounding depends on its shape


@dataclass(frozen=True)
class Perceptron:
    """The function of `network.Network`. A weight is (inputs, outputs)."""

    corners: np.ndarray  # (corners, dimension): the embedding at each knot of each feature
    first: np.ndarray  # (features,): where each feature's corners start
    weight_1: np.ndarray
    bias_1: np.ndarray
    weight_2: np.ndarray
    bias_2: np.ndarray
    weight_3: np.ndarray
    bias_3: np.ndarray

    def logits(self, x: np.ndarray) -> np.ndarray:
        # At a feature's last knot the fraction is 0, so the slope into the next feature's corners is never used.
        slopes = np.roll(self.corners, -1, axis=0) - self.corners
        padded = np.zeros((-(-len(x) // _ROWS), _ROWS, x.shape[1]), np.float32)
        padded.reshape(-1, x.shape[1])[: len(x)] = x
        logits = np.empty((len(padded), _ROWS, len(self.bias_3)), np.float32)
        for block, result in zip(padded, logits, strict=True):
            knot = np.floor(block)
            below = knot.astype(np.intp) + self.first
            embedded = slopes.take(below, axis=0).ravel() * np.repeat(block - knot, self.corners.shape[1])
            embedded += self.corners.take(below, axis=0).ravel()
            hidden = np.maximum(embedded.reshape(_ROWS, -1) @ self.weight_1 + self.bias_1, 0)
            hidden = np.maximum(hidden @ self.weight_2 + self.bias_2, 0)
            result[:] = hidden @ self.weight_3 + self.bias_3
        return logits.reshape(-1, len(self.bias_3))[: len(x)]
