"""Is one model's lead in macro-F1 more than the luck of the test rows and the seeds?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .confusion import Floats, f1_of, macro

DRAWS = 1000
_PATTERNS_AT_ONCE = 2048


@dataclass(frozen=True)
class Interval:
    """Holds 95% of the draws."""

    low: float
    high: float

    @property
    def within_noise(self) -> bool:
        return self.low <= 0 <= self.high


class Bootstrap:
    """Every model's macro-F1 on the same draws of rows. Equal rows are one observation, so they are drawn together."""

    def __init__(
        self, label: NDArray[np.integer], predicted: dict[str, NDArray[np.integer]], copies: NDArray[np.integer]
    ) -> None:
        """`predicted` holds each model's class codes, shaped (seed, row)."""
        random = np.random.default_rng(0)
        runs = np.stack(list(predicted.values()))  # (model, seed, row)
        scores = _resampled_macro_f1(label, runs.reshape(-1, len(label)), copies, random)
        scores = scores.reshape(*runs.shape[:2], DRAWS)
        seeds = random.integers(scores.shape[1], size=scores.shape)
        self._draws = dict(zip(predicted, np.take_along_axis(scores, seeds, axis=1).mean(1), strict=True))

    def lead(self, model: str, over: str) -> Interval:
        return Interval(*np.quantile(self._draws[model] - self._draws[over], [0.025, 0.975]).tolist())


def _resampled_macro_f1(
    label: NDArray[np.integer], runs: NDArray[np.integer], copies: NDArray[np.integer], random: np.random.Generator
) -> Floats:
    """A Poisson bootstrap. Rows on which every run says the same are one pattern, and most rows share a few."""
    patterns = pd.DataFrame(runs.T).assign(label=label, copies=copies)[copies > 0].value_counts(sort=False)
    table, counts = patterns.index.to_frame().to_numpy(), patterns.to_numpy()
    one_hot = np.eye(max(label.max(), runs.max()) + 1)
    support = np.zeros((DRAWS, len(one_hot)))
    right, called = np.zeros((2, len(runs), *support.shape))
    for start in range(0, len(table), _PATTERNS_AT_ONCE):
        part = slice(start, start + _PATTERNS_AT_ONCE)
        *said, truth, weight = table[part].T
        rows = random.poisson(counts[part], (DRAWS, len(truth))) * weight.astype(float)  # (draw, pattern)
        support += rows @ one_hot[truth]
        for run, choice in enumerate(said):
            called[run] += rows @ one_hot[choice]
            right[run] += rows @ (one_hot[choice] * one_hot[truth])
    return macro(f1_of(right, called, support), support)  # (run, draw)
