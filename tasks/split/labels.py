"""A text column as small integers, so that whole datasets fit in memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .equal_rows import Codes

RARE_SHARE = 0.05


@dataclass(frozen=True)
class Labels:
    names: list[str]  # sorted
    codes: Codes

    @classmethod
    def read(cls, batches: Iterable[pa.RecordBatch]) -> "Labels":
        """Encode the first column of `batches`."""
        parts = [batch.column(0).cast(pa.string()).fill_null("").dictionary_encode() for batch in batches]
        coded = pa.chunked_array(parts).combine_chunks()
        names, order = np.unique(coded.dictionary.to_numpy(zero_copy_only=False), return_inverse=True)
        return cls(names.tolist(), order.astype(np.int32)[coded.indices.to_numpy()])

    def among(self, names: Iterable[str]) -> NDArray[np.bool_]:
        """True for each row that has one of these names."""
        wanted = set(names)
        return np.array([name in wanted for name in self.names])[self.codes]

    def counts(self, rows: NDArray[np.bool_] | slice = slice(None)) -> dict[str, int]:
        """Rows by name, largest first, without the names that have none."""
        counts = np.bincount(self.codes[rows], minlength=len(self.names))
        return {self.names[code]: int(counts[code]) for code in np.argsort(-counts, kind="stable") if counts[code]}


def rare_classes(counts: dict[str, int]) -> list[str]:
    limit = RARE_SHARE * sum(counts.values())
    return [name for name, count in counts.items() if count < limit]
