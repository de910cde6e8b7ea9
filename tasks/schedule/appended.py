"""Rows appended to a file that was taken in. They move to a file of their own, and so come in as any batch does.

Left where they are, they would join an old batch unchecked, and the split would deal its rows anew.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import BinaryIO

from ...errors import RarewatchError
from ..files import replacing
from ..reading import Reader
from ..reading.sources import file_sources
from ..specs import Spec


def part_appended(file: Path, taken_hash: str, spec: Spec) -> Path | None:
    """Cut `file` back to what was taken in, and return the file for the rest. None if there is no rest.

    A file that changed in any other way, or a link to one that lies elsewhere, is left as it is.
    """
    before = file.lstat()
    if file.is_symlink() or before.st_nlink > 1:
        return None
    with file.open("rb") as rows:
        if not _pass_taken(rows, taken_hash) or (taken := rows.tell()) == before.st_size:
            return None
        header = _header(file, spec)
        # A copy of the whole log brings back what earlier runs moved out, and so does a kill before the cut below.
        names = _names(file)
        while (target := next(names)).exists():
            _skip_rows_of(target, header, rows)
        if rows.tell() < before.st_size:
            with replacing(target) as draft, draft.open("wb") as copy:
                shutil.copymode(file, draft)
                copy.write(header)
                shutil.copyfileobj(rows, copy)
                _refuse_if_changed(file, before)
    _refuse_if_changed(file, before)
    os.truncate(file, taken)
    return target if target.exists() else None


def _names(file: Path) -> Iterator[Path]:
    return (file.with_stem(f"{file.stem}.added-{number}") for number in count(1))


def _pass_taken(rows: BinaryIO, taken_hash: str) -> bool:
    """Read on to the end of the line at which the content is what was taken in."""
    digest, wanted = hashlib.sha256(), bytes.fromhex(taken_hash)
    for line in rows:
        digest.update(line)
        if digest.digest() == wanted:
            return True
    return False


def _header(file: Path, spec: Spec) -> bytes:
    """Every line above the first row."""
    (source,) = file_sources(file, str(file))
    firsts = (
        [*batch.lines[:1], *(row.line for row in batch.rejected[:1])] for batch in Reader.of(spec).batches(source)
    )
    with file.open("rb") as rows:
        return b"".join(islice(rows, int(min(next(filter(None, firsts)))) - 1))


def _skip_rows_of(earlier: Path, header: bytes, rows: BinaryIO) -> None:
    start = rows.tell()
    with earlier.open("rb") as known:
        known.seek(len(header))
        if not all(rows.read(len(line)) == line for line in known):
            rows.seek(start)


def _refuse_if_changed(file: Path, before: os.stat_result) -> None:
    now = file.lstat()
    if (now.st_size, now.st_ctime_ns) != (before.st_size, before.st_ctime_ns):
        raise still_growing(file)


def still_growing(file: Path) -> RarewatchError:
    return RarewatchError(f"{file} was taken in before, and is being written to. The next run tries again.")
