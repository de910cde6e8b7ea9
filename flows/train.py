"""The train stage: start only as much machinery as the uncached runs need."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING

from ..tasks.params import Params, load_params
from ..tasks.recovery import explaining_full_disk
from ..tasks.train.cache import TaskCache
from ..tasks.workspace import Workspace
from .cluster import check_cluster, cluster
from .processes import SERVER_LOST, following
from .server import embedded_server
from .workers import Worker, limit_threads, workers

if TYPE_CHECKING:
    from ..tasks.train.plan import Run
    from ..tasks.train.work import Task
    from .fan_out import Watcher


def train(
    workspace: Workspace, watcher: "Callable[[list[Task]], Watcher]", runs: "Sequence[Run] | None" = None
) -> tuple[int, int]:
    """Fill data/runs/ with `runs`, or those of params.yaml. Returns how many trained, and how many were cached."""
    limit_threads()  # before numpy and torch load
    from ..tasks.train.plan import plan
    from ..tasks.train.publish import publish, unfinished

    params = load_params(workspace)
    runs = plan(workspace, params) if runs is None else runs
    with TaskCache(workspace).in_use({run.key for run in runs}, params.cache.max_gb):
        if pending := unfinished(workspace, runs):
            _fit(workspace, params, pending, watcher)
        publish(workspace, params, runs)
    return len(pending), len(runs) - len(pending)


def _fit(workspace: Workspace, params: Params, runs: "list[Run]", watcher: "Callable[[list[Task]], Watcher]") -> None:
    if params.ray.address:
        check_cluster(params.ray.address)
    with ExitStack() as stack:
        # The server takes seconds to start, so the imports and the workers get ready meanwhile.
        server = None if os.getenv("PREFECT_API_URL") else stack.enter_context(embedded_server(workspace.scratch))
        stack.enter_context(explaining_full_disk(workspace))  # while the server's files still fill it
        from ..tasks.train.work import Work
        from .fan_out import fan_out

        work = Work(workspace, runs)
        pool = stack.enter_context(_workers(workspace, params, work.tasks))
        watch = watcher(work.tasks)
        if server:
            server.wait()
            stack.enter_context(following(server.process, SERVER_LOST))
        fan_out(work, pool, watch)


def _workers(workspace: Workspace, params: Params, tasks: "list[Task]") -> AbstractContextManager[list[Worker]]:
    from ..tasks.train.hardware import cores, gpus

    on_gpu = sum(task.uses_gpu for task in tasks)
    if params.ray.address:
        return cluster(workspace, params, len(tasks) - on_gpu, on_gpu)
    cards = gpus(params.device) if on_gpu else []
    # Each card keeps one core busy feeding it.
    return workers(min(len(tasks) - on_gpu * bool(cards), max(1, cores() - len(cards))), cards)
