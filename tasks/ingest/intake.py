"""One pass over a dataset's files, keeping the accounts. `data add` checks files with it; ingest also stores them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Literal

from ..reading import Batch, Reader, Source
from ..reading.fitting import without_companions
from ..reading.sources import file_sources
from ..reading.tally import Tally
from ..reading.values import listed, quoted, value_counts
from ..reading.words import words
from ..specs import LABEL, PublishedFile, Spec
from .choices import EMPTY
from .ledger import raw_batches

# Called with the bytes read and the bytes in all.
Progress = Callable[[int, int], None]


def raw_sources(raw: Path, spec: Spec | None) -> dict[Source, int]:
    """The sources in a dataset's raw folder, in the order of their rows, each with the number of its batch."""
    return batch_sources(raw, spec, raw_batches(raw))


def batch_sources(raw: Path, spec: Spec | None, batches: list[list[str]]) -> dict[Source, int]:
    batch_of = {}
    for number, names in enumerate(batches, 1):
        sources = [source for name in names for source in file_sources(raw / name, name)]
        sources.sort(
            key=lambda source: (file := spec and _named(spec, source.name)) is not None and file.side == "test"
        )
        batch_of |= dict.fromkeys(sources, number)
    return {source: batch_of[source] for source in without_companions(spec, list(batch_of))}


class Intake:
    """`spec` must have been fitted to the sources."""

    def __init__(self, spec: Spec, sources: Sequence[Source], progress: Progress | None = None) -> None:
        self.spec = spec
        self.tallies = {source: Tally(source.name) for source in sources}
        self.class_counts = Counter[str]()
        self._nulls = dict.fromkeys(spec.columns, 0)
        self._rejected_by_class = Counter[str]()
        self._progress = progress or (lambda done, total: None)

    def batches(self) -> Iterator[Batch]:
        reader = Reader.of(self.spec, need_labels=True)
        done, total = 0, sum(source.stored_bytes for source in self.tallies)
        for source, tally in self.tallies.items():
            for batch in tally.count(reader.batches(source)):
                self.class_counts.update(value_counts(batch.table[LABEL]))
                self._rejected_by_class.update(row.label for row in batch.rejected if row.label)
                for name in self._nulls:
                    self._nulls[name] += batch.table[name].null_count
                self._progress(done + min(batch.position, source.stored_bytes), total)
                yield batch
            done += source.stored_bytes

    @property
    def missing(self) -> dict[str, int]:
        return {name: self._nulls[name] for name in self.spec.features}

    @property
    def new_classes(self) -> list[str]:
        return [name for name in self.class_counts if name not in self.spec.label.classes]

    def side(self, tally: Tally) -> Literal["train", "test"] | None:
        """A file's side of the official split: by its size where that is a published one, since mirrors cross names."""
        file = next((file for file in self.spec.files if file.rows == tally.kept + tally.rejected), None)
        file = file or _named(self.spec, tally.file)
        return file.side if file else None

    def notes(self) -> list[str]:
        notes = []
        for tally in self.tallies.values():
            named, side, first = _named(self.spec, tally.file), self.side(tally), tally.first_rejected
            if named and named.side != side:
                notes.append(
                    f"{tally.file} has the {tally.kept + tally.rejected:,} rows of the published {side} file: "
                    f"the names are crossed, and it is used as the {side} side."
                )
            if first:
                notes.append(
                    f"{tally.file}: {tally.rejected:,} of {tally.kept + tally.rejected:,} rows set aside; "
                    f"the first is on line {first.line:,}: {first.reason}."
                )
        for name, rejected in self._rejected_by_class.items():
            if rejected >= self.class_counts[name]:
                rows_in = rejected + self.class_counts[name]
                notes.append(f"The class {quoted(name)} lost {rejected:,} of its {rows_in:,} rows as unreadable.")
        if self.spec.own and self.new_classes:
            notes.append(f"New since the spec was written, and counted as attacks: {listed(self.new_classes)}.")
        return notes + self._column_notes()

    def _column_notes(self) -> list[str]:
        notes, rows, time = [], self.class_counts.total(), self.spec.time
        if empty := [name for name, count in self.missing.items() if count == rows]:
            notes.append(f"No value in any row: {listed(empty)}.")
        if filled := [name for name, why in self.spec.left_out.items() if why == EMPTY and self._nulls[name] < rows]:
            notes.append(f"Left out as empty, but filled in later files (--keep brings them back): {listed(filled)}.")
        if time and self._nulls[time]:
            notes.append(
                f"{quoted(time)} holds no clear time in {self._nulls[time]:,} of {rows:,} rows, which the time split "
                "leaves out. Dates such as 03/04/2024 need `day_first` in the spec."
            )
        return notes


def _named(spec: Spec, path: str) -> PublishedFile | None:
    """The published file that this one is named after."""
    name = "".join(words(PurePosixPath(path).name))
    return next((file for file in spec.files if name.startswith("".join(words(PurePosixPath(file.name).stem)))), None)
