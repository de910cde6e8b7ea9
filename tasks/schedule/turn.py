"""Nobody is there to start an unattended run again, so it waits for a workspace that is in use."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from ...errors import RarewatchError
from .. import dvc
from ..files import locked
from ..workspace import Workspace

# Under a day, so that nightly runs cannot pile up behind one that hangs.
WAIT_HOURS = 12
_POLL_SECONDS = 1


@contextmanager
def in_turn(workspace: Workspace, tell: Callable[[str], None]) -> Iterator[None]:
    deadline = time.monotonic() + WAIT_HOURS * 3600
    with ExitStack() as held:
        if not _take(workspace, held):
            tell(f"Another run is using this workspace. Waiting for it, for up to {WAIT_HOURS} hours.")
            while not _take(workspace, held):
                if time.monotonic() > deadline:
                    raise RarewatchError(
                        f"Another run has held {workspace.root} for {WAIT_HOURS} hours. Stop that one."
                    )
                time.sleep(_POLL_SECONDS)
        yield


def _take(workspace: Workspace, held: ExitStack) -> bool:
    try:
        # Between two stages of a bare `dvc repro`, only DVC's own lock shows that it is not over.
        with suppress(FileNotFoundError), locked(workspace.root / ".dvc/tmp/lock", fcntl.LOCK_SH | fcntl.LOCK_NB):
            pass
        held.enter_context(dvc.exclusive(workspace))
    except BlockingIOError:
        return False
    except RarewatchError as error:
        if str(error) != dvc.BUSY:
            raise
        return False
    return True
