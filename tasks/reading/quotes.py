"""Quoted values that span lines, and quotes that are never closed."""

import re

from .blocks import MAX_QUOTED_LINES, Block
from .layout import split_line


def _closed_row(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    cell = rf'(?:"(?:[^"]|"")*+"[^{mark}]*+|(?!")[^{mark}]*+)'
    return re.compile(rf"{cell}(?:{mark}{cell})*+")


def ends_in_open_quote(block: Block, separator: str) -> bool:
    """Arrow takes such a quote as closed by the end of its input."""
    return len(block.filled) > 0 and not _closed_row(separator).fullmatch(block.line(int(block.filled[-1])))


def one_row_a_line(block: Block, separator: str, width: int, quoted: bool) -> tuple[Block, dict[int, str]]:
    """The block with each row on its first line, and the lines that had to be emptied for an unclosed quote.

    Lines are joined only if that makes a row of the right width, so a stray quote costs one row and no more.
    """
    mark = re.escape(separator)
    is_closed = _closed_row(separator).fullmatch
    lines = [line.rstrip("\r").replace("\r", " ") for line in block.data.decode().split("\n")[:-1]]
    problems = {}
    for index, line in enumerate(lines):
        if not quoted or '"' not in line or is_closed(line):
            continue
        ends = (end for end in range(index + 1, min(index + MAX_QUOTED_LINES, len(lines))) if '"' in lines[end])
        end = next((end for end in ends if is_closed(" ".join(lines[index : end + 1]))), index)
        joined = " ".join(lines[index : end + 1])
        # A quote that opens a value in a later line does not close this one.
        closes = end > index and not re.match(rf'(?:[^"]*{mark})?"[^{mark}"]', lines[end])
        if closes and len(split_line(joined, separator)) == width:
            lines[index : end + 1] = [joined] + [""] * (end - index)
        else:
            lines[index] = ""
            problems[block.first_line + index] = "a quote is never closed"
    return Block("\n".join([*lines, ""]).encode(), block.first_line), problems
