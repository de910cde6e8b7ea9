"""Child processes that never outlive their parent, even one that was killed."""

import multiprocessing
import os
import signal
from threading import Thread

SPAWN = multiprocessing.get_context("spawn")


def follow_parent() -> None:
    """Call first in a child: it leaves Ctrl-C to the parent, and exits when the parent has gone."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
