"""A user's own model, given as the text of one Python file: a scikit-learn classifier or a torch module."""

import sys
import traceback
from functools import cache
from hashlib import sha256
from inspect import isclass, signature
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import nn

from ..errors import RarewatchError, did_you_mean
from .base import Estimator, Rows, require
from .devices import Device
from .neural import NeuralEstimator
from .preprocessing import Encoder
from .training import Schedule, epochs_for

_FITTED = "classifier.skops"


class _Own:
    name: str  # file.py:Class
    source: str

    @property
    def description(self) -> str:
        summary = (own_class(self.name, self.source).__doc__ or "").strip().partition("\n")[0]
        return f"your own, {self.name}" + (f": {summary.rstrip('.')}" if summary else "")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return 1e-5 * rows * features

    def _encoder(self) -> Encoder:
        return Encoder(scaling="rank", text="one-hot")


class OwnClassifier(_Own, Estimator):
    def __init__(self, name: str, source: str, arguments: dict[str, Any], random_state: int | None = None) -> None:
        self.name = name
        self.source = source
        self.arguments = arguments
        self.random_state = random_state

    def check_params(self) -> None:
        if not hasattr(self._classifier(), "predict_proba"):
            raise ValueError(f"{self.name} has no `predict_proba`, which scores and alerts need.")

    def _classifier(self) -> Any:
        kind = own_class(self.name, self.source)
        seed = {"random_state": self._seed()} if "random_state" in signature(kind).parameters else {}
        return kind(**self.arguments, **seed)

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        self.classifier_ = self._classifier()
        self.classifier_.fit(rows.x, rows.y)

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        probabilities, shape = np.asarray(self.classifier_.predict_proba(x)), (len(x), len(self.classes_))
        if probabilities.shape != shape:
            raise ValueError(f"{self.name}: predict_proba must return {shape} values, not {probabilities.shape}.")
        return probabilities

    def _save(self, folder: Path) -> dict[str, Any]:
        import skops.io

        skops.io.dump(self.classifier_, folder / _FITTED)
        self._restore({}, folder)  # a model that would not load should fail now, not on the day it is needed
        return {}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        import skops.io

        own_class(self.name, self.source)  # skops looks its types up by module
        self.classifier_ = skops.io.load(folder / _FITTED, skops.io.get_untrusted_types(file=folder / _FITTED))


class OwnNetwork(_Own, NeuralEstimator):
    def __init__(
        self,
        name: str,
        source: str,
        arguments: dict[str, Any],
        epochs: int | None = None,
        batch_size: int = 256,
        learning_rate: float = 3e-3,
        device: Device = "auto",
        random_state: int | None = None,
    ) -> None:
        self.name = name
        self.source = source
        self.arguments = arguments
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.device = device
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        require(self.batch_size >= 1, "batch_size", self.batch_size, "at least 1")
        require(self.learning_rate > 0, "learning_rate", self.learning_rate, "above 0")
        if not {"features", "classes"} <= signature(own_class(self.name, self.source)).parameters.keys():
            raise ValueError(f"{self.name} is a torch module, so it must take the arguments `features` and `classes`.")

    def _network(self) -> nn.Module:
        kind = own_class(self.name, self.source)
        return kind(features=self.encoder_.width, classes=len(self.classes_), **self.arguments)

    def _schedule(self, rows: int) -> Schedule:
        epochs = self.epochs or epochs_for(rows, self.batch_size, epochs=15, steps=1500, most=30)
        return Schedule(epochs, self.batch_size, rate=self.learning_rate, weight_decay=0.01)

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        # torch's own dropout draws from the global generator.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self._seed())
            super()._fit(rows, validation)


def wrapper(name: str, source: str) -> type[OwnClassifier | OwnNetwork]:
    return OwnNetwork if issubclass(own_class(name, source), nn.Module) else OwnClassifier


def own_class(name: str, source: str) -> type:
    """Runs `source`, and returns the class that `name` picks from it."""
    file, _, wanted = name.rpartition(":")
    classes = {key: value for key, value in vars(_module(file, source)).items() if isclass(value)}
    if wanted not in classes:
        raise RarewatchError(f"{file} has no class '{wanted}'. {did_you_mean(wanted, classes) if classes else ''}")
    return classes[wanted]


@cache
def _module(file: str, source: str) -> ModuleType:
    # Named by content, so that a champion and its edited successor can be loaded side by side.
    module = ModuleType(f"rarewatch_own_{sha256(source.encode()).hexdigest()[:16]}")
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, file, "exec"), vars(module))
    except SyntaxError as error:
        raise RarewatchError(f"{file}, line {error.lineno}: {error.msg}.") from None
    except Exception as error:
        line = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file][-1]
        raise RarewatchError(f"{file}, line {line}: {type(error).__name__}: {error}") from None
    return module
