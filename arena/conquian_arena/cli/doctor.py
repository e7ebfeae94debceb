"""`conquian doctor`."""

import typer

from conquian_arena.cli.options import Format, FormatOption

commands = typer.Typer()


@commands.command()
def doctor(output_format: FormatOption = Format.table) -> None:
    """Try the sandbox's guards, and show which hold here."""
    from dataclasses import asdict

    from conquian.engine.bits import COMPILED
    from conquian_arena.hosting.sandbox.checkup import check_up
    from conquian_arena.terminal.console import print_json
    from conquian_arena.terminal.doctor import show_findings

    findings = check_up()
    chosen = next((finding for finding in findings if finding.available), None)
    if output_format is Format.json:
        back_ends = [asdict(finding) for finding in findings]
        print_json(
            {"sandbox": chosen and chosen.name, "back_ends": back_ends, "compiled": COMPILED}
        )
    else:
        show_findings(findings, chosen, compiled=COMPILED)
    if not (chosen and chosen.sound):
        raise typer.Exit(1)
