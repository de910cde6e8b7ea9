"""HiSeq-TCN on the CPU kernels."""

from typing import TYPE_CHECKING

import numpy as np
from torch import Tensor, nn

from .tables import Inputs, add_rows, classify, convolve
from .windows import Taps, as_index, origins, unshared_index

if TYPE_CHECKING:
    from ..hiseq import HiSeqNetwork, ResidualBlock

_RUN = 16_384  # a window is cheap here, so repeats are sought only as far as the hash table stays in cache


class FastHiSeq(nn.Module):
    def __init__(self, plain: "HiSeqNetwork") -> None:
        super().__init__()
        self.plain = plain

    def forward(self, x: Tensor) -> Tensor:
        plain = self.plain
        shared = not plain.blocks[0].dropout.active  # under dropout each position has a mask of its own
        inputs = Inputs.shared(x, plain.embedding is not None, _RUN) if shared else Inputs.unshared(x)
        z, places = inputs.table(plain.embedding), inputs.places
        for block in plain.blocks:
            z, places = _block(block, z, places, shared)
        h = convolve(z, as_index(places.T), plain.hidden, relu=True, dropout=plain.dropout)
        return classify(h, len(x), plain.output)


def _block(block: "ResidualBlock", z: Tensor, places: np.ndarray, shared: bool) -> tuple[Tensor, np.ndarray]:
    kernel = block.first.kernel_size[0], block.first.dilation[0]
    if shared:
        first, places = Taps.causal(places, *kernel).shared(_RUN)
        second, places = Taps.causal(places, *kernel).shared(_RUN)
    else:
        first = second = unshared_index(*places.shape, *kernel)
    h = convolve(z, first, block.first, relu=True, dropout=block.dropout)
    h = convolve(h, second, block.second, relu=True, dropout=block.dropout)
    if isinstance(block.projection, nn.Conv1d):
        z = convolve(z, np.arange(len(z), dtype=np.int32)[:, None], block.projection)
    elif z.shape[1] < h.shape[1]:  # one raw channel, not yet a whole vector
        z = nn.functional.pad(z, (0, h.shape[1] - z.shape[1]))
    return add_rows(h, z, origins(first, second)) if shared else h + z, places
