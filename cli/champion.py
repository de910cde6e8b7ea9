"""The champion's commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..tasks.workspace import Workspace
from . import stage
from .console import err, out, printable

if TYPE_CHECKING:
    from ..tasks.promotion import Decision

app = typer.Typer()

Dataset = Annotated[str, typer.Argument(metavar="DATASET", show_default=False)]


def _said(prefix: str, decision: "Decision") -> str:
    return printable(f"{prefix}: " + "\n  ".join(decision.lines))


@app.command()
def champion(dataset: Dataset) -> None:
    """Show every decision about a dataset's champion with its reasons, and the model in use."""
    from ..tasks.promotion import read_record, require_champion

    workspace = Workspace.find()
    require_champion(workspace, dataset)
    record = read_record(workspace, dataset)
    for event in record.log:
        out.print(_said(event.time, event.decision))
    out.print(printable(f"\nIn use: {record.in_use}"), style="bold")
    if len(record.line) > 1:
        out.print(printable(f"`rarewatch rollback {dataset}` goes back to {record.line[-2]}."))


@app.command()
def rollback(dataset: Dataset) -> None:
    """Put the previous champion back in use. No run promotes the withdrawn model again."""
    from ..tasks.promotion import roll_back

    out.print(_said(dataset, roll_back(Workspace.find(), dataset)))


@app.command()
def promote(
    dataset: Dataset,
    model: Annotated[
        str | None,
        typer.Argument(metavar="[MODEL]", help="By default, the best on validation rows.", show_default=False),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="By default, the first in params.yaml.", show_default=False)] = None,
) -> None:
    """Put a model of the last run in use, even if it is worse than the champion."""
    from ..tasks.promotion import promote_by_hand

    out.print(_said(dataset, promote_by_hand(Workspace.find(), dataset, model, seed)))


@stage.app.command("promote")
def promote_stage() -> None:
    from ..tasks.promotion import promote

    for dataset, decision in promote(Workspace.find()).items():
        err.print(_said(dataset, decision))
