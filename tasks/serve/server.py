"""Running the service."""

import socket
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread

import uvicorn

from ...errors import RarewatchError
from .app import create_app, is_loopback
from .current import Current

MAX_CONNECTIONS = 128
_SHORTEST_TOKEN = 16


def serve(folder: Path, host: str, port: int, token: str | None, tell: Callable[[str], None]) -> None:
    """Returns when the process is told to stop."""
    if not is_loopback(host) and len(token or "") < _SHORTEST_TOKEN:
        raise RarewatchError(
            f"Other machines can reach {host}, so it needs a token of at least {_SHORTEST_TOKEN} characters: "
            "`export RAREWATCH_TOKEN=$(openssl rand -hex 24)`."
        )
    current, stop = Current(folder, tell), Event()
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise RarewatchError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms for an ACK.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    settings = uvicorn.Config(create_app(current, token), log_level="warning", limit_concurrency=MAX_CONNECTIONS)
    address = f"http://{f'[{host}]' if ':' in host else host}:{bound.getsockname()[1]}"
    tell(f"Serving {current.detector.card.name} at {address} (POST /predict, GET /model, /health and /openapi.json).")
    Thread(target=current.follow, args=[stop], daemon=True).start()
    try:
        with current.detector.own_threads():
            uvicorn.Server(settings).run([bound])
    finally:
        stop.set()
