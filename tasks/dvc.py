"""The calls that rarewatch makes to DVC."""

import logging
import os
import signal
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from threading import Thread
from typing import Any

from filelock import FileLock, Timeout

from ..errors import RarewatchError
from .schema import read_yaml
from .workspace import Workspace

BUSY = "Another run is using this workspace. Try again when it has finished."


class StageFailedError(Exception):
    """A stage exited with an error, and the user has been told why."""

    def __init__(self, stage: str) -> None:
        super().__init__(stage)
        self.stage = stage


class StageKilledError(RarewatchError):
    """A stage ended with no chance to say why."""

    def __init__(self, stage: str, number: int) -> None:
        hint = ", most likely for lack of memory" if number == signal.SIGKILL else ""
        super().__init__(f"The {stage} stage was stopped by signal {number}{hint}. Run again to resume.")
        self.stage = stage


def _stage_failure(stage: str, status: int) -> Exception:
    # A shell reports its command's signal as 128 more, and Python as its negative.
    number = status - 128 if status > 128 else -status
    return StageKilledError(stage, number) if number > 0 and number != signal.SIGINT else StageFailedError(stage)


def _lock(workspace: Workspace) -> FileLock:
    workspace.scratch.mkdir(exist_ok=True)
    return FileLock(workspace.scratch / "run.lock")


@contextmanager
def exclusive(workspace: Workspace) -> Iterator[None]:
    """Hold the workspace. DVC's own lock comes too late to protect params.yaml."""
    try:
        held = _lock(workspace).acquire(blocking=False)
    except Timeout:
        raise RarewatchError(BUSY) from None
    with held:
        yield


def follow_holder(workspace: Workspace) -> None:
    """End this stage when the run that holds the workspace has gone. DVC would leave it running, and writing."""

    def watch() -> None:
        with _lock(workspace):
            os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=watch, daemon=True).start()


@contextmanager
def _repo(workspace: Workspace, *, new: bool = False) -> Iterator[Any]:
    from dvc.exceptions import DvcException
    from dvc.lock import LockError
    from dvc.repo import Repo
    from dvc.stage.exceptions import StageCmdFailedError

    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    try:
        with chdir(workspace.root), (Repo.init if new else Repo)(str(workspace.root)) as repo:
            yield repo
    except DvcException as error:
        cause = error.__cause__ or error
        if isinstance(cause, StageCmdFailedError):
            raise _stage_failure(str(error).split("'")[1], int(str(cause).split()[-1])) from None
        raise RarewatchError(BUSY if isinstance(cause, LockError) else f"DVC: {cause}") from None


def init(workspace: Workspace) -> None:
    with _repo(workspace, new=True) as repo, repo.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)


def track(workspace: Workspace, path: Path) -> None:
    """`dvc add`."""
    with _repo(workspace) as repo:
        repo.add(str(path))


def pointer(path: Path) -> Path:
    return path.with_suffix(".dvc")


def tracked_files(folder: Path) -> int:
    """How many files the folder held when it was last tracked."""
    match read_yaml(pointer(folder)) if pointer(folder).is_file() else None:
        case {"outs": [{"nfiles": int(count)}]}:
            return count
    return 0


def reproduce(workspace: Workspace) -> None:
    """`dvc repro`, with stages calling this installation even where its environment is not active."""
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    os.environ["SHELL"] = "/bin/sh"  # DVC runs stages in the login shell, which a service account lacks
    with _repo(workspace) as repo:
        repo.reproduce()
