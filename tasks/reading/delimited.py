"""CSV, TSV and Zeek's TSV. Arrow parses each block; only the odd lines are looked at one by one."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ...errors import RarewatchError
from . import zeek
from .blocks import Block
from .layout import Layout, is_blank, is_comment, split_line
from .names import name_key, positional_name, tidy_names
from .quotes import ends_in_open_quote, one_row_a_line
from .stream import Stream
from .table import Chunk, Table
from .values import PADDING, pc

# The common spellings; any other sends its block down the slower path, to the same result.
_QUICK_NULLS = ["", " ", "-", "NaN", "nan", "NA", "null", "(empty)"]
_STEP_BYTES = 2**19


class Delimited(Table):
    def __init__(self, stream: Stream, layout: Layout, head: Block, rest: Iterator[Block]) -> None:
        super().__init__(stream, layout.names)
        self.has_header = any(name != positional_name(index) for index, name in enumerate(layout.names))
        self.decimal_mark = layout.decimal_mark
        self.ends_in_separator = layout.ends_in_separator
        self._layout = layout
        self._head = head
        self._rest = rest
        self._above = {number: head.line(number) for number in range(1, (layout.header_line or layout.title_lines) + 1)}
        self._header = self._cells(self._above[layout.header_line]) if layout.header_line else []
        self._padded = f'{layout.separator} "'.encode() in head.data and not layout.zeek

    def pieces(self, wanted: Mapping[str, bool]) -> Iterator[Callable[[], Chunk]]:
        skipped, log = len(self._above) - bool(self._layout.header_line), self
        for block in chain([self._head.after(len(self._above))], self._rest):
            # After a rotation, an upgraded or reconfigured Zeek writes other fields. They match by name.
            for number in zeek.header_lines(block) if self._layout.zeek else ():
                names = self._cells(line := block.line(number))
                if names != log.names and set(wanted) <= set(names):
                    yield partial(log._parse, block.before(number), wanted, skipped)
                    log, block, skipped = self._under(line), block.after(number), 1
            yield partial(log._parse, block, wanted, skipped)
            skipped = 0

    def _under(self, header: str) -> "Delimited":
        """A parser for the part of a Zeek stream that follows this `#fields` line."""
        log = copy(self)
        log.names = log._header = self._cells(header)
        log._above = {n: line for n, line in self._above.items() if n != self._layout.header_line} | {0: header}
        return log

    def _parse(self, block: Block, wanted: Mapping[str, bool], skipped: int) -> Chunk:
        separator = self._layout.separator
        if self._layout.zeek:
            block = Block(zeek.standard_text(block.data, self._above), block.first_line)
        elif self._padded:
            # To Arrow, a quote after a space is an ordinary character.
            block = Block(block.data.replace(f'{separator} "'.encode(), f'{separator}"'.encode()), block.first_line)
        problems: dict[int, str] = {}
        table, misfits = self._split(block, wanted)
        if table.num_rows + len(misfits) != len(block.filled) or ends_in_open_quote(block, separator):
            block, problems = one_row_a_line(block, separator, len(self.names), quoted=not self._layout.zeek)
            table, misfits = self._split(block, wanted)

        for index, width in misfits.items():
            line = int(block.filled[index])
            if self._holds_row(block, line, fits=False):
                problems[line] = f"{width} field{'s' * (width != 1)} where {len(self.names)} were expected"
        lines = np.delete(block.filled, list(misfits))
        no_rows = [index for index in self._suspects(table) if not self._holds_row(block, int(lines[index]), fits=True)]
        if no_rows:
            kept = np.delete(np.arange(len(lines)), no_rows)
            table, lines = table.take(kept), lines[kept]
        columns = {name: _whole(table[name]) for name in wanted}
        beginnings = {n: zeek.whole_cells(block.line(n), self.names) for n in problems if self._layout.zeek}
        return Chunk(columns, lines, problems, skipped + len(block) - len(lines) - len(problems), beginnings)

    def _split(self, block: Block, wanted: Mapping[str, bool]) -> tuple[pa.Table, dict[int, int]]:
        """The rows of the right width, and the widths of the others by their place among the filled lines."""
        misfits: dict[int, int] = {}

        def set_aside(row: Any) -> str:
            misfits[row.number - 1] = row.actual_columns
            return "skip"

        # Arrow refuses input of no bytes.
        data = block.data or b"\n"
        # Steps that fit the processor's cache parse faster, but Arrow would cut them inside a quoted value.
        step = len(data) + 1 if b'"' in data else _STEP_BYTES + int(block.lengths.max(initial=0))

        def parse(types: dict[str, pa.DataType]) -> pa.Table:
            return csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=self.names, use_threads=False, block_size=step),
                csv.ParseOptions(
                    delimiter=self._layout.separator,
                    quote_char=False if self._layout.zeek else '"',
                    invalid_row_handler=set_aside,
                ),
                csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=_QUICK_NULLS,
                    decimal_point=self.decimal_mark or ".",
                    check_utf8=False,
                ),
            )

        try:
            return parse({name: pa.float64() if number else pa.string() for name, number in wanted.items()}), misfits
        except pa.ArrowInvalid:
            return parse(dict.fromkeys(wanted, pa.string())), misfits

    def _suspects(self, table: pa.Table) -> list[int]:
        """The rows that may be blank, or a header again."""
        blank = np.ones(table.num_rows, dtype=bool)
        for column in table.columns:
            if not blank.any():
                break
            empty = pc.equal(pc.utf8_trim(column, PADDING), "") if column.type == pa.string() else column.is_null()
            blank &= empty.to_numpy()
        # A header's names would have kept a column of numbers from being typed.
        if self._header and all(column.type == pa.string() for column in table.columns):
            names = pa.array([cell.strip().lower() for cell in self._header if cell.strip()])
            for column in (table.columns[0], table.columns[-1]):
                blank |= pc.is_in(pc.utf8_lower(pc.utf8_trim(column, PADDING)), names).to_numpy()
        return np.flatnonzero(blank).tolist()

    def _cells(self, line: str) -> list[str]:
        separator = self._layout.separator
        return zeek.field_names(line, separator) if self._layout.zeek else split_line(line, separator)

    def _holds_row(self, block: Block, number: int, fits: bool) -> bool:
        line = block.line(number)
        if is_blank(line) or line in self._above.values():
            return False
        if not self._is_header(line):
            return fits or not (line.startswith("#") if self._layout.zeek else is_comment(line))
        if _keys(self._cells(line)) != _keys(self._header or self.names):
            raise RarewatchError(
                f"{self.stream.name}, line {number:,}: a second header, with other columns or another order. "
                "Keep the tables in separate files, whose columns are matched by name."
            )
        return False

    def _is_header(self, line: str) -> bool:
        if self._layout.zeek:
            return line.startswith("#fields")
        keys = _keys(self._cells(line))
        return len(set(keys) & set(_keys(self._header))) > len(keys) / 2


def _keys(header: list[str]) -> list[str]:
    return [name_key(name) for name in tidy_names([cell for cell in header if cell.strip()])]


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
