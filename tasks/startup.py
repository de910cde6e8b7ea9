"""Every stage and worker is a new process, so the cost of starting one is paid many times in a run."""

import atexit
import gc

_RARELY = 1000  # younger collections between two full ones; Python's own is 10


def skip_needless_collections() -> None:
    """Imports make a million objects that all stay. Python would search them for garbage often, and at exit."""
    gc.set_threshold(*gc.get_threshold()[:2], _RARELY)
    atexit.register(gc.freeze)
