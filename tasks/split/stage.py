"""The split stage: apply a rule, cap the large classes, and note what the report will say of the result."""

import numpy as np
import pyarrow as pa

from ...errors import RarewatchError
from ..dataset import Dataset
from ..params import SplitParams
from ..workspace import Workspace
from .dealing import Side, Sides, first_drawn
from .equal_rows import conflicts, copies
from .labels import Labels, rare_classes
from .rules import RULES, Rows
from .stored import Split, Summary


def split(workspace: Workspace, name: str, split: str, params: SplitParams) -> Split:
    dataset = Dataset(workspace, name)
    if reason := dataset.spec.lacks_split(split):
        raise RarewatchError(f"{name} has no {split} split: {reason}")
    rows = Rows(dataset)
    sides = RULES[split](rows, params)
    _refuse_untrainable(rows, sides, split)
    rare = rare_classes(rows.labels.counts(sides == Side.TRAIN))
    _thin(sides, rows.labels, rare, params)
    result = _describe(rows, sides, rare)
    result.save(workspace.split(name, split))
    return result


def _refuse_untrainable(rows: Rows, sides: Sides, split: str) -> None:
    classes = rows.labels.counts(sides == Side.TRAIN)
    if len(classes) < 2:
        raise RarewatchError(
            f"The {split} split of {rows.name} leaves fewer than two classes to train on "
            f"({', '.join(classes) or 'none'}). Add rows of another class, or use another split."
        )
    for side in (Side.TEST, Side.VALIDATION):
        if not (sides == side).any():
            raise RarewatchError(
                f"The {split} split of {rows.name} has no {side.name.lower()} rows, because no class has enough "
                f"distinct rows to spare one. Add more with `rarewatch data add {rows.name} FILE`."
            )


def _thin(sides: Sides, labels: Labels, rare: list[str], params: SplitParams) -> None:
    if params.max_rows_per_class is not None:
        large = np.flatnonzero((sides == Side.TRAIN) & ~labels.among(rare))
        quotas = np.full(len(labels.names), params.max_rows_per_class)
        # A seed of its own: the paper split has already drawn rows by position.
        sides[large[~first_drawn(labels.codes[large], quotas, large, params.seed + 1)]] = Side.THINNED


def _describe(rows: Rows, sides: Sides, rare: list[str]) -> Split:
    test = sides == Side.TEST
    training = ~test & (sides != Side.UNUSED)
    test_keys, test_labels = rows.keys[test], rows.labels.codes[test]
    test_copies, overlap = np.zeros(len(sides), np.int32), np.zeros(len(sides), bool)
    test_copies[test] = copies(test_keys, test_labels)
    learnt = np.sort(rows.keys[training])  # several times as fast as np.isin
    overlap[test] = learnt[np.searchsorted(learnt, test_keys).clip(max=len(learnt) - 1)] == test_keys
    unseen = test & ~rows.labels.among(rows.dataset.normal) & ~rows.kinds.among(rows.kinds.counts(training))
    summary: Summary = {
        "counts": {side.name.lower(): rows.labels.counts(sides == side) for side in Side},
        "rare": rare,
        "unseen": rows.kinds.counts(unseen),
        "distinct_test_rows": int(np.count_nonzero(test_copies)),
        "overlap": rows.labels.counts(overlap),
        "test_conflicts": conflicts(test_keys, test_labels),
    }
    unseen_kinds = pa.DictionaryArray.from_arrays(pa.array(rows.kinds.codes, mask=~unseen), rows.kinds.names)
    return Split(pa.table({"side": sides, "copies": test_copies, "unseen": unseen_kinds}), summary)
