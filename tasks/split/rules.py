"""The five splits. Each is a rule that gives every row of a dataset its side."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...errors import RarewatchError, did_you_mean
from ..dataset import Dataset
from ..params import SplitParams
from ..specs import LABEL, LABEL_DETAIL
from .dealing import Side, Sides, deal_groups, stratified_sample
from .equal_rows import Codes, Keys, row_keys
from .labels import Labels


class Rows:
    """What the rules need to know of a dataset, in a few bytes a row."""

    def __init__(self, dataset: Dataset) -> None:
        self.name = dataset.name
        self.dataset = dataset
        self.labels = Labels.read(dataset.batches([LABEL]))

    @cached_property
    def keys(self) -> Keys:
        return row_keys(self.dataset.batches(self.dataset.features))

    @cached_property
    def kinds(self) -> Labels:
        """The finest names that the rows have."""
        if self.dataset.spec.label.detail:
            return Labels.read(self.dataset.batches([LABEL_DETAIL]))
        return self.labels

    def by_file(self, values: list[int]) -> Codes:
        """One value a file, spread over its rows."""
        return np.repeat(np.array(values, np.int32), [file.rows for file in self.dataset.files])

    def deal(self, among: NDArray[np.bool_] | slice, test_share: float, params: SplitParams) -> Sides:
        return deal_groups(
            self.keys[among],
            self.labels.codes[among],
            self.by_file([file.batch for file in self.dataset.files])[among],
            test_share=test_share,
            validation_share=params.validation_share,
            seed=params.seed,
        )


def clean(rows: Rows, params: SplitParams) -> Sides:
    return rows.deal(slice(None), params.test_share, params)


def paper(rows: Rows, params: SplitParams) -> Sides:
    test = stratified_sample(rows.labels.codes, params.test_share, params.seed)
    return _with_validation_cut(rows, ~test, test, params)


def official(rows: Rows, params: SplitParams) -> Sides:
    on = {}
    for side in ("train", "test"):
        on[side] = rows.by_file([file.side == side for file in rows.dataset.files]).astype(bool)
        if not on[side].any():
            raise RarewatchError(
                f"The official split of {rows.name} needs the publisher's {side} file, which data/raw/{rows.name} "
                f"lacks. Add it with `rarewatch data add {rows.name} FILE`, or use the clean split."
            )
    return _with_validation_cut(rows, on["train"], on["test"], params)


def time(rows: Rows, params: SplitParams) -> Sides:
    column = rows.dataset.time_column
    times = pa.chunked_array([batch.column(0) for batch in rows.dataset.batches([column])]) if column else None
    if times is None or times.null_count == len(times):
        raise RarewatchError(f"The files of {rows.name} hold no times, so it has no time split. Use the clean split.")
    timed = times.is_valid().to_numpy()
    _, moments, counts = np.unique(times.drop_null().to_numpy(), return_inverse=True, return_counts=True)
    if len(counts) == 1:
        raise RarewatchError(f"Every row of {rows.name} has the same '{column}'. Use the clean split, not time.")
    # Cut between two moments, so that no test row is as early as a training row.
    last_past = np.abs(counts.cumsum()[:-1] - (1 - params.test_share) * len(moments)).argmin()
    test = np.zeros(len(times), bool)
    test[timed] = moments > last_past
    return _with_validation_cut(rows, timed & ~test, test, params)


def unseen(rows: Rows, params: SplitParams) -> Sides:
    names = params.unseen.get(rows.name) or _default_unseen(rows)
    attack = ~rows.labels.among(rows.dataset.normal)
    known = rows.labels.counts(attack) | rows.kinds.counts(attack)
    for name in names:
        if name not in known:
            raise RarewatchError(
                f"params.yaml: split.unseen.{rows.name}: '{name}' is no attack in this dataset. "
                + did_you_mean(name, known)
            )
    sides = clean(rows, params)
    sides[attack & (rows.labels.among(names) | rows.kinds.among(names))] = Side.TEST
    return sides


def _default_unseen(rows: Rows) -> list[str]:
    """Every third attack by size: large and small ones are withheld, and most are left to learn from."""
    attack = ~rows.labels.among(rows.dataset.normal)
    for labels in (rows.labels, rows.kinds):
        attacks = list(labels.counts(attack))
        if len(attacks) > 1:
            return attacks[2::3] or attacks[-1:]
    raise RarewatchError(
        f"The unseen split needs two kinds of attack, one to learn from and one to withhold, and {rows.name} has "
        "fewer. Use the clean split."
    )


def _with_validation_cut(
    rows: Rows, training: NDArray[np.bool_], test: NDArray[np.bool_], params: SplitParams
) -> Sides:
    """The cut sees the training side alone, so no test row can move it."""
    sides = np.where(test, Side.TEST, Side.UNUSED).astype(np.int8)
    sides[training] = rows.deal(training, 0, params)
    return sides


RULES: dict[str, Callable[[Rows, SplitParams], Sides]] = {
    rule.__name__: rule for rule in (clean, paper, official, time, unseen)
}
