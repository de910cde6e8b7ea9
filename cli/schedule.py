"""Retraining on a schedule, and the champion's commands."""

import typer

app = typer.Typer()
