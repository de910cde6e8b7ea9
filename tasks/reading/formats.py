"""Which format a file is in, by its content and never by its name."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile

from ...errors import RarewatchError
from .blocks import BLOCK_BYTES, FIRST_BLOCK_BYTES, Block, read_blocks
from .delimited import Delimited
from .json_lines import JsonLines
from .layout import find_layout, head_lines, is_comment
from .parquet import Parquet
from .sources import Source
from .stream import Stream
from .table import Table
from .zeek import zeek_layout

_OTHER_FORMATS = {
    rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\x4d\x3c\xb2\xa1|\x0a\x0d\x0d\x0a.{4}(\x4d\x3c|\x1a\x2b)": (
        "is a packet capture. Turn it into flows first, with Zeek, Suricata or CICFlowMeter."
    ),
    rb"Rar!|7z\xbc\xaf|\x28\xb5\x2f\xfd|PK\x03\x04|.{257}ustar": "is an archive of a kind that is not read. Unpack it.",
    rb"\xd0\xcf\x11\xe0": "is a spreadsheet or a document. Save its table as CSV.",
    rb"(?i:(%[^\n]*\n|\s)*@relation)": (
        "is an ARFF file. Use the CSV files: NSL-KDD's .arff files say only normal or anomaly, "
        "and the classes are in KDDTrain+.txt and KDDTest+.txt."
    ),
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull` where it came from.",
    rb"(?i:\s*<(!doctype|html|\?xml))": "is a web page or XML, not a table. If it was a download, fetch it again.",
    rb"(\xef\xbb\xbf)?\s*(\[\s*\{|\{\s*\n)": (
        "is one JSON document, not JSON Lines. Write one object a line, as `jq -c '.[]'` does for an array."
    ),
}
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ufffd]")
_HAS_VALUES = re.compile(r"^\s*\{|(^|[,;|\t])\s*\"?-?\d[\d.]*\"?\s*[,;|\t]|[,;|\t]\s*\"?-?\d[\d.]*\"?\s*$")


@contextmanager
def open_table(source: Source) -> Iterator[Table]:
    with ExitStack() as stack:
        stream = stack.enter_context(source.open())
        start = stream.peek()[:512]
        for pattern, advice in _OTHER_FORMATS.items():
            if re.match(pattern, start, re.DOTALL):
                raise RarewatchError(f"{source.name} {advice}")
        if not start.startswith(b"PAR1\x15"):
            yield _text_table(stream)
        elif stream.seekable:
            yield Parquet(stream, stream.file)
        else:
            # Parquet is read from its end, which a packed file or a pipe does not allow.
            copy = stack.enter_context(TemporaryFile())
            while data := stream.read(BLOCK_BYTES):
                copy.write(data)
            yield Parquet(stream, copy)


def _text_table(stream: Stream) -> Table:
    blocks = read_blocks(stream)
    head, lines = _read_head(blocks)
    if not lines:
        raise RarewatchError(f"{stream.name} is empty. Export it again, or leave it out.")
    start = "".join(lines.values())[:4096]
    if len(_NOT_TEXT.findall(start)) > len(start) / 4:
        raise RarewatchError(f"{stream.name} is not text in UTF-8, or in UTF-16 with its mark. Save it as UTF-8 CSV.")
    if sum(line.lstrip().startswith("{") for line in lines.values()) >= len(lines) / 2:
        return JsonLines(stream, head, blocks)
    return Delimited(stream, zeek_layout(lines) or find_layout(stream.name, lines), head, blocks)


def _read_head(blocks: Iterator[Block]) -> tuple[Block, dict[int, str]]:
    """The start of the text, down to a row of values at least: a live stream may give its header alone."""
    head, lines = Block(b"", 1), {}
    for block in blocks:
        head = Block(head.data + block.data, 1)
        lines = head_lines(head)
        if len(head.data) > FIRST_BLOCK_BYTES or any(
            _HAS_VALUES.search(line) and not is_comment(line) for line in lines.values()
        ):
            break
    return head, lines
