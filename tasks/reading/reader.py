"""The one reader: any source, as typed batches with a spec's columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import RarewatchError
from ..specs import LABEL, LABEL_DETAIL, Column, Label, Spec
from .batch import Batch, Rejected
from .flowmeter import Seconds
from .formats import open_table
from .labels import Classes
from .names import match_names
from .sources import Source
from .table import Chunk, Table
from .times import TIME, to_times
from .values import listed, quoted, to_numbers, to_text, without_unit

ARROW_TYPES = {"number": pa.float64(), "text": pa.string(), "time": TIME}


@dataclass(frozen=True)
class Match:
    """How a file's columns meet the spec's."""

    # The spec's name to the file's.
    columns: dict[str, str]
    label: str | None
    unknown: list[str]
    in_seconds: bool


@dataclass(frozen=True)
class _Typed:
    chunk: Chunk
    columns: dict[str, pa.Array]
    labels: pa.Array | None
    # By position in the chunk: the first column that could not be read, and why.
    faults: dict[int, tuple[str, str]]


def _holds_bare_numbers(column: Column) -> bool:
    return column.type == "number" and column.unit is None


class Reader:
    """Reads sources into the given columns, matched by name.

    With `need_labels`, a file without the label is an error and a row without one is rejected. Without it, as for
    scoring, `label` is there if the file has one, and null in unlabelled rows. A rejected row keeps what can be read
    of the `identifying` columns.
    """

    def __init__(
        self,
        columns: Mapping[str, Column],
        label: Label | None = None,
        headerless: Sequence[Sequence[str]] = (),
        need_labels: bool = False,
        identifying: Sequence[str] = (),
    ) -> None:
        self._columns = columns
        self._needed = [name for name, column in columns.items() if column.left_out is None and not column.optional]
        self._label = label
        self._classes = label and Classes(label)
        self._headerless = {len(names): list(names) for names in headerless}
        self._need_labels = need_labels
        self._identifying = list(identifying)

    @classmethod
    def of(cls, spec: Spec, need_labels: bool = False) -> "Reader":
        return cls(spec.columns, spec.label, spec.headerless, need_labels)

    def inspect(self, source: Source) -> Match:
        """Match a source's header without reading its rows."""
        with open_table(source) as table:
            return self.match(table)

    def batches(self, source: Source) -> Iterator[Batch]:
        """The source's rows, in bounded memory. Left-out and optional columns that it lacks are null."""
        with open_table(source) as table:
            yield from self.rows(table)

    def match(self, table: Table) -> Match:
        match = self._match_header(table)
        every_column = {name: name for name in self._columns}
        return replace(match, columns=every_column | match.columns) if table.sparse else match

    def rows(self, table: Table) -> Iterator[Batch]:
        match = self._match_header(table)
        wanted = {found: _holds_bare_numbers(self._columns[name]) for name, found in match.columns.items()}
        wanted |= dict.fromkeys(Seconds(table.names).evidence, True)
        if match.label is not None:
            wanted[match.label] = False
        for typed in table.map(partial(self._convert, table, match), wanted):
            yield self._batch(table, match, typed)

    def _match(self, names: Sequence[str]) -> Match:
        wanted = {name: column.aliases for name, column in self._columns.items()}
        label = self._label and self._label.column
        if self._label and label is not None:
            wanted = {label: self._label.aliases, **wanted}
        columns = match_names(wanted, names)
        taken = set(columns.values())
        found_label = None if label is None else columns.pop(label, None)
        return Match(columns, found_label, [name for name in names if name not in taken], bool(Seconds(names).columns))

    def _match_header(self, table: Table) -> Match:
        file, width = table.stream.name, len(table.names)
        if table.ends_in_separator and width not in self._headerless:
            width -= 1
        if not table.has_header and width in self._headerless:
            table.names = self._headerless[width] + table.names[width:]
        elif not table.has_header and self._headerless:
            expected = " or ".join(map(str, self._headerless))
            raise RarewatchError(
                f"{file} has no header and {width} columns, where this dataset's files have {expected}. "
                "Check that it is the right file."
            )
        match = self._match(table.names)
        needed = self._needed
        missing = [name for name in needed if name not in match.columns]
        if table.sparse and len(missing) <= len(needed) / 2:
            # JSON leaves out what is unset.
            missing = [name for name in missing if not (self._columns[name].gaps or table.may_omit(name))]
        if missing and table.names:
            if table.stream.live and not table.has_header:
                raise RarewatchError(
                    f"{file} has no header to name its {width} columns. "
                    "Send the file from its first line, as `tail -n +1 -F FILE` does."
                )
            cause = "lacks" if table.has_header else "has no header, and so lacks"
            way_out = ", or leave them out with --drop" * (self._need_labels and len(missing) < len(needed))
            raise RarewatchError(
                f"{file} {cause} {len(missing)} of the dataset's {len(needed)} feature columns: {listed(missing)}. "
                f"Check that it is the right file, exported with the same columns{way_out}."
            )
        if self._need_labels and self._label and self._classes:
            if self._label.column is None and self._classes.of_path(file) is None:
                raise RarewatchError(
                    f"The path of {file} names no single class. Keep the publisher's folders, "
                    f"or name the file after its class: {listed(list(self._label.classes))}."
                )
            if self._label.column is not None and match.label is None and not table.sparse:
                raise RarewatchError(
                    f"{file} has no column {quoted(self._label.column)}, and training needs labels. Add that column."
                )
        return match

    def _convert(self, table: Table, match: Match, chunk: Chunk) -> _Typed:
        """Runs on several threads, so it changes no shared state."""
        if table.sparse:
            match = self._match(list(chunk.columns))
        mark, seconds = table.decimal_mark, Seconds(list(chunk.columns) if table.sparse else table.names)
        numbers = {found: to_numbers(chunk.columns[found], mark)[0] for found in seconds.evidence}
        faults: dict[int, tuple[str, str]] = {}
        for name, found in match.columns.items():
            if self._columns[name].type == "number":
                cells = without_unit(chunk.columns[found], self._columns[name].unit)
                numbers[found], unreadable = to_numbers(cells, mark)
                # No row is lost over a column that no model sees.
                for index in unreadable.tolist() if self._columns[name].left_out is None else ():
                    reason = f"{quoted(name)} holds {quoted(chunk.columns[found][index])}, which is no clear number"
                    faults.setdefault(index, (name, reason))
        seconds.to_microseconds(numbers)

        columns = {}
        for name, column in self._columns.items():
            if (found := match.columns.get(name)) is None:
                columns[name] = pa.nulls(len(chunk.lines), ARROW_TYPES[column.type])
            elif column.type == "time":
                columns[name] = to_times(chunk.columns[found], mark, column.day_first)
            elif column.type == "text":
                columns[name] = to_text(chunk.columns[found], column.spellings)
            else:
                columns[name] = numbers[found]
        if table.sparse and not self._need_labels:
            faults = self._strangers(table, columns) | faults
        return _Typed(chunk, columns, None if match.label is None else chunk.columns[match.label], faults)

    def _strangers(self, table: Table, columns: Mapping[str, pa.Array]) -> dict[int, tuple[str, str]]:
        """JSON records of another kind, such as dns.log's among conn.log's, which would pass as flows full of gaps."""
        needed = [name for name in self._needed if not (self._columns[name].gaps or table.may_omit(name))]
        absent = np.array([columns[name].is_null().to_numpy(zero_copy_only=False) for name in needed], ndmin=2)
        faults = {}
        for index in np.flatnonzero(absent.sum(axis=0) > len(self._needed) / 2).tolist():
            names = list(compress(needed, absent[:, index]))
            faults[index] = (names[0], f"lacks {len(names)} of the {len(self._needed)} features: {listed(names, 3)}")
        return faults

    def _batch(self, table: Table, match: Match, typed: _Typed) -> Batch:
        """Runs in the order of the rows, since a new class is named by its first one."""
        file, chunk, columns = table.stream.name, typed.chunk, typed.columns
        known = self._identities_before_cuts(match, chunk)
        rejected = [Rejected(line, reason, identity=known.get(line, {})) for line, reason in chunk.problems.items()]
        faults: dict[int, tuple[str | None, str]] = dict(typed.faults)
        labels = self._labels(table, typed)
        if labels is not None and self._label and self._classes:
            columns[LABEL], details = self._classes.of_column(labels, file)
            if self._label.detail:
                columns[LABEL_DETAIL] = details
            if self._need_labels and columns[LABEL].null_count:
                for index in np.flatnonzero(columns[LABEL].is_null()).tolist():
                    faults[index] = (LABEL, f"no label ({quoted(labels[index].as_py() or '')})")
        rows, lines = pa.table(columns), chunk.lines
        if faults:
            for index, (column, reason) in faults.items():
                label = columns[LABEL][index].as_py() if labels is not None else None
                identity = {name: columns[name][index].as_py() for name in self._identifying}
                rejected.append(Rejected(int(lines[index]), reason, column, label, identity))
            kept = np.delete(np.arange(len(lines)), list(faults))
            rows, lines = rows.take(kept), lines[kept]
        return Batch(file, rows, lines, sorted(rejected), chunk.skipped, table.stream.position)

    def _identities_before_cuts(self, match: Match, chunk: Chunk) -> dict[int, dict[str, Any]]:
        known: dict[int, dict[str, Any]] = {line: {} for line in chunk.beginnings}
        for name in self._identifying if known else ():
            cells = pa.array([row.get(match.columns.get(name, "")) for row in chunk.beginnings.values()], pa.string())
            values = to_numbers(cells, ".")[0] if self._columns[name].type == "number" else to_text(cells, [])
            for identity, value in zip(known.values(), values.to_pylist(), strict=True):
                identity[name] = value
        return known

    def _labels(self, table: Table, typed: _Typed) -> pa.Array | None:
        if self._label is None or self._classes is None or typed.labels is not None:
            return typed.labels
        rows = len(typed.chunk.lines)
        if self._label.column is None:
            name = self._classes.of_path(table.stream.name)
            return None if name is None else pa.repeat(name, rows)
        # JSON may leave out a blank label that means "normal", but a file with no label at all is unlabelled.
        is_labelled = table.sparse and (self._need_labels or self._match(table.names).label is not None)
        return pa.nulls(rows, pa.string()) if is_labelled else None
