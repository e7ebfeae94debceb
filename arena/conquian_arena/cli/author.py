"""`conquian new`, `check` and `debug`."""

import typer

commands = typer.Typer()
