"""Where tasks run on this machine: one single-threaded process for each core, and a few threads for each GPU."""

import gc
import os
import pickle
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Protocol, TypeVar

from ..tasks.startup import skip_needless_collections
from .processes import SPAWN, deaf_children, follow_parent

# These networks are small: one alone leaves most of a card idle.
TASKS_PER_GPU = 6
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")}

Result = TypeVar("Result")


class WorkerLostError(MemoryError):
    """A worker died under its task, which may well succeed on another try."""


class Worker(Protocol):
    device: str
    retries: int

    def run(self, call: Callable[[], Result]) -> Result: ...


class CoreWorker:
    """A process of its own, so that a crash takes only its current task with it."""

    device = "cpu"
    retries = 1

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        # Not a process pool, which holds both ends of its pipes and so hangs on a worker killed in mid-answer.
        self.pipe, theirs = SPAWN.Pipe()
        self.process = SPAWN.Process(target=_work, args=(theirs,), daemon=True)
        with theirs, deaf_children():
            self.process.start()

    def run(self, call: Callable[[], Result]) -> Result:
        try:
            self.pipe.send(call)
            answer = self.pipe.recv_bytes()
        except (EOFError, OSError):
            self.stop()
            self._start()
            raise WorkerLostError(
                "its process was killed, most likely for lack of memory. "
                "Free some, or lower split.max_rows_per_class in params.yaml."
            ) from None
        return outcome(pickle.loads(answer))

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


class GpuWorker:
    """Runs in the caller's thread: threads share a card at once, where processes would take turns."""

    retries = 0

    def __init__(self, device: str) -> None:
        self.device = device

    def run(self, call: Callable[[], Result]) -> Result:
        import torch

        with torch.cuda.device(self.device):
            return call()


def limit_threads() -> None:
    """One thread a task, here and in every child: no core is shared, and no result depends on the number of cores."""
    os.environ.update(ONE_THREAD)


@contextmanager
def workers(cores: int, gpus: list[str]) -> Iterator[list[Worker]]:
    processes = [CoreWorker() for _ in range(cores)]
    try:
        yield [*processes, *(GpuWorker(gpu) for _ in range(TASKS_PER_GPU) for gpu in gpus)]
    finally:
        for process in processes:
            process.stop()


def cause(error: BaseException) -> str:
    if isinstance(error, ValueError | MemoryError) and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def attempt(pickled_call: bytes) -> object:
    """In a worker: the call's result, or its error in a form that any process can unpickle."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return pickle.loads(pickled_call)()
    except Exception as error:
        plain = ValueError(cause(error))
        plain.add_note(traceback.format_exc())
        return plain


def outcome(answer: Result | Exception) -> Result:
    if isinstance(answer, Exception):
        raise answer
    return answer


def _work(pipe: Connection) -> None:
    follow_parent()
    skip_needless_collections()
    warnings.simplefilter("ignore")
    import_module("..tasks.train.work", __package__)
    gc.freeze()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            pipe.send(attempt(pipe.recv_bytes()))
            gc.collect()  # a model that refers to itself would keep its rows
