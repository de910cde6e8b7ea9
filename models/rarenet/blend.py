"""A trained RareNet's arithmetic, on numpy alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ..softmax import softmax
from .perceptron import Perceptron
from .trees import Trees

_WEIGHTS = "weights.safetensors"
TREE_SHARE = 0.75  # of the blended logits
EARLY_DOUBT = 11.0  # unfamiliarity starts to weigh against the normal classes this far below even odds


@dataclass(frozen=True)
class Blend:
    trees: Trees
    network: Perceptron
    is_normal: np.ndarray  # (classes,)

    @property
    def doubts(self) -> bool:
        """Whether there are novelty trees. Their output follows the classes'."""
        return bool((self.trees.output == len(self.is_normal)).any())

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        sums = self.trees.sums(x, len(self.is_normal) + 1).astype(np.float64)
        logits = TREE_SHARE * sums[:, :-1] + (1 - TREE_SHARE) * self.network.logits(x)
        if not self.doubts:
            return softmax(logits)
        # A little doubt tips close calls; much of it hands the row to whichever attacks it resembles.
        logits -= self.is_normal * np.logaddexp(0, sums[:, -1:] + EARLY_DOUBT) / 2
        unfamiliar = np.exp(-np.logaddexp(0, -sums[:, -1:]))
        as_attack = softmax(np.where(self.is_normal, -np.inf, logits))
        return (1 - unfamiliar) * softmax(logits) + unfamiliar * as_attack

    def write(self, folder: Path) -> None:
        from safetensors.numpy import save

        (folder / _WEIGHTS).write_bytes(save({**vars(self.trees), **vars(self.network)}))

    @classmethod
    def read(cls, folder: Path, features: int, is_normal: np.ndarray) -> Self:
        from safetensors.numpy import load

        arrays = load((folder / _WEIGHTS).read_bytes())
        trees = Trees(**{name: arrays.pop(name) for name in Trees.__dataclass_fields__})
        trees.check(features, len(is_normal) + 1)
        return cls(trees, Perceptron(**arrays), is_normal)
