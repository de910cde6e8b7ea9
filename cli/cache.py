"""The task cache's commands."""

import typer

app = typer.Typer()
