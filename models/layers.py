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

    @property
    def active(self) -> bool:
        return self.training and self.rate > 0

    def forward(self, x: Tensor) -> Tensor:
        if not self.active:
            return x
        kept = torch.rand(x.shape, device=x.device, generator=self.generator) >= self.rate
        return x * kept / (1 - self.rate)


class PiecewiseLinear(nn.Module):
    """Embeds each output of `Encoder(scaling="bins")` as a vector: (rows, features) to (rows, features, dimension).

    A number moves along a learnt broken line with a corner at each knot (Gorishniy et al. 2022, "On Embeddings for
    Numerical Features in Tabular Deep Learning"). A text code has a vector of its own.
    """

    sums: Tensor
    first: Tensor
    last: Tensor

    def __init__(self, sizes: Sequence[int], is_code: Sequence[bool], dimension: int) -> None:
        super().__init__()
        self.dimension = dimension
        size, code = torch.tensor(sizes), torch.tensor(is_code)
        knots, codes = size[~code], size[code]
        longest = max(knots.tolist(), default=1)
        # A number's corner is the sum of all steps up to it, so neighbouring knots learn from each other's rows.
        self.steps = nn.Parameter(0.3 * torch.randn(len(knots), longest, dimension) * knots.rsqrt()[:, None, None])
        self.codes = nn.Parameter(0.3 * torch.randn(int(codes.sum()), dimension))
        first = torch.empty_like(size)
        first[~code], first[code] = torch.arange(len(knots)) * longest, len(knots) * longest + codes.cumsum(0) - codes
        self.register_buffer("sums", torch.ones(longest, longest).tril(), persistent=False)
        self.register_buffer("first", first, persistent=False)
        self.register_buffer("last", first + size - 1, persistent=False)

    def table(self) -> Tensor:
        """Every corner's vector; feature f's run from row `first[f]` to row `last[f]`."""
        corners = torch.bmm(self.sums.expand(len(self.steps), -1, -1), self.steps)
        return torch.cat([corners.flatten(0, 1), self.codes])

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
