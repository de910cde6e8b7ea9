"""Which of the given files are new to a dataset, and the name that each takes in its raw folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import RarewatchError
from ..reading import Source
from ..reading.fitting import without_companions
from ..reading.sources import file_sources, files_at, is_data
from ..specs import Spec
from .ledger import read_ledger, table_hashes, unrecorded_files


@dataclass(frozen=True)
class Arrival:
    file: Path
    name: str
    hashes: list[str]
    sources: list[Source]
    # It was put in the raw folder by hand, and needs no copying.
    in_place: bool


def find_arrivals(raw: Path, paths: Sequence[Path], spec: Spec | None) -> tuple[list[Arrival], list[str]]:
    """The new files, with any that were put in `raw` by hand, and notes on those passed over."""
    by_path = spec is not None and spec.label.column is None
    ledger = {name: hashes for batch in read_ledger(raw).batches for name, hashes in batch.items()}
    recorded = {name: hashes for name, hashes in ledger.items() if (raw / name).is_file()}
    in_place = {raw / name: name for name in unrecorded_files(raw)}
    given = {file: name for path in paths for file, name in _named_files(path, by_path) if not _is_in(raw, file)}
    # Where the path is the class, the messages need the folders too.
    sources = {file: file_sources(file, name if by_path else str(file)) for file, name in (in_place | given).items()}
    every_source = [source for found in sources.values() for source in found]
    wanted = set(without_companions(spec, every_source))

    # Where the path is the class, equal rows under another path are not the same data.
    holder = {(by_path and name, digest): name for name, hashes in recorded.items() for digest in hashes}
    taken = {*ledger, *in_place.values()}
    arrivals, notes = [], []
    for file, name in (in_place | given).items():
        if wanted.isdisjoint(sources[file]):
            notes.append(f"Passed over {file}: it describes the dataset, or repeats part of it.")
            continue
        hashes = table_hashes(file)
        keys = [(by_path and name, digest) for digest in hashes]
        twins = [holder[key] for key in keys if key in holder]
        if file in given and len(twins) == len(keys):
            notes.append(f"Passed over {file}: the dataset has the same content as {twins[0]}.")
            continue
        if file in given and twins:
            raise RarewatchError(f"{file} holds a copy of {twins[0]} among new files. Unpack it and add only those.")
        if file in given:
            name = _free_name(name, taken, raw)
        taken.add(name)
        holder |= dict.fromkeys(keys, name)
        arrivals.append(
            Arrival(file, name, hashes, [source for source in sources[file] if source in wanted], file in in_place)
        )
    return arrivals, notes


def _is_in(raw: Path, file: Path) -> bool:
    return file.absolute().parent.resolve().is_relative_to(raw.resolve())


def _named_files(path: Path, by_path: bool) -> Iterator[tuple[Path, str]]:
    for file in files_at(path):
        name = Path(file.name) if file == path else file.relative_to(path)
        if by_path:
            name = Path(*(part.lstrip(".") for part in file.resolve().parent.parts[1:][-2:]), file.name)
        # A file that was asked for by name is data, whatever it is called.
        yield file, name.as_posix() if is_data(name) else f"data-{file.name}.txt"


def _free_name(name: str, taken: set[str], raw: Path) -> str:
    """Daily exports often share a name."""
    free, number = name, 1
    while free in taken or (raw / free).exists():
        number += 1
        free = f"copy-{number}/{name}"
    return free
