"""What `conquian check` prints."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean
from time import monotonic

from rich.console import Console
from rich.text import Text

from conquian import Rules
from conquian_arena.author.check.findings import Findings, FoundFault, Section
from conquian_arena.errors import quoted
from conquian_arena.reports.words import SHORT_ID, count, duration
from conquian_arena.terminal.console import err, note, out, plain, say
from conquian_arena.terminal.tables import print_title

_QUIET = 5.0  # seconds between lines of progress in a pipe
_MOST_FAULTS = 5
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
        status = console.status("Checking")

        def tell(doing: str) -> None:
            status.update(Text(f"Checking {doing}"))
            status.start()  # no sooner, or it would draw over a question

        try:
            yield tell
        finally:
            status.stop()
    else:
        yield tell_pipe


def show_findings(findings: Findings, spec: str, entry: str | None) -> None:
    """`spec` is the bot as the user named it."""
    console, kept, debuggable = out(), findings.games_file, findings.debuggable
    bot = " ".join(map(quoted, [spec, "--entry", entry] if entry else [spec]))
    sandbox = "no sandbox" if findings.sandbox == "none" else f"in {findings.sandbox}"
    print_title(console, findings.bot, sandbox)
    if findings.start_time:
        for name, value in _rows(findings):
            _print_row(console, name, value)
        console.print()

    distinct: dict[tuple[str, str | None], tuple[Section, FoundFault]] = {}
    for section in findings.sections:
        for fault in section.faults:
            distinct.setdefault((fault.kind, fault.place), (section, fault))
    faults = list(distinct.values())
    for section, fault in faults[:_MOST_FAULTS]:
        _show_fault(console, section, fault)
        if fault.game and kept:
            id, flag = fault.game.id[:SHORT_ID], f"--file {quoted(kept)}"
            say(f"See it:    conquian replay {id} {flag}")
            if debuggable:
                say(f"Debug it:  conquian debug {id} {bot} {flag}")
        if fault.position and debuggable and findings.in_python:
            say(f"Test it:   view = {fault.position}")
        say("")
    for warning in findings.warnings:
        _print_row(console, "Warning", Text(plain(warning), "yellow"))
        console.print()

    if not faults:
        console.print(Text("No faults.", "green"))
        if not entry:  # which `match` does not take
            note(f"Next: conquian match {bot} greedy{_rules_flag(findings)}")
        return
    unshown = f", of which {_MOST_FAULTS} are shown" if len(faults) > _MOST_FAULTS else ""
    console.print(Text(f"{count(len(faults), 'fault')}{unshown}.", "bold red"))
    sound = [section.rules.name for section in findings.sections if not section.faults]
    if sound:
        say(f"If it is meant for {sound[0]} alone, add --rules {sound[0]}.")


def _rules_flag(findings: Findings) -> str:
    rules = findings.sections[0].rules
    return "" if rules == Rules.classic() else f" --rules {rules.name}"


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
        timed_out = any(fault.kind == "timeout" for fault in findings.faults)
        slowest = f"over the {limits.move_time:g} s allowed at worst" if timed_out else slowest
        yield "Decision", f"{slowest}; {duration(fmean(times))} on average"
    yield "Start-up", f"{duration(findings.start_time)}, of {limits.start_time:g} s allowed"
    used, resident = findings.memory >> 20, findings.resident >> 20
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
    if section.repeats_interleaved is None:
        return Text("yes, alone")
    if not section.repeats_interleaved:
        return Text("alone, but not with its games interleaved", "yellow")
    return Text("yes, alone and interleaved")


def _show_fault(console: Console, section: Section, fault: FoundFault) -> None:
    if fault.kind == "start":
        console.print(Text("It cannot start.", "bold red"))
    else:
        title = f"Fault: {fault.kind}" + (f" at {fault.place}" if fault.place else "")
        again = f", and {count(fault.times - 1, 'more time')}" if fault.times > 1 else ""
        where = f" ({section.rules}: {fault.situation}{again})"
        console.print(Text.assemble((plain(title), "bold red"), where), soft_wrap=True)
    if fault.message not in fault.trace:
        say(fault.message)
    if fault.trace:
        say(textwrap.indent(fault.trace.rstrip(), "  "))
