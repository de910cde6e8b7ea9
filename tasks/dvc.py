"""The calls that rarewatch makes to DVC."""

import logging
import os
import signal
import sysconfig
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Thread
from typing import Any

import psutil
from filelock import FileLock, Timeout

from ..errors import RarewatchError
from .files import read_json
from .recovery import ToldError, claimants, explaining_full_disk, is_alive, keep_copies, mend, other_dvc_runs
from .schema import read_yaml
from .workspace import Workspace

BUSY = "Another run is using this workspace. Try again when it has finished."
_FOLLOW_SECONDS = 0.2
_LAST_WORDS_SECONDS = 2


class StageFailedError(ToldError):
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


def _stage_failure(stage: str, status: int) -> BaseException:
    # A shell reports its command's signal as 128 more, and Python as its negative.
    number = status - 128 if status > 128 else -status
    if number == signal.SIGINT:
        return KeyboardInterrupt()
    return StageKilledError(stage, number) if number > 0 else StageFailedError(stage)


@contextmanager
def _lock(workspace: Workspace) -> Iterator[None]:
    workspace.scratch.mkdir(exist_ok=True)
    try:
        # The stage of a run that has just been killed needs a moment to notice.
        held = FileLock(workspace.scratch / "run.lock").acquire(timeout=5 * _FOLLOW_SECONDS)
    except Timeout:
        raise RarewatchError(BUSY) from None
    with held:
        yield


@contextmanager
def exclusive(workspace: Workspace) -> Iterator[None]:
    """Hold the workspace, and mend what a dead run left. DVC's own lock comes too late to protect params.yaml."""
    if other_dvc_runs(workspace):
        raise RarewatchError(BUSY)  # `dvc repro`, whose stages take the lock only one by one
    with explaining_full_disk(workspace), _lock(workspace):
        mend(workspace)
        keep_copies(workspace)
        try:
            yield
        except BaseException:
            mend(workspace)
            raise


@contextmanager
def in_stage(workspace: Workspace, *, held: bool) -> Iterator[None]:
    """Around a stage's work. `held` says that the command which called DVC holds the workspace."""
    under_dvc = "DVC_STAGE" in os.environ
    if under_dvc:
        _follow_dvc(workspace)
    with explaining_full_disk(workspace), nullcontext() if held else _lock(workspace):
        if under_dvc:
            keep_copies(workspace)
        yield


def _follow_dvc(workspace: Workspace) -> None:
    """End this stage when the process that runs it has gone. DVC would leave it running, and writing."""
    if (claimed := claimants(workspace)) is None:
        return
    # By ancestry, and not by the file's age: a network disk's clock may be behind ours.
    callers = [parent for parent in psutil.Process().parents() if parent.pid in claimed]

    def watch() -> None:
        while callers and all(map(is_alive, callers)):
            time.sleep(_FOLLOW_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=watch, daemon=True).start()


@contextmanager
def opened(workspace: Workspace, *, new: bool = False) -> Iterator[Any]:
    """DVC's `Repo`, with its errors made ours."""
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
        said = ": ".join(dict.fromkeys([str(error), str(cause)]))
        raise RarewatchError(BUSY if isinstance(cause, LockError) else f"DVC: {said}") from None


def init(workspace: Workspace) -> None:
    with opened(workspace, new=True) as repo, repo.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)


def track(workspace: Workspace, path: Path) -> None:
    """`dvc add`."""
    with opened(workspace) as repo:
        repo.add(str(path))


def pointer(path: Path) -> Path:
    return path.with_suffix(".dvc")


def lost_files(workspace: Workspace, folder: Path) -> tuple[int, list[str]]:
    """How many files have gone since the folder was last tracked, and their names if DVC's cache still has them."""
    match read_yaml(pointer(folder)) if pointer(folder).is_file() else None:
        case {"outs": [{"md5": str(listing), "nfiles": int(count)}]}:
            stored = workspace.root / ".dvc/cache/files/md5" / listing[:2] / listing[2:]
            if not stored.is_file():  # only a cache that was moved is worth the half second that loading DVC takes
                with opened(workspace) as repo:
                    stored = Path(repo.cache.local.oid_to_path(listing))
            if stored.is_file():
                names = [file["relpath"] for file in read_json(stored) if not (folder / file["relpath"]).is_file()]
                return len(names), names
            return max(0, count - sum(path.is_file() for path in folder.rglob("*"))), []
    return 0, []


def reproduce(workspace: Workspace) -> None:
    """`dvc repro`, with stages calling this installation even where its environment is not active."""
    from unittest.mock import patch

    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    os.environ["SHELL"] = "/bin/sh"  # DVC runs stages in the login shell, which a service account lacks
    # DVC would ignore SIGINT while a stage runs, and only a terminal sends it to the stage as well.
    with opened(workspace) as repo, patch("dvc.stage.run.signal", create=True):
        try:
            repo.reproduce()
        except BaseException as error:
            _end_stages(_LAST_WORDS_SECONDS if isinstance(error, KeyboardInterrupt) else 0)
            raise


def _end_stages(patience: float) -> None:
    """After SIGINT, or Prefect's cancelling, DVC leaves its stage running in a workspace that is about to be let go."""
    stages = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "rarewatch stage " in " ".join(child.cmdline()):
                stages.append(child)
    for stage in psutil.wait_procs(stages, patience)[1]:
        with suppress(psutil.Error):
            stage.kill()
