"""Where tasks run: one single-threaded process for each core, and a few threads for each GPU."""

import os
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from importlib import import_module
from typing import Protocol, TypeVar

from .processes import SPAWN, deaf_children, follow_parent

# These networks are small: one alone leaves most of a card idle.
TASKS_PER_GPU = 6
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")

Result = TypeVar("Result")


class Worker(Protocol):
    device: str

    def run(self, call: Callable[[], Result]) -> Result: ...


class CoreWorker:
    """A process of its own, so that a crash takes only its current task with it."""

    device = "cpu"

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self.pool = ProcessPoolExecutor(1, SPAWN, initializer=follow_parent)
        with deaf_children():
            self.pool.submit(_warm_up)

    def run(self, call: Callable[[], Result]) -> Result:
        try:
            return self.pool.submit(call).result()
        except BrokenProcessPool:
            self._start()
            raise MemoryError("its process was killed, most likely for lack of memory.") from None


class GpuWorker:
    """Runs in the caller's thread: threads share a card at once, where processes would take turns."""

    def __init__(self, device: str) -> None:
        self.device = device

    def run(self, call: Callable[[], Result]) -> Result:
        import torch

        with torch.cuda.device(self.device):
            return call()


def limit_threads() -> None:
    """One thread a task, here and in every child: no core is shared, and no result depends on the number of cores."""
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))


@contextmanager
def workers(cores: int, gpus: list[str]) -> Iterator[list[Worker]]:
    processes = [CoreWorker() for _ in range(cores)]
    try:
        yield [*processes, *(GpuWorker(gpu) for _ in range(TASKS_PER_GPU) for gpu in gpus)]
    finally:
        for process in processes:
            process.pool.shutdown(wait=False, cancel_futures=True)


def _warm_up() -> None:
    warnings.simplefilter("ignore")
    import_module("..tasks.train.fit", __package__)
