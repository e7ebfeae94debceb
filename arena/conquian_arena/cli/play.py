"""`conquian play`."""

import typer

commands = typer.Typer()
