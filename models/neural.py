"""The base of estimators that are one torch network."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import numpy as np
import torch
from torch import Tensor, nn

from .base import Estimator, Rows, require
from .devices import Device, choose_device
from .losses import WeightedCrossEntropy
from .softmax import softmax
from .training import Schedule, train

_WEIGHTS = "weights.safetensors"
_SCORING_ROWS = 256
_SCORING_POSITIONS = 40_000
_BUILDING = threading.Lock()

Recipe = Literal["fast", "paper"]
Result = TypeVar("Result")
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

    def _fast_path(self, device: torch.device) -> nn.Module:
        """The module to train: `network_`, or one that computes the same function from its parameters."""
        return self.network_

    def check_params(self) -> None:
        check_training(self.epochs, self.device)

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        seed, device = self._seed(), choose_device(self.device)
        self.network_ = seeded(self._network, seed)
        loss, schedule = self._loss(np.bincount(rows.y)), self._schedule(len(rows.y))
        self.history_ = train(self._fast_path(device), loss, schedule, rows, validation, seed=seed, device=device)

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        return softmax(logits(self.network_, x))

    def _save(self, folder: Path) -> dict[str, Any]:
        save_weights(self.network_, folder)
        return {}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        self.network_ = load_weights(seeded(self._network, 0), folder)


def check_training(epochs: int | None, device: str) -> None:
    require(epochs is None or epochs >= 1, "epochs", epochs, "at least 1")
    require(device in get_args(Device), "device", device, "'auto', 'cpu' or 'cuda'")


def save_weights(network: nn.Module, folder: Path) -> None:
    from safetensors.torch import save

    (folder / _WEIGHTS).write_bytes(save(network.state_dict()))


def load_weights(network: Network, folder: Path) -> Network:
    from safetensors.torch import load

    network.load_state_dict(load((folder / _WEIGHTS).read_bytes()))
    return network.eval()


def seeded(build: Callable[[], Network], seed: int) -> Network:
    """Builds a network from a seed. Layers draw from the global generator, so this borrows it and puts it back."""
    with _BUILDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return build().float()  # whatever the default type is: the kernels read float32


@torch.no_grad()
def logits(network: nn.Module, x: np.ndarray) -> np.ndarray:
    # Always the same number of rows: a matrix product's rounding depends on its shape, and a row's score must not.
    padded = torch.from_numpy(np.pad(x, [(0, -len(x) % _SCORING_ROWS), (0, 0)]))
    return torch.cat([network(block) for block in padded.split(_SCORING_ROWS)])[: len(x)].numpy()


def in_blocks(score: Callable[[Tensor], Tensor], x: np.ndarray) -> np.ndarray:
    """Scores with a CPU fast path, whose rounding ignores the batch, on as many threads as torch is set to."""
    # Sorting by a projection brings like rows into one block, where they share more of their windows.
    order = np.einsum("rf,f->r", x, np.sqrt(np.arange(2, x.shape[1] + 2, dtype=np.float32))).argsort()
    size = max(1, _SCORING_POSITIONS // x.shape[1])

    @torch.no_grad()
    def score_block(start: int) -> np.ndarray:
        return score(torch.from_numpy(x.take(order[start : start + size], axis=0))).numpy()

    in_order = np.concatenate(in_threads(score_block, range(0, len(x), size), torch.get_num_threads()))
    scores = np.empty_like(in_order)
    scores[order] = in_order
    return scores


def in_threads(work: Callable[[Any], Result], items: Sequence[Any], workers: int) -> list[Result]:
    if min(workers, len(items)) <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, items))
