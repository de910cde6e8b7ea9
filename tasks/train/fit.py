"""What a worker does: fit one model, or one part of it, and score the held-out rows."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...models.base import Estimator
from ..params import ModelEntry
from ..profile import Profile
from .estimators import build

STATE = "state.json"
FACTS = "facts.json"
PROFILE = "profile.json"


class Labelled(NamedTuple):
    x: pd.DataFrame
    y: pd.Series


@dataclass(frozen=True)
class Job:
    """Everything that a fit may see. It holds no test label and no path, so it can run anywhere."""

    entry: ModelEntry
    seed: int
    normal: list[str]
    train: Labelled
    validation: Labelled | None
    test: pd.DataFrame

    def estimator(self, device: str) -> Estimator:
        return build(self.entry, random_state=self.seed, normal=self.normal, device=device)


def _clock(device: str) -> Callable[[], float]:
    # A CPU task has a process and one thread to itself, so its CPU time is what it would take on a quiet machine.
    return process_time if device == "cpu" else perf_counter


def fit_part(job: Job, device: str, index: int) -> dict[str, bytes]:
    clock = _clock(device)
    estimator, start = job.estimator(device), clock()
    part = estimator.fit_part(*job.train, index, validation=job.validation)
    return {"part": part, "seconds": str(clock() - start).encode()}


def fit_model(job: Job, device: str, device_name: str, parts: list[dict[str, bytes]]) -> dict[str, bytes]:
    """The files of a finished fit, by name: the estimator's under model/, its probabilities, and facts about it."""
    clock = _clock(device)
    estimator, start = job.estimator(device), clock()
    estimator.fit(*job.train, validation=job.validation, parts=[part["part"] for part in parts])
    fitted = clock()
    probabilities = {"test": estimator.predict_proba(job.test)}
    facts = {
        "description": estimator.description,
        "device": device_name,
        "threads": 1,
        "fit_seconds": fitted - start + sum(float(part["seconds"]) for part in parts),
        "part_seconds": [float(part["seconds"]) for part in parts],
        "score_seconds": clock() - fitted,
        "train_rows": len(job.train.y),
        "history": estimator.history_,
    }
    if job.validation is not None:
        probabilities["validation"] = estimator.predict_proba(job.validation.x)
    if not all(np.isfinite(values).all() for values in probabilities.values()):
        raise ValueError("training diverged: the model's probabilities are not finite.")
    profile = Profile.of(estimator, job.normal, job.train, job.validation)
    with TemporaryDirectory() as folder:
        state = estimator.save(Path(folder))
        files = {f"model/{path.name}": path.read_bytes() for path in Path(folder).iterdir()}
    for side, values in probabilities.items():
        np.save(buffer := BytesIO(), values)
        files[f"{side}.npy"] = buffer.getvalue()
    files[PROFILE] = profile.model_dump_json().encode()
    return {**files, STATE: json.dumps(state).encode(), FACTS: json.dumps(facts).encode()}
