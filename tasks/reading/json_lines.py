"""JSON Lines, which include Zeek's JSON logs and Suricata's eve.json. Nested keys are joined by dots."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from .blocks import Block
from .layout import is_blank, is_comment
from .stream import Stream
from .table import Chunk, Table, check_width

Record = dict[str, Any]

_LONGEST_PREFIX = 200
_ZEEK_OPTIONAL = {
    "service",
    "duration",
    "orig_bytes",
    "resp_bytes",
    "history",
    "local_orig",
    "local_resp",
    "tunnel_parents",
}


class Joined(str):
    """A list as Zeek's TSV has it: its items, joined by commas."""


class JsonLines(Table):
    sparse = True

    def __init__(self, stream: Stream, head: Block, rest: Iterator[Block]) -> None:
        self._head = _parse(stream.name, head)
        self._rest = rest
        super().__init__(stream, list(self._head.columns))

    def may_omit(self, name: str) -> bool:
        return exporter_omits(self.names, name)

    def pieces(self, wanted: Mapping[str, bool]) -> Iterator[Callable[[], Chunk]]:
        return chain([lambda: self._head], (partial(_parse, self.stream.name, block) for block in self._rest))


def _parse(name: str, block: Block) -> Chunk:
    records: dict[int, Record] = {}
    problems = {}
    for number, line in enumerate(block.data.decode().split("\n"), block.first_line):
        if is_blank(line) or is_comment(line):
            continue
        try:
            value = from_json(line)
        except ValueError as error:
            problems[number] = f"not JSON: {str(error).replace('line 1 column', 'character')}"
            continue
        if not isinstance(value, dict):
            problems[number] = "not a JSON object"
        elif (row := as_row(value)) is not None:
            records[number] = row
    keys = dict.fromkeys(chain.from_iterable(records.values()))
    check_width(name, len(keys))
    lines = np.fromiter(records, dtype=np.int64)
    return Chunk(as_columns(records.values(), keys), lines, problems, len(block) - len(records) - len(problems))


def as_row(value: Record) -> Record | None:
    """A JSON object as a flat row; None for one of Suricata's events that are no flows."""
    if "uid" in value and "ts" in value:
        return _zeek_row(_flat(value))
    if not _is_suricata(value):
        return _flat(value)
    return _suricata_flow(_flat(value)) if value["event_type"] == "flow" else None


def as_columns(rows: Collection[Record], keys: Iterable[str]) -> dict[str, pa.Array]:
    return {key.strip(): _column([row.get(key) for row in rows]) for key in keys}


def exporter_omits(keys: Collection[str], name: str) -> bool:
    """Whether the exporter that writes these keys leaves this one out of rows that it does not apply to."""
    if "flow.start" in keys:
        # Suricata's other keys depend on the protocol.
        return not name.startswith("flow.")
    return "id.orig_h" in keys and name in _ZEEK_OPTIONAL


def _flat(record: Record, prefix: str = "", into: Record | None = None) -> Record:
    flat = {} if into is None else into
    for key, value in record.items():
        if isinstance(value, dict):
            # Cut short, or one long key over many members would take memory by the square of the input.
            _flat(value, f"{prefix}{key}."[:_LONGEST_PREFIX], flat)
        else:
            flat[prefix + key] = _joined(value) if isinstance(value, list) else value
    return flat


def _joined(items: list[Any]) -> Joined:
    text = ",".join(map(str, items))
    # Bare, the numbers 1 and 234 would read as one number with a thousands mark or a decimal comma.
    return Joined(f"[{text}]" if len(items) > 1 and set(text) <= set("0123456789+-.,") else text)


def _zeek_row(row: Record) -> Record:
    """With true and false spelt as in Zeek's TSV."""
    return {key: "FT"[value] if isinstance(value, bool) else value for key, value in row.items()}


def _is_suricata(event: Record) -> bool:
    """Suricata files an event's details under the name of its type."""
    kind = event.get("event_type")
    return isinstance(kind, str) and (isinstance(event.get(kind), dict) or "flow_id" in event)


def _suricata_flow(flow: Record) -> Record:
    # `flow.age` is in whole seconds, which is zero for most flows.
    with suppress(KeyError, TypeError, ValueError):
        start, end = (datetime.fromisoformat(flow[key]) for key in ("flow.start", "flow.end"))
        flow["duration"] = (end - start).total_seconds()
    for key in ("tcp.tcp_flags", "tcp.tcp_flags_ts", "tcp.tcp_flags_tc"):
        # Hex without a prefix: "12" is not twelve.
        if isinstance(flow.get(key), str):
            flow[key] = "0x" + flow[key]
    return flow


def _column(values: list[Any]) -> pa.Array:
    if set(map(type, values)) <= {int, float, type(None)}:
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    return pa.array([value if isinstance(value, str | None) else json.dumps(value) for value in values], pa.string())
