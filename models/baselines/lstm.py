"""Recurrent networks that read a row's features as a sequence."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from torch import Tensor, nn

from ..base import require
from ..devices import Device
from ..layers import PiecewiseLinear
from ..neural import NeuralEstimator
from ..preprocessing import Encoder
from ..training import Schedule, epochs_for

_BATCH = 256
_EMBEDDING = 8


class RecurrentNetwork(nn.Module):
    def __init__(self, encoder: Encoder, cell: Callable[..., nn.RNNBase], hidden: int, classes: int) -> None:
        super().__init__()
        self.embed = PiecewiseLinear(encoder.sizes, encoder.is_code, _EMBEDDING)
        self.recur = cell(_EMBEDDING, hidden, batch_first=True)
        # The head reads every step: from the last alone, early features fade before training is over.
        self.head = nn.Linear(encoder.width * hidden * (1 + self.recur.bidirectional), classes)

    def forward(self, x: Tensor) -> Tensor:
        states, _ = self.recur(self.embed(x))  # (rows, features, hidden)
        return self.head(states.flatten(1))


class LSTM(NeuralEstimator):
    _cell: ClassVar[Callable[..., nn.RNNBase]] = nn.LSTM
    _kind = "an LSTM"
    _seconds_a_step = 1.2e-6

    def __init__(
        self, hidden: int = 32, epochs: int | None = None, device: Device = "auto", random_state: int | None = None
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    @property
    def description(self) -> str:
        return f"{self._kind} of {self.hidden} units over the embedded features"

    def check_params(self) -> None:
        super().check_params()
        require(self.hidden >= 1, "hidden", self.hidden, "at least 1")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return self._seconds_a_step * rows * features * self._schedule(rows).epochs

    def _encoder(self) -> Encoder:
        return Encoder(scaling="bins")

    def _network(self) -> nn.Module:
        return RecurrentNetwork(self.encoder_, type(self)._cell, self.hidden, len(self.classes_))

    def _schedule(self, rows: int) -> Schedule:
        epochs = self.epochs or epochs_for(rows, _BATCH, epochs=6, steps=1000, most=20)
        return Schedule(epochs, _BATCH, rate=1e-2, weight_decay=0.01)


class BiLSTM(LSTM):
    _cell = partial(nn.LSTM, bidirectional=True)
    _kind = "our reading of a BiLSTM: two directions"
    _seconds_a_step = 2e-6


class RNN(LSTM):
    _cell = nn.RNN
    _kind = "our reading of an RNN: a tanh cell"
