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


def lead_intervals(
    label: NDArray[np.integer], predicted: dict[str, NDArray[np.integer]], copies: NDArray[np.integer], leader: str
) -> dict[str, Interval]:
    """The leader's macro-F1 minus each other model's. `predicted` holds class codes, shaped (seed, row).

    Every model meets the same draw of rows. Equal rows are one observation, so they are drawn together.
    """
    random = np.random.default_rng(0)
    runs = np.stack(list(predicted.values()))  # (model, seed, row)
    scores = _resampled_macro_f1(label, runs.reshape(-1, len(label)), copies, random).reshape(*runs.shape[:2], DRAWS)
    seeds = random.integers(scores.shape[1], size=scores.shape)
    means = dict(zip(predicted, np.take_along_axis(scores, seeds, axis=1).mean(1), strict=True))
    return {
        name: Interval(*np.quantile(means[leader] - draws, [0.025, 0.975]).tolist())
        for name, draws in means.items()
        if name != leader
    }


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
