"""An ingested dataset: the one way to read data/parquet/<name>/."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import ArrayLike

from ..errors import RarewatchError
from .files import read_json
from .schema import Strict, parse
from .specs import Spec
from .workspace import Workspace

# Parquet readers pass over names that start with an underscore, so the folder reads as one table.
MANIFEST = "_manifest.json"
REJECTED = "_rejected.jsonl"
ROWS = "rows.parquet"


class SourceFile(Strict):
    name: str
    batch: int
    first_row: int
    rows: int
    rejected: int
    # Lines that hold no row: empty ones, repeated headers, comments, other kinds of event.
    blank: int
    side: Literal["train", "test"] | None = None


class Manifest(Strict):
    format: Literal[1]
    fingerprint: str
    class_counts: dict[str, int]
    missing: dict[str, int]
    files: list[SourceFile]
    notes: list[str]
    # The spec as it applies to these files: it names exactly the stored columns.
    spec: Spec


class Dataset:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.name = name
        self.folder = workspace.parquet(name)
        path = self.folder / MANIFEST
        if not path.is_file():
            raise RarewatchError(f"{path} is missing: '{name}' has not been ingested. Run `rarewatch run`.")
        manifest = parse(Manifest, read_json(path), path)
        self.spec = manifest.spec
        self.fingerprint = manifest.fingerprint
        self.class_counts = manifest.class_counts
        self.missing = manifest.missing
        self.files = manifest.files
        self.notes = manifest.notes
        self.rows = sum(file.rows for file in self.files)
        self.features = self.spec.features
        self.categorical = [name for name in self.features if self.spec.columns[name].type == "text"]
        self.normal = self.spec.label.normal
        self.left_out = self.spec.left_out
        self.time_column = self.spec.time

    @property
    def subset(self) -> bool:
        """Whether the rows are fewer than were published, and no whole smaller edition either."""
        rows_in = self.rows + sum(file.rejected for file in self.files)
        editions = self.spec.published_rows
        return bool(editions) and rows_in not in editions and rows_in < max(editions)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        with pq.ParquetFile(self.folder / ROWS) as file:
            # One row group at a time: given them all, Arrow reads ahead without bound.
            for group in range(file.num_row_groups):
                yield from file.read_row_group(group, columns).to_batches()

    def read(self, columns: Sequence[str] | None = None, rows: ArrayLike | None = None) -> pd.DataFrame:
        """The given columns at the given ascending row positions, never holding much more than those."""
        if rows is None:
            return pq.read_table(self.folder / ROWS, columns=None if columns is None else list(columns)).to_pandas()
        positions = np.asarray(rows, dtype=np.int64)
        if len(positions) and (positions[0] < 0 or positions[-1] >= self.rows or (np.diff(positions) < 0).any()):
            raise ValueError(f"row positions must ascend, from 0 to at most {self.rows - 1}")
        taken, start = [], 0
        for batch in self.batches(columns):
            first, last = np.searchsorted(positions, [start, start + batch.num_rows])
            taken.append(batch.take(positions[first:last] - start))
            start += batch.num_rows
        return pa.Table.from_batches(taken).to_pandas()
