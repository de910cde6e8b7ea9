"""Child processes that never outlive their parent, even one that was killed."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from threading import Thread

SPAWN = multiprocessing.get_context("spawn")
# Prefect would call a dead server for many minutes, even on the way out of an exception. A signal can end it at once.
SERVER_LOST = signal.SIGUSR1
# The id of a flow run in another process, under which the training flow is to appear.
PARENT_RUN = "RAREWATCH_PARENT_RUN"


@contextmanager
def deaf_children() -> Iterator[None]:
    """Children started here leave Ctrl-C to the parent, even during the imports that come before their own code."""
    resource_tracker.ensure_running()  # starting it unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def follow_parent() -> None:
    """Call first in a child: it exits when the parent has gone."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


@contextmanager
def following(child: BaseProcess, number: int = signal.SIGTERM) -> Iterator[None]:
    """If `child` dies meanwhile, this process gets that signal."""
    over, done = SPAWN.Pipe(duplex=False)

    def watch() -> None:
        with over:
            if over not in wait([over, child.sentinel]):
                os.kill(os.getpid(), number)

    Thread(target=watch, daemon=True).start()
    with done:
        yield
