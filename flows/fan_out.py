"""The training flow: every task that is not cached, longest first, on whichever worker is free."""

import os
import signal
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Literal
from uuid import UUID, uuid4

import httpx
from prefect import Flow, flow, get_client, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import FlowRun
from prefect.flow_engine import run_flow
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings
from prefect.states import Pending
from prefect.task_runners import ThreadPoolTaskRunner

from ..errors import RarewatchError
from ..tasks.train.work import Task, Work
from .processes import PARENT_RUN, SERVER_LOST
from .workers import Worker, WorkerLostError, cause

Watcher = Callable[[Task, Literal["started", "finished", "failed"]], None]


def fan_out(work: Work, workers: list[Worker], watch: Watcher) -> None:
    """A failed task stops nothing else; the flow fails at the end, naming it."""
    if fault := _server_fault():
        raise RarewatchError(
            f"The Prefect server at PREFECT_API_URL cannot be used ({fault}). "
            "Start it, or unset the variable to let the run start its own."
        )
    has_gpu = any(worker.device != "cpu" for worker in workers)

    def submit(step: Task, worker: Worker) -> Any:
        @task(
            name="fit",
            task_run_name=lambda: step.name,  # text would be read as a template, and classes name some tasks
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=worker.retries,
            retry_condition_fn=lambda task, task_run, state: isinstance(state.data, WorkerLostError),
        )
        def fit() -> None:
            work.cache.put(step.key, worker.run(work.call(step, worker.device)))

        return fit.submit()

    def suits(step: Task, worker: Worker) -> bool:
        return (worker.device != "cpu") == (step.uses_gpu and has_gpu) and all(key in work.cache for key in step.needs)

    runner: Any = ThreadPoolTaskRunner(max_workers=len(workers))
    on_terminate = signal.getsignal(signal.SIGTERM)

    @flow(name="rarewatch-train", flow_run_name="training", task_runner=runner, persist_result=False)
    def train() -> None:
        # Prefect's own handler would wait for the running fits, then report to a server that has gone.
        signal.signal(signal.SIGTERM, on_terminate)
        waiting, idle = list(work.tasks), list(workers)
        failures: dict[str, list[str]] = {}
        ended: SimpleQueue[tuple[Task, Worker, Any]] = SimpleQueue()
        while True:
            for worker in list(idle):
                if step := next((step for step in waiting if suits(step, worker)), None):
                    waiting.remove(step)
                    idle.remove(worker)
                    watch(step, "started")
                    future = submit(step, worker)
                    future.add_done_callback(lambda done, step=step, worker=worker: ended.put((step, worker, done)))
            if len(idle) == len(workers):
                break
            step, worker, future = ended.get()
            idle.append(worker)
            error = future.result(raise_on_failure=False)
            watch(step, "failed" if error else "finished")
            if isinstance(error, OSError):
                raise error  # from the cache, such as a full disk: no other result could be kept either
            if error:
                failures.setdefault(cause(error), []).append(step.name)
        # Only now, since tasks run without the server, and one that restarts meanwhile should cost no work.
        if _server_fault():
            signal.raise_signal(SERVER_LOST)
        if failures:
            count = sum(map(len, failures.values()))
            summary = f"{count} of {len(work.tasks)} training tasks failed. The finished ones are kept."
            lines = sorted(f"  {_first_of(names)}: {why}" for why, names in failures.items())
            raise RarewatchError("\n".join([summary, *lines]))

    try:
        run_flow(train, _under_parent(train))
    except httpx.HTTPError as error:
        reason = cause(error).splitlines()[0]
        raise RarewatchError(f"The Prefect server failed ({reason}). Run again to resume.") from None


def _first_of(names: list[str]) -> str:
    return min(names) + (f" and {len(names) - 1} more" if names[1:] else "")


def _under_parent(child: Flow[..., Any]) -> FlowRun | None:
    if not (parent := os.getenv(PARENT_RUN)):
        return None
    # Prefect ties a subflow to its parent through a task run that stands for it there.
    stand_in: Any = task(name=child.name)(child.fn)
    with get_client(sync_client=True) as client:
        link = client.create_task_run(stand_in, UUID(parent), str(uuid4()), name="training", state=Pending())
        return client.create_flow_run(child, state=Pending(), parent_task_run_id=link.id)


def _server_fault() -> str | None:
    try:
        # One retry, for a kept connection that the server has closed.
        with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 1}), get_client(sync_client=True) as client:
            client.hello()
    except httpx.HTTPError as error:
        return cause(error).splitlines()[0]
    return None
