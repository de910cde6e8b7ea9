"""What a kill or a full disk leaves of DVC's own files. DVC rewrites them in place, and then refuses half of one."""

import errno
import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from ..errors import RarewatchError
from .files import locked, read_json, sweep_partials, write_bytes
from .workspace import Workspace

_NEXT_TO_NOTHING = 2**18  # free bytes
_CLOCK_SLACK_SECONDS = 2  # a process's start is known only from the boot time, in whole seconds
_ABANDONED_SECONDS = 600


class ToldError(Exception):
    """A failure whose cause the user has been told already."""


def _claims(workspace: Workspace) -> Path:
    """Where DVC notes which process reads or writes which path."""
    return workspace.root / ".dvc" / "tmp" / "rwlock"


def claimants(workspace: Workspace) -> set[int] | None:
    """The processes, dead or alive, that DVC has down as running stages here. None if there is no telling."""
    try:
        claims = read_json(_claims(workspace))
    except (OSError, ValueError):
        return None
    holders = [*claims.get("write", {}).values(), *(one for many in claims.get("read", {}).values() for one in many)]
    return {holder["pid"] for holder in holders}


def other_dvc_runs(workspace: Workspace) -> bool:
    """Whether another process is running DVC's stages here."""
    for pid in (claimants(workspace) or set()) - {os.getpid()}:
        with suppress(psutil.Error, FileNotFoundError):
            # DVC takes any process with a dead one's number for the holder, which in a container is the usual case.
            process, written = psutil.Process(pid), _claims(workspace).stat().st_mtime
            if is_alive(process) and process.create_time() < written + _CLOCK_SLACK_SECONDS:
                return True
    return False


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _changed_records(workspace: Workspace) -> Iterator[tuple[Path, Path, bytes]]:
    root = workspace.root
    for path in [*root.glob("dvc.lock"), *root.glob("data/*.dvc"), *root.glob("data/raw/*.dvc")]:
        copy, content = workspace.scratch / "whole" / f"{path.relative_to(root)}.copy", path.read_bytes()
        if not copy.is_file() or copy.read_bytes() != content:
            yield path, copy, content


def keep_copies(workspace: Workspace) -> None:
    """Of dvc.lock and the pointers, at a moment when DVC has just read or written them."""
    for _, copy, content in _changed_records(workspace):
        if content.endswith(b"\n"):
            write_bytes(copy, content)


def sweep(workspace: Workspace) -> None:
    sweep_partials(workspace.root, deep=False)
    for folder in (workspace.root / "data", workspace.reports, workspace.scratch):
        sweep_partials(folder)


def mend(workspace: Workspace) -> None:
    """Undo what a dead run left half done. Call it holding the workspace."""
    sweep(workspace)
    dvc_lock = _claims(workspace).with_name("lock")
    dvc_lock.parent.mkdir(exist_ok=True)
    dvc_lock.touch()
    # A DVC command that holds its lock may be writing these very files.
    with suppress(BlockingIOError), locked(dvc_lock, fcntl.LOCK_SH | fcntl.LOCK_NB):
        if not other_dvc_runs(workspace):
            _claims(workspace).unlink(missing_ok=True)
        for draft in (workspace.root / ".dvc" / "cache").glob("files/md5/*/.*.tmp"):
            if draft.stat().st_mtime < time.time() - _ABANDONED_SECONDS:  # other workspaces may share this cache
                draft.unlink()
        # Renames, which need no space. An older record does no harm, since DVC checks it against the files.
        for path, copy, content in _changed_records(workspace):
            if _is_cut_short(path, content):
                path.replace(workspace.scratch / f"{path.name}.damaged")
                if copy.is_file():
                    copy.replace(path)


def _is_cut_short(path: Path, content: bytes) -> bool:
    from dvc.dvcfile import Lockfile, SingleStageFile
    from dvc.exceptions import DvcException
    from dvc.utils.serialize import parse_yaml

    if b"<<<<<<< " in content:
        return False  # a merge conflict is the user's to settle
    with suppress(DvcException, UnicodeError):
        match (SingleStageFile if path.suffix == ".dvc" else Lockfile).validate(parse_yaml(content.decode(), path)):
            # A lock file that only lacks its last entries is sound: those stages run again.
            case {"outs": [*_, {"path": _}]} | {"schema": _, "stages": _}:
                return not content.endswith(b"\n")
    return True


@contextmanager
def explaining_full_disk(workspace: Workspace) -> Iterator[None]:
    """Libraries report a full disk in many ways, some of which never name it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ToldError) or not _is_from_full_disk(workspace, error):
            raise
        raise RarewatchError(
            f"The disk is full: {workspace.root} needs more space. Free some (see `rarewatch cache` and `dvc gc`), "
            "and run again. What had finished is kept."
        ) from error


def _is_from_full_disk(workspace: Workspace, error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        error = error.__cause__ or error.__context__
    return shutil.disk_usage(workspace.root).free < _NEXT_TO_NOTHING
