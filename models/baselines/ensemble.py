"""A vote of three light classifiers on the features that a chi-square test keeps."""

import warnings
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from ..base import Estimator, Rows, require
from ..preprocessing import Encoder
from ..softmax import softmax
from .forest import load_trees, save_trees

_ARRAYS = "ensemble.npz"
_LEAST_VARIANCE = 1e-3  # of a standardised feature: one that is constant in a class must not outvote all others


class LightEnsemble(Estimator):
    """The mean probability of Gaussian naive Bayes, logistic regression and a decision tree."""

    def __init__(self, kept_share: float = 0.5, random_state: int | None = None) -> None:
        self.kept_share = kept_share
        self.random_state = random_state

    @property
    def description(self) -> str:
        return "our reading of a lightweight ensemble: naive Bayes, logistic regression and a tree, after chi-square"

    def check_params(self) -> None:
        require(0 < self.kept_share <= 1, "kept_share", self.kept_share, "above 0 and at most 1")

    def cost(self, rows: int, features: int, classes: int) -> float:
        return 2.5e-7 * rows * features * classes

    def _encoder(self) -> Encoder:
        return Encoder(scaling="rank", text="one-hot")

    def _fit(self, rows: Rows, validation: Rows | None) -> None:
        strength = np.nan_to_num(chi2(rows.x - rows.x.min(axis=0), rows.y)[0])
        kept = np.sort(np.argsort(-strength, kind="stable")[: ceil(self.kept_share * len(strength))])
        x = rows.x[:, kept]
        bayes: Any = GaussianNB().fit(x, rows.y)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            linear = LogisticRegression(max_iter=200).fit(x, rows.y)
        # With two classes scikit-learn keeps only the second's logit; the first's is 0.
        absent = len(self.classes_) - len(linear.coef_)
        self.arrays_: dict[str, Any] = {
            "kept": kept,
            "priors": bayes.class_prior_,
            "means": bayes.theta_,
            "variances": bayes.var_ + _LEAST_VARIANCE,
            "weights": np.pad(linear.coef_, [(absent, 0), (0, 0)]),
            "intercepts": np.pad(linear.intercept_, (absent, 0)),
        }
        self.tree_ = DecisionTreeClassifier(random_state=self._seed()).fit(x, rows.y).tree_

    def _predict_proba(self, x: np.ndarray) -> np.ndarray:
        learnt, x = self.arrays_, np.ascontiguousarray(x[:, self.arrays_["kept"]])
        wide = x.astype(np.float64)
        misfit = [
            ((wide - mean) ** 2 / variance + np.log(variance)).sum(axis=1)
            for mean, variance in zip(learnt["means"], learnt["variances"], strict=True)
        ]
        bayes = softmax(np.log(learnt["priors"]) - np.column_stack(misfit) / 2)
        # einsum, because a matrix product's rounding depends on the number of rows.
        linear = softmax(np.einsum("rf,cf->rc", wide, learnt["weights"]) + learnt["intercepts"])
        return (bayes + linear + self.tree_.predict(x)) / 3

    def _save(self, folder: Path) -> dict[str, Any]:
        np.savez_compressed(folder / _ARRAYS, **self.arrays_)
        return {"nodes": save_trees([self.tree_], folder)}

    def _restore(self, state: dict[str, Any], folder: Path) -> None:
        with np.load(folder / _ARRAYS, allow_pickle=False) as arrays:
            self.arrays_ = dict(arrays)
        (self.tree_,) = load_trees(folder, state["nodes"], len(self.arrays_["kept"]), len(self.classes_))
