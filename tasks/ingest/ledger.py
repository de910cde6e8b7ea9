"""Which raw files came in which batch. Rows are stored in that order, so old rows keep their place as data grows."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from ..dropped import LEDGER, is_fenced
from ..files import read_json, write_json
from ..reading.blocks import BLOCK_BYTES
from ..reading.sources import data_files, file_sources
from ..schema import Strict, parse


class Ledger(Strict):
    format: Literal[1]
    # For each batch: each file's path, and the hash of each table in it.
    batches: list[dict[str, list[str]]]


def read_ledger(raw: Path) -> Ledger:
    path = raw / LEDGER
    if not path.is_file():
        return Ledger(format=1, batches=[])
    return parse(Ledger, read_json(path, f"`dvc checkout --force {raw}`"), path)


def raw_batches(raw: Path) -> list[list[str]]:
    """The paths of the files in each batch. Those that the ledger lacks form a last one."""
    recorded = read_ledger(raw).batches
    unrecorded = [] if is_fenced(raw) else unrecorded_files(raw)
    batches = [[name for name in batch if (raw / name).is_file()] for batch in recorded]
    return batches + [unrecorded] * bool(unrecorded)


def unrecorded_files(raw: Path) -> list[str]:
    recorded = {name for batch in read_ledger(raw).batches for name in batch}
    names = (file.relative_to(raw).as_posix() for file in data_files(raw))
    return sorted((name for name in names if name not in recorded), key=_counting_order)


def record_files(raw: Path, hashes: Mapping[str, list[str] | None]) -> None:
    """Enter these files as a new batch. Hashes that are known save reading a file again."""
    if batch := {name: known or table_hashes(raw / name) for name, known in hashes.items()}:
        write_json(raw / LEDGER, Ledger(format=1, batches=[*read_ledger(raw).batches, batch]).model_dump())


def table_hashes(file: Path, name: str | None = None) -> list[str]:
    """SHA-256 of each table's unpacked bytes, by which it is known again under another name or in an archive."""
    hashes = []
    for source in file_sources(file, name or str(file)):
        digest = hashlib.sha256()
        with source.open() as stream:
            while data := stream.read(BLOCK_BYTES):
                digest.update(data)
        hashes.append(digest.hexdigest())
    return hashes


def _counting_order(name: str) -> list[str]:
    """Puts day-2 before day-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)] + [name]
