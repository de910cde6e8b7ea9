"""The files to score, read with a model's feature columns and their own identifying ones."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pyarrow as pa

from ..ingest.infer.identifiers import ADDRESS, TIMESTAMP, name_reason
from ..reading import Batch, Reader, Source
from ..reading.fitting import without_companions
from ..reading.formats import open_table
from ..reading.names import name_key
from ..reading.reader import ARROW_TYPES
from ..reading.table import Table
from ..specs import LABEL, Column, Spec

_IDENTIFYING = {ADDRESS, TIMESTAMP, "a source port", "an identifier", "holds addresses"}
_PORT = re.compile(r"(l4|id|tcp|udp)?(src|source|orig|dst|dest|destination|resp|s|d|ds)(port|p)")


@dataclass(frozen=True)
class Inputs:
    sources: list[Source]
    # Files that describe the dataset or repeat its rows, among others that hold them.
    passed_over: list[str]
    # The columns that go into the output beside each verdict.
    shown: pa.Schema
    _reader: Reader
    _live: dict[str, Table]

    def batches(self) -> Iterator[Batch]:
        for source in self.sources:
            yield from self._reader.rows(self._live[source.name]) if source.live else self._reader.batches(source)


@contextmanager
def open_inputs(spec: Spec, given: Sequence[Source]) -> Iterator[Inputs]:
    """Checks every header first, so that a wrong file stops the work before any output is written."""
    sources = without_companions(spec, given)
    passed_over = sorted({source.name for source in given} - {source.name for source in sources})
    with ExitStack() as stack:
        live = {source.name: stack.enter_context(open_table(source)) for source in sources if source.live}
        whole = Reader.of(spec)
        matches = [whole.match(live[source.name]) if source.live else whole.inspect(source) for source in sources]
        found: dict[str, str] = {}
        for match in matches:
            for name in (*match.columns, *match.unknown):
                if _identifies(name, spec.columns.get(name)):
                    found.setdefault(name if name in spec.columns else name_key(name), name)
        features = {name: spec.columns[name] for name in spec.features}
        columns = {name: features.get(name) or _passed_on(name, spec) for name in found.values()}
        shown = [(name, ARROW_TYPES[column.type]) for name, column in columns.items()]
        if any(match.label is not None for match in matches):
            shown.append((LABEL, pa.string()))
        reader = Reader(features | columns, spec.label, spec.headerless, identifying=list(columns))
        yield Inputs(sources, passed_over, pa.schema(shown), reader, live)


def is_port(name: str) -> bool:
    return bool(_PORT.fullmatch(name_key(name)))


def _identifies(name: str, column: Column | None) -> bool:
    return is_port(name) or not _IDENTIFYING.isdisjoint([name_reason(name), column and column.left_out])


def _passed_on(name: str, spec: Spec) -> Column:
    """Times and ids stay as they were written, so that they can be searched for in the input."""
    aliases = spec.columns[name].aliases if name in spec.columns else []
    return Column(type="number" if is_port(name) else "text", left_out="identifies the row", aliases=aliases)
