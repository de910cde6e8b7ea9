"""The `rarewatch` command."""

import errno
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import RarewatchError
from ..tasks.startup import skip_needless_collections
from ..tasks.workspace import Workspace
from . import cache, data, schedule, score, stage, study
from .console import err, out, printable

app = typer.Typer(
    help="Train, compare and retrain detectors for rare network attacks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(data.app, name="data")
app.add_typer(score.app)
app.add_typer(schedule.app)
app.add_typer(study.app)
app.add_typer(cache.app)
app.add_typer(stage.app, name="stage", hidden=True)


def _choice(what: str) -> Any:
    return typer.Option(help=f"{what}, separated by commas.", metavar="A,B", show_default=False)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Make a workspace: a git and DVC repository with the pipeline and its params."""
    from ..tasks.init import init

    init(folder)
    out.print(printable(f"Made a workspace in {folder}. Go there and try the generated demo: `rarewatch run`."))


@app.command()
def run(
    datasets: Annotated[str | None, _choice("Datasets that have been added")] = None,
    splits: Annotated[str | None, _choice("Any of clean, paper, official, time and unseen")] = None,
    models: Annotated[str | None, _choice("Entries under `model` in params.yaml")] = None,
    seeds: Annotated[str | None, _choice("Seeds to train each model with")] = None,
) -> None:
    """Train and compare detectors. The options are saved in params.yaml; only what has changed runs again."""
    from ..tasks.dvc import StageFailedError
    from ..tasks.run import run
    from .results import print_results

    given = {"datasets": datasets, "splits": splits, "models": models, "seeds": seeds}
    selection: dict[str, list[Any]] = {
        key: text.replace(",", " ").split() for key, text in given.items() if text is not None
    }
    if "seeds" in selection:
        selection["seeds"] = [int(seed) if seed.isdecimal() else seed for seed in selection["seeds"]]
    workspace = Workspace.find()
    os.environ[stage.UNDER_RUN] = "1"
    try:
        run(workspace, selection, err.status("Checking the params"))
    except StageFailedError:
        raise typer.Exit(1) from None
    print_results(workspace)


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"Out of memory{f' ({error})' if str(error) else ''}. Stop other programs, or use fewer rows."
    if isinstance(error, OSError) and error.filename:
        advice = (
            "Free some space." if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check the path and its permissions."
        )
        return f"{error.filename}: {error.strerror}. {advice}"
    return str(error)


def main() -> None:
    skip_needless_collections()
    try:
        app()
    except (RarewatchError, OSError, MemoryError) as error:
        if os.getenv("RAREWATCH_DEBUG"):
            raise
        err.print(printable(f"Error: {_explained(error)}"), style="red")
        sys.exit(1)
