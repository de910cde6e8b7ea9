"""A confusion matrix, and every figure that follows from one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """`part / whole` for counts, and 0 where there is no whole."""
    return np.divide(part, np.maximum(whole, 1))


def f1_of(right: NDArray, called: NDArray, support: NDArray) -> Floats:
    return share(2 * right, called + support)


def macro(by_class: Floats, support: NDArray) -> Floats:
    """The mean over the classes (last axis) that have rows: one with none is not measured."""
    return share((by_class * (support > 0)).sum(-1), (support > 0).sum(-1))


def class_codes(values: Iterable, classes: Sequence) -> NDArray[np.intp]:
    codes, names = pd.factorize(pd.Series(values))
    return pd.Index(classes).get_indexer(names)[codes]


@dataclass(frozen=True)
class Confusion:
    counts: NDArray[np.integer]  # (true class, predicted class)

    @classmethod
    def of(cls, label: NDArray[np.integer], predicted: NDArray[np.integer], classes: int) -> "Confusion":
        return cls(np.bincount(label * classes + predicted, minlength=classes**2).reshape(classes, classes))

    @property
    def support(self) -> NDArray[np.integer]:
        return self.counts.sum(1)

    @property
    def called(self) -> NDArray[np.integer]:
        return self.counts.sum(0)

    @property
    def right(self) -> NDArray[np.integer]:
        return self.counts.diagonal()

    @property
    def precision(self) -> Floats:
        return share(self.right, self.called)

    @property
    def recall(self) -> Floats:
        return share(self.right, self.support)

    @property
    def f1(self) -> Floats:
        return f1_of(self.right, self.called, self.support)

    @property
    def specificity(self) -> Floats:
        return 1 - share(self.called - self.right, self.counts.sum() - self.support)

    @property
    def accuracy(self) -> float:
        return float(share(self.right.sum(), self.counts.sum()))

    @property
    def macro_f1(self) -> float:
        return float(macro(self.f1, self.support))

    @property
    def kappa(self) -> float:
        chance = self._chance(self.support, self.called)
        return (self.accuracy - chance) / (1 - chance) if chance < 1 else 0.0

    @property
    def mcc(self) -> float:
        spread = (1 - self._chance(self.support, self.support)) * (1 - self._chance(self.called, self.called))
        return (self.accuracy - self._chance(self.support, self.called)) / spread**0.5 if spread > 0 else 0.0

    def mistakes(self) -> list[tuple[int, int, int]]:
        """True class, predicted class and rows, commonest first."""
        cells = [(true, said, int(self.counts[true, said])) for true, said in np.argwhere(self.counts).tolist()]
        return sorted((cell for cell in cells if cell[0] != cell[1]), key=lambda cell: -cell[2])

    def _chance(self, first: NDArray, second: NDArray) -> float:
        """How often two independent draws from these class counts agree."""
        return float(share(first, first.sum()) @ share(second, second.sum()))


def macro_f1(label: Iterable, predicted: Iterable) -> float:
    """The mean F1 of the classes that occur in `label`."""
    label, predicted = pd.Series(label), pd.Series(predicted)
    classes = sorted({*label.unique(), *predicted.unique()})
    return Confusion.of(class_codes(label, classes), class_codes(predicted, classes), len(classes)).macro_f1
