"""Telling files that have arrived from those that are still being copied in."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

# What browsers, SFTP clients and copy scripts call a file until it is whole. rsync hides its own.
_DRAFT_SUFFIXES = {".part", ".partial", ".filepart", ".tmp", ".temp", ".crdownload", ".download"}


def still_arriving(files: Collection[Path], settle_seconds: float) -> set[Path]:
    """Those that are named as drafts, open for writing, or change within `settle_seconds`. Waits at most that long."""
    before = {file: _stamp(file) for file in files if file.suffix.lower() not in _DRAFT_SUFFIXES}
    # The change time, unlike the modification time, is not carried over by `cp -p` or rsync.
    newest = max((stamp[0] for stamp in before.values() if stamp), default=0) / 1e9
    time.sleep(min(max(newest + settle_seconds - time.time(), 0), settle_seconds))
    written = _open_for_writing() if before else set()
    quiet = {file for file, stamp in before.items() if stamp and stamp == _stamp(file)}
    return {file for file in files if file not in quiet or os.path.realpath(file) in written}


def _stamp(file: Path) -> tuple[int, int, int] | None:
    with suppress(FileNotFoundError):
        status = file.stat()
        return status.st_ctime_ns, status.st_size, status.st_ino
    return None


def _open_for_writing() -> set[str]:
    """By the processes that this user may look at."""
    opened = (process.info["open_files"] or () for process in psutil.process_iter(["open_files"]))
    return {file.path for files in opened for file in files if getattr(file, "mode", "w") != "r"}
