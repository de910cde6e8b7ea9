"""RareNet: boosted trees and a small network name the class, and a third model doubts unfamiliar normal rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..base import Estimator, Rows, require
from ..preprocessing import Encoder
from .blend import Blend

_USUAL_NORMAL = ("normal", "benign")


class RareNet(Estimator):
    """One configuration for every dataset. Nothing is tuned on validation rows, before or after training.

    normal: the names of the normal classes. None takes any class called normal or benign.
    rounds: of boosting.
    epochs: of the network. None takes more on small data.
    balance: how far small classes are weighted up, from 0 (not at all) to 1 (each as if it had 2,000 rows).
    novelty: whether rows unlike any normal training row count as attacks.
    """

    def __init__(
        self,
        normal: Sequence[str] | None = None,
        rounds: int = 200,
        epochs: int | None = None,
        balance: float = 0.7,
        novelty: bool = True,
        device: Literal["auto", "cpu", "cuda"] = "auto",
        random_state: int | None = None,
    ) -> None:
        self.normal = normal
        self.rounds = rounds
        self.epochs = epochs
        self.balance = balance
        self.novelty = novelty
        self.device: Literal["auto", "cpu", "cuda"] = device
        self.random_state = random_state

    @property
    def description(self) -> str:
        return (
            "ours: boosted trees blended with an embedding network" + ", and a check for unfamiliar rows" * self.novelty
        )

    def check_params(self) -> None:
        require(not isinstance(self.normal, str), "normal", self.normal, "a list of class names")
        require(self.rounds >= 1, "rounds", self.rounds, "at least 1")
        require(self.epochs is None or self.epochs >= 1, "epochs", self.epochs, "at least 1")
        require(0 <= self.balance <= 1, "balance", self.balance, "from 0 to 1")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return 3 + rows * features * (2.5e-9 * classes * self.rounds + 3e-7 * (self.epochs or 10))

    @property
    def is_normal_(self) -> np.ndarray:
        names = [str(name) for name in self.classes_]
        if self.normal is None:
            return np.isin([name.lower() for name in names], _USUAL_NORMAL)
        return np.isin(names, [str(name) for name in self.normal])

    def _encoder(self) -> Encoder:
        return Encoder(scaling="bins")

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        from .boosting import boost_classes, boost_novelty
        from .network import train_network
        from .weighting import distinct_rows

        seed, classes, is_normal = self._seed(), len(self.classes_), self.is_normal_
        rows, weights = distinct_rows(rows, self.balance)
        trees = boost_classes(rows, weights, self.rounds, seed)
        if self.novelty and not is_normal.all():
            trees += boost_novelty(rows.x, is_normal[rows.y], classes, seed)
        network, self.history_ = train_network(
            self.encoder_, rows, weights, validation, epochs=self.epochs, seed=seed, device=self.device
        )
        self.blend_ = Blend(trees, network, is_normal)

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        return self.blend_.probabilities(x)

    def _save(self, folder: Path) -> dict[str, Any]:
        self.blend_.write(folder)
        return {}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        self.blend_ = Blend.read(folder, self.encoder_.width, self.is_normal_)
