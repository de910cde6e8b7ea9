"""What one pass over the rows shows of each column, in bounded memory."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ...reading import Batch
from ...reading.values import pc, value_counts
from ...specs import LABEL

# A column with more values than this is no restatement of a label, and too varied to be a category.
MAX_CATEGORIES = 1_000
_SAMPLE_CELLS = 2**21
_SAMPLE_ROWS = 20_000


@dataclass
class ColumnProfile:
    present: int = 0
    low: float = np.inf
    high: float = -np.inf
    whole: bool = True
    # Rows whose value is above the one before, and below it.
    rises: int = 0
    falls: int = 0
    # Exact rows per (class, value), missing included; None once the values are too many.
    by_class: Counter[tuple[str, object]] | None = field(default_factory=Counter)
    values: set[object] = field(default_factory=set)
    # Rows per class that were rejected for this column.
    rejected: Counter[str | None] = field(default_factory=Counter)

    def add(self, column: pa.Array, classes: pa.DictionaryArray) -> None:
        self.present += len(column) - column.null_count
        if column.type == pa.float64() and column.null_count < len(column):
            numbers = column.drop_null().to_numpy()
            self.low, self.high = min(self.low, float(numbers.min())), max(self.high, float(numbers.max()))
            self.whole = self.whole and bool((numbers == np.floor(numbers)).all())
            self.rises += 1 + int(np.count_nonzero(numbers[1:] > numbers[:-1]))
            self.falls += int(np.count_nonzero(numbers[1:] < numbers[:-1]))
        if self.by_class is None:
            return
        encoded = pc.dictionary_encode(column, null_encoding="encode")
        values, names = encoded.dictionary[: MAX_CATEGORIES + 1].to_pylist(), classes.dictionary.to_pylist()
        self.values.update(values)
        if len(self.values) > MAX_CATEGORIES:
            self.by_class, self.values = None, set()
            return
        rows = np.bincount(encoded.indices.to_numpy() * len(names) + classes.indices.to_numpy())
        for pair in np.flatnonzero(rows).tolist():
            self.by_class[names[pair % len(names)], values[pair // len(names)]] += int(rows[pair])


class Profile:
    def __init__(self, names: list[str]) -> None:
        self.columns = {name: ColumnProfile() for name in names}
        self.class_counts = Counter[str]()
        # An even, seeded sample of the rows: those that drew the lowest lots.
        self.sample = pa.table({})
        self._lots = np.empty(0)
        self._random = np.random.default_rng(0)
        self._sample_rows = min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(names))

    def add(self, batch: Batch) -> None:
        for row in batch.rejected:
            if row.column in self.columns:
                self.columns[row.column].rejected[row.label] += 1
        if not batch.table.num_rows:
            return
        labels = batch.table[LABEL].combine_chunks()
        self.class_counts.update(value_counts(labels))
        classes = labels.dictionary_encode()
        for name, column in self.columns.items():
            column.add(batch.table[name].combine_chunks(), classes)
        lots = np.concatenate([self._lots, self._random.random(batch.table.num_rows)])
        drawn = np.sort(np.argsort(lots)[: self._sample_rows])
        rows = pa.concat_tables([self.sample, batch.table]) if len(self._lots) else batch.table
        self.sample, self._lots = rows.take(drawn), lots[drawn]

    def sampled(self, name: str) -> pa.Array:
        """A column's values in the sample, without the missing ones."""
        return self.sample[name].combine_chunks().drop_null()
