"""One level of the chain: the paper's Table 1."""

from torch import Tensor, nn
from torch.nn import functional as F

from ..layers import CausalConv1d, PiecewiseLinear, as_sequence


class Node(nn.Module):
    """Without an embedding it has 42,114 parameters, whatever the input's width."""

    def __init__(self, embedding: PiecewiseLinear | None = None, classes: int = 2) -> None:
        super().__init__()
        self.embedding = embedding
        self.first = CausalConv1d(1 if embedding is None else embedding.dimension, 64, 5)
        self.first_norm = nn.LayerNorm(64)
        self.second = CausalConv1d(64, 128, 5)
        self.second_norm = nn.LayerNorm(128)
        self.output = nn.Linear(128, classes)

    def forward(self, x: Tensor) -> Tensor:
        h = as_sequence(x, self.embedding)  # (rows, channels, length)
        h = self.first_norm(F.relu(self.first(h)).transpose(1, 2)).transpose(1, 2)  # over channels, at each position
        h = self.second_norm(F.relu(self.second(h)).transpose(1, 2))  # (rows, length, 128)
        return self.output(h.mean(dim=1))
