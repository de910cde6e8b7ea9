"""Gradient-boosted trees."""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from ..base import Epoch, Estimator, Rows, require
from ..preprocessing import Encoder

_TREES = "booster.txt"
_ROUNDS_PER_POINT = 10  # of the learning curve


class LightGBM(Estimator):
    """LightGBM, tuned for rare classes: with its own defaults, their leaves take huge steps and diverge."""

    def __init__(
        self,
        n_estimators: int = 300,
        learning_rate: float = 0.05,
        num_leaves: int = 31,
        balanced: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.balanced = balanced
        self.random_state = random_state

    @property
    def description(self) -> str:
        weighting = ", every class weighted equally" if self.balanced else ""
        return f"{self.n_estimators} rounds of boosted trees{weighting}"

    def check_params(self) -> None:
        require(self.n_estimators >= 1, "n_estimators", self.n_estimators, "at least 1")
        require(self.learning_rate > 0, "learning_rate", self.learning_rate, "above 0")
        require(2 <= self.num_leaves <= 131_072, "num_leaves", self.num_leaves, "from 2 to 131072")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return (2e-9 * rows * features + 2e-3) * classes * self.n_estimators

    def _encoder(self) -> Encoder:
        return Encoder(scaling="none", missing="keep")

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        classes = len(self.classes_)
        settings = {
            **({"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}),
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "reg_lambda": 1.0,
            "colsample_bytree": 0.5,
            "min_child_samples": 5,
            "seed": self._seed(),
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        weights = compute_sample_weight("balanced", rows.y) if self.balanced else None
        training = lightgbm.Dataset(rows.x, rows.y, weight=weights, params=settings)
        booster = lightgbm.Booster(settings, training)
        if validation is not None:
            booster.add_valid(training.create_valid(validation.x, validation.y), "validation")
        for done in range(1, self.n_estimators + 1):
            booster.update()
            if done % _ROUNDS_PER_POINT == 0 or done == self.n_estimators:
                held_out = None if validation is None else float(booster.eval_valid()[0][2])
                loss = float(booster.eval_train()[0][2])
                self.history_.append(Epoch(part="", epoch=done, train_loss=loss, validation_loss=held_out))
        self.booster_ = lightgbm.Booster(model_str=booster.model_to_string())  # lets go of the training rows

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        scores = np.asarray(self.booster_.predict(x))
        return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores

    def _save(self, folder: Path) -> dict[str, Any]:
        (folder / _TREES).write_text(self.booster_.model_to_string(), encoding="utf-8")
        return {}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        self.booster_ = lightgbm.Booster(model_str=(folder / _TREES).read_text(encoding="utf-8"))
