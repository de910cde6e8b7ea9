"""Layers that several networks use."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Like nn.Dropout, but drawing from its own fit's generator, so that fits can share a process."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.generator: torch.Generator | None = None  # set by the training loop

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        kept = torch.rand(x.shape, device=x.device, generator=self.generator) >= self.rate
        return x * kept / (1 - self.rate)


class PiecewiseLinear(nn.Module):
    """Embeds each output of `Encoder(scaling="bins")` as a vector: (rows, features) to (rows, features, dimension).

    A number moves along a learnt broken line with a corner at each knot (Gorishniy et al. 2022, "On Embeddings for
    Numerical Features in Tabular Deep Learning"). A text code has a vector of its own.
    """

    corners: Tensor
    first: Tensor
    last: Tensor

    def __init__(self, sizes: Sequence[int], is_code: Sequence[bool], dimension: int) -> None:
        super().__init__()
        self.dimension = dimension
        longest = max(sizes)
        # A number's corner is the sum of all steps up to it, so neighbouring knots learn from each other's rows.
        corners = torch.stack([torch.eye(longest) if code else torch.ones(longest, longest).tril() for code in is_code])
        spread = torch.tensor([1.0 if code else size**-0.5 for size, code in zip(sizes, is_code, strict=True)])
        self.steps = nn.Parameter(torch.randn(len(sizes), longest, dimension) * spread[:, None, None] * 0.3)
        self.register_buffer("corners", corners, persistent=False)
        self.register_buffer("first", torch.arange(len(sizes)) * longest, persistent=False)
        self.register_buffer("last", self.first + torch.tensor(sizes) - 1, persistent=False)

    def table(self) -> Tensor:
        """Every corner's vector; feature f's start at row `first[f]`."""
        return (self.corners @ self.steps).flatten(0, 1)

    def forward(self, x: Tensor) -> Tensor:
        table = self.table()
        below = x.long() + self.first
        above = torch.minimum(below + 1, self.last)
        return torch.lerp(torch.embedding(table, below), torch.embedding(table, above), x.frac().unsqueeze(2))


class CausalConv1d(nn.Conv1d):
    """A convolution whose output at each position sees only that position and earlier ones."""

    def forward(self, input: Tensor) -> Tensor:  # noqa: A002
        return super().forward(nn.functional.pad(input, ((self.kernel_size[0] - 1) * self.dilation[0], 0)))


def as_sequence(x: Tensor, embedding: PiecewiseLinear | None) -> Tensor:
    """A row's features as a sequence: (rows, channels, features), with one channel unless they are embedded."""
    return x.unsqueeze(1) if embedding is None else embedding(x).transpose(1, 2)
