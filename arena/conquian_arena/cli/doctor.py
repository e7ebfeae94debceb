"""`conquian doctor`."""

import click
from click.exceptions import Exit

from conquian_arena.cli import options as o


@click.command()
@o.format
def doctor(format: str) -> None:
    """Try the sandbox's guards, and show which hold here."""
    from dataclasses import asdict

    from conquian._arena import COMPILED
    from conquian_arena.sandbox.checkup import check_up
    from conquian_arena.terminal.console import print_json
    from conquian_arena.terminal.doctor import show_findings

    findings = check_up()
    chosen = next((finding for finding in findings if finding.available), None)
    if format == "json":
        back_ends = [asdict(finding) for finding in findings]
        print_json(
            {"sandbox": chosen and chosen.name, "back_ends": back_ends, "compiled": COMPILED}
        )
    else:
        show_findings(findings, chosen, compiled=COMPILED)
    if not (chosen and chosen.sound):
        raise Exit(1)
