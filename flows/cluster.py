"""Workers on a Ray cluster. They get the code and the rows: no path, and no word of the Prefect server."""

import logging
import pickle
import shutil
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from ..errors import RarewatchError
from ..tasks.files import scratch_folder
from ..tasks.params import Params
from ..tasks.workspace import PACKAGE, Workspace
from . import remote
from .workers import ONE_THREAD, Result, Worker, WorkerLostError, cause, outcome

CONNECT_SECONDS = 5
_CLIENT_PORT = 10001
_sending = Lock()


class RayWorker:
    """One task's place in the cluster. Its Prefect task stays here, since a node may not reach the server."""

    retries = 3  # nodes come and go

    def __init__(self, device: str, **resources: Any) -> None:
        import ray

        self.device = device
        # Prefect retries, so that it shows. Without max_calls=0, Ray starts a new process for each task on a GPU.
        self.fit: Any = ray.remote(max_calls=0, max_retries=0, **resources)(remote.fit)

    def run(self, call: Callable[[], Result]) -> Result:
        import ray
        from ray.exceptions import RayError, RayTaskError

        try:
            with _sending:  # one pickled copy of the rows at a time
                sent = ray.put(pickle.dumps(call, pickle.HIGHEST_PROTOCOL))
            answer: Any = ray.get(self.fit.remote(remote.environment(), sent))
        except RayTaskError:
            raise
        except (RayError, ConnectionError) as error:  # the second is from a ray:// address that has gone
            reason = (str(error).strip() or cause(error)).splitlines()[0]
            raise WorkerLostError(f"Ray could not run it: {reason}") from None
        return outcome(answer)


@contextmanager
def cluster(workspace: Workspace, params: Params, on_cpu: int, on_gpu: int) -> Iterator[list[Worker]]:
    """Workers for `on_cpu` tasks, and for `on_gpu` more that use a card if the cluster has one."""
    address, share = str(params.ray.address), params.ray.gpus_per_task
    with _connected(workspace, address) as resources:
        cores, cards = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
        places = min(on_gpu, cards * int(1 / share)) if share and params.device != "cpu" else 0
        if on_gpu and not places and params.device == "cuda":
            lack = "ray.gpus_per_task is 0" if cards else f"the Ray cluster at {address} has no GPU"
            raise RarewatchError(f"params.yaml: device is cuda, but {lack}. Set `device: auto`.")
        on_cpu += 0 if places else on_gpu
        if on_cpu and not cores:
            raise RarewatchError(f"The Ray cluster at {address} has no CPUs to train on. Start a worker node.")
        yield [
            *[RayWorker("cpu", num_cpus=1)] * min(on_cpu, cores),
            *[RayWorker(params.device, num_cpus=0, num_gpus=share)] * places,
        ]


def check_cluster(address: str) -> None:
    """Ray itself would try for minutes to reach an address."""
    if not find_spec("prefect_ray"):
        raise RarewatchError(
            "params.yaml: ray.address is set, but Ray is not installed. "
            "Run `pip install '.[ray]'` in rarewatch's source folder, or set `address: null` to train here."
        )
    if address == "auto":
        return
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        if place.scheme not in ("", "ray") or not place.hostname or not (place.port or place.scheme):
            raise ValueError("write it as ray://HOST:10001, HOST:6379 or auto")
        socket.create_connection((place.hostname, place.port or _CLIENT_PORT), CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise _unusable(address, error) from None


@contextmanager
def _connected(workspace: Workspace, address: str) -> Iterator[dict[str, float]]:
    import ray
    from prefect_ray import RayTaskRunner
    from ray.exceptions import RayError

    with ExitStack() as stack:
        code = _copy_of_package(stack.enter_context(scratch_folder(workspace.scratch)))
        options = {
            # Given to the runner itself, `auto` would start a new cluster where it finds none.
            "address": address,
            "runtime_env": {"py_modules": [str(code)], "env_vars": ONE_THREAD},
            "logging_level": logging.CRITICAL,
            "log_to_driver": False,
        }
        on_terminate = signal.getsignal(signal.SIGTERM)
        stack.callback(ray.shutdown)
        try:
            stack.enter_context(RayTaskRunner(init_kwargs=options))
        except (OSError, RuntimeError, ValueError, RayError) as error:
            raise _unusable(address, error) from None
        signal.signal(signal.SIGTERM, on_terminate)  # Ray sets its own
        yield ray.cluster_resources()


def _copy_of_package(folder: Path) -> Path:
    """The package alone, under its own name: a checkout has any name, and holds data too."""
    copy = folder / "rarewatch"
    for part in ("flows", "models", "tasks"):
        shutil.copytree(PACKAGE / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
    for module in ("__init__.py", "errors.py"):
        shutil.copy(PACKAGE / module, copy)
    return copy


def _unusable(address: str, error: Exception) -> RarewatchError:
    reason = " ".join((getattr(error, "strerror", None) or cause(error)).split()).rstrip(".")
    return RarewatchError(
        f"params.yaml: ray.address: the cluster at {address} cannot be used ({reason}). "
        "Start it, or set `address: null` to train here."
    )
