"""Verdicts as CSV, JSON Lines or Parquet, in which text from the input stays text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from ...errors import RarewatchError
from ..files import replacing
from ..reading.sources import files_at
from ..reading.values import pc

_SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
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


def check_target(target: Path, model: Path, inputs: Sequence[str | Path] = ()) -> None:
    """Refuse an output that would destroy something that the command reads."""
    if target.is_dir():
        raise RarewatchError(f"{target} is a folder. Name a file to write.")
    if target.resolve().is_relative_to(model.resolve()):
        raise RarewatchError(f"{target} is inside the model's folder. Write it somewhere else.")
    if target.is_file():
        read = [file.stat() for path in inputs if str(path) != "-" for file in files_at(Path(path))]
        read += [os.fstat(sys.stdin.fileno())] if "-" in inputs else []
        if any(os.path.samestat(target.stat(), each) for each in read):
            raise RarewatchError(f"{target} is also an input, which the output would overwrite. Choose another name.")


def write_tables(tables: Iterator[pa.Table], target: Path | None, kind: str, live: bool) -> None:
    """Nothing is opened until there are results, and a finite job replaces its target only once it is whole."""
    first = next(tables)
    with _opened(target, live) as file:
        _WRITERS[kind](chain([first], tables), first.schema, file)


@contextmanager
def _opened(target: Path | None, live: bool) -> Iterator[IO[bytes]]:
    if target is None:
        yield sys.stdout.buffer
        return
    with ExitStack() as stack:
        # A device or a named pipe must be written to, not replaced.
        if not live and (target.is_file() or not target.exists()):
            target = stack.enter_context(replacing(target.resolve()))
        yield stack.enter_context(target.open("wb"))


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
    for table in tables:
        file.write("".join(json.dumps(row) + "\n" for row in table.to_pylist()).encode())
        file.flush()


def _write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: IO[bytes]) -> None:
    with pq.ParquetWriter(file, schema) as writer:
        for table in tables:
            writer.write_table(table)


_WRITERS: dict[str, Callable[[Iterable[pa.Table], pa.Schema, IO[bytes]], None]] = {
    "csv": _write_csv,
    "jsonl": _write_json_lines,
    "parquet": _write_parquet,
}
