"""What `conquian check` prints."""

import shlex
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from time import monotonic

from rich.console import Console
from rich.text import Text

from conquian_arena.terminal.console import err, note, out, plain, print_json, say
from conquian_arena.terminal.progress import duration
from conquian_arena.terminal.run_summary import SHORT_ID
from conquian_arena.terminal.tables import count, print_title
from conquian_arena.workbench.check_findings import Findings, Flaw, Section

_QUIET = 5.0  # seconds between lines of progress in a pipe
_MOST_FLAWS = 5
_NAME_WIDTH = 10


@contextmanager
def check_progress() -> Iterator[Callable[[str], None]]:
    console, last = err(), monotonic()

    def tell_pipe(doing: str) -> None:
        nonlocal last
        if monotonic() - last > _QUIET:
            last = monotonic()
            note(f"Checking {doing}")

    if console.is_terminal:
        with console.status("Checking") as status:
            yield lambda doing: status.update(Text(f"Checking {doing}"))
    else:
        yield tell_pipe


def print_findings_json(findings: Findings, kept: Path | None) -> None:
    limits = findings.limits
    print_json(
        {
            "bot": findings.bot,
            "ok": not findings.flaws,
            "sandbox": findings.sandbox,
            "faults": [
                _flaw_fields(section, flaw)
                for section in findings.sections
                for flaw in section.flaws
            ],
            "games_file": kept and str(kept),
            "warnings": findings.warnings,
            "move_time": {"used": round(findings.slowest, 6), "limit": limits.move_time},
            "start_time": {"used": round(findings.start_time, 6), "limit": limits.start_time},
            "memory": {"used": findings.address_space, "limit": limits.memory},
            "checks": list(map(_section_fields, findings.sections)),
        }
    )


def _flaw_fields(section: Section, flaw: Flaw) -> dict[str, object]:
    return vars(flaw) | {"game": flaw.game and flaw.game.id, "rules": section.rules.to_dict()}


def _section_fields(section: Section) -> dict[str, object]:
    return {
        "rules": section.rules.to_dict(),
        "games": section.games,
        "answers": len(section.seconds),
        "positions": section.positions,
        "repeats_alone": section.repeats_alone,
        "repeats_interleaved": section.repeats_interleaved,
    }


def show_findings(
    findings: Findings, spec: str, entry: str | None, kept: Path | None, *, debuggable: bool
) -> None:
    """`spec` is the bot as the user named it, and `kept` the file of its forfeited games."""
    console = out()
    bot = shlex.join([spec, "--entry", entry] if entry else [spec])
    sandbox = "no sandbox" if findings.sandbox == "none" else f"in {findings.sandbox}"
    print_title(console, findings.bot, sandbox)
    if findings.start_time:
        for name, value in _rows(findings):
            _print_row(console, name, value)
        console.print()

    distinct: dict[tuple[str, str | None], tuple[Section, Flaw]] = {}
    for section in findings.sections:
        for flaw in section.flaws:
            distinct.setdefault((flaw.kind, flaw.place), (section, flaw))
    flaws = list(distinct.values())
    for section, flaw in flaws[:_MOST_FLAWS]:
        _show_flaw(console, section, flaw)
        if flaw.game and kept:
            id, flag = flaw.game.id[:SHORT_ID], f"--file {shlex.quote(str(kept))}"
            say(f"See it:    conquian replay {id} {flag}")
            if debuggable:
                say(f"Debug it:  conquian debug {id} {bot} {flag}")
        if flaw.position and debuggable:
            say(f"Test it:   view = {flaw.position}")
        say("")
    for warning in findings.warnings:
        _print_row(console, "Warning", Text(warning, "yellow"))
        console.print()

    if not flaws:
        console.print(Text("No faults.", "green"))
        if not entry:  # which `match` does not take
            note(f"Next: conquian match {bot} greedy{_rules_flag(findings)}")
        return
    unshown = f", of which {_MOST_FLAWS} are shown" if len(flaws) > _MOST_FLAWS else ""
    console.print(Text(f"{count(len(flaws), 'fault')}{unshown}.", "bold red"))
    sound = [section.rules.name for section in findings.sections if not section.flaws]
    if sound:
        say(f"If it is meant for {sound[0]} alone, add --rules {sound[0]}.")


def _rules_flag(findings: Findings) -> str:
    return " --rules rummy" if findings.sections[0].rules.name == "rummy" else ""


def _rows(findings: Findings) -> Iterator[tuple[str, Text | str]]:
    for section in findings.sections:
        games = count(section.games, "game")
        positions = count(len(section.positions), "awkward position")
        yield "Rules", Text(str(section.rules), "bold")
        yield "Played", f"{games} and {positions}, with {count(len(section.seconds), 'answer')}"
        for passed, label in ((True, "Passed"), (False, "Failed")):
            if names := [name for name, good in section.positions.items() if good is passed]:
                yield label, Text("; ".join(names), "" if passed else "red")
        yield "Repeats", _repeats(section)
        yield "", ""
    limits = findings.limits
    if times := [time for section in findings.sections for time in section.seconds]:
        slowest = f"{duration(findings.slowest)} at most, of {limits.move_time:g} s allowed"
        timed_out = any(flaw.kind == "timeout" for flaw in findings.flaws)
        slowest = f"over the {limits.move_time:g} s allowed at worst" if timed_out else slowest
        yield "Decision", f"{slowest}; {duration(fmean(times))} on average"
    yield "Start-up", f"{duration(findings.start_time)}, of {limits.start_time:g} s allowed"
    used, resident = findings.address_space >> 20, findings.resident >> 20
    yield (
        "Memory",
        f"{used:,} MiB, of {limits.memory >> 20:,} MiB allowed; {resident:,} MiB resident",
    )


def _print_row(console: Console, name: str, value: Text | str) -> None:
    lines = Text.assemble(value).wrap(console, max(20, console.width - _NAME_WIDTH))
    for index, line in enumerate(lines):
        line = Text.assemble((f"{'' if index else name:{_NAME_WIDTH}}", "dim"), line)
        line.rstrip()
        console.print(line)


def _repeats(section: Section) -> Text:
    if section.repeats_alone is None:
        return Text("not tried, because of the faults", "dim")
    if not section.repeats_alone:
        return Text("no, not even alone", "yellow")
    if not section.repeats_interleaved:
        return Text("alone, but not with its games interleaved", "yellow")
    return Text("yes, alone and interleaved")


def _show_flaw(console: Console, section: Section, flaw: Flaw) -> None:
    if flaw.kind == "start":
        console.print(Text("It cannot start.", "bold red"))
    else:
        title = f"Fault: {flaw.kind}" + (f" at {flaw.place}" if flaw.place else "")
        again = f", and {count(flaw.times - 1, 'more time')}" if flaw.times > 1 else ""
        where = f" ({section.rules}: {flaw.situation}{again})"
        console.print(Text.assemble((plain(title), "bold red"), where), soft_wrap=True)
    if flaw.message not in flaw.trace:
        say(flaw.message)
    if flaw.trace:
        say(textwrap.indent(flaw.trace.rstrip(), "  "))
