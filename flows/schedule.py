"""`rarewatch schedule`: a server, and a runner that serves one deployment on it."""

import asyncio
import os
import re
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import wait
from threading import Event, Thread
from typing import TYPE_CHECKING, Any
from uuid import UUID

from filelock import FileLock, Timeout

from ..errors import RarewatchError
from ..tasks.fingerprint import digest
from ..tasks.schedule.timing import Timing
from ..tasks.workspace import Workspace
from .processes import deaf_children
from .server import Server, lasting_server

if TYPE_CHECKING:
    from prefect import Flow

_POLL_SECONDS = 3
# Told the deployment's name and id, and the server if it is our own.
Announce = Callable[[str, UUID, Server | None], None]


def serve(
    workspace: Workspace, timing: Timing, port: int, settle: float, tell: Callable[[str], None], announce: Announce
) -> None:
    """Returns after Ctrl-C or SIGTERM. The server and any run follow this process, even if it is killed."""
    workspace.scratch.mkdir(exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(workspace.scratch / "schedule.lock").acquire(blocking=False))
        except Timeout:
            raise RarewatchError("This workspace has a schedule running already. Stop that one first.") from None
        # Ctrl-C becomes SIGTERM, on which Prefect's runner cancels its run.
        stack.enter_context(deaf_children())
        Thread(target=_terminate_on_interrupt, daemon=True).start()
        name, server = re.sub(r"[^\w-]+", "-", workspace.root.name), None
        if os.getenv("PREFECT_API_URL"):
            # Two workspaces with one deployment would take each other's runs.
            name += "-" + digest([socket.gethostname(), str(workspace.root)])[:6]
        else:
            server = stack.enter_context(lasting_server(workspace.scratch / "prefect", port))
            stack.enter_context(_ending_with(server, tell))
        from .retrain import retraining_flow

        flow = retraining_flow(workspace, settle, tell)
        try:
            asyncio.run(_run(flow, name, timing, server, lambda id_: announce(f"{flow.name}/{name}", id_, server)))
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _terminate_on_interrupt() -> None:
    signal.sigwait({signal.SIGINT})
    os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def _ending_with(server: Server, tell: Callable[[str], None]) -> Iterator[None]:
    """Exit at once if the server dies. An orderly stop would call it for minutes, and print each failure."""
    closing = Event()

    def watch() -> None:
        wait([server.process.sentinel])
        if not closing.is_set():
            try:
                tell(f"Error: The Prefect server has stopped. Its log is {server.log}. Start the schedule again.")
            finally:
                os._exit(1)

    Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        closing.set()


async def _run(
    flow: "Flow[..., Any]", name: str, timing: Timing, server: Server | None, announce: Callable[[UUID], None]
) -> None:
    import httpx
    from prefect.runner import Runner
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    try:
        schedule = Cron(timing.cron, timezone=timing.timezone)
    except ValueError:
        raise timing.refusal("Prefect cannot read it") from None
    # Without prefetching, a run starts at its time and not seconds before. Only a server that stays needs the pause.
    runner = Runner(name, query_seconds=_POLL_SECONDS, prefetch_seconds=0, limit=1, pause_on_shutdown=not server)
    try:
        deployment = await runner.aadd_flow(flow, name, schedule=schedule, entrypoint_type=EntrypointType.MODULE_PATH)
        await _close_abandoned(deployment)
        announce(deployment)
        await runner.start()
        await _close_abandoned(deployment)
    except (httpx.HTTPError, RuntimeError, ExceptionGroup) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise RarewatchError(
            f"The Prefect server cannot be used ({cause}). Check PREFECT_API_URL and PREFECT_API_AUTH_STRING, "
            "or unset them to let rarewatch start its own."
        ) from None


async def _close_abandoned(deployment: UUID) -> None:
    """Runs that were cut off, and the training under them, would show as running for ever."""
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.client.schemas.sorting import FlowRunSort
    from prefect.states import Crashed

    def where(**conditions: Any) -> FlowRunFilter:
        return FlowRunFilter.model_validate(conditions)

    ours, unfinished = {"any_": [deployment]}, {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}
    async with get_client() as client:
        begun = where(deployment_id=ours, state={"type": {"not_any_": ["SCHEDULED"]}})
        latest = await client.read_flow_runs(flow_run_filter=begun, sort=FlowRunSort.START_TIME_DESC, limit=20)
        ids = {"any_": [run.id for run in latest]}
        for among in (where(id=ids, state=unfinished), where(parent_flow_run_id=ids, state=unfinished)):
            for run in await client.read_flow_runs(flow_run_filter=among) if latest else ():
                crashed = Crashed(message="The schedule was stopped. The next run finishes the work.")
                await client.set_flow_run_state(run.id, crashed, force=True)
