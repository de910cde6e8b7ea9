"""The papers' losses. Each maps (logits, class positions) to a mean over the rows."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class WeightedCrossEntropy(nn.Module):
    """HiSeq-TCN's Eq. 12. It divides by the number of rows, where torch's mean divides by the sum of the weights."""

    weights: Tensor

    def __init__(self, weights: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("weights", torch.tensor(weights, dtype=torch.float32))

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        return F.cross_entropy(logits, target, self.weights, reduction="sum") / len(target)


class FocalLoss(nn.Module):
    """FCTCNN's Eq. 2: -α_t (1 - p_t)^γ log p_t, with one α for each class: [1 - α, α] for two."""

    alphas: Tensor

    def __init__(self, alphas: Sequence[float], gamma: float) -> None:
        super().__init__()
        self.register_buffer("alphas", torch.tensor(alphas, dtype=torch.float32))
        self.gamma = gamma

    def forward(self, logits: Tensor, target: Tensor) -> Tensor:
        log_p = F.log_softmax(logits, dim=1)
        miss = (-torch.expm1(log_p)).clamp(min=1e-12)  # for γ < 1 the power's slope is infinite at 0
        return F.nll_loss(miss**self.gamma * log_p, target, self.alphas, reduction="sum") / len(target)
