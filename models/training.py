"""The one training loop."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from .base import Epoch, Rows
from .layers import Dropout

_VALIDATION_ROWS = 1024  # at a time


@dataclass(frozen=True)
class Schedule:
    """Adam's settings; with a weight decay, AdamW's."""

    epochs: int
    batch_size: int
    rate: float
    shape: Literal["one-cycle", "constant", "halved"] = "one-cycle"
    weight_decay: float = 0.0

    def rates(self, epoch: int, steps: int) -> np.ndarray:
        """The learning rate at each step of an epoch, counted from 0."""
        if self.shape == "one-cycle":
            done = (epoch + (np.arange(steps) + 0.5) / steps) / self.epochs
            return self.rate * np.interp(done, [0, 0.15, 1], [0.04, 1, 0])
        return np.full(steps, self.rate / 2 if self.shape == "halved" and epoch >= 50 else self.rate)


def epochs_for(rows: int, batch_size: int, *, epochs: int, steps: int, most: int = 100) -> int:
    """`epochs`, or on small data as many more (up to `most`) as it takes to make `steps` updates."""
    return max(epochs, min(most, math.ceil(steps / math.ceil(rows / batch_size))))


def train(
    network: nn.Module,
    loss: nn.Module,
    schedule: Schedule,
    rows: Rows,
    validation: Rows | None,
    *,
    seed: int,
    device: torch.device,
    part: str = "",
) -> list[Epoch]:
    """Trains the network in place and leaves it on the CPU, in evaluation mode. Touches no global random state."""
    network.to(device)
    loss.to(device)
    generator = torch.Generator(device).manual_seed(seed)
    for module in network.modules():
        if isinstance(module, Dropout):
            module.generator = generator
    x, y = (torch.as_tensor(array, device=device) for array in rows)
    parameters: list[Tensor] = [parameter for parameter in network.parameters() if parameter.requires_grad]
    means, squares = ([torch.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    counts = [torch.zeros((), device=device) for _ in parameters]
    history: list[Epoch] = []
    for epoch in range(schedule.epochs):
        network.train()
        total = torch.zeros((), device=device)
        batches = torch.randperm(len(x), device=device, generator=generator).split(schedule.batch_size)
        for batch, rate in zip(batches, schedule.rates(epoch, len(batches)).tolist(), strict=True):
            value = loss(network(x[batch]), y[batch])
            gradients = list(torch.autograd.grad(value, parameters))
            with torch.no_grad():
                adamw(
                    parameters,
                    [g.contiguous() for g in gradients],
                    means,
                    squares,
                    [],
                    counts,
                    fused=True,
                    amsgrad=False,
                    beta1=0.9,
                    beta2=0.999,
                    lr=rate,
                    weight_decay=schedule.weight_decay,
                    eps=1e-8,
                    maximize=False,
                )
                total += value * len(batch)
        network.eval()
        validation_loss = None if validation is None else _mean_loss(network, loss, validation, device)
        history.append(
            Epoch(part=part, epoch=epoch + 1, train_loss=total.item() / len(x), validation_loss=validation_loss)
        )
    for module in network.modules():
        if isinstance(module, Dropout):
            module.generator = None
    network.cpu()
    return history


@torch.no_grad()
def _mean_loss(network: nn.Module, loss: nn.Module, rows: Rows, device: torch.device) -> float:
    x, y = (torch.as_tensor(array, device=device).split(_VALIDATION_ROWS) for array in rows)
    return float(sum(loss(network(part), target) * len(target) for part, target in zip(x, y, strict=True))) / len(
        rows.y
    )
