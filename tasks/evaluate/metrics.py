"""Every figure of one run, from its saved predictions."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .confusion import Confusion, class_codes, macro
from .curves import Sweep, sweep

# Below this, one row moves a class's recall by a quarter or more.
ENOUGH_ROWS = 5

Figures = dict[str, float | None]  # None: these rows cannot measure it


@dataclass(frozen=True)
class Evaluation:
    overall: Figures
    per_class: dict[str, Figures]
    confusion: Confusion
    class_curves: dict[str, Sweep]
    attack_curve: Sweep | None


def evaluate(
    predictions: pd.DataFrame,
    classes: list[str],
    normal: Collection[str],
    *,
    distinct: NDArray[np.bool_] | None = None,
    unseen: NDArray[np.bool_] | None = None,
) -> Evaluation:
    """`distinct` marks one of each set of equal rows, and `unseen` the attacks of kinds that training lacked."""
    label, predicted = class_codes(predictions["label"], classes), class_codes(predictions["predicted"], classes)
    confusion = Confusion.of(label, predicted, len(classes))
    is_attack = np.array([name not in normal for name in classes])
    attack, called_attack, alert = is_attack[label], is_attack[predicted], predictions["alert"].to_numpy(bool)
    attack_curve = sweep(attack, predictions["score"].to_numpy())

    overall = _averages(confusion) | {
        "false_alarm_rate": _mean(called_attack[~attack]),
        "detection_rate": _mean(called_attack[attack]),
        "attack_auc": attack_curve.auc if attack_curve else None,
        "alert_false_alarm_rate": _mean(alert[~attack]),
        "alert_detection_rate": _mean(alert[attack]),
        "suspicious_rows": int((alert & ~called_attack).sum()),
        "suspicious_attack_rows": int((alert & ~called_attack & attack).sum()),
    }
    if distinct is not None:
        once = Confusion.of(label[distinct], predicted[distinct], len(classes))
        overall |= {"distinct_accuracy": once.accuracy, "distinct_macro_f1": once.macro_f1}
    if unseen is not None and unseen.any():
        overall |= {"unseen_detection_rate": _mean(called_attack[unseen]), "unseen_alert_rate": _mean(alert[unseen])}

    per_class, class_curves = {}, {}
    counted = {name: getattr(confusion, name) for name in ("precision", "recall", "f1", "specificity")}
    for code, name in enumerate(classes):
        own = label == code
        curve = sweep(own, predictions[f"p_{name}"].to_numpy()) if f"p_{name}" in predictions else None
        per_class[name] = {
            **{figure: float(values[code]) if own.any() else None for figure, values in counted.items()},
            "auc": curve.auc if curve else None,
            "average_precision": curve.average_precision if curve else None,
            "alert_rate": _mean(alert[own]),
            "support": int(own.sum()),
        }
        if curve:
            class_curves[name] = curve.thinned()
    drawn = attack_curve.thinned(steps=120) if attack_curve else None
    return Evaluation(overall, per_class, confusion, class_curves, drawn)


def true_alert_share(detection_rate: float, false_alarm_rate: float, attack_rate: float) -> float | None:
    """The share of alerts that would be attacks, were `attack_rate` of all traffic attacks."""
    true, false = detection_rate * attack_rate, false_alarm_rate * (1 - attack_rate)
    return true / (true + false) if true + false else None


def _averages(confusion: Confusion) -> Figures:
    support = confusion.support
    by_class = {"f1": confusion.f1, "precision": confusion.precision, "recall": confusion.recall}
    return {
        "accuracy": confusion.accuracy,
        **{f"macro_{name}": float(macro(values, support)) for name, values in by_class.items()},
        "macro_f1_supported": _mean(confusion.f1[support >= ENOUGH_ROWS]),
        **{f"weighted_{name}": float(np.average(values, weights=support)) for name, values in by_class.items()},
        "mcc": confusion.mcc,
        "kappa": confusion.kappa,
    }


def _mean(values: NDArray) -> float | None:
    return float(values.mean()) if len(values) else None
