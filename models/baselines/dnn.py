"""A plain multi-layer perceptron."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn

from ..base import require
from ..devices import Device
from ..neural import NeuralEstimator
from ..preprocessing import Encoder
from ..training import Schedule, epochs_for

_BATCH = 256


def perceptron(widths: Sequence[int]) -> nn.Sequential:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class DNN(NeuralEstimator):
    def __init__(
        self,
        hidden: Sequence[int] = (256, 128, 64),
        epochs: int | None = None,
        device: Device = "auto",
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    @property
    def description(self) -> str:
        return f"a {'-'.join(map(str, self.hidden))} perceptron on rank-scaled and one-hot features"

    def check_params(self) -> None:
        super().check_params()
        require(len(self.hidden) > 0 and min(self.hidden) >= 1, "hidden", self.hidden, "a list of widths from 1 up")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return 9e-6 * rows * self._schedule(rows).epochs

    def _encoder(self) -> Encoder:
        return Encoder(scaling="rank", text="one-hot")

    def _network(self) -> nn.Sequential:
        return perceptron([self.encoder_.width, *self.hidden, len(self.classes_)])

    def _schedule(self, rows: int) -> Schedule:
        epochs = self.epochs or epochs_for(rows, _BATCH, epochs=15, steps=1500, most=30)
        return Schedule(epochs, _BATCH, rate=3e-3, weight_decay=0.01)
