"""A support vector machine with a Gaussian kernel."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import f1_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from ..base import Estimator, Rows, require
from ..preprocessing import Encoder

_MACHINE = "svm.npz"
_BLOCK = 512  # rows of the kernel matrix at a time
_SHARPNESS = 3.0  # log-odds per unit of margin


class Machine(NamedTuple):
    """One classifier for each pair of classes, in libsvm's layout."""

    vectors: np.ndarray  # (vectors, features), class by class
    counts: np.ndarray  # (classes,)
    coefficients: np.ndarray  # (classes - 1, vectors)
    intercepts: np.ndarray  # (pairs,)
    gamma: np.ndarray


class SVM(Estimator):
    """libsvm's cost grows with the square of the rows, but only rows near the boundary matter to it.

    So it starts on `working_rows`, and each further round adds rows that the last one left inside the margin.
    """

    def __init__(
        self, C: float = 30.0, working_rows: int = 8000, rounds: int = 3, random_state: int | None = None
    ) -> None:
        self.C = C
        self.working_rows = working_rows
        self.rounds = rounds
        self.random_state = random_state

    @property
    def description(self) -> str:
        return "a Gaussian-kernel SVM on a sample of the rows, grown by those near its boundary"

    def check_params(self) -> None:
        require(self.C > 0, "C", self.C, "above 0")
        require(self.working_rows >= 2, "working_rows", self.working_rows, "at least 2")
        require(self.rounds >= 1, "rounds", self.rounds, "at least 1")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return 1.4e-10 * rows * min(rows, self.working_rows) * features * self.rounds

    def _encoder(self) -> Encoder:
        return Encoder(scaling="rank", text="one-hot")

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        order = np.random.default_rng(self._seed()).permutation(len(rows.y))
        x, y = rows.x[order], rows.y[order]
        # Every class gets a fair start, whatever its share of the rows.
        working = np.arange(len(y)) < self.working_rows
        for code in range(len(self.classes_)):
            working[np.flatnonzero(y == code)[: max(1, self.working_rows // 4 // len(self.classes_))]] = True
        gamma = 1 / (float(x.var(axis=0, dtype=np.float64).sum()) or 1.0)
        best = -1.0
        for _ in range(self.rounds):
            machine = _solve(x[working], y[working], self.C, gamma)
            margins = _margins(machine, x)
            # Where classes overlap, the added rows are mostly noise, and a later round can be worse.
            if (quality := float(f1_score(y, margins.argmax(axis=1), average="macro"))) <= best:
                break
            best, self.machine_ = quality, machine
            inside = np.flatnonzero(~working & (margins[np.arange(len(y)), y] < 1))
            if not len(inside):
                break
            working[inside[: self.working_rows // 2]] = True

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        odds = np.exp(np.clip(_SHARPNESS * _margins(self.machine_, x), -200, 200))
        return odds / odds.sum(axis=1, keepdims=True)

    def _save(self, folder: Path) -> dict[str, Any]:
        np.savez_compressed(folder / _MACHINE, **self.machine_._asdict())
        return {}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        with np.load(folder / _MACHINE, allow_pickle=False) as arrays:
            self.machine_ = Machine(**arrays)


def _solve(x: np.ndarray, y: np.ndarray, penalty: float, gamma: float) -> Machine:
    fitted: Any = SVC(C=penalty, gamma=gamma, cache_size=400).fit(x, y)  # pyright: ignore[reportArgumentType]
    sign = -1 if len(fitted.classes_) == 2 else 1  # scikit-learn flips libsvm's signs for two classes
    return Machine(
        fitted.support_vectors_, fitted.n_support_, sign * fitted.dual_coef_, sign * fitted.intercept_, np.array(gamma)
    )


def _margins(machine: Machine, x: np.ndarray) -> np.ndarray:
    """Each class's narrowest win over another: (rows, classes). As matrix products, many times faster than libsvm."""
    classes, ends = len(machine.counts), np.cumsum(machine.counts)
    first, second = np.triu_indices(classes, 1)
    owned = [slice(end - count, end) for end, count in zip(ends, machine.counts, strict=True)]
    margins = np.empty((len(x), classes))
    for start in range(0, len(x), _BLOCK):
        kernel = rbf_kernel(x[start : start + _BLOCK].astype(np.float64), machine.vectors, float(machine.gamma))
        sums = np.stack([kernel[:, own] @ machine.coefficients[:, own].T for own in owned], axis=1)
        duels = np.full((len(kernel), classes, classes), np.inf)
        duels[:, first, second] = sums[:, first, second - 1] + sums[:, second, first] + machine.intercepts
        duels[:, second, first] = -duels[:, first, second]
        margins[start : start + _BLOCK] = duels.min(axis=2)
    return margins
