"""Text in blocks of whole, numbered lines, which can be parsed side by side in bounded memory."""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...errors import RarewatchError
from .limits import MAX_LINE_BYTES
from .stream import Stream

# The first block is small, since a look at the header needs no more.
FIRST_BLOCK_BYTES = 2**18
BLOCK_BYTES = 2**23
# How many lines one quoted value may span.
MAX_QUOTED_LINES = 50
_OPENS_QUOTE = re.compile(rb'(^"(?![,;|\t\r\n])|[,;|\t] ?")([^"]|"")*+\Z')


class Block:
    """Valid UTF-8 that ends in a newline."""

    def __init__(self, data: bytes, first_line: int) -> None:
        self.data = data
        self.first_line = first_line
        self._ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        self.lengths = np.diff(self._ends, prepend=-1) - 1

    def __len__(self) -> int:
        return len(self._ends)

    @cached_property
    def filled(self) -> np.ndarray:
        """The numbers of the lines that are not empty."""
        ends_in_return = np.frombuffer(self.data, np.uint8)[self._ends - 1] == ord("\r")
        return self.first_line + np.flatnonzero(self.lengths > ends_in_return)

    def line(self, number: int) -> str:
        index = number - self.first_line
        return self.data[self._ends[index] - self.lengths[index] : self._ends[index]].decode().rstrip("\r")

    def lines_at(self, offsets: list[int]) -> list[int]:
        """The numbers of the lines that hold these bytes."""
        return (self.first_line + np.unique(np.searchsorted(self._ends, offsets))).tolist()

    def before(self, number: int) -> "Block":
        index = number - self.first_line
        return Block(self.data[: self._ends[index] - self.lengths[index]], self.first_line)

    def after(self, number: int) -> "Block":
        """The lines that follow line `number`."""
        if number < self.first_line:
            return self
        return Block(self.data[self._ends[number - self.first_line] + 1 :], number + 1)


def read_blocks(stream: Stream) -> Iterator[Block]:
    rest, line = b"", 1
    for piece in _utf8_pieces(stream):
        data = rest + piece
        end = _last_row_end(data, stream.live)
        rest = data[end:]
        if end:
            block = _checked_block(stream.name, data[:end], line)
            line += len(block)
            yield block
        if len(rest) - rest.rfind(b"\n") > MAX_LINE_BYTES:
            raise _long_line(stream.name, line + rest.count(b"\n"))
    if rest:
        yield _checked_block(stream.name, rest.removesuffix(b"\n") + b"\n", line)


def _utf8_pieces(stream: Stream) -> Iterator[bytes]:
    is_utf16 = stream.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    utf16 = codecs.getincrementaldecoder("utf-16")(errors="replace")
    size, returns_end_lines = FIRST_BLOCK_BYTES, None
    while piece := stream.read(size):
        size = BLOCK_BYTES
        if is_utf16:
            piece = utf16.decode(piece).encode()
        if returns_end_lines is None:
            returns_end_lines = b"\n" not in piece and b"\r" in piece[:-1]
        yield piece.replace(b"\r", b"\n") if returns_end_lines else piece


def _last_row_end(data: bytes, live: bool) -> int:
    """Where to cut so that no quoted value is split. A stray quote must not hold the rest back."""
    last = end = data.rfind(b"\n") + 1
    # A live row is answered at once, even at the price of one that spans lines.
    for _ in range(0 if live else MAX_QUOTED_LINES):
        start = data.rfind(b"\n", 0, max(end - 1, 0)) + 1
        if data.count(b'"', start, end) % 2:
            return start if _OPENS_QUOTE.search(data[start:end]) else last
        end = start
    return last


def _checked_block(name: str, data: bytes, first_line: int) -> Block:
    if not data.isascii():
        # Files joined end to end have byte-order marks in the middle too.
        data = _valid_utf8(data.replace(codecs.BOM_UTF8, b""))
    block = Block(data, first_line)
    if block.lengths.max() > MAX_LINE_BYTES:
        raise _long_line(name, first_line + int(block.lengths.argmax()))
    return block


def _valid_utf8(data: bytes) -> bytes:
    try:
        # Arrow checks many times faster than Python decodes, and lets other threads run.
        pa.array([data]).cast(pa.string())
    except pa.ArrowInvalid:
        return data.decode(errors="replace").encode()
    return data


def _long_line(name: str, line: int) -> RarewatchError:
    return RarewatchError(
        f"{name}, line {line:,}: longer than the limit of {MAX_LINE_BYTES // 2**20} MiB. "
        "Check that the file has one row a line."
    )
