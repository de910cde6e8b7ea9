"""Where a network trains, and how a fit keeps to itself there."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal

import torch
from torch import Tensor

Device = Literal["auto", "cpu", "cuda"]
Steps = Callable[[Tensor, Tensor], None]  # one update for each row of (batches, learning rates)

GRAPHS = "RAREWATCH_CUDA_GRAPHS"

# Only torch's allocator raises OutOfMemoryError. On a card that others have filled, the driver or cuBLAS fails first.
_FULL_CARD = ("CUDA error: out of memory", "_STATUS_ALLOC_FAILED")
_CAPTURING = threading.Lock()
# torch hands out 32 streams in rotation, so a new one may be in use by another fit, whose graph would record our work.
_IDLE_STREAMS: dict[int, list[torch.cuda.Stream]] = {}


def choose_device(name: Device) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise ValueError("device is 'cuda', but PyTorch finds no CUDA GPU here. Use 'auto' or 'cpu'.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def replays_graphs(device: torch.device) -> bool:
    """Only on request, until the GPU tests have passed on a real card."""
    return device.type == "cuda" and os.getenv(GRAPHS) == "1"


@contextmanager
def working_on(device: torch.device) -> Iterator[None]:
    """Sets this thread up for a fit."""
    with _explaining_a_full_card(), ExitStack() as stack:
        if device.type == "cuda":
            torch.backends.cudnn.deterministic = True  # left on: the setting is the process's, and fits overlap
            idle = _IDLE_STREAMS.setdefault(torch.cuda.current_device(), [])
            with _CAPTURING:
                stream = idle.pop() if idle else torch.cuda.Stream()
            stack.callback(idle.append, stream)
            stack.enter_context(torch.cuda.stream(stream))
            stack.enter_context(torch.autograd.set_multithreading_enabled(False))  # or all fits share one thread
        else:
            # The gradients of well-classified rows underflow, and arithmetic on denormals is many times slower.
            torch.set_flush_denormal(True)
            stack.callback(torch.set_flush_denormal, False)
        yield


@contextmanager
def _explaining_a_full_card() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not isinstance(error, torch.OutOfMemoryError) and not any(sign in str(error) for sign in _FULL_CARD):
            raise
        raise MemoryError(
            "the GPU ran out of memory. Stop other programs on it, train on fewer rows, or set device to 'cpu'."
        ) from error


class Replayed:
    """Runs training steps as CUDA graphs. A step is a hundred tiny kernels, and launching them costs more than they do.

    Each shape of input runs once as usual, which also warms the libraries up, and is then recorded.
    """

    def __init__(self, steps: Steps, generator: torch.Generator) -> None:
        self._steps, self._generator = steps, generator
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}

    def __call__(self, batches: Tensor, rates: Tensor) -> None:
        if batches.shape not in self._graphs:
            self._graphs[batches.shape] = self._run_and_record(batches.clone(), rates.clone())
            return
        graph, recorded_batches, recorded_rates = self._graphs[batches.shape]
        recorded_batches.copy_(batches)
        recorded_rates.copy_(rates)
        graph.replay()

    def close(self) -> None:
        with _CAPTURING:  # a graph unregisters from the default generator, as a capture registers
            self._graphs.clear()
            torch.cuda.empty_cache()  # a graph's memory is not reused, and cannot be reclaimed during a later capture

    def _run_and_record(self, batches: Tensor, rates: Tensor) -> tuple[torch.cuda.CUDAGraph, Tensor, Tensor]:
        with _CAPTURING:
            self._steps(batches, rates)
            graph = torch.cuda.CUDAGraph()
            graph.register_generator_state(self._generator)
            # Not torch.cuda.graph, which waits for the whole device and so for every other fit.
            graph.capture_begin(capture_error_mode="thread_local")
            try:
                self._steps(batches, rates)
            finally:
                graph.capture_end()
        return graph, batches, rates
