"""An FCTCNN node on the CPU kernels. A position sees only nine inputs, so most of a batch's windows are repeats."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from torch import Tensor, nn

from .tables import Inputs, average, classify, convolve, normalise
from .windows import Taps, as_index

if TYPE_CHECKING:
    from ..fctcnn.node import Node

_RUN = 262_144  # a window costs far more than a cache miss, so repeats are sought across a whole batch


class Windows(NamedTuple):
    """A batch as each layer's index. It holds nothing learnt, so all levels of a chain can use one."""

    inputs: Inputs
    first: np.ndarray
    second: np.ndarray
    pool: np.ndarray


class FastNode(nn.Module):
    def __init__(self, plain: "Node") -> None:
        super().__init__()
        self.plain = plain

    def windows(self, x: Tensor) -> Windows:
        inputs = Inputs.shared(x, self.plain.embedding is not None, _RUN)
        first, places = Taps.causal(inputs.places, self.plain.first.kernel_size[0], 1).shared(_RUN)
        second, places = Taps.causal(places, self.plain.second.kernel_size[0], 1).shared(_RUN)
        return Windows(inputs, first, second, as_index(places.T))

    def forward(self, x: Tensor, windows: Windows | None = None) -> Tensor:
        plain, windows = self.plain, windows or self.windows(x)
        h = windows.inputs.table(plain.embedding)
        h = normalise(convolve(h, windows.first, plain.first, relu=True), plain.first_norm)
        h = normalise(convolve(h, windows.second, plain.second, relu=True), plain.second_norm)
        return classify(average(h, windows.pool), len(x), plain.output)
