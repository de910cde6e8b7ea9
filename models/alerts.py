"""From class probabilities to a calibrated attack score and an alert that keeps to a false-alarm budget."""

from dataclasses import dataclass
from typing import Self

import numpy as np

PROBABILITY_FLOOR = 1e-12  # a forest's probabilities are often exactly 0
# Keeps the threshold off the log-odds of any validation row, so that rounding cannot flip that row's many twins.
_CLEARANCE = 1e-3


def attack_log_odds(probabilities: np.ndarray, is_normal: np.ndarray) -> np.ndarray:
    attack, normal = probabilities[:, ~is_normal].sum(axis=1), probabilities[:, is_normal].sum(axis=1)
    return np.log(attack + PROBABILITY_FLOOR) - np.log(normal + PROBABILITY_FLOOR)


@dataclass(frozen=True)
class AlertRule:
    """Platt scaling of the attack log-odds. Without a threshold, a row alerts when it is predicted an attack."""

    slope: float = 1.0
    intercept: float = 0.0
    threshold: float | None = None

    @classmethod
    def fit(cls, log_odds: np.ndarray, is_attack: np.ndarray, budget: float) -> Self:
        """At most `budget` of these normal rows will score above the threshold."""
        if is_attack.all():
            return cls()
        slope, intercept = _platt(log_odds, is_attack) if is_attack.any() else (1.0, 0.0)
        normal = np.sort(log_odds[~is_attack])
        highest_quiet = normal[len(normal) - 1 - int(budget * len(normal))]
        return cls(slope, intercept, float(cls(slope, intercept).score(highest_quiet + _CLEARANCE)))

    def score(self, log_odds: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -(self.slope * log_odds + self.intercept)))


def _platt(log_odds: np.ndarray, is_attack: np.ndarray) -> tuple[float, float]:
    from sklearn.linear_model import LogisticRegression

    # Platt's softened targets keep the slope finite where the two sides do not overlap.
    target = np.where(is_attack, 1 - 1 / (is_attack.sum() + 2), 1 / ((~is_attack).sum() + 2))
    both = np.tile(log_odds, 2)[:, None], np.repeat([1, 0], len(log_odds))
    fitted = LogisticRegression(C=100).fit(*both, sample_weight=np.concatenate([target, 1 - target]))
    slope, intercept = float(np.ravel(fitted.coef_)[0]), float(np.ravel(fitted.intercept_)[0])
    # Calibration may never turn the model's ranking upside down.
    return (slope, intercept) if slope > 0 else (1.0, 0.0)
