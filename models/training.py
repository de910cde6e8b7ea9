"""The one training loop."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from .base import Epoch, Rows
from .devices import Replayed, replays_graphs, working_on
from .layers import Dropout

_GROUP = 4  # steps in one CUDA graph
_VALIDATION_ROWS = {"cpu": 256, "cuda": 4096}  # at a time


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
    history: list[Epoch] = []
    with working_on(device), torch.enable_grad(), ExitStack() as stack:
        network.to(device)
        loss.to(device)
        generator = torch.Generator(device).manual_seed(seed)
        stack.enter_context(_dropping_with(generator, network))
        x, y = _tensors(rows, device)
        held_out = validation and _tensors(validation, device)
        adam, total = _Adam(network, schedule.weight_decay), torch.zeros((), device=device, dtype=torch.float64)

        def steps(batches: Tensor, rates: Tensor) -> None:
            for batch, rate in zip(batches, rates, strict=True):
                value = loss(network(x.index_select(0, batch)), y.index_select(0, batch))
                adam.step(value, rate)
                total.add_(value.detach(), alpha=len(batch))

        run = stack.enter_context(closing(Replayed(steps, generator))) if replays_graphs(device) else steps
        for epoch in range(schedule.epochs):
            network.train()
            total.zero_()
            order = torch.randperm(len(x), device=device, generator=generator)
            rates = torch.tensor(schedule.rates(epoch, math.ceil(len(x) / schedule.batch_size)), device=device).float()
            for group in _groups(order, rates, schedule.batch_size):
                run(*group)
            network.eval()
            train_loss = total.item() / len(x)
            if not math.isfinite(train_loss):
                raise FloatingPointError(f"training diverged: the loss is {train_loss} in epoch {epoch + 1}.")
            validation_loss = _mean_loss(network, loss, *held_out) if held_out else None
            history.append(Epoch(part=part, epoch=epoch + 1, train_loss=train_loss, validation_loss=validation_loss))
        network.cpu()
    return history


class _Adam:
    """torch's fused AdamW without the Optimizer class, whose first use imports the compiler and takes seconds."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self.parameters: list[Tensor] = [parameter for parameter in network.parameters() if parameter.requires_grad]
        self.weight_decay = weight_decay
        self.means, self.squares = ([torch.zeros_like(tensor) for tensor in self.parameters] for _ in range(2))
        self.counts = [tensor.new_zeros(()) for tensor in self.parameters]

    def step(self, loss: Tensor, rate: Tensor) -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self.parameters)]
        with torch.no_grad():
            adamw(
                self.parameters,
                gradients,
                self.means,
                self.squares,
                [],
                self.counts,
                fused=True,
                lr=rate,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                weight_decay=self.weight_decay,
                amsgrad=False,
                maximize=False,
            )


def _groups(order: Tensor, rates: Tensor, batch_size: int) -> Iterator[tuple[Tensor, Tensor]]:
    """An epoch as (batches, their rates), in at most three shapes: whole groups, single batches, a last short one."""
    whole, step = len(order) // batch_size, 0
    while step < len(rates):
        size = _GROUP if step + _GROUP <= whole else 1
        yield order[step * batch_size : (step + size) * batch_size].view(size, -1), rates[step : step + size]
        step += size


@contextmanager
def _dropping_with(generator: torch.Generator, network: nn.Module) -> Iterator[None]:
    dropouts = [module for module in network.modules() if isinstance(module, Dropout)]
    for dropout in dropouts:
        dropout.generator = generator
    yield
    for dropout in dropouts:
        dropout.generator = None


def _tensors(rows: Rows, device: torch.device) -> tuple[Tensor, Tensor]:
    return torch.as_tensor(rows.x, device=device), torch.as_tensor(rows.y, device=device)


@torch.no_grad()
def _mean_loss(network: nn.Module, loss: nn.Module, x: Tensor, y: Tensor) -> float:
    size = _VALIDATION_ROWS[x.device.type]
    pairs = zip(x.split(size), y.split(size), strict=True)
    return float(sum(loss(network(part), target) * len(target) for part, target in pairs)) / len(y)
