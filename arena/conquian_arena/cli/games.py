"""`conquian games` and `replay`."""

import typer

commands = typer.Typer()
