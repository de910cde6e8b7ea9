"""Verdicts as CSV, JSON Lines or Parquet, in which text from the input stays text."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from ...errors import RarewatchError
from ..reading.values import pc
from .inputs import is_port
from .target import opened

_SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_GROUP_ROWS = 2**14
_GROUP_TABLES = 2**10
_CONTROL = r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]"
# Also after a semicolon, at which a spreadsheet that is set to semicolons starts a new cell.
_FORMULA = r'(^|;)([ "]*[=+@-])'


def choose_format(target: Path | None, asked: str | None) -> str:
    kind = asked or ("csv" if target is None or not target.suffix else _SUFFIXES.get(target.suffix.lower()))
    if kind is None:
        raise RarewatchError(f"{target}: end the name in .csv, .jsonl or .parquet, or give --format.")
    if kind == "parquet" and target is None and sys.stdout.isatty():
        raise RarewatchError("Parquet is not for a terminal. Name a file with -o.")
    return kind


def write_tables(
    tables: Iterator[pa.Table], target: Path | None, kind: str, live: bool, tell: Callable[[str], None] | None = None
) -> None:
    """Nothing is opened until there are results."""
    first = next(tables)
    with opened(target, live, tell) as file:
        _WRITERS[kind](chain([first], tables), first.schema, file)


def _write_csv(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    names = _inert(pa.chunked_array([schema.names])).to_pylist()
    for index, table in enumerate(tables):
        columns = [_inert(column) if column.type == pa.string() else column for column in table.columns]
        text = pa.BufferOutputStream()
        csv.write_csv(pa.table(columns, names), text, csv.WriteOptions(include_header=not index, batch_size=2**14))
        file.write(text.getvalue())
        file.flush()


def _inert(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """No control character for a terminal to obey, and no formula for a spreadsheet to run."""
    cells = text.combine_chunks().dictionary_encode()
    distinct = pc.replace_substring_regex(cells.dictionary, _CONTROL, "\ufffd")
    return pa.chunked_array([pc.replace_substring_regex(distinct, _FORMULA, r"\1'\2").take(cells.indices)])


def _write_json_lines(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    ports = list(filter(is_port, schema.names))

    def line(row: dict[str, Any]) -> str:
        # A search for port 80 would not find 80.0. Some exporters write ICMP's type and code there, as 3.1.
        whole = {name: int(row[name]) for name in ports if isinstance(row[name], float) and row[name].is_integer()}
        return json.dumps(row | whole) + "\n"

    for table in tables:
        file.write("".join(map(line, table.to_pylist())).encode())
        file.flush()


def _write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    with pq.ParquetWriter(file, schema) as writer:
        group: list[pa.Table] = []
        try:
            # The writer holds a record of every row group until the end, and a live stream gives one row at a time.
            for table in filter(len, tables):
                group.append(table)
                if len(group) >= _GROUP_TABLES or sum(map(len, group)) >= _GROUP_ROWS:
                    whole, group = pa.concat_tables(group), []
                    writer.write_table(whole)
        finally:
            if group:
                writer.write_table(pa.concat_tables(group))


_WRITERS: dict[str, Callable[[Iterable[pa.Table], pa.Schema, IO[bytes]], None]] = {
    "csv": _write_csv,
    "jsonl": _write_json_lines,
    "parquet": _write_parquet,
}
