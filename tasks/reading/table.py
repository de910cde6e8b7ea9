"""What every format is read into, before a spec gives its columns a meaning."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np
import pyarrow as pa

from ...errors import RarewatchError
from .limits import MAX_COLUMNS
from .stream import Stream

Item = TypeVar("Item")
Result = TypeVar("Result")
# None: the file has not shown which it uses.
DecimalMark = Literal[".", ","] | None

# Past this, writing the result is the bottleneck and more threads only hold more blocks.
_MAX_THREADS = 4


@dataclass
class Chunk:
    """Consecutive rows. A column is text unless its format, or a quick parse, has already typed it."""

    columns: dict[str, pa.Array]
    lines: np.ndarray
    # Rows that could not be split into columns, and so are not in `columns`: line to reason.
    problems: dict[int, str] = field(default_factory=dict)
    # Lines that hold no row.
    skipped: int = 0
    # By line, for those of the problems that were only cut short: the cells before the cut.
    beginnings: dict[int, dict[str, str]] = field(default_factory=dict)


class Table(ABC):
    """An open file of rows."""

    # Whether a row names its own columns, so that `names` holds only those seen at the start.
    sparse = False
    has_header = True
    ends_in_separator = False
    decimal_mark: DecimalMark = "."

    def __init__(self, stream: Stream, names: Sequence[str]) -> None:
        check_width(stream.name, len(names))
        self.stream = stream
        self.names = list(names)

    def may_omit(self, name: str) -> bool:
        """Whether the file's exporter is known to leave this column out of rows that it does not apply to."""
        return False

    @abstractmethod
    def pieces(self, wanted: Mapping[str, bool]) -> Iterator[Callable[[], Chunk]]:
        """Work that yields the chunks, in order. `wanted` says of each column whether to expect numbers."""

    def map(self, convert: Callable[[Chunk], Result], wanted: Mapping[str, bool]) -> Iterator[Result]:
        """Parse and convert every chunk, several at a time where that delays none."""
        run = map if self.stream.live else map_ahead
        return run(lambda parse: convert(parse()), self.pieces(wanted))


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise RarewatchError(f"{name} has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Export fewer.")


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    # Executor.map would take in the whole file before yielding anything.
    threads = min(os.cpu_count() or 1, _MAX_THREADS)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
