"""Which features a model needs in order to recognise each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

Importance = dict[str, dict[str, float]]  # by class, then by feature, the most important first

_ROWS = 500  # scored once for each feature, so this keeps the cost near that of scoring a test side
_FEWEST_PER_CLASS = 10


def class_importance(model: Any, classes: Sequence[str], rows: pd.DataFrame, labels: pd.Series) -> Importance:
    """How far the probability that a class's rows get for their own class falls when a feature is shuffled."""
    from sklearn.dummy import DummyClassifier
    from sklearn.inspection import permutation_importance

    codes, random = pd.Index(classes).get_indexer(pd.Index(labels)), np.random.default_rng(0)
    present = np.unique(codes[codes >= 0]).tolist()
    if not present:
        return {}
    # Equally many of each class, or a shuffle would hardly ever deal out a rare class's values.
    each = max(_ROWS // len(present), _FEWEST_PER_CLASS)
    chosen = np.concatenate([np.resize(random.permutation(np.flatnonzero(codes == code)), each) for code in present])

    names = [str(classes[code]) for code in present]

    def own_probability(_: object, table: pd.DataFrame, truth: np.ndarray) -> dict[str, float]:
        own = model.predict_proba(table)[np.arange(len(truth)), truth].reshape(-1, each).mean(axis=1)
        return dict(zip(names, own, strict=True))

    sample = rows.iloc[chosen].reset_index(drop=True)
    # scikit-learn insists on an estimator that has `fit`, which a loaded RareNet lacks. The scorer calls that.
    falls: Any = permutation_importance(
        DummyClassifier(), sample, codes[chosen], scoring=own_probability, n_repeats=1, random_state=0
    )
    return {name: _ranked(rows.columns, fall.importances_mean) for name, fall in falls.items()}


def _ranked(features: pd.Index, falls: np.ndarray) -> dict[str, float]:
    order = np.argsort(-falls, kind="stable")
    return {str(features[index]): fall for index in order if (fall := round(float(falls[index]), 3)) > 0}
