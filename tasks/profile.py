"""What a model's training rows looked like: the yardstick for drift, and the point that explanations start from."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from ..models.preprocessing import is_text
from .importance import Importance, class_importance
from .schema import Strict

Row = dict[str, float | str | None]

_QUANTILES = np.array([0.001, *np.arange(1, 10) / 10, 0.999])
_SAMPLE_ROWS = 20_000
_FEWEST_TYPICAL = 5  # the median of fewer rows would be all but a copy of one


class Spread(Strict):
    """How one column's numbers fall into bins."""

    edges: list[float]
    all_rows: list[float]
    normal_rows: list[float]

    @classmethod
    def of(cls, values: np.ndarray, is_normal: np.ndarray) -> Self:
        present = values[np.isfinite(values)]
        edges = np.unique(np.quantile(present, _QUANTILES, method="nearest")).tolist() if len(present) else [0.0]
        counts = (bin_counts(rows, edges) for rows in (values, values[is_normal]))
        all_rows, normal_rows = ((count / max(count.sum(), 1)).round(4).tolist() for count in counts)
        return cls(edges=edges, all_rows=all_rows, normal_rows=normal_rows)


class Profile(Strict):
    spreads: dict[str, Spread]
    typical: dict[str, Row]  # for each class: its medians and its commonest categories
    importance: Importance
    importance_from: Literal["validation", "training"]

    @classmethod
    def of(cls, estimator: Any, normal: list[str], train: tuple[Any, Any], validation: tuple[Any, Any] | None) -> Self:
        x, y = train
        sample = np.random.default_rng(0).permutation(len(y))[:_SAMPLE_ROWS]
        is_normal = y.isin(normal).to_numpy()[sample]
        return cls(
            spreads={
                name: Spread.of(values.to_numpy(float)[sample], is_normal)
                for name, values in x.items()
                if not is_text(values)
            },
            typical={
                name: _typical(x.iloc[rows[:: 1 + len(rows) // _SAMPLE_ROWS]])
                for name, rows in y.groupby(y).indices.items()
                if len(rows) >= _FEWEST_TYPICAL
            },
            importance=class_importance(estimator, estimator.classes_.tolist(), *(validation or train)),
            importance_from="validation" if validation else "training",
        )


def bin_counts(values: np.ndarray, edges: list[float]) -> np.ndarray:
    """Below the first edge, at it, up to each later edge, above the last, and missing."""
    bins = np.where(np.isnan(values), len(edges) + 2, np.searchsorted(edges, values) + (values >= edges[0]))
    return np.bincount(bins, minlength=len(edges) + 3)


def _typical(rows: pd.DataFrame) -> Row:
    return {str(name): _middle(values) for name, values in rows.items()}


def _middle(values: pd.Series) -> Any:
    if values.isna().mean() > 0.5:
        return None
    return values.mode().iloc[0] if is_text(values) else float(values.quantile(0.5, interpolation="lower"))
