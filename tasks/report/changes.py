"""What changed in each dataset since its data last did."""

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..profile import Spread, bin_counts
from ..versions.snapshot import Change, Changes, Scores, Snapshot, read_changes
from ..workspace import Workspace
from .comparison import Comparison

LEFT_OUT = "left out"
FEWEST_ROWS = 50  # fewer can be far off by chance
_SAMPLE_ROWS = 20_000


def find_changes(workspace: Workspace, comparisons: list[Comparison]) -> Changes:
    """The last report's own record is the memory, so it follows `git checkout` and needs no commit."""
    known, selected = dict(read_changes(workspace).datasets), list(dict.fromkeys(c.dataset for c in comparisons))
    for name in selected:
        dataset, last = Dataset(workspace, name), known.get(name)
        now = _snapshot(dataset, [each for each in comparisons if each.dataset == name])
        before = last and (last.before if last.now.fingerprint == now.fingerprint else last.now)
        known[name] = Change(now=now, before=before, drift=drift(dataset, before) if before else {})
    return Changes(selected=selected, datasets=known)


def _snapshot(dataset: Dataset, comparisons: list[Comparison]) -> Snapshot:
    decision = comparisons[0].promotion
    in_use = decision and (decision.incumbent if decision.outcome == "not promoted" else decision.challenger)
    return Snapshot(
        fingerprint=dataset.fingerprint,
        files={file.name: file.rows for file in dataset.files},
        classes=dataset.class_counts,
        columns={name: LEFT_OUT if column.left_out else column.type for name, column in dataset.spec.columns.items()},
        scores={
            each.split: {
                model.name: Scores(
                    macro_f1=model.mean["macro_f1"],
                    rare_recall=model.mean_recall(each.rare),
                    false_alarm_rate=model.mean["false_alarm_rate"],
                )
                for model in each.models
            }
            for each in comparisons
        },
        champion=f"{in_use.model} {in_use.id[:8]}" if in_use else None,
    )


def drift(dataset: Dataset, before: Snapshot) -> dict[str, float]:
    """The new files' rows against the earlier ones'. Among all rows, a day's shift would hardly show."""
    was_there = [before.files.get(file.name) == file.rows for file in dataset.files]
    is_old = np.repeat(was_there, [file.rows for file in dataset.files])
    sides = np.flatnonzero(is_old), np.flatnonzero(~is_old)
    if min(map(len, sides)) < FEWEST_ROWS:
        return {}
    random = np.random.default_rng(0)
    samples = (np.sort(random.choice(rows, min(len(rows), _SAMPLE_ROWS), replace=False)) for rows in sides)
    old, new = (dataset.read(dataset.features, rows) for rows in samples)
    shifts = {name: _distance(old.loc[:, name], new.loc[:, name], name in dataset.categorical) for name in old}
    return dict(sorted(shifts.items(), key=lambda item: -item[1]))


def _distance(old: pd.Series, new: pd.Series, is_text: bool) -> float:
    if is_text:
        first, second = (values.value_counts(normalize=True, dropna=False) for values in (old, new))
        gaps = first.sub(second, fill_value=0).to_numpy()
    else:
        edges = Spread.of(old.to_numpy(float), np.zeros(len(old), bool)).edges
        gaps = bin_counts(old.to_numpy(float), edges) / len(old) - bin_counts(new.to_numpy(float), edges) / len(new)
    return round(float(np.abs(gaps).sum()) / 2, 4)
