"""HiSeq-TCN (Electronics 14(21), 4168): a row's features, read as a sequence by residual dilated causal blocks."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .base import require
from .devices import Device
from .layers import CausalConv1d, Dropout, PiecewiseLinear, as_sequence
from .losses import WeightedCrossEntropy
from .neural import NeuralEstimator, Recipe, in_blocks
from .preprocessing import Encoder
from .softmax import softmax
from .training import Schedule, epochs_for


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel_size: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.first = CausalConv1d(inputs, outputs, kernel_size, dilation=dilation)
        self.second = CausalConv1d(outputs, outputs, kernel_size, dilation=dilation)
        self.projection = nn.Identity() if inputs == outputs else nn.Conv1d(inputs, outputs, 1)  # Eq. 7
        self.dropout = Dropout(dropout)

    def forward(self, z: Tensor) -> Tensor:
        h = self.dropout(F.relu(self.first(z)))  # Eq. 4
        h = self.dropout(F.relu(self.second(h)))  # Eq. 5
        return h + self.projection(z)  # Eq. 6


class HiSeqNetwork(nn.Module):
    blocks: Sequence[ResidualBlock]

    def __init__(
        self,
        length: int,
        classes: int,
        channels: Sequence[int] = (16, 32, 16),
        kernel_size: int = 3,
        block_dropout: float = 0.0,
        dropout: float = 0.0,
        embedding: PiecewiseLinear | None = None,
    ) -> None:
        super().__init__()
        self.embedding = embedding
        widths = [1 if embedding is None else embedding.dimension, *channels]
        self.blocks = nn.ModuleList(  # pyright: ignore[reportAttributeAccessIssue]
            ResidualBlock(widths[level], widths[level + 1], kernel_size, 2**level, block_dropout)
            for level in range(len(channels))
        )
        self.hidden = nn.Linear(channels[-1] * length, 128)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(128, classes)

    def forward(self, x: Tensor) -> Tensor:
        z = as_sequence(x, self.embedding)  # (rows, channels, length)
        for block in self.blocks:
            z = block(z)
        h = self.dropout(F.relu(self.hidden(z.flatten(1))))  # Eq. 9
        return self.output(h)  # Eq. 10, before the softmax


class HiSeqTCN(NeuralEstimator):
    """HiSeq-TCN as a scikit-learn classifier.

    recipe: `paper` is as published. `fast` embeds each feature, drops out only in the classifier, and trains on a
        short one-cycle schedule.
    channels: the width of each residual block; block l has dilation 2^l.
    dropout, epochs: None takes the recipe's. The paper gives no dropout rate; 0.1 beat 0.2 on validation rows.
    class_weights: Eq. 11's weights by class name; a class that is not named has weight 1.
    """

    network_: HiSeqNetwork

    def __init__(
        self,
        recipe: Recipe = "fast",
        channels: Sequence[int] = (16, 32, 16),
        kernel_size: int = 3,
        dropout: float | None = None,
        class_weights: dict[str, float] | None = None,
        epochs: int | None = None,
        device: Device = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.recipe = recipe
        self.channels = channels
        self.kernel_size = kernel_size
        self.dropout = dropout
        self.class_weights = class_weights
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    @property
    def description(self) -> str:
        if self.recipe == "paper":
            return "HiSeq-TCN with the paper's recipe"
        return "HiSeq-TCN: the paper's network with our encoding and schedule"

    def check_params(self) -> None:
        super().check_params()
        require(self.recipe in get_args(Recipe), "recipe", self.recipe, "'fast' or 'paper'")
        require(min(self.channels, default=0) >= 1, "channels", self.channels, "a list of positive numbers")
        require(self.kernel_size >= 1, "kernel_size", self.kernel_size, "at least 1")
        require(self.dropout is None or 0 <= self.dropout < 1, "dropout", self.dropout, "at least 0 and below 1")
        positive = all(0 < weight < np.inf for weight in (self.class_weights or {}).values())
        require(positive, "class_weights", self.class_weights, "positive numbers")

    def cost(self, rows: int, features: int, classes: int) -> float:
        width = sum(channels**2 for channels in self.channels) / 1536  # 1 for the default layout
        seconds_a_value = 1.2e-6 if self.recipe == "paper" else 9e-7
        return self._schedule(rows).epochs * rows * features * seconds_a_value * width**0.75

    def _encoder(self) -> Encoder:
        return Encoder("min-max") if self.recipe == "paper" else Encoder("bins", bins=48)

    def _network(self) -> HiSeqNetwork:
        encoder, paper = self.encoder_, self.recipe == "paper"
        dropout = 0.1 if self.dropout is None else self.dropout
        return HiSeqNetwork(
            encoder.width,
            len(self.classes_),
            self.channels,
            self.kernel_size,
            block_dropout=dropout if paper else 0.0,
            dropout=dropout,
            embedding=None if paper else PiecewiseLinear(encoder.sizes, encoder.is_code, dimension=16),
        )

    def _schedule(self, rows: int) -> Schedule:
        if self.recipe == "paper":
            return Schedule(self.epochs or 70, batch_size=64, rate=1e-3, shape="halved")
        epochs = self.epochs or epochs_for(rows, 256, epochs=6, steps=300)
        return Schedule(epochs, batch_size=256, rate=1e-2, weight_decay=0.01)

    def _loss(self, counts: np.ndarray) -> nn.Module:
        names = [str(name) for name in self.classes_]
        weights = {str(name): weight for name, weight in (self.class_weights or {}).items()}
        if unknown := [name for name in weights if name not in names]:
            raise ValueError(
                f"class_weights names '{unknown[0]}', but the training rows' classes are {', '.join(names)}."
            )
        return WeightedCrossEntropy([weights.get(name, 1.0) for name in names])

    def _fast_path(self, device: torch.device) -> nn.Module:
        if device.type == "cuda":
            return self.network_
        from .kernels.hiseq_cpu import FastHiSeq

        return FastHiSeq(self.network_)

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        return softmax(in_blocks(self._fast_path(torch.device("cpu")), x))
