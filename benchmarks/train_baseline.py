"""The training benchmark's baseline: both papers' networks as ordinary eager PyTorch, with PyTorch's defaults."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        self.chomp = 2 * dilation
        self.first = nn.Conv1d(inputs, outputs, 3, dilation=dilation, padding=self.chomp)
        self.second = nn.Conv1d(outputs, outputs, 3, dilation=dilation, padding=self.chomp)
        self.projection = nn.Conv1d(inputs, outputs, 1)
        self.dropout = nn.Dropout(0.2)

    def forward(self, x: Tensor) -> Tensor:
        h = self.dropout(F.relu(self.first(x)[:, :, : -self.chomp]))
        h = self.dropout(F.relu(self.second(h)[:, :, : -self.chomp]))
        return h + self.projection(x)


def hiseq(length: int, classes: int) -> nn.Module:
    blocks = Block(1, 16, 1), Block(16, 32, 2), Block(32, 16, 4)
    head = nn.Flatten(), nn.Linear(16 * length, 128), nn.ReLU(), nn.Dropout(0.2), nn.Linear(128, classes)
    return nn.Sequential(*blocks, *head)


class Node(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.first_norm = nn.Conv1d(1, 64, 5), nn.LayerNorm(64)
        self.second, self.second_norm = nn.Conv1d(64, 128, 5), nn.LayerNorm(128)
        self.output = nn.Linear(128, 2)

    def forward(self, x: Tensor) -> Tensor:
        h = self.first_norm(F.relu(self.first(F.pad(x, (4, 0)))).mT).mT
        return self.output(self.second_norm(F.relu(self.second(F.pad(h, (4, 0)))).mT).mean(dim=1))


def focal_loss(logits: Tensor, target: Tensor) -> Tensor:
    surprise = F.cross_entropy(logits, target, reduction="none")
    return (0.5 * (1 - torch.exp(-surprise)) ** 2 * surprise).mean()


def stepper(
    network: nn.Module, loss: Callable[[Tensor, Tensor], Tensor], x: Tensor, y: Tensor, batch_size: int, rate: float
) -> Callable[[int], None]:
    """A function that makes a given number of training steps, on data that is already on the device."""
    network.to(x.device).train()
    optimiser = torch.optim.Adam(network.parameters(), lr=rate)
    batches = torch.randperm(len(x), device=x.device).split(batch_size)[: max(1, len(x) // batch_size)]

    def steps(count: int) -> None:
        for step in range(count):
            batch = batches[step % len(batches)]
            optimiser.zero_grad()
            loss(network(x[batch].unsqueeze(1)), y[batch]).backward()
            optimiser.step()
        if x.is_cuda:
            torch.cuda.synchronize()

    return steps


@torch.inference_mode()
def score(network: nn.Module, x: Tensor, batch_size: int) -> Tensor:
    network.eval()
    return torch.cat([network(batch) for batch in x.unsqueeze(1).split(batch_size)]).softmax(dim=1)
