"""RareNet's network: a learnt embedding of each feature, into a small perceptron."""

import numpy as np
import torch
from torch import Tensor, nn

from ..base import Epoch, Rows
from ..devices import Device, choose_device
from ..layers import Dropout, PiecewiseLinear
from ..neural import seeded
from ..preprocessing import Encoder
from ..training import Schedule, epochs_for, train
from .perceptron import Perceptron

_DIMENSION = 4
_HIDDEN = (160, 96)
_BATCH = 256
_SWAPPED_ROWS = _SWAPPED_VALUES = 0.15


class Swap(Dropout):
    """Gives a few training rows some of another row's values, so that no class hangs on a single feature."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.active:
            return x
        chosen, rest = x.tensor_split([int(_SWAPPED_ROWS * len(x))])  # a batch is in random order
        swapped = torch.rand(chosen.shape, device=x.device, generator=self.generator) < self.rate
        return torch.cat([torch.where(swapped, rest[: len(chosen)], chosen), rest])


class Network(nn.Module):
    def __init__(self, encoder: Encoder, classes: int) -> None:
        super().__init__()
        self.swap = Swap(_SWAPPED_VALUES)
        self.embed = PiecewiseLinear(encoder.sizes, encoder.is_code, _DIMENSION)
        self.first = nn.Linear(encoder.width * _DIMENSION, _HIDDEN[0])
        self.second = nn.Linear(*_HIDDEN)
        self.output = nn.Linear(_HIDDEN[1], classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.second(self.first(self.embed(self.swap(x)).flatten(1)).relu()).relu())

    def as_arrays(self) -> Perceptron:
        layers = [tensor for layer in (self.first, self.second, self.output) for tensor in (layer.weight.T, layer.bias)]
        return Perceptron(*(t.detach().contiguous().numpy() for t in (self.embed.table(), self.embed.first, *layers)))


def train_network(
    encoder: Encoder,
    rows: Rows,
    weights: np.ndarray,
    validation: Rows | None,
    *,
    epochs: int | None,
    seed: int,
    device: Device,
) -> tuple[Perceptron, list[Epoch]]:
    one_hot = np.eye(int(rows.y.max()) + 1, dtype=np.float32)
    # A heavy row comes several times with a light weight, which keeps the gradient steady. At most, the rows double.
    copies = np.ceil(weights).astype(int)
    targets = one_hot[rows.y] * (weights / copies).astype(np.float32)[:, None]
    repeated = Rows(np.repeat(rows.x, copies, axis=0), np.repeat(targets, copies, axis=0))
    epochs = epochs or epochs_for(len(repeated.y), _BATCH, epochs=10, steps=2000, most=30)
    network = seeded(lambda: Network(encoder, len(one_hot)), seed)
    history = train(
        network,
        nn.CrossEntropyLoss(),
        Schedule(epochs, _BATCH, rate=6e-3, weight_decay=0.1),
        repeated,
        validation and Rows(validation.x, one_hot[validation.y]),
        seed=seed,
        device=choose_device(device),
    )
    return network.as_arrays(), history
