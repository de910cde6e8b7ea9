"""How much of the class each column tells by itself: a lookup table, fitted on half a sample and scored on the rest."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..evaluate import Confusion
from ..split.labels import Labels
from .stored import ColumnPower

# Fewer distinct rows than this would match some column by chance.
MIN_CLASS_ROWS = 20
_GIVES_AWAY = 0.98
_SINGLES_OUT = 0.99
_QUANTILES = np.linspace(0, 1, 17)


def column_powers(sample: pd.DataFrame, labels: Labels, normal: list[str]) -> list[ColumnPower]:
    """Strongest first."""
    fit = (pd.Series(labels.codes).groupby(labels.codes).cumcount() % 2 == 0).to_numpy()
    attack = (~labels.among(normal)).astype(int)
    powers = []
    for name, values in sample.items():
        bins = _bins(values, labels, fit)
        by_class, by_attack = _lookup(bins, labels.codes, fit), _lookup(bins, attack, fit)
        class_score = _balanced_accuracy(by_class)
        attack_score = _balanced_accuracy(by_attack) if 0 < attack.mean() < 1 else None
        powers.append(
            ColumnPower(
                column=str(name),
                class_score=class_score,
                attack_score=attack_score,
                singles_out=[labels.names[code] for code in np.flatnonzero(by_class.f1 >= _SINGLES_OUT)],
                gives_away=max(class_score, attack_score or 0) >= _GIVES_AWAY,
            )
        )
    return sorted(powers, key=lambda power: (not power.gives_away, -power.class_score))


def _bins(values: pd.Series, labels: Labels, fit: NDArray[np.bool_]) -> NDArray[np.integer]:
    if values.dtype.kind != "f":
        return pd.factorize(values, use_na_sentinel=False)[0]
    # Each class's own quantiles, so that edges fall where a class begins and ends.
    by_class = values.loc[fit].groupby(labels.codes[fit])
    edges = np.unique(by_class.quantile(_QUANTILES, interpolation="nearest").dropna())
    # An edge is a bin of its own, and so is a missing value.
    bins = 1 + np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")
    return np.where(values.isna(), 0, bins)


def _lookup(bins: NDArray[np.integer], target: NDArray[np.integer], fit: NDArray[np.bool_]) -> Confusion:
    classes = int(target.max()) + 1
    votes = np.zeros((bins.max() + 1, classes), np.float32)
    np.add.at(votes, (bins[fit], target[fit]), 1 / np.bincount(target[fit])[target[fit]])
    return Confusion.of(target[~fit], votes.argmax(1)[bins[~fit]], classes)


def _balanced_accuracy(confusion: Confusion) -> float:
    return round(float(confusion.recall[confusion.support > 0].mean()), 4)
