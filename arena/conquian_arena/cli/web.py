"""`conquian site` and `serve`."""

import typer

commands = typer.Typer()
