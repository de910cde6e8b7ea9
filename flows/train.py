"""The train stage: start only as much machinery as the uncached runs need."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ..tasks.params import load_params
from ..tasks.workspace import Workspace
from .server import embedded_server
from .workers import limit_threads, workers

if TYPE_CHECKING:
    from ..tasks.train.work import Task
    from .fan_out import Watcher


def train(workspace: Workspace, watcher: "Callable[[list[Task]], Watcher]") -> tuple[int, int]:
    """Fill data/runs/. Returns how many runs trained, and how many came from the cache."""
    limit_threads()  # before numpy and torch load
    from ..tasks.train.hardware import cores, gpus
    from ..tasks.train.plan import plan
    from ..tasks.train.publish import publish, unfinished

    params = load_params(workspace)
    runs = plan(workspace, params)
    if pending := unfinished(workspace, runs):
        with ExitStack() as stack:
            # The server takes seconds to start, so the imports and the workers get ready meanwhile.
            server = None if os.getenv("PREFECT_API_URL") else stack.enter_context(embedded_server(workspace.scratch))
            from ..tasks.train.work import Work
            from .fan_out import fan_out

            work = Work(workspace, pending)
            cards = gpus(params.device) if any(task.uses_gpu for task in work.tasks) else []
            on_cpu = sum(not (task.uses_gpu and cards) for task in work.tasks)
            # Each card keeps one core busy feeding it.
            pool = stack.enter_context(workers(min(on_cpu, max(1, cores() - len(cards))), cards))
            watch = watcher(work.tasks)
            if server:
                server.wait()
            fan_out(work, pool, watch)
    publish(workspace, params, runs)
    return len(pending), len(runs) - len(pending)
