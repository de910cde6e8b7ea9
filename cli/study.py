"""`rarewatch study`: the papers' reproductions and the published comparisons."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import RarewatchError
from ..tasks.studies import STUDIES, find_study
from ..tasks.workspace import Workspace
from .console import err, out, printable

if TYPE_CHECKING:
    from ..tasks.studies.bench import Estimate
    from ..tasks.studies.record import Record, Size

app = typer.Typer()

_TABLE_WIDTH = 130  # a long line reads better than figures folded in two


@app.command()
def study(
    name: Annotated[str | None, typer.Argument(help=f"One of {', '.join(STUDIES)}.", show_default=False)] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Few rows and epochs: a look, not a result.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Lift the limits that keep it within reach of a CPU.")] = False,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say how long it would take.")] = False,
    publish: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Then write DIR/results.md from all finished studies.")
    ] = None,
) -> None:
    """Reproduce a paper or a published comparison, into reports/studies/. Without a name, list the studies."""
    if quick and full:
        raise RarewatchError("--quick and --full exclude each other. Choose one.")
    if publish and (quick or full or estimate):
        raise RarewatchError("--publish takes only studies of the standard size. Leave out the other option.")
    if publish and publish.is_file():
        raise RarewatchError(f"{publish} is a file, and --publish needs a folder, such as docs.")
    if name:
        _run(name, "quick" if quick else "full" if full else "standard", only_estimate=estimate)
    elif not publish:
        for known, about in STUDIES.items():
            out.print(f"{known:12} {about}")
    if publish:
        from ..tasks.studies.publish import publish as write

        for path in write(Workspace.find(), publish):
            out.print(printable(f"Wrote {path}"))


def _run(name: str, size: "Size", *, only_estimate: bool) -> None:
    from ..flows.workers import limit_threads
    from .stage import train_in_view

    workspace = Workspace.find()
    limit_threads()  # before numpy and torch load
    chosen = find_study(name)
    with err.status("Getting ready") as status:
        from ..tasks.studies.bench import Bench
        from ..tasks.studies.page import PAGE

    bench = Bench(workspace, chosen, size)
    with bench.held():
        with status:
            bench.prepare(lambda dataset: status.update(f"Reading {dataset}"))
            forecast = bench.estimate()
        for reason in dict.fromkeys(bench.not_run.values()):
            err.print(printable(f"Left out: {reason}"), style="yellow")
        (out if only_estimate else err).print(_forecast(forecast))
        if only_estimate:
            return
        train_in_view(bench.side, bench.runs)
        with err.status("Writing the report"):
            record = bench.report()
    _print_findings(record)
    out.print(printable(f"\nReport: {bench.folder / PAGE}"))


def _forecast(estimate: "Estimate") -> str:
    from ..tasks.report.wording import counted

    if not estimate.to_train:
        return f"All {estimate.runs} runs are in the cache, so only the report is left to write."
    minutes = max(1, round(estimate.seconds / 60))
    time = counted(minutes, "minute") if minutes < 100 else counted(round(minutes / 60), "hour")
    return (
        f"{estimate.to_train} of {estimate.runs} runs must train: roughly {time} on "
        f"{counted(estimate.cores, 'CPU core')}. If you stop it, it resumes where it was."
    )


def _print_findings(record: "Record") -> None:
    """The document as far as its first table."""
    from rich import box
    from rich.table import Column, Table

    from ..tasks.studies import blocks
    from ..tasks.studies.page import document

    for block in document(record):
        if isinstance(block, blocks.Paragraph) and not block.text.startswith(blocks.NOT_RUN):
            out.print(printable(f"\n{block.text}"))
        elif isinstance(block, blocks.Table):
            columns = (
                Column(name, justify="left" if at < block.labels else "right") for at, name in enumerate(block.columns)
            )
            table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
            for row in block.rows:
                table.add_row(*map(printable, row))
            out.print(printable(f"\n{block.caption}"), style="bold")
            out.width = max(out.width, _TABLE_WIDTH)
            out.print(table)
            out.print(printable(block.method), style="dim")
            return
