"""An FCTCNN node on the CPU kernels.

A position sees nine inputs and the pool is a mean, so equal windows give equal activations. Flow records are full of
zeros and repeats: each distinct window of a batch is computed once.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from torch import Tensor, nn

from .tables import Filter, average, convolve, embed, normalise
from .windows import as_index, causal, consecutive, distinct

if TYPE_CHECKING:
    from ..fctcnn.node import Node


class Windows(NamedTuple):
    """A batch without its repeats. It holds nothing learnt, so all levels of a chain can share it."""

    features: np.ndarray  # of each distinct input
    values: np.ndarray
    first: np.ndarray  # the index of each convolution
    second: np.ndarray
    places: np.ndarray  # (rows, length): each position's row in the last table


class FastNode(nn.Module):
    def __init__(self, plain: "Node") -> None:
        super().__init__()
        self.plain = plain

    def windows(self, x: Tensor) -> Windows:
        values = x.numpy().ravel()
        features = np.tile(np.arange(x.shape[1], dtype=np.int32), len(x))
        bits = values.view(np.int32)[:, None]
        # Only an embedding tells equal values of different features apart.
        inputs, places = distinct(bits if self.plain.embedding is None else np.column_stack([bits, features]))
        indexes = []
        for layer in self.plain.first, self.plain.second:
            windows = causal(places.reshape(x.shape), layer.kernel_size[0], 1)
            kept, places = distinct(windows)
            indexes.append(as_index(windows.take(kept, axis=0)))
        return Windows(features[inputs], values[inputs], indexes[0], indexes[1], places.reshape(x.shape))

    def forward(self, x: Tensor, windows: Windows | None = None) -> Tensor:
        plain, windows = self.plain, windows or self.windows(x)
        h = embed(plain.embedding, windows.features, windows.values)
        h = normalise(convolve(h, windows.first, Filter.of(plain.first), relu=True), plain.first_norm)
        h = normalise(convolve(h, windows.second, Filter.of(plain.second), relu=True), plain.second_norm)
        logits = convolve(
            average(h, as_index(windows.places)), as_index(consecutive(len(x), 1)), Filter.of(plain.output)
        )
        return logits[1 : len(x) + 1, : plain.output.out_features]
