"""The papers' studies."""

import typer

app = typer.Typer()
