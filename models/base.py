"""What every detector shares: scikit-learn's interface over raw tables, and saving without pickle."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypedDict

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .preprocessing import Encoder

_SCORING_BLOCK = 65_536  # rows held in encoded form at a time


class Rows(NamedTuple):
    """Encoded features, and each row's position in `classes_`."""

    x: np.ndarray
    y: np.ndarray


class Part(NamedTuple):
    """A piece of a model that can train apart from the others. Its cost is a share of the whole model's."""

    name: str
    cost: float


class Epoch(TypedDict):
    part: str
    epoch: int
    train_loss: float
    validation_loss: float | None


class Estimator(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of raw tables. A subclass chooses an encoding, then fits, scores and saves on encoded rows."""

    uses_gpu: ClassVar[bool] = False
    random_state: int | None

    @property
    @abstractmethod
    def description(self) -> str:
        """One line for the report."""

    @abstractmethod
    def cost(self, rows: int, features: int, classes: int) -> float:
        """Rough CPU seconds of a fit, so that the longest can start first."""

    @abstractmethod
    def _encoder(self) -> Encoder: ...

    @abstractmethod
    def _fit(self, rows: Rows, validation: Rows | None) -> None: ...

    @abstractmethod
    def _predict_proba(self, x: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _save(self, folder: Path) -> dict[str, Any]:
        """Writes what `_fit` learnt, and returns any part of it that is plain JSON."""

    @abstractmethod
    def _restore(self, state: dict[str, Any], folder: Path) -> None: ...

    def check_params(self) -> None:
        """Raises ValueError for a bad argument. Needs no data."""

    def fit(self, X: Any, y: Any, validation: tuple[Any, Any] | None = None, parts: Sequence[bytes] = ()) -> Self:
        """`validation` feeds learning curves and early stops. Given `parts` from `fit_part`, it only assembles."""
        table, codes = self._learn_layout(X, y)
        if parts:
            self._assemble(parts)
        else:
            self._fit(Rows(self.encoder_.transform(table), codes), self._validation_rows(validation))
        return self

    def parts(self, y: Any) -> list[Part]:
        return []

    def fit_part(self, X: Any, y: Any, index: int, validation: tuple[Any, Any] | None = None) -> bytes:
        raise NotImplementedError(f"{type(self).__name__} trains in one piece.")

    def _assemble(self, parts: Sequence[bytes]) -> None:
        raise NotImplementedError(f"{type(self).__name__} trains in one piece.")

    def encode(self, X: Any) -> np.ndarray:
        """The matrix that the fitted model reads."""
        table = self._training_columns(X)
        return self.encoder_.transform(table)

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._training_columns(X)
        probabilities = np.empty((len(table), len(self.classes_)))
        for start in range(0, len(table), _SCORING_BLOCK):
            block = slice(start, start + _SCORING_BLOCK)
            probabilities[block] = self._predict_proba(self.encoder_.transform(table.iloc[block]))
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def save(self, folder: Path) -> dict[str, Any]:
        """Writes the model's files into an existing folder, and returns the JSON state that `restore` needs."""
        check_is_fitted(self)
        return {
            "params": self.get_params(deep=False),
            "classes": self.classes_.tolist(),
            "features": self.feature_names_in_.tolist() if hasattr(self, "feature_names_in_") else None,
            "encoder": self.encoder_.state(),
            "history": self.history_,
            "model": self._save(folder),
        }

    @classmethod
    def restore(cls, state: dict[str, Any], folder: Path) -> Self:
        model = cls(**state["params"])
        model.classes_ = np.array(state["classes"], dtype=object if isinstance(state["classes"][0], str) else None)
        model.encoder_ = Encoder.restore(state["encoder"])
        model.n_features_in_ = len(model.encoder_.columns)
        if state["features"] is not None:
            model.feature_names_in_ = np.array(state["features"], dtype=object)
        model.history_ = state["history"]
        model._restore(state["model"], folder)
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _seed(self) -> int:
        """`random_state`, or a fresh seed where that is None."""
        return int(np.random.default_rng().integers(2**31)) if self.random_state is None else int(self.random_state)

    def _learn_layout(self, X: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
        """Learns the columns, their encoding and the classes. Returns the table and each row's class position."""
        self.check_params()
        table = _as_table(X)
        if table.empty:
            raise ValueError(f"training needs at least one row and one column, but X has shape {table.shape}.")
        self.classes_, codes = encode_labels(y)
        check_consistent_length(table, codes)
        self.n_features_in_ = table.shape[1]
        vars(self).pop("feature_names_in_", None)
        if _has_names(table):
            self.feature_names_in_ = np.array(table.columns, dtype=object)
        self.encoder_ = self._encoder().fit(table)
        self.history_: list[Epoch] = []
        return table, codes

    def _validation_rows(self, validation: tuple[Any, Any] | None) -> Rows | None:
        """The validation rows of the classes that training has, if there are any."""
        if validation is None or not len(validation[1]):
            return None
        check_consistent_length(*validation)
        codes = pd.Index(self.classes_).get_indexer(pd.Index(column_or_1d(validation[1])))
        known = codes >= 0
        return Rows(self.encode(validation[0])[known], codes[known]) if known.any() else None

    def _training_columns(self, X: Any) -> pd.DataFrame:
        """X's columns in training order: by name where both sides have names, else by position."""
        check_is_fitted(self)
        table = _as_table(X)
        if hasattr(self, "feature_names_in_") and _has_names(table):
            names = self.feature_names_in_.tolist()
            if absent := [name for name in names if name not in table.columns]:
                raise ValueError(f"these feature columns are missing: {', '.join(absent)}.")
            return table.loc[:, names]
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table


def encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    if y is None:
        raise ValueError("training requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    codes, classes = pd.factorize(labels, sort=True)
    if (codes < 0).any():
        raise ValueError(f"y has {(codes < 0).sum()} missing labels (None or NaN).")
    check_classification_targets(np.repeat(classes, 3))  # repeated, or it warns that so many classes look like numbers
    if len(classes) < 2:
        raise ValueError("training needs at least two classes, but y has only one class.")
    return np.asarray(classes), codes.astype(np.int64)


def require(condition: bool, name: str, value: object, rule: str) -> None:
    """For `check_params`: `require(self.epochs >= 1, "epochs", self.epochs, "at least 1")`."""
    if not condition:
        raise ValueError(f"{name} must be {rule}, not {value!r}.")


def _as_table(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        array = check_array(X, dtype=None, ensure_all_finite=False)  # pyright: ignore[reportArgumentType]
        # numpy turns a list that mixes numbers and text into all text.
        mixed = array.dtype.kind == "U" and isinstance(X, list | tuple)
        return pd.DataFrame(np.array(X, dtype=object) if mixed else array, copy=False)
    if X.columns.has_duplicates:
        raise ValueError(f"these columns occur twice: {', '.join(map(str, X.columns[X.columns.duplicated()]))}.")
    return X


def _has_names(table: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in table.columns)
