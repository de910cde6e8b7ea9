"""What in the data itself could make a score look better, or worse, than a detector is."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..dataset import Dataset
from ..specs import LABEL
from ..split.dealing import first_drawn
from ..split.equal_rows import conflicts, copies, row_keys
from ..split.labels import Labels
from .giveaways import MIN_CLASS_ROWS, column_powers
from .stored import Audit, ColumnPower

_SAMPLE_ROWS = 20_000
_STRONGEST = 5


def audit(dataset: Dataset) -> Audit:
    constant = set(dataset.features)
    keys = row_keys(_striking_off_varied(dataset, constant))
    labels = Labels.read(dataset.batches([LABEL]))
    distinct = copies(keys, labels.codes) > 0
    ceiling = conflicts(keys, labels.codes)
    empty = [name for name in dataset.features if dataset.missing.get(name) == dataset.rows]
    return Audit(
        missing={name: dataset.missing[name] for name in dataset.features if dataset.missing.get(name)},
        empty_columns=empty,
        constant_columns=[name for name in dataset.features if name in constant and name not in empty],
        distinct_counts=labels.counts(distinct),
        conflicting_rows=ceiling["rows"],
        accuracy_ceiling=ceiling["accuracy_ceiling"],
        macro_f1_ceiling=ceiling["macro_f1_ceiling"],
        strongest_columns=_strongest_columns(dataset, labels, distinct),
    )


def _striking_off_varied(dataset: Dataset, constant: set[str]) -> Iterator[pa.RecordBatch]:
    """The features' batches. On the way, columns that show a second value leave `constant`, to save a pass."""
    first = {}
    for batch in dataset.batches(dataset.features):
        for name in list(constant):
            values = batch[name].unique()
            if len(values) > 1 or not first.setdefault(name, values).equals(values):
                constant.remove(name)
        yield batch


def _strongest_columns(dataset: Dataset, labels: Labels, distinct: NDArray[np.bool_]) -> list[ColumnPower]:
    classes = [name for name, rows in labels.counts(distinct).items() if rows >= MIN_CLASS_ROWS]
    if len(classes) < 2:
        return []
    rows = np.flatnonzero(distinct & labels.among(classes))
    quotas = np.full(len(labels.names), max(_SAMPLE_ROWS // len(classes), MIN_CLASS_ROWS))
    rows = rows[first_drawn(labels.codes[rows], quotas, rows, seed=0)]
    sample = dataset.read(dataset.features, rows)
    powers = column_powers(sample, Labels(labels.names, labels.codes[rows]), dataset.normal)
    return [power for rank, power in enumerate(powers) if rank < _STRONGEST or power.gives_away]
