"""Parquet. A row's "line" is its number, from 1."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import RarewatchError
from .names import tidy_names
from .stream import Stream
from .table import Chunk, Table

_CHUNK_CELLS = 2**21


class Parquet(Table):
    def __init__(self, stream: Stream, file: IO[bytes]) -> None:
        with _reporting_damage(stream.name):
            self._file = pq.ParquetFile(file, pre_buffer=False)
        super().__init__(stream, tidy_names(self._file.schema_arrow.names))

    def pieces(self, wanted: Mapping[str, bool]) -> Iterator[Callable[[], Chunk]]:
        start = 1
        with _reporting_damage(self.stream.name):
            for batch in self._file.iter_batches(_CHUNK_CELLS // len(self.names), use_threads=False):
                yield partial(_chunk, batch.rename_columns(self.names), wanted, start)
                start += batch.num_rows


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split())
        raise RarewatchError(f"{name} is damaged Parquet ({cause}). Fetch or export it again.") from None


def _chunk(batch: pa.RecordBatch, wanted: Mapping[str, bool], start: int) -> Chunk:
    return Chunk({name: plain(batch[name]) for name in wanted}, np.arange(start, start + batch.num_rows))


def plain(column: pa.Array) -> pa.Array:
    """Numbers, or else the text that a CSV file would hold."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return plain(column.dictionary_decode())
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return column
    if pa.types.is_duration(kind):
        return pa.array(column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        return pa.array([None if value is None else str(value) for value in column.to_pylist()], pa.string())
