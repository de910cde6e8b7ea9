"""SMOTE and ADASYN from imbalanced-learn, made to take text columns and classes of any size."""

from typing import Any, Literal

import numpy as np

from ..base import Rows
from ..preprocessing import Encoder

Oversampler = Literal["smote", "adasyn"]

_NEIGHBOURS = 5


def oversample(rows: Rows, encoder: Encoder, method: Oversampler, seed: int) -> Rows:
    """The rows of `Encoder("bins")`, followed by made-up ones that bring each class to about the largest's size.

    Neighbours are sought with numbers scaled to [0, 1] and text one-hot. A made-up row takes its nearer parent's text.
    """
    sizes, is_code = np.array(encoder.sizes), np.array(encoder.is_code)
    spans = np.maximum(sizes[~is_code] - 1, 1).astype(np.float32)
    one_hot = [np.eye(sizes[at], dtype=np.float32)[rows.x[:, at].astype(int)] for at in np.flatnonzero(is_code)]
    points = Rows(np.hstack([rows.x[:, ~is_code] / spans, *one_hot]), rows.y)
    ends = np.cumsum([len(spans), *sizes[is_code]])[:-1]
    parts, counts = [rows], np.bincount(rows.y)
    for code in np.flatnonzero(counts < counts.max()):
        numbers, *texts = np.split(_make_up(points, int(code), method, seed), ends, axis=1)
        made = np.empty((len(numbers), len(sizes)), np.float32)
        made[:, ~is_code] = (numbers * spans).clip(0, sizes[~is_code] - 1)
        for at, text in zip(np.flatnonzero(is_code), texts, strict=True):
            made[:, at] = text.argmax(axis=1)
        parts.append(Rows(made, np.full(len(made), code)))
    return Rows(np.vstack([part.x for part in parts]), np.concatenate([part.y for part in parts]))


def _make_up(points: Rows, code: int, method: Oversampler, seed: int) -> np.ndarray:
    from imblearn.over_sampling import ADASYN, SMOTE

    counts = np.bincount(points.y)
    if counts[code] == 1:  # it has no neighbour to move towards
        return points.x[points.y == code].repeat(counts.max() - 1, axis=0)
    settings: dict[str, Any] = {"sampling_strategy": {code: int(counts.max())}, "random_state": seed}
    neighbours = min(_NEIGHBOURS, int(counts[code]) - 1)
    if method == "adasyn":
        try:
            return np.asarray(ADASYN(n_neighbors=neighbours, **settings).fit_resample(*points)[0])[len(points.y) :]
        except (RuntimeError, ValueError):
            pass  # no row borders on another class, or each row's share rounds to nothing: spread them evenly
    return np.asarray(SMOTE(k_neighbors=neighbours, **settings).fit_resample(*points)[0])[len(points.y) :]
