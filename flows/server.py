"""The Prefect server that a run starts for itself: on loopback, behind a password, and gone when the run ends."""

import gc
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import RarewatchError
from ..tasks.files import PARTIAL_PREFIX
from .processes import SPAWN, deaf_children, follow_parent

START_LIMIT_SECONDS = 300


class Server:
    """Starts in the background. Make it before importing prefect, which reads its address from the environment."""

    def __init__(self, home: Path, log: Path) -> None:
        self.log = log
        password = f"rarewatch:{secrets.token_urlsafe()}"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            os.environ.update(
                NO_PROXY="127.0.0.1",
                no_proxy="127.0.0.1",
                PREFECT_HOME=str(home),
                PREFECT_API_URL=f"{self.address}/api",
                PREFECT_API_AUTH_STRING=password,
                PREFECT_SERVER_API_AUTH_STRING=password,
                PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=self.address,
                PREFECT_SERVER_DATABASE_CONNECTION_URL="sqlite+aiosqlite:///prefect.db",
                PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
            )
            self.process = SPAWN.Process(target=_serve, args=(listener, home, log))
            with deaf_children():
                self.process.start()

    def wait(self) -> None:
        import httpx

        # The socket already listens, so this request waits in its queue until the server can answer.
        try:
            httpx.get(f"{self.address}/api/health", timeout=START_LIMIT_SECONDS).raise_for_status()
        except httpx.HTTPError:
            raise RarewatchError(f"The Prefect server did not start. Its log is {self.log}.") from None

    def stop(self) -> None:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        # Left unsent, Prefect's last events would hold up the exit with retries.
        for queue in (EventsWorker, APILogWorker):
            queue.drain_all(timeout=10)
        self.process.kill()
        self.process.join()


@contextmanager
def embedded_server(scratch: Path) -> Iterator[Server]:
    # A new database each time: a kill during a migration would spoil a kept one for every later run.
    with TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=scratch, ignore_cleanup_errors=True) as home:
        server = Server(Path(home), scratch / "prefect-server.log")
        try:
            yield server
        finally:
            server.stop()


def _serve(listener: socket.socket, home: Path, log: Path) -> None:
    follow_parent()
    os.chdir(home)  # the database's URL is relative: it would read a '?' or '%' in a path as syntax
    gc.disable()  # start-up makes millions of objects that all stay
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    gc.freeze()
    gc.enable()
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
