"""What a study is: some trials to run, and a document to make of their record."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

from ...models.catalog import estimator_class
from ..params import ModelEntry, SplitParams
from .blocks import Block
from .record import Record, Size
from .selection import Selection

PAPERS_SEED = 43
FIVE_SEEDS = (41, 42, 43, 44, 45)

_QUICK_ROWS = 1000
_QUICK_PARAMS = {"epochs": 5, "rounds": 30, "n_estimators": 30}


@dataclass(frozen=True)
class Trial:
    """Models and seeds on one split. A study's trials on the same dataset and split must select the same rows."""

    name: str
    dataset: str
    split: str
    models: Sequence[str]
    seeds: Sequence[int] = (PAPERS_SEED,)
    sides: SplitParams = field(default_factory=SplitParams)
    selection: Selection | None = None
    baseline: str | None = None  # the model over which the others' leads get an interval
    confusion: Sequence[str] = ()  # the models whose matrix is recorded
    chains: Sequence[str] = ()  # the FCTCNNs that are measured level by level

    def quick(self) -> "Trial":
        cap = min(self.sides.max_rows_per_class or _QUICK_ROWS, _QUICK_ROWS)
        return replace(self, seeds=(PAPERS_SEED,), sides=self.sides.model_copy(update={"max_rows_per_class": cap}))


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    # Given whether the size is `full`, and the names of the workspace's datasets.
    trials: Callable[[bool, Sequence[str]], list[Trial]]
    document: Callable[[Record], Iterator[Block]]
    # Entries of its own, beside those of the shipped params.yaml.
    variants: Mapping[str, ModelEntry] = field(default_factory=dict)

    def trials_at(self, size: Size, datasets: Sequence[str]) -> list[Trial]:
        trials = self.trials(size == "full", datasets)
        return [trial.quick() for trial in trials] if size == "quick" else trials


def variant(estimator: str, *, validation_cut: bool = True, **params: Any) -> ModelEntry:
    return ModelEntry(estimator=estimator, validation_cut=validation_cut, params=params)


def shortened(entry: ModelEntry) -> ModelEntry:
    """The entry with a few epochs or trees. SVM's `rounds` are few already."""
    arguments = signature(estimator_class(entry.estimator)).parameters
    fewer = {
        key: most
        for key, most in _QUICK_PARAMS.items()
        if key in arguments and (arguments[key].default or most) >= most
    }
    return entry.model_copy(update={"params": entry.params | fewer})
