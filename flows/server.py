"""A Prefect server of rarewatch's own: on loopback, behind a password, and gone when its parent is."""

import gc
import os
import secrets
import shutil
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from ..errors import RarewatchError
from ..tasks.files import replacing, scratch_folder
from .processes import SPAWN, deaf_children, follow_parent

START_LIMIT_SECONDS = 300
PASSWORD = "password"
_DATABASE = "prefect.db"


class Server:
    """Starts in the background. Make it before importing prefect, which reads its address from the environment."""

    def __init__(self, home: Path, log: Path, password: str, port: int = 0, *, full: bool = False) -> None:
        """A `full` server has the UI and the scheduler."""
        self.log, self.password = log, password
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise RarewatchError(f"Port {port} cannot be used ({cause}). Choose another with --port.") from None
        with listener:
            self.address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            os.environ.update(
                NO_PROXY="127.0.0.1",
                no_proxy="127.0.0.1",
                PREFECT_HOME=str(home),
                PREFECT_API_URL=f"{self.address}/api",
                PREFECT_API_AUTH_STRING=password,
                PREFECT_SERVER_API_AUTH_STRING=password,
                PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=self.address,
                PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{_DATABASE}",
                PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
                PREFECT_SERVER_UI_API_URL="/api",  # so that it also works as localhost, or through a tunnel
                PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
                PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home / "ui"),  # the default is inside the installation
            )
            self.process = SPAWN.Process(target=_serve, args=(listener, home, log, full))
            with deaf_children():
                self.process.start()

    def wait(self) -> None:
        import httpx

        # The socket already listens, so this request waits in its queue until the server can answer.
        try:
            httpx.get(f"{self.address}/api/health", timeout=START_LIMIT_SECONDS).raise_for_status()
        except httpx.HTTPError:
            raise RarewatchError(f"The Prefect server did not start. Its log is {self.log}.") from None

    def close(self) -> None:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        # Left unsent, Prefect's last events would hold up the exit with retries.
        for queue in (EventsWorker, APILogWorker):
            queue.drain_all(timeout=10)
        self.process.kill()
        self.process.join()


class _RunServer(Server):
    """Its database starts as a copy of a blank one, since Prefect's migrations are half of a server's start."""

    def __init__(self, home: Path, scratch: Path) -> None:
        self.database, self.blank = home / _DATABASE, scratch / f"blank-prefect-{version('prefect')}.db"
        if self.blank.is_file():
            shutil.copyfile(self.blank, self.database)
        super().__init__(home, scratch / "prefect-server.log", _new_password())

    def wait(self) -> None:
        try:
            super().wait()
        except RarewatchError:
            self.blank.unlink(missing_ok=True)  # it may be the cause
            raise
        if not self.blank.is_file():
            with replacing(self.blank) as draft, closing(sqlite3.connect(self.database)) as database:
                database.execute("VACUUM INTO ?", [str(draft)])


@contextmanager
def embedded_server(scratch: Path) -> Iterator[Server]:
    """For one run, with a throw-away database."""
    with scratch_folder(scratch) as home, closing(_RunServer(home, scratch)) as server:
        yield server


@contextmanager
def lasting_server(home: Path, port: int) -> Iterator[Server]:
    """With the UI, and a password and history that are kept in `home`."""
    home.mkdir(mode=0o700, exist_ok=True)
    if not (home / PASSWORD).is_file():
        with replacing(home / PASSWORD) as draft:
            draft.touch(mode=0o600)
            draft.write_text(_new_password() + "\n")
    started = home / "started"
    if not started.exists():
        # A kill during the first migrations would spoil the database for every later start.
        for file in home.glob(f"{_DATABASE}*"):
            file.unlink()
    password = (home / PASSWORD).read_text().strip()
    if not password:
        raise RarewatchError(f"{home / PASSWORD} is empty. Delete it to get a new password.")
    with closing(Server(home, home / "server.log", password, port, full=True)) as server:
        import prefect.runner  # noqa: F401  (it takes seconds, which the server needs too)

        server.wait()
        started.touch()
        yield server


def _new_password() -> str:
    return f"rarewatch:{secrets.token_urlsafe()}"


def _serve(listener: socket.socket, home: Path, log: Path, full: bool) -> None:
    follow_parent()
    os.chdir(home)  # the database's URL is relative: it would read a '?' or '%' in a path as syntax
    gc.disable()  # start-up makes millions of objects that all stay
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not full, final=True)
    gc.freeze()
    gc.enable()
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
