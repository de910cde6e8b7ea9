"""The commands that dvc.yaml calls."""

import os
import signal
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import typer

from ..tasks.workspace import Workspace
from .console import err, printable

if TYPE_CHECKING:
    from ..tasks.train.plan import Run

app = typer.Typer()

# Set by `rarewatch run`, which holds the workspace, and prints the results whether or not the report stage ran.
UNDER_RUN = "RAREWATCH_UNDER_RUN"


@app.callback()
def hold_workspace(context: typer.Context) -> None:
    from ..tasks.dvc import in_stage

    context.with_resource(in_stage(Workspace.find(), held=UNDER_RUN in os.environ))


def _working(message: str) -> AbstractContextManager[object]:
    return err.status(message)


def _done(message: str, *notes: str) -> None:
    err.print(printable("\n  ".join([message, *notes])))


@app.command()
def check() -> None:
    with _working("Checking the params"):
        from ..tasks.check import check

        check(Workspace.find())


@app.command()
def demo() -> None:
    from ..tasks.ingest.demo import write_demo

    write_demo(Workspace.find())


@app.command()
def ingest(dataset: str) -> None:
    with _working(f"Reading {dataset}"):
        from ..tasks.ingest import ingest

        manifest = ingest(Workspace.find(), dataset)
    rows, rejected = sum(file.rows for file in manifest.files), sum(file.rejected for file in manifest.files)
    kind = "generated rows" if manifest.spec.generated else "rows"
    aside = f"; {rejected:,} set aside, see data/parquet/{dataset}/_rejected.jsonl" if rejected else ""
    _done(f"Read {dataset}: {rows:,} {kind} in {len(manifest.class_counts)} classes{aside}", *manifest.notes)


@app.command()
def validate(dataset: str) -> None:
    with _working(f"Validating {dataset}"):
        from ..tasks.validate import validate

        notices = validate(Workspace.find(), dataset)
    _done(f"Validated {dataset}", *notices)


@app.command()
def split(dataset: str, name: str) -> None:
    with _working(f"Splitting {dataset}"):
        from ..tasks.params import load_params
        from ..tasks.selected_splits import seal_split
        from ..tasks.split import split

        workspace = Workspace.find()
        sides = split(workspace, dataset, name, load_params(workspace).split)
        seal_split(workspace, dataset, name)
    counts = f"{len(sides.train):,} train, {len(sides.validation):,} validation, {len(sides.test):,} test"
    _done(f"Split {dataset} ({name}): {counts}")


@app.command()
def train() -> None:
    from ..tasks.params import load_params
    from ..tasks.selected_splits import drop_other_splits

    workspace = Workspace.find()
    drop_other_splits(workspace, load_params(workspace))
    train_in_view(workspace)


def train_in_view(workspace: Workspace, runs: "Sequence[Run] | None" = None) -> None:
    """The training flow under a progress display, which Ctrl-C stops at once."""
    from ..flows.processes import SERVER_LOST
    from ..flows.train import train
    from .progress import TrainingDisplay

    causes: dict[int, str] = {
        signal.SIGINT: "Stopped.",
        signal.SIGTERM: "",
        SERVER_LOST: "Error: The Prefect server has stopped.",
    }
    with TrainingDisplay() as display:

        def stop_at_once(number: int, _: object) -> None:
            # Finished tasks are cached and the workers follow this process, so there is nothing to wait for.
            try:
                display.stop()
                if why := causes[number]:
                    _done(f"{why} The finished tasks are kept: run again to resume.")
            finally:
                os._exit(1 if number == SERVER_LOST else 128 + number)

        for number in causes:
            signal.signal(number, stop_at_once)
        trained, cached = train(workspace, display.watch, runs)
    _done(f"Trained {trained} of {trained + cached} runs" + (f"; {cached} came from the cache" if cached else ""))


@app.command()
def report() -> None:
    with _working("Writing the report"):
        from ..tasks.params import load_params
        from ..tasks.report import report
        from .results import print_results

        workspace = Workspace.find()
        report(workspace, load_params(workspace))
    if UNDER_RUN not in os.environ:
        print_results(workspace)
