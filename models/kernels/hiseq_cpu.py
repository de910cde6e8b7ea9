"""HiSeq-TCN on the CPU kernels."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from torch import Tensor, nn

from .tables import Filter, convolve, embed
from .windows import as_index, causal, consecutive

if TYPE_CHECKING:
    from ..hiseq import HiSeqNetwork


class FastHiSeq(nn.Module):
    def __init__(self, plain: "HiSeqNetwork") -> None:
        super().__init__()
        self.plain = plain

    def filters(self) -> dict[nn.Module, Filter]:
        taps = {self.plain.hidden: self.plain.length}
        layers = [layer for layer in self.plain.modules() if isinstance(layer, nn.Conv1d | nn.Linear)]
        return {layer: Filter.of(layer, taps.get(layer, 1)) for layer in layers}  # pyright: ignore

    def forward(self, x: Tensor, filters: dict[nn.Module, Filter] | None = None) -> Tensor:
        """Scoring passes `filters`, to lay the weights out once for all its batches."""
        plain, filters, (rows, length) = self.plain, filters or self.filters(), x.shape
        z = embed(plain.embedding, np.tile(np.arange(length, dtype=np.int32), rows), x.numpy().ravel())
        for block in plain.blocks:
            index = _causal_index(rows, length, block.first.kernel_size[0], block.first.dilation[0])
            h = convolve(z, index, filters[block.first], relu=True, dropout=block.dropout)
            h = convolve(h, index, filters[block.second], relu=True, dropout=block.dropout)
            if block.projection in filters:
                z = convolve(z, _causal_index(rows, length, 1, 1), filters[block.projection])
            z = h + z
        h = convolve(z, as_index(consecutive(rows, length)), filters[plain.hidden], relu=True, dropout=plain.dropout)
        logits = convolve(h, as_index(consecutive(rows, 1)), filters[plain.output])
        return logits[1 : rows + 1, : plain.output.out_features]


@lru_cache(maxsize=32)
def _causal_index(rows: int, length: int, taps: int, dilation: int) -> np.ndarray:
    return as_index(causal(consecutive(rows, length), taps, dilation))
