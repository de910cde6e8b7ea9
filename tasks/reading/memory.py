"""Rows that are already in memory, so that a DataFrame or a request is read exactly as a file is."""

from collections.abc import Callable, Iterator, Mapping
from io import BufferedReader, BytesIO
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa

from .names import tidy_names
from .parquet import plain
from .stream import Stream
from .table import Chunk, Table

if TYPE_CHECKING:
    import pandas as pd


class InMemory(Table):
    """A row's "line" is its position, from 0."""

    def __init__(self, name: str, columns: Mapping[str, pa.Array], rows: int) -> None:
        super().__init__(Stream(name, BufferedReader(BytesIO()), live=True, shrinkage=1), list(columns))
        self._columns = list(columns.values())
        self._rows = rows

    @classmethod
    def of_frame(cls, frame: "pd.DataFrame") -> Self:
        names = tidy_names([name if isinstance(name, str) else "" for name in frame.columns])
        columns = dict(zip(names, (_as_arrow(values) for _, values in frame.items()), strict=True))
        table = cls("The frame", columns, len(frame))
        table.has_header = any(isinstance(name, str) for name in frame.columns)
        return table

    def pieces(self, wanted: Mapping[str, bool]) -> Iterator[Callable[[], Chunk]]:
        columns = dict(zip(self.names, self._columns, strict=True))
        yield lambda: Chunk({name: plain(columns[name]) for name in wanted}, np.arange(self._rows))


def _as_arrow(values: "pd.Series") -> pa.Array:
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        column = pa.array(values.astype("str"))  # numbers and text in one column
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
