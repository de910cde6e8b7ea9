"""The columns of files that have no spec, typed by every row, so that a late change cannot surprise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from ...errors import RarewatchError
from ..specs import ColumnType
from .batch import Rejected
from .formats import open_table
from .limits import too_many_rejected
from .names import match_names
from .sources import Source
from .table import Chunk, Table, check_width
from .tally import Tally
from .values import quoted, to_numbers

# Enough text to know that a column is text, and to stop trying its cells as numbers.
_SETTLED_WORDS = 1_000


@dataclass
class Surveyed:
    numbers: int = 0
    words: int = 0
    # Whether some file has more words in it than could be set aside as faulty rows.
    wordy: bool = False
    first_word: str | None = None
    lacking: list[str] = field(default_factory=list)

    @property
    def type(self) -> ColumnType:
        return "text" if self.wordy or self.words > self.numbers else "number"


def survey(sources: Sequence[Source]) -> dict[str, Surveyed]:
    """Every column of the sources, under the name that the first to have it uses."""
    columns: dict[str, Surveyed] = {}
    names_in: dict[str, set[str]] = {}
    for source in sources:
        with open_table(source) as table:
            names = _survey_table(table, columns)
            if not table.sparse:
                names_in[source.name] = names
    for name, column in columns.items():
        column.lacking = [file for file, names in names_in.items() if name not in names]
    return columns


def read_first_rows(source: Source) -> tuple[dict[str, pa.Array], bool]:
    """The first cells of each column as they are, and whether later rows may bring more columns."""
    tally = Tally(source.name)
    with open_table(source) as table:
        for parse in table.pieces(dict.fromkeys(table.names, False)):
            chunk = parse()
            if len(chunk.lines) and chunk.columns:
                return chunk.columns, table.sparse
            _add(tally, chunk)
    tally.judge()
    raise RarewatchError(f"{source.name} has no values in any row. Export it again, or leave it out.")


def _add(tally: Tally, chunk: Chunk) -> None:
    tally.add(len(chunk.lines), sorted(Rejected(*problem) for problem in chunk.problems.items()), chunk.skipped)


def raw_column(source: Source, name: str) -> Iterator[pa.Array]:
    """The cells of one column, as they are."""
    with open_table(source) as table:
        wanted = dict.fromkeys(match_names({name: ()}, table.names).values(), False)
        if not (wanted or table.sparse):
            raise RarewatchError(f"{source.name} has no column {quoted(name)}. Add only labelled files of one kind.")
        for chunk in table.map(lambda chunk: chunk, wanted):
            found = match_names({name: ()}, list(chunk.columns))
            yield chunk.columns[found[name]] if found else pa.nulls(len(chunk.lines))


def _survey_table(table: Table, columns: dict[str, Surveyed]) -> set[str]:
    # Read afresh for each chunk: a column that proves to be text stops spoiling the quick parse of the others.
    wanted = dict.fromkeys(table.names, True)
    tally, words, seen = Tally(table.stream.name), Counter[str](), set()
    for chunk, counts in table.map(partial(_count, table, wanted), wanted):
        _add(tally, chunk)
        known = {found: name for name, found in match_names(dict.fromkeys(columns, ()), list(counts)).items()}
        for found, count in counts.items():
            name = known.get(found, found)
            column = columns.setdefault(name, Surveyed())
            column.numbers += count.numbers
            column.words += count.words
            column.first_word = column.first_word or count.first_word
            words[name] += count.words
            seen.add(name)
            if found in wanted and column.words > max(_SETTLED_WORDS, column.numbers):
                column.wordy, wanted[found] = True, False
        check_width(table.stream.name, len(columns))
    tally.judge()
    for name, count in words.items():
        columns[name].wordy |= too_many_rejected(count, tally.kept)
    return seen


def _count(table: Table, wanted: dict[str, bool], chunk: Chunk) -> tuple[Chunk, dict[str, Surveyed]]:
    counts = {}
    for name, cells in chunk.columns.items():
        count = counts[name] = Surveyed()
        if wanted.get(name, True):
            numbers, words = to_numbers(cells, table.decimal_mark)
            count.numbers, count.words = len(numbers) - numbers.null_count, len(words)
            if len(words):
                count.first_word = f"{quoted(cells[words[0]])} in {table.stream.name}, line {chunk.lines[words[0]]:,}"
    return chunk, counts
