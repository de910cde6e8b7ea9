"""One of FCTCNN's nodes with an output for every class: what the chain and its loss are measured against."""

from typing import get_args

import numpy as np
import torch
from torch import nn

from ..base import Rows, require
from ..devices import Device
from ..layers import PiecewiseLinear
from ..losses import FocalLoss
from ..neural import NeuralEstimator, in_blocks
from ..preprocessing import Encoder
from ..softmax import softmax
from ..training import Schedule
from .chain import FCTCNN, fast_path, fast_schedule
from .node import Node
from .oversampling import Oversampler, oversample


class FlatNode(NeuralEstimator):
    """It has the `fast` chain's encoding and schedule, and sees about as many rows as all its levels together.

    gamma: the focal loss's; 0 is cross-entropy.
    balanced: whether every class weighs the same in the loss.
    oversampler: makes up training rows for the smaller classes.
    """

    network_: Node

    def __init__(
        self,
        gamma: float = 0.0,
        balanced: bool = False,
        oversampler: Oversampler | None = None,
        epochs: int | None = None,
        device: Device = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.gamma = gamma
        self.balanced = balanced
        self.oversampler: Oversampler | None = oversampler
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    @property
    def description(self) -> str:
        remedies = [self.gamma and "focal loss", self.balanced and "class weights", (self.oversampler or "").upper()]
        return f"one FCTCNN node for all classes, with {' and '.join(filter(None, remedies)) or 'plain cross-entropy'}"

    def check_params(self) -> None:
        super().check_params()
        require(0 <= self.gamma < np.inf, "gamma", self.gamma, "at least 0")
        known = self.oversampler in (None, *get_args(Oversampler))
        require(known, "oversampler", self.oversampler, "'smote', 'adasyn' or None")

    def cost(self, rows: int, features: int, classes: int) -> float:
        neighbours = 1e-10 * rows**2 * features if self.oversampler == "adasyn" else 0
        return FCTCNN(epochs=self.epochs).cost(rows, features, classes) + neighbours

    def _encoder(self) -> Encoder:
        return Encoder("bins", bins=48)

    def _network(self) -> Node:
        return Node(PiecewiseLinear(self.encoder_.sizes, self.encoder_.is_code, dimension=16), len(self.classes_))

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        levels = np.sort(np.bincount(rows.y)).cumsum()[1:].tolist()
        self._visits = sum(size * fast_schedule(size).epochs for size in levels)
        if self.oversampler:
            rows = oversample(rows, self.encoder_, self.oversampler, self._seed())
        super()._fit(rows, validation)

    def _schedule(self, rows: int) -> Schedule:
        return fast_schedule(rows, self.epochs or max(1, round(self._visits / rows)))

    def _loss(self, counts: np.ndarray) -> nn.Module:
        return FocalLoss((counts.mean() / counts if self.balanced else np.ones(len(counts))).tolist(), self.gamma)

    def _fast_path(self, device: torch.device) -> nn.Module:
        return fast_path(self.network_, device)

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        return softmax(in_blocks(self._fast_path(torch.device("cpu")), x))
