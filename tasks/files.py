"""Writing so that a reader, or the run after a kill, never takes a half-written output for whole."""

import ctypes
import fcntl
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from ..errors import RarewatchError

PARTIAL_PREFIX = ".partial-"
ALONE = fcntl.LOCK_EX | fcntl.LOCK_NB  # or BlockingIOError
_REPLACED = ".replaced"
_AT_FDCWD = -100
_SWAP = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


@contextmanager
def locked(path: Path, how: int) -> Iterator[None]:
    """`flock` on a file or folder. It needs no disk space, and ends with its process, however that ends."""
    handle = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(handle, how)
        yield
    finally:
        os.close(handle)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder. `sweep_partials` leaves it alone while this process lives, and removes it after a kill."""
    parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with locked(parent, fcntl.LOCK_SH):  # no sweep may find it before it is locked
            folder = Path(mkdtemp(prefix=PARTIAL_PREFIX, dir=parent))
            stack.enter_context(locked(folder, fcntl.LOCK_SH))
        stack.callback(_discard, folder)
        yield folder


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder. It takes `target`'s place only if the block succeeds."""
    with scratch_folder(target.parent) as scratch:
        draft = scratch / "new" / target.name
        draft.parent.mkdir()
        yield draft
        _flush(draft)
        if not target.is_dir():
            draft.replace(target)
        elif not _exchange(draft, target):
            # A rename cannot land on a full folder. If the second one never happens, `_discard` undoes the first.
            (scratch / _REPLACED).mkdir()
            target.rename(scratch / _REPLACED / target.name)
            draft.rename(target)


def _flush(draft: Path) -> None:
    """A rename can reach the disk before the content does, so that a power cut leaves neither old nor new."""
    for path in filter(Path.is_file, (draft, *draft.rglob("*"))):
        with path.open("rb") as file:
            os.fsync(file.fileno())


def _exchange(one: Path, other: Path) -> bool:
    """Swap two paths in one step, which local disks can and NFS cannot."""
    libc = ctypes.CDLL(None)
    if sys.platform == "darwin":
        return libc.renamex_np(bytes(one), bytes(other), _SWAP) == 0
    return hasattr(libc, "renameat2") and libc.renameat2(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _SWAP) == 0


def _discard(scratch: Path) -> None:
    for old in (scratch / _REPLACED).glob("*"):
        if not (scratch.parent / old.name).exists():
            old.rename(scratch.parent / old.name)
    shutil.rmtree(scratch, ignore_errors=True)


def sweep_partials(folder: Path, *, deep: bool = True) -> None:
    """Remove the drafts that killed runs left under `folder`, and put back any folder that they had moved aside."""
    for parent, names, _ in os.walk(folder):
        for name in [name for name in names if name.startswith(PARTIAL_PREFIX)]:
            names.remove(name)
            with (
                suppress(BlockingIOError, FileNotFoundError),
                locked(Path(parent), ALONE),
                locked(Path(parent, name), ALONE),
            ):
                _discard(Path(parent, name))
        if not deep:
            break


def write_bytes(target: Path, content: bytes) -> None:
    with replacing(target) as draft:
        draft.write_bytes(content)


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path, remedy: str = "`git checkout` or `dvc checkout --force`, whichever tracks it") -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:  # such as a merge conflict's marks
        raise RarewatchError(f"{path} is damaged. Restore it with {remedy}.") from None
