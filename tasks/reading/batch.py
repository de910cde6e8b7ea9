"""What the reader yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa


@dataclass(frozen=True, order=True)
class Rejected:
    line: int
    reason: str
    # The column at fault and the row's class, where they are known.
    column: str | None = None
    label: str | None = None
    # What could be read of the columns that the reader was told identify a row.
    identity: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of one source. Each is in `table` or in `rejected`."""

    source: str
    table: pa.Table
    lines: np.ndarray
    rejected: list[Rejected]
    # Lines that hold no row: blank ones, titles, comments, repeated headers, other kinds of event.
    skipped: int
    # How many of the source's stored bytes have been read.
    position: int

    def in_place(self, results: pa.Table, shown: Mapping[str, str] | None = None) -> pa.Table:
        """`results`, one per row of `table`, with the rejected rows put back, and `line` and `problem`.

        Those rows are empty, but for the `shown` columns, each of which takes the named part of their identity.
        """
        lines = np.concatenate([self.lines, np.array([row.line for row in self.rejected], dtype=np.int64)])
        order = np.argsort(lines)
        problems = pa.array([None] * len(self.lines) + [row.reason for row in self.rejected], pa.string())
        known = [{column: row.identity.get(name) for column, name in (shown or {}).items()} for row in self.rejected]
        unread = pa.Table.from_pylist(known, results.schema)
        spread = pa.concat_tables([results, unread]).take(order)
        return spread.append_column("line", pa.array(lines[order])).append_column("problem", problems.take(order))
