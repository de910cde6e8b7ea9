"""How a delimited file is laid out, judged from its first lines: separator, header and decimal mark."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, takewhile

from ...errors import RarewatchError
from .blocks import Block
from .names import tidy_names
from .table import DecimalMark, check_width
from .values import find_decimal_mark, parse_number

_SEPARATORS = "\t;|,"
_HEAD_LINES = 200
_HEAD_BYTES = 2**15
_WHOLE_CELL = re.compile(rf"[^{_SEPARATORS}]*|[+-]?[\d.\s]+,\d+([eE][+-]?\d+)?\s*")

Rows = dict[int, list[str]]


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    # 0 in a file without a header.
    header_line: int
    decimal_mark: DecimalMark
    zeek: bool = False
    # In a file without a header: the lines of title, and whether each row ends in a separator.
    title_lines: int = 0
    ends_in_separator: bool = False


def split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return line.split(separator)


def is_comment(line: str) -> bool:
    return line.startswith(("# ", "//")) or (line.startswith("#") and not any(mark in line for mark in _SEPARATORS))


def is_blank(line: str) -> bool:
    return not line.strip(_SEPARATORS + '" \r\0\x1a')


def head_lines(head: Block) -> dict[int, str]:
    """Enough lines to judge by, leaving out those that hold nothing."""
    lines, size = {}, 0
    for number in map(int, head.filled):
        if len(lines) >= _HEAD_LINES or (size > _HEAD_BYTES and len(lines) >= 20):
            break
        if not is_blank(line := head.line(number)):
            lines[number] = line
            size += len(line)
    return lines


def find_layout(name: str, lines: dict[int, str]) -> Layout:
    splits = {mark: {number: split_line(line, mark) for number, line in lines.items()} for mark in _SEPARATORS}
    fit = {mark: _whole_cells(rows) for mark, rows in splits.items()}
    separator = max(fit, key=fit.__getitem__)
    rows = splits[separator]
    if not fit[separator]:
        raise RarewatchError(
            f"{name} is no table: its lines are not split by commas, semicolons, tabs or bars. Save it as CSV."
        )
    width = _usual_width(rows)
    check_width(name, width)
    header_line = _find_header(rows, width)
    body = [cells for number, cells in rows.items() if number > header_line]
    cells = _header_cells(name, header_line, rows[header_line], body, width) if header_line else [""] * width
    # Where no number shows the mark, the separator does: semicolons are there to make room for decimal commas.
    mark = find_decimal_mark({cell for row in body for cell in row})
    if mark is None and separator in ",;":
        mark = "." if separator == "," else "," if any("," in cell for row in body for cell in row) else None
    if _is_numbering(cells):
        cells = ["" if cell.isdigit() else cell for cell in cells]
    if header_line:
        return Layout(separator, tidy_names(cells), header_line, mark)
    title = list(takewhile(lambda number: not any(map(_is_number, rows[number])), rows))
    title_lines = title[-1] if 0 < len(title) < len(rows) and len(rows[title[-1]]) < width else 0
    ends_in_separator = not any(row[-1].strip() for row in body if len(row) == width)
    return Layout(separator, tidy_names(cells), 0, mark, title_lines=title_lines, ends_in_separator=ends_in_separator)


def _usual_width(rows: Rows) -> int:
    # Weighted by width, so that a few lines of title cannot outvote a short table.
    counts = Counter(map(len, rows.values()))
    return max(counts, key=lambda width: (counts[width] * min(width - 1, 4), width))


def _whole_cells(rows: Rows) -> int:
    """How well a separator fits: the cells, in rows of the usual width, that hold no other separator."""
    width = _usual_width(rows)
    fitting = [cells for cells in rows.values() if len(cells) == width > 1]
    if len(fitting) < len(rows) / 10:
        return 0
    return sum(count for cell, count in Counter(chain(*fitting)).items() if _WHOLE_CELL.fullmatch(cell))


def _any_number(cell: str) -> float | None:
    number = parse_number(cell, ".")
    return parse_number(cell, ",") if number is None else number


def _is_number(cell: str) -> bool:
    number = _any_number(cell)
    return number is not None and not math.isnan(number)


def _is_word(cell: str) -> bool:
    return _any_number(cell) is None


def _is_numbering(cells: list[str]) -> bool:
    """Whether this is the header that pandas gives to columns without names: 0, 1, 2 and so on."""
    digits = [cell for cell in cells if cell.isdigit()]
    return len(digits) >= max(4, len(cells) - 2) and digits == [str(index) for index in range(len(digits))]


def _find_header(rows: Rows, width: int) -> int:
    """Of the lines above the first row of values, the one with the most names; 0 if none has enough."""
    full = [cells for cells in rows.values() if len(cells) == width][:12]
    numeric = [
        index
        for index, cells in enumerate(zip(*full, strict=True))
        if 3 * sum(map(_is_number, cells)) >= max(sum(map(_is_word, cells)), 1)
    ]
    names_on = {}
    for number, cells in rows.items():
        telling = [cells[index] for index in numeric] if len(cells) == width else cells
        numbers, names = sum(map(_is_number, telling)), sum(map(_is_word, telling))
        if numbers and numbers >= names and not _is_numbering(cells):
            if len(cells) == width:
                break
        elif not (numbers and len(cells) != width):
            names_on[number] = sum(bool(cell.strip()) for cell in cells) + len(set(cells)) / (width + 1)
    if not numeric:
        return next((number for number, count in names_on.items() if count >= width - 1), 0)
    best = max(names_on, key=names_on.__getitem__, default=0)
    return best if best and names_on[best] >= width // 2 + 1 else 0


def _header_cells(name: str, line: int, header: list[str], body: list[list[str]], width: int) -> list[str]:
    """The header, made as wide as the rows where only separators at the ends of lines differ."""
    common = min(width, len(header))
    beyond = header[common:] + [cell for cells in body if len(cells) == width for cell in cells[common:]]
    if not "".join(beyond).strip():
        return (header + [""] * width)[:width]
    if any(len(cells) == len(header) for cells in body):
        return header
    raise RarewatchError(
        f"{name}, line {line}: the header names {len(header)} columns, but the rows have {width}. "
        "Give each column one name, and quote values that hold the separator."
    )
