"""The calls that rarewatch makes to DVC."""

import logging
import os
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import RarewatchError
from .workspace import Workspace

BUSY = "Another run is using this workspace. Try again when it has finished."


class StageFailedError(Exception):
    """A stage exited with an error, which it has already printed."""

    def __init__(self, stage: str) -> None:
        super().__init__(stage)
        self.stage = stage


@contextmanager
def exclusive(workspace: Workspace) -> Iterator[None]:
    """Hold the workspace. DVC's own lock comes too late to protect params.yaml."""
    workspace.scratch.mkdir(exist_ok=True)
    try:
        held = FileLock(workspace.scratch / "run.lock").acquire(blocking=False)
    except Timeout:
        raise RarewatchError(BUSY) from None
    with held:
        yield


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
            raise StageFailedError(str(error).split("'")[1]) from None
        raise RarewatchError(BUSY if isinstance(cause, LockError) else f"DVC: {cause}") from None


def init(workspace: Workspace) -> None:
    with _repo(workspace, new=True) as repo, repo.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)


def track(workspace: Workspace, path: Path) -> None:
    """`dvc add`."""
    with _repo(workspace) as repo:
        repo.add(str(path))


def reproduce(workspace: Workspace) -> None:
    """`dvc repro`, with stages calling this installation even where its environment is not active."""
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    with _repo(workspace) as repo:
        repo.reproduce()
