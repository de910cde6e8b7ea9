"""The base of estimators that are one torch network."""

import threading
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import numpy as np
import torch
from torch import nn

from .base import Estimator, Rows, require
from .devices import Device, choose_device
from .losses import WeightedCrossEntropy
from .training import Schedule, train

_WEIGHTS = "weights.safetensors"
_SCORING_ROWS = 256
_BUILDING = threading.Lock()

Network = TypeVar("Network", bound=nn.Module)


class NeuralEstimator(Estimator):
    """A subclass gives an encoder, a network and a schedule. It trains on any device, and scores on the CPU.

    The network maps (rows, encoder_.width) to logits. So that a step can be replayed as a CUDA graph, it must not
    branch on tensor values; so that fits can share a process, it must use `layers.Dropout`.
    """

    uses_gpu = True
    epochs: int | None
    device: Device

    @abstractmethod
    def _network(self) -> nn.Module:
        """An untrained network, from the arguments, `encoder_` and `classes_` alone."""

    @abstractmethod
    def _schedule(self, rows: int) -> Schedule: ...

    def _loss(self, counts: np.ndarray) -> nn.Module:
        """The loss, given the number of training rows of each class."""
        return WeightedCrossEntropy([1.0] * len(counts))

    def check_params(self) -> None:
        require(self.epochs is None or self.epochs >= 1, "epochs", self.epochs, "at least 1")
        require(self.device in get_args(Device), "device", self.device, "'auto', 'cpu' or 'cuda'")

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        seed = self._seed()
        self.network_ = seeded(self._network, seed)
        loss, schedule = self._loss(np.bincount(rows.y)), self._schedule(len(rows.y))
        device = choose_device(self.device)
        self.history_ = train(self.network_, loss, schedule, rows, validation, seed=seed, device=device)

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        return softmax(logits(self.network_, x))

    def _save(self, folder: Path) -> dict[str, Any]:
        from safetensors.torch import save

        (folder / _WEIGHTS).write_bytes(save(self.network_.state_dict()))
        return {}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        from safetensors.torch import load

        self.network_ = seeded(self._network, 0).eval()
        self.network_.load_state_dict(load((folder / _WEIGHTS).read_bytes()))


def seeded(build: Callable[[], Network], seed: int) -> Network:
    """Builds a network from a seed. Layers draw from the global generator, so this borrows it and puts it back."""
    with _BUILDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return build()


@torch.no_grad()
def logits(network: nn.Module, x: np.ndarray) -> np.ndarray:
    # Always the same number of rows: a matrix product's rounding depends on its shape, and a row's score must not.
    padded = torch.from_numpy(np.pad(x, [(0, -len(x) % _SCORING_ROWS), (0, 0)]))
    return torch.cat([network(block) for block in padded.split(_SCORING_ROWS)])[: len(x)].numpy()


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(axis=1, keepdims=True)
