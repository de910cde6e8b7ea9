"""One model on one split: its runs, and their figures over the seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..evaluate import Evaluation, Figures


@dataclass(frozen=True)
class Run:
    record: dict[str, Any]  # run.json
    evaluation: Evaluation
    predicted: NDArray[np.integer]
    unseen_alert_rates: Figures


@dataclass(frozen=True)
class ModelResult:
    name: str
    runs: list[Run]

    @property
    def first(self) -> Run:
        """The first seed's run, whose curves and confusion matrix stand for the model."""
        return self.runs[0]

    @property
    def has_threshold(self) -> bool:
        return self.first.record["threshold"] is not None

    @property
    def macro_f1(self) -> float:
        return self.mean["macro_f1"] or 0.0

    @cached_property
    def mean(self) -> Figures:
        return _over_seeds([run.evaluation.overall for run in self.runs], mean)

    @cached_property
    def spread(self) -> Figures:
        """Standard deviations; one seed has none."""
        return _over_seeds([run.evaluation.overall for run in self.runs], stdev) if len(self.runs) > 1 else {}

    @cached_property
    def per_class(self) -> dict[str, Figures]:
        return self._by_class(mean)

    @cached_property
    def per_class_spread(self) -> dict[str, Figures]:
        return self._by_class(stdev) if len(self.runs) > 1 else {}

    @cached_property
    def unseen_alert_rates(self) -> Figures:
        return _over_seeds([run.unseen_alert_rates for run in self.runs], mean)

    @cached_property
    def seconds(self) -> Figures:
        times = [{key: run.record[key] for key in ("fit_seconds", "score_seconds")} for run in self.runs]
        return _over_seeds(times, mean)

    def mean_recall(self, classes: Sequence[str]) -> float | None:
        measured = [recall for name in classes if (recall := self.per_class[name]["recall"]) is not None]
        return mean(measured) if measured else None

    def _by_class(self, statistic: Callable[[list[float]], float]) -> dict[str, Figures]:
        return {
            name: _over_seeds([run.evaluation.per_class[name] for run in self.runs], statistic)
            for name in self.first.evaluation.per_class
        }


def _over_seeds(seeds: list[Figures], statistic: Callable[[list[float]], float]) -> Figures:
    measured = {key: [value for seed in seeds if (value := seed[key]) is not None] for key in seeds[0]}
    # Rounded past any meaning, so that the order of a sum cannot show in a diff.
    return {key: round(statistic(values), 10) if values else None for key, values in measured.items()}
