"""Zeek's tab-separated logs."""

import re

from .blocks import Block
from .layout import Layout
from .names import tidy_names

# Zeek 7.1 added the last of these.
_CONN_FIELDS = (
    "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto service duration orig_bytes resp_bytes conn_state local_orig "
    "local_resp missed_bytes history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes tunnel_parents ip_proto"
)
_CONN_ROW = re.compile(r"\d+\.\d{6}\tC\w{10,20}\t")
# IoT-23 appends its labels with three spaces where a tab belongs.
_APPENDED = "   "


def zeek_layout(lines: dict[int, str]) -> Layout | None:
    """The layout of a Zeek log, or None for any other file."""
    for number, line in lines.items():
        if line.startswith("#fields"):
            separator = line[len("#fields") :][:1] or "\t"
            return Layout(separator, field_names(line, separator), number, ".", zeek=True)
    # `tail -F conn.log` starts below the header, or in its last lines.
    first = next((line for line in lines.values() if not line.startswith("#")), "")
    standard = _CONN_FIELDS.split()
    width = first.count("\t") + 1
    if _CONN_ROW.match(first) and _APPENDED not in first and width in (len(standard) - 1, len(standard)):
        return Layout("\t", tidy_names(standard[:width]), 0, ".", zeek=True)
    return None


def whole_cells(line: str, names: list[str]) -> dict[str, str]:
    """Of a conn.log row that was cut short. Zeek escapes tabs, so the cells before the cut are in their places."""
    cells = line.split("\t")
    is_cut = _CONN_ROW.match(line) and len(cells) < len(names)
    return dict(zip(names, cells[:-1], strict=False)) if is_cut else {}


def header_lines(block: Block) -> list[int]:
    """The numbers of the `#fields` lines, one of which starts each rotated log."""
    starts = [found.start() for found in re.finditer(rb"#fields", block.data)]
    return [number for number in block.lines_at(starts) if block.line(number).startswith("#fields")]


def field_names(line: str, separator: str) -> list[str]:
    return tidy_names(line.replace(_APPENDED, separator).split(separator)[1:])


def standard_text(data: bytes, lines_above: dict[int, str]) -> bytes:
    """A block as default Zeek would have written it, given the log's header."""
    for line in lines_above.values():
        key, _, value = line.partition("\t")
        if key == "#fields" and _APPENDED in value:
            data = data.replace(_APPENDED.encode(), b"\t")
        elif key in ("#unset_field", "#empty_field") and value not in ("", "-", "(empty)"):
            data = re.sub(rb"(?<![^\t\n])%s(?=[\t\r\n])" % re.escape(value.encode()), b"-", data)
    return data
