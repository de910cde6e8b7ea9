"""The task cache's commands."""

from typing import Annotated

import typer

from ..tasks.workspace import Workspace
from .console import out, printable

app = typer.Typer()


@app.command()
def cache(clear: Annotated[bool, typer.Option("--clear", help="Empty it. Models and reports stay.")] = False) -> None:
    """Show the size of the cache of finished training tasks, or clear it."""
    from rich.filesize import decimal

    from ..tasks.params import load_params
    from ..tasks.report.wording import counted
    from ..tasks.train.cache import TaskCache

    workspace = Workspace.find()
    tasks = TaskCache(workspace)
    sizes = [entry.st_size for entry in tasks.entries().values()]
    held = f"{counted(len(sizes), 'finished task')}, {decimal(sum(sizes))}"
    if clear:
        tasks.clear()
        out.print(f"Removed {held}.")
    else:
        limit = load_params(workspace).cache.max_gb
        out.print(printable(f"{held} of at most {limit:g} GB (cache.max_gb), in {tasks.folder.parent}"))
        out.print("Empty it with `rarewatch cache --clear`.")
