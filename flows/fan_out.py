"""The training flow: every task that is not cached, longest first, on whichever worker is free."""

import signal
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Literal

import httpx
from prefect import flow, get_client, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from ..errors import RarewatchError
from ..tasks.train.work import Task, Work
from .workers import Worker

Watcher = Callable[[Task, Literal["started", "finished", "failed"]], None]


def fan_out(work: Work, workers: list[Worker], watch: Watcher) -> None:
    """A failed task stops nothing else; the flow fails at the end, naming it."""
    _check_server()
    has_gpu = any(worker.device != "cpu" for worker in workers)

    def submit(step: Task, worker: Worker) -> Any:
        @task(name="fit", task_run_name=step.name, cache_policy=NO_CACHE, persist_result=False)
        def fit() -> None:
            work.cache.put(step.key, worker.run(work.call(step, worker.device)))

        return fit.submit()

    def suits(step: Task, worker: Worker) -> bool:
        return (worker.device != "cpu") == (step.uses_gpu and has_gpu) and all(key in work.cache for key in step.needs)

    runner: Any = ThreadPoolTaskRunner(max_workers=len(workers))
    on_terminate = signal.getsignal(signal.SIGTERM)

    @flow(name="rarewatch-train", task_runner=runner, persist_result=False)
    def train() -> None:
        # Prefect's own handler would wait for the running fits, then report to a server that has gone.
        signal.signal(signal.SIGTERM, on_terminate)
        waiting, idle, failures = list(work.tasks), list(workers), []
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
            if error:
                failures.append(f"  {step.name}: {_cause(error)}")
        if failures:
            summary = f"{len(failures)} of {len(work.tasks)} training tasks failed. The finished ones are kept."
            raise RarewatchError("\n".join([summary, *sorted(failures)]))

    train()


def _check_server() -> None:
    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except httpx.HTTPError as error:
        cause = _cause(error).splitlines()[0]
        raise RarewatchError(
            f"The Prefect server at PREFECT_API_URL cannot be used ({cause}). "
            "Start it, or unset the variable to let the run start its own."
        ) from None


def _cause(error: BaseException) -> str:
    if isinstance(error, ValueError | MemoryError) and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")
