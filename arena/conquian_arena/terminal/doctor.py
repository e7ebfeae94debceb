"""What `conquian doctor` prints."""

from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from conquian_arena.sandbox import system_has_sandbox
from conquian_arena.sandbox.base import GET_LINUX, go_without
from conquian_arena.sandbox.checkup import GUARDS, BackEndStatus
from conquian_arena.terminal.console import out, plain

_STYLES = {"enforced": "green", "open": "bold red", "untested": "yellow"}
_NOT_LINUX = (
    "This system has no sandbox. The examples and your own bots play here all the same, each in a "
    f"process of its own, on its clock. To run anyone else's, {GET_LINUX}."
)
_PLAIN_ENGINE = (
    "The engine is plain Python, which plays the same games, but play-outs over 100 times more "
    "slowly. Compiling it takes Python's headers (Debian and Ubuntu: sudo apt install "
    "python3-dev), and a C compiler or the internet, from which to fetch one. With those, repeat "
    "the `pip install` that you began with, and add --force-reinstall --no-cache-dir."
)


def show_findings(
    findings: Sequence[BackEndStatus], chosen: BackEndStatus | None, *, compiled: bool
) -> None:
    console = out()
    tried = [finding for finding in findings if finding.guards]
    if tried:
        console.print(_table(tried))
    engine = [] if compiled else [_PLAIN_ENGINE]
    verdict = [*_remarks(findings), _conclusion(chosen)] if system_has_sandbox() else [_NOT_LINUX]
    for line in (*engine, *verdict):
        console.print(plain(line))


def _table(findings: Sequence[BackEndStatus]) -> Table:
    table = Table("A bot cannot", *(finding.name for finding in findings), box=box.SIMPLE_HEAD)
    for guard, act in GUARDS.items():
        verdicts = (finding.guards[guard] for finding in findings)
        table.add_row(act, *(Text(verdict, _STYLES[verdict]) for verdict in verdicts))
    table.add_section()
    kinds = ("any language" if finding.commands else "Python only" for finding in findings)
    table.add_row("Bots that it can contain", *kinds)
    return table


def _remarks(findings: Sequence[BackEndStatus]) -> list[str]:
    lines = []
    for finding in findings:
        state = "is faulty" if finding.available else "is not available"
        lines += [f"{finding.name} {state}: {problem}." for problem in finding.problems]
        if finding.remedy:
            lines.append(f"What to do: {finding.remedy}.")
    if any("untested" in finding.guards.values() for finding in findings):
        lines.append("Untested: this machine refuses the act even with no sandbox.")
    return lines


def _conclusion(chosen: BackEndStatus | None) -> str:
    if chosen is None:
        return f"Bots cannot be contained on this machine. Get a back end or, {go_without()}."
    if not chosen.sound:
        return (
            f"Bots would run under {chosen.name}, which is faulty here. Name a sound back end "
            "with --sandbox, or run no stranger's bot on this machine."
        )
    return f"Bots run under {chosen.name}."
