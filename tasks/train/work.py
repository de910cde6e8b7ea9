"""The tasks that the runs still need, and the rows that each is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import Lock

import pandas as pd

from ..dataset import Dataset
from ..specs import LABEL
from ..split import load_split
from ..workspace import Workspace
from .cache import TaskCache
from .estimators import build
from .fit import Job, Labelled, fit_model, fit_part
from .hardware import device_name, own_device
from .plan import Run
from .rows import read_rows, training_rows

_ASSEMBLY_SHARE = 0.02  # of a chain's cost: it only joins the levels and scores


@dataclass(frozen=True)
class Task:
    """A whole fit, or with `part` one piece of it. A fit in pieces `needs` their keys."""

    name: str
    key: str
    run: Run
    cost: float
    uses_gpu: bool
    part: int | None = None
    needs: tuple[str, ...] = ()


def _fit(job: Job, device: str, part: int | None, parts: list[dict[str, bytes]]) -> dict[str, bytes]:
    """Runs on the worker, which alone knows what card it has."""
    device = own_device(device)
    kind = device.partition(":")[0]
    return fit_model(job, kind, device_name(device), parts) if part is None else fit_part(job, kind, part)


class Work:
    def __init__(self, workspace: Workspace, runs: Sequence[Run]) -> None:
        self.workspace = workspace
        self.cache = TaskCache(workspace)
        self._reading = Lock()
        self._rows = lru_cache(maxsize=2)(self._read_rows)
        self._labels = lru_cache(maxsize=2)(self._read_labels)
        distinct = {run.key: run for run in reversed(runs)}.values()
        tasks = [task for run in distinct for task in self._tasks(run) if task.key not in self.cache]
        self.tasks = sorted(tasks, key=lambda task: (-task.cost, task.name))

    def call(self, task: Task, device: str) -> Callable[[], dict[str, bytes]]:
        """The task as a self-contained call, which can be sent to another process."""
        run = task.run
        with self._reading:
            rows = self._rows(run.dataset, run.split, run.entry.validation_cut)
        job = Job(run.entry, run.seed, Dataset(self.workspace, run.dataset).normal, *rows)
        return partial(_fit, job, device, task.part, [self.cache.get(key) for key in task.needs])

    def _tasks(self, run: Run) -> list[Task]:
        dataset, labels = self._labels(run.dataset, run.split, run.entry.validation_cut)
        estimator = build(run.entry, normal=dataset.normal)
        cost = estimator.cost(len(labels), len(dataset.features), len(labels.unique()))
        parts = [
            Task(f"{run.name} {part.name}", f"{run.key}-{index}", run, cost * part.cost, estimator.uses_gpu, index)
            for index, part in enumerate(estimator.parts(labels))
        ]
        cost *= _ASSEMBLY_SHARE if parts else 1
        return [*parts, Task(run.name, run.key, run, cost, estimator.uses_gpu, needs=tuple(p.key for p in parts))]

    def _read_labels(self, name: str, split: str, validation_cut: bool) -> tuple[Dataset, pd.Series]:
        dataset, sides = Dataset(self.workspace, name), load_split(self.workspace, name, split)
        rows = training_rows(sides.train, sides.validation, validation_cut)
        return dataset, dataset.read([LABEL], rows).loc[:, LABEL]

    def _read_rows(self, name: str, split: str, validation_cut: bool) -> tuple[Labelled, Labelled | None, pd.DataFrame]:
        sides = load_split(self.workspace, name, split)
        return read_rows(Dataset(self.workspace, name), sides.train, sides.validation, sides.test, validation_cut)
