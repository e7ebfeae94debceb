"""What `conquian debug` prints: each question, the bot's answer, and how it all compares."""

import bdb
import pdb
import sys
import textwrap
import traceback
from collections.abc import Callable
from contextlib import closing
from typing import Protocol

from rich.text import Text

from conquian import Move
from conquian._arena import CHOOSE, GAME_OVER, rule_set
from conquian_arena.author.debug.own_bot import seed_of
from conquian_arena.author.debug.rerun import DebugFault, RecordedQuestion, own_stack, questions
from conquian_arena.author.position_call import position_call
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.words import count
from conquian_arena.terminal.console import note, out, plain, say

_INTERRUPTED = 130
_MAY_STAY_AWAY = {
    "timeout": "This machine may be faster than the one that played it.",
    "memory": "In the arena one process plays many games, so what they leave behind adds up.",
    "exception": "In the arena a bot has only the files that were submitted, writes only in its "
    "temporary folder, cannot connect or run programs, and shares its module variables with its "
    "other games.",
}


class _Rerun(Protocol):
    def ask(self, question: RecordedQuestion) -> Move | None: ...
    def close(self) -> None: ...


def debug_session(
    start: Callable[[int], _Rerun], game: GameRecord, seat: int, *, post_mortem: bool
) -> int:
    """Put the game's questions to the bot, print its answers, and return the exit status.

    `start` starts the bot, given its seed. The recorded moves stand, whatever it now chooses.
    """
    seed = seed_of(game, seat)
    if seed is None:
        note(
            "This record lacks that seat's seed, so random numbers will differ. The organiser can "
            "write one that has it: conquian export --bot NAME --details"
        )
    _line(f"{game.bots[seat]} in seat {seat} of game {game.id} · {game.rules}", "bold")
    differences: list[tuple[RecordedQuestion, Move]] = []
    question, choices = None, 0
    try:
        with closing(start(seed or 0)) as rerun:
            for question in questions(game, seat):
                if question.topic is CHOOSE:
                    _line(_heading(question), "dim")
                if move := rerun.ask(question):
                    choices += 1
                    if question.played in (None, move):
                        _line(f"  {move}")
                    else:
                        differences.append((question, move))
                        _line(f"  {move}, where the game had {question.played}", "yellow")
    except DebugFault as fault:
        _show_differences(differences, choices)
        _show_fault(fault, question, game, seat)
        if post_mortem and fault.stack:
            pdb.post_mortem(fault.stack)
        return 1
    except bdb.BdbQuit:
        return _INTERRUPTED
    except KeyboardInterrupt as stop:
        note("\nStopped.\n" + "".join(traceback.format_tb(own_stack(stop.__traceback__))).rstrip())
        return _INTERRUPTED
    _show_differences(differences, choices)
    if not differences:
        _line(f"\nIt chose as in the game, in {count(choices, 'decision')}.")
    _show_recorded_fault(game, seat)
    return 0


def show_output(text: str) -> None:
    """Show what a sandboxed bot printed."""
    if text:
        _line(text.removesuffix("\n"))


def _line(text: str, style: str = "") -> None:
    out().print(Text(plain(text, lines=True), style), soft_wrap=True)
    sys.stdout.flush()  # the bot may end this process


def _when(question: RecordedQuestion) -> str:
    if question.topic is GAME_OVER:
        return "the end of the game"
    if question.topic is not CHOOSE:
        return f"the end of round {question.round}"
    round = f"round {question.round}, " if rule_set(question.view.rules).scored else ""
    return f"{round}move {question.move}"


def _heading(question: RecordedQuestion) -> str:
    view = question.view
    table = f"; table {view.table}" if view.table else ""
    card = f"{view.phase} {view.drawn or view.offer}".replace("start", "offer")
    return f"{_when(question).capitalize()}: {card}; hand {view.hand or '-'}{table}"


def _show_differences(differences: list[tuple[RecordedQuestion, Move]], choices: int) -> None:
    if not differences:
        return
    question, move = differences[0]
    _line(f"\nIt first chooses differently at {_when(question)}:", "bold yellow")
    say(f"Then:      {question.played}\nNow:       {move}")
    say(f"Test it:   view = {position_call(question.view)}")
    say(
        f"It differs in {len(differences)} of {count(choices, 'decision')}; the game's moves stood."
    )


def _show_fault(
    fault: DebugFault, question: RecordedQuestion | None, game: GameRecord, seat: int
) -> None:
    if question is None:
        title = "It cannot start"
    else:
        forfeit = game.forfeit
        is_last = question.played is None and question.round == len(game.rounds)
        same = is_last and forfeit is not None and forfeit[:2] == (seat, fault.kind)
        title = f"{'The fault came back' if same else 'A new fault'} at {_when(question)}"
    _line(f"\n{title} ({fault.kind}):", "bold red")
    if fault.message not in fault.trace:
        say(fault.message)
    if fault.trace:
        say(textwrap.indent(fault.trace.rstrip(), "  "))
    if question is not None and question.topic is not GAME_OVER:
        say(f"Test it:   view = {position_call(question.view)}")


def _show_recorded_fault(game: GameRecord, seat: int) -> None:
    forfeit = game.forfeit
    if forfeit is None or forfeit.seat != seat:
        return
    _line(f"\nThe fault did not come back. In the game it was ({forfeit.kind}):", "bold green")
    log = game.details.logs[seat] if game.details else None
    trace = log.trace if log else ""
    if forfeit.message not in trace:
        trace = f"{forfeit.message}\n{trace}"
    say(textwrap.indent(trace, "  ").rstrip())
    if forfeit.kind in _MAY_STAY_AWAY:
        say(f"If you have not mended it: {_MAY_STAY_AWAY[forfeit.kind]}")
