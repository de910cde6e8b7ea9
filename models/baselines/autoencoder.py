"""A stacked autoencoder: it first learns to rebuild the rows, then to name their class from its code."""

from collections.abc import Sequence

from torch import nn

from ..base import Rows
from ..devices import Device, choose_device
from ..neural import seeded
from ..training import train
from .dnn import DNN, perceptron


class Autoencoder(DNN):
    """`hidden` are the encoder's widths, the last being the code's. `epochs` counts for each of the two phases."""

    def __init__(
        self,
        hidden: Sequence[int] = (128, 64, 32),
        epochs: int | None = None,
        device: Device = "auto",
        random_state: int | None = None,
    ) -> None:
        super().__init__(hidden, epochs, device, random_state)

    @property
    def description(self) -> str:
        return f"our reading of an autoencoder: a {'-'.join(map(str, self.hidden))} encoder, then a softmax on its code"

    def cost(self, rows: int, features: int, classes: int) -> float:
        return 1.4 * super().cost(rows, features, classes)

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        seed, device, schedule = self._seed(), choose_device(self.device), self._schedule(len(rows.y))
        self.network_ = network = seeded(self._network, seed)
        decoder = seeded(lambda: perceptron([*reversed(self.hidden), self.encoder_.width]), seed + 1)
        copies, held_out = Rows(rows.x, rows.x), validation and Rows(validation.x, validation.x)
        rebuilding = nn.Sequential(network[:-1], decoder)
        self.history_ = [
            *train(rebuilding, nn.MSELoss(), schedule, copies, held_out, seed=seed, device=device, part="rebuilding"),
            *train(network, nn.CrossEntropyLoss(), schedule, rows, validation, seed=seed, device=device, part="naming"),
        ]
