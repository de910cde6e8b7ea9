"""`rarewatch schedule`."""

import os
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from ..errors import RarewatchError
from ..tasks.startup import skip_needless_collections
from ..tasks.workspace import Workspace
from . import champion, stage
from .console import err, out, printable

if TYPE_CHECKING:
    from ..flows.server import Server

app = typer.Typer()
app.add_typer(champion.app)


@app.command()
def schedule(
    cron: Annotated[
        str | None, typer.Option(metavar="WHEN", help='Such as "0 2 * * *": 02:00 every day.', show_default=False)
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Do one such run now and exit, with no UI.")] = False,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Europe/Paris.", show_default="this machine's")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The UI's, on 127.0.0.1. 0 takes a free one.")] = 4200,
    settle: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="How long a new file must stay unchanged to count as whole.")
    ] = 30,
) -> None:
    """Retrain on a schedule: take in new files from data/raw/, promote a model that is no worse, commit a version.

    Starts a Prefect server with its UI, or uses the one in PREFECT_API_URL.
    """
    if once == (cron is not None):
        raise RarewatchError('Give either --cron, such as --cron "0 2 * * *", or --once.')
    os.environ[stage.UNDER_RUN] = "1"
    skip_needless_collections()
    if cron is None:
        _run_once(settle)
    else:
        _serve(cron, timezone, port, settle)


def _tell(message: str) -> None:
    err.print(printable(message))


def _run_once(settle: int) -> None:
    from ..tasks.dvc import StageFailedError
    from ..tasks.schedule.retrain import retrain
    from .results import print_results

    workspace = Workspace.find()
    try:
        outcome = retrain(workspace, settle, _tell)
    except StageFailedError:
        raise typer.Exit(1) from None
    if outcome.version:
        print_results(workspace)
    if outcome.refusals:
        raise RarewatchError(str(outcome))
    out.print(printable(outcome))


def _serve(cron: str, timezone: str | None, port: int, settle: int) -> None:
    from ..flows.schedule import serve
    from ..flows.server import PASSWORD
    from ..tasks.params import load_params
    from ..tasks.schedule.timing import Timing

    timing, workspace = Timing.parse(cron, timezone), Workspace.find()
    datasets = load_params(workspace).datasets

    def announce(name: str, deployment: UUID, server: "Server | None") -> None:
        lines = [
            f"Schedule    {timing}",
            f"Datasets    {', '.join(datasets)} (from params.yaml)",
            f"Deployment  {name}",
        ]
        if server:
            # Off a terminal, this text ends up in logs.
            shown = f"{server.password}, also " if out.is_terminal else ""
            lines.append(f"Prefect UI  {server.address}/v2/deployments/deployment/{deployment}")
            lines.append(f"Password    {shown}in {server.log.with_name(PASSWORD)}")
        else:
            lines.append("Server      the one in PREFECT_API_URL")
        out.print(printable("\n".join([*lines, "Ctrl-C stops it."])))

    _tell("Starting the schedule")
    serve(workspace, timing, port, settle, _tell, announce)
    _tell("Stopped.")
