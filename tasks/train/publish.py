"""From cached fits to data/runs/. Alerts are set here, so a new false-alarm budget retrains nothing."""

import json
from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ...models.alerts import AlertRule, attack_log_odds
from ..dataset import Dataset
from ..files import read_json, replacing, write_json
from ..fingerprint import file_digest
from ..model_card import ModelCard, Origin
from ..params import Params
from ..profile import Profile
from ..specs import LABEL
from ..split import Split, load_split
from ..split.equal_rows import row_keys
from ..workspace import Workspace
from .cache import TaskCache
from .champion import choose_champion
from .fit import FACTS, PROFILE, STATE
from .plan import Run, libraries

_PREDICTIONS = {"test": "predictions.parquet", "validation": "validation.parquet"}


class _HeldOut:
    """The validation and test rows of one split, with their labels, read once for all of its runs."""

    def __init__(self, dataset: Dataset, split: Split) -> None:
        self.dataset, self.split = dataset, split
        # Validation comes first, because it sets the alert rule.
        self.labels = {
            side: pd.concat([pd.DataFrame({"row": rows}), dataset.read([LABEL], rows)], axis=1)
            for side, rows in (("validation", split.validation), ("test", split.test))
        }

    @cached_property
    def distinct_normal_rows(self) -> int:
        """Among the validation rows. Repeats say no more about a threshold than their first does."""
        labels = self.labels["validation"]
        rows = labels.loc[labels[LABEL].isin(self.dataset.normal), "row"]
        if rows.empty:
            return 0
        features = pa.Table.from_pandas(self.dataset.read(self.dataset.features, rows), preserve_index=False)
        return len(np.unique(row_keys(features.to_batches())))


def unfinished(workspace: Workspace, runs: Sequence[Run]) -> list[Run]:
    """The runs that must train. One that came with `dvc pull` or `dvc checkout` need not: it goes back in the cache."""
    cache = TaskCache(workspace)
    for run in runs:
        folder = workspace.run(run.dataset, run.split, run.model, run.seed)
        if run.key not in cache and (files := _unpublish(folder, run.key)):
            cache.put(run.key, files)
    return [run for run in runs if run.key not in cache]


def publish(workspace: Workspace, params: Params, runs: Sequence[Run]) -> None:
    cache = TaskCache(workspace)
    with replacing(workspace.runs) as draft:
        for (name, split), group in groupby(runs, lambda run: (run.dataset, run.split)):
            held_out = _HeldOut(Dataset(workspace, name), load_split(workspace, name, split))
            for run in group:
                _write_run(run, cache.get(run.key), held_out, params.alerts.false_alarm_budget, draft / run.name)
        for name in params.datasets:
            choose_champion(draft, name, params)


def _write_run(run: Run, files: dict[str, bytes], held_out: _HeldOut, budget: float, folder: Path) -> None:
    dataset, split = held_out.dataset, held_out.split
    (folder / "model").mkdir(parents=True)
    for name, content in files.items():
        if name.startswith("model/"):
            (folder / name).write_bytes(content)
    state = json.loads(files[STATE])
    card = ModelCard(
        estimator=run.entry.estimator,
        origin=Origin(
            dataset=run.dataset,
            split=run.split,
            model=run.model,
            seed=run.seed,
            data_hash=dataset.fingerprint,
            split_hash=split.fingerprint,
            libraries=libraries(),
        ),
        classes=state["classes"],
        files={path.name: file_digest(path) for path in sorted((folder / "model").iterdir())},
        spec=dataset.spec,
        profile=Profile.model_validate_json(files[PROFILE]),
        state=state,
    )
    normal_rows = 0
    for side, labels in held_out.labels.items():
        if f"{side}.npy" not in files:
            continue
        probabilities = np.load(BytesIO(files[f"{side}.npy"]))
        if side == "validation":
            is_attack = ~labels[LABEL].isin(dataset.normal).to_numpy()
            rule = AlertRule.fit(attack_log_odds(probabilities, card.is_normal), is_attack, budget)
            card, normal_rows = card.model_copy(update={"alerts": rule}), held_out.distinct_normal_rows
        verdicts = card.verdicts(probabilities, with_probabilities=True)
        predictions = pd.concat([labels, verdicts], axis=1)
        predictions.to_parquet(folder / _PREDICTIONS[side], index=False)
    card.write(folder / "model")
    alerts = {"threshold": card.alerts.threshold, "budget": budget, "normal_validation_rows": normal_rows}
    about = {"key": run.key, "estimator": run.entry.estimator, "params": run.entry.params}
    about["importance"] = card.profile.importance
    write_json(folder / "run.json", {**json.loads(files[FACTS]), **about, **alerts})


def _unpublish(folder: Path, key: str) -> dict[str, bytes] | None:
    try:
        if read_json(folder / "run.json")["key"] != key:
            return None
        card = ModelCard.read(folder / "model")
        files = {f"model/{name}": (folder / "model" / name).read_bytes() for name in card.files}
        for side, name in _PREDICTIONS.items():
            if side == "test" or (folder / name).exists():
                np.save(buffer := BytesIO(), pd.read_parquet(folder / name)[card.probability_columns].to_numpy())
                files[f"{side}.npy"] = buffer.getvalue()
    except (OSError, ValueError, KeyError):
        return None  # absent or damaged, so it trains again
    files[PROFILE] = card.profile.model_dump_json().encode()
    return {**files, STATE: json.dumps(card.state).encode(), FACTS: (folder / "run.json").read_bytes()}
