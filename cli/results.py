"""The result tables."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from ..tasks.promotion import read_decisions, read_record
from ..tasks.report import summary
from ..tasks.workspace import Workspace
from .console import out, printable


def print_table(columns: list[str], rows: list[list[str]], to: Console = out, optional: Sequence[str] = ()) -> None:
    """The `optional` columns are left out, in their order, until the table fits the terminal."""
    # Headings on two lines, so that the usual table fits 80 columns.
    names = ["\n".join(printable(name).rsplit(" ", 1)) for name in columns]
    headers = [Column(name, justify="right" if place else "left") for place, name in enumerate(names)]
    table = Table(*headers, box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1), pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    # Wider than the terminal is better than figures cut short.
    table.width = to.measure(table, options=to.options.update_width(10_000)).maximum
    if table.width > to.width and optional:
        gone = columns.index(optional[0])
        columns, *rows = ([*row[:gone], *row[gone + 1 :]] for row in (columns, *rows))
        print_table(columns, rows, to, optional[1:])
    else:
        to.print(table, crop=False)


def print_results(workspace: Workspace) -> None:
    for result in summary(workspace):
        marks = f" ({', '.join(result['marks'])})" if result["marks"] else ""
        out.print(printable(f"\n{result['dataset']}{marks}, {result['split']} split"), style="bold")
        print_table(result["columns"], result["rows"], optional=("Fit", "Accuracy"))
        out.print(printable(result["headline"]))
    for dataset, decision in read_decisions(workspace).items():
        if in_use := read_record(workspace, dataset).in_use:
            out.print(printable(f"\nChampion of {dataset} in use: {in_use}"))
        if decision.outcome == "not promoted" and decision.challenger != in_use:
            out.print(printable(decision.headline))
    out.print(printable(f"\nReport: {workspace.reports / 'index.html'}"))
