"""Which rows a model cannot tell apart, and the limit that this puts on its scores."""

from collections.abc import Callable, Iterable
from typing import TypedDict, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pandas.util import hash_array

Keys = NDArray[np.uint64]
Codes = NDArray[np.integer]

# No float32 has these bits.
_MISSING = np.uint64(1 << 40)
_CEILING_ROUNDS = 20
_hash = cast("Callable[..., Keys]", hash_array)


class Conflicts(TypedDict):
    rows: int
    accuracy_ceiling: float
    macro_f1_ceiling: float


def row_keys(batches: Iterable[pa.RecordBatch]) -> Keys:
    """One 64-bit key a row. It depends on that row's values alone, so it outlasts any growth of the data."""
    parts = []
    for batch in batches:
        keys = np.ones(batch.num_rows, np.uint64)
        for column in batch.columns:
            keys = _hash(keys ^ _value_keys(column), categorize=False)
        parts.append(keys)
    return np.concatenate(parts)


def _value_keys(column: pa.Array) -> Keys:
    """Keys that are equal where a model sees equal values: numbers as float32, with one zero and one missing value."""
    if pa.types.is_floating(column.type):
        with np.errstate(over="ignore"):
            numbers = column.to_numpy(zero_copy_only=False).astype(np.float32) + np.float32(0)  # -0.0 + 0 is 0.0
        return np.where(np.isnan(numbers), _MISSING, numbers.view(np.uint32))
    coded = column.dictionary_encode()
    known = _hash(coded.dictionary.to_numpy(zero_copy_only=False), categorize=False)
    return np.append(known, _MISSING)[coded.indices.fill_null(len(known)).to_numpy()]


def shuffled(keys: NDArray[np.integer], seed: int) -> Keys:
    """Sort by this for a seeded random order in which no item's place depends on the others."""
    return _hash(keys.astype(np.uint64) ^ np.random.SeedSequence(seed).generate_state(1, np.uint64))


def copies(keys: Keys, labels: Codes) -> NDArray[np.int64]:
    """How often each row occurs, features and label alike: the count at its first place, 0 at its repeats."""
    _, first, counts = np.unique(keys ^ _hash(labels.astype(np.uint64)), return_index=True, return_counts=True)
    result = np.zeros(len(keys), np.int64)
    result[first] = counts
    return result


def conflicts(keys: Keys, labels: Codes) -> Conflicts:
    """Equal rows with different labels, and what a model that knew every label could still score.

    The accuracy is exact. The macro-F1 is the best that a local search finds, as the exact one is a hard problem.
    """
    support = np.bincount(labels)
    groups = np.unique(keys, return_inverse=True)[1]
    cells, counts = np.unique(groups * len(support) + labels, return_counts=True)
    cell_group, cell_class = np.divmod(cells, len(support))
    mixed = np.bincount(cell_group)[cell_group] > 1
    if not mixed.any():
        return {"rows": 0, "accuracy_ceiling": 1.0, "macro_f1_ceiling": 1.0}

    certain = np.bincount(cell_class[~mixed], counts[~mixed], len(support))
    cell_group, cell_class, counts = cell_group[mixed], cell_class[mixed], counts[mixed]
    group_rows = np.bincount(cell_group, counts)[cell_group]
    group_starts = np.flatnonzero(np.diff(cell_group, prepend=-1))
    gain, accuracies, macro_f1s = counts, [], []
    for _ in range(_CEILING_ROUNDS):
        chosen = np.lexsort((-gain, cell_group))[group_starts]
        right = certain + np.bincount(cell_class[chosen], counts[chosen], len(support))
        called = certain + np.bincount(cell_class[chosen], group_rows[chosen], len(support))
        size = np.maximum(called + support, 1)
        f1 = 2 * right / size
        accuracies.append(right.sum() / len(labels))
        macro_f1s.append(f1[support > 0].mean())
        # The slope of macro-F1 as a group is given to a class.
        gain = (2 * counts - f1[cell_class] * group_rows) / size[cell_class]
    return {
        "rows": int(counts.sum()),
        "accuracy_ceiling": float(max(accuracies)),
        "macro_f1_ceiling": float(max(macro_f1s)),
    }
