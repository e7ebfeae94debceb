"""Starts the bot for `conquian debug`: in the sandbox, in this process, or by its author's hand."""

import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from conquian_arena.author.debug.own_bot import OwnBot, as_in_game, own_bot, own_seat
from conquian_arena.author.debug.printing import debug_session, show_output
from conquian_arena.author.debug.rerun import Rerun
from conquian_arena.errors import UsageError, quoted
from conquian_arena.intake import Submission
from conquian_arena.league.one_off import temporary_snapshot
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import GameRecord
from conquian_arena.referee.seat import Seat
from conquian_arena.sandbox import Address
from conquian_arena.terminal.console import note, say
from conquian_arena.workers.players import Players


@dataclass(frozen=True)
class Session:
    """A recorded game, and how a bot is to be run on it."""

    game: GameRecord
    league: Path | None  # where the game is stored
    limits: Limits
    sandbox: str | None
    unsandboxed: bool
    pdb: bool
    listen: bool

    def run(self, bot: str, entry: str | None, seat: str | None) -> int:
        """Put the game's questions to the bot, and return the exit status."""
        with temporary_snapshot(bot, entry) as (submission, snapshot):
            mine = own_seat(self.game, submission.name, seat)
            submission = as_in_game(submission, bot, self.game, mine)
            program = submission.program
            if self.listen and not program.command:
                raise UsageError("--listen is for a bot that has a command. For Python, use --pdb.")
            if self.pdb and program.command:
                raise UsageError("--pdb is for a Python bot. For any other debugger, use --listen.")
            if program.command or not self.unsandboxed:
                return self._run_apart(bot, submission, snapshot, mine)
            note(f"Running {bot} unsandboxed, in this process. It can do all that you can.")
            status = self._run_here(own_bot(submission, snapshot), mine)
        if threading.active_count() > 1:  # the bot's, which may never end
            sys.stdout.flush()
            os._exit(status)
        return status

    def _run_apart(self, bot: str, submission: Submission, snapshot: Path, seat: int) -> int:
        # These load gRPC, which a bot in this process does without.
        from conquian_arena.author.debug.seated import SeatedRerun
        from conquian_arena.bot_process.by_hand import StartedByHand
        from conquian_arena.bot_process.starting import start_bot

        program, rules = submission.program, self.game.rules
        start: Callable[[], Seat]
        if self.listen:
            announce = partial(_ask_to_start, program.command)
            start = partial(StartedByHand, rules, self.limits, program.parameters, announce)
        else:
            players = Players(self.sandbox, self.league)
            players.approve(submission)
            box = players.sandbox
            box.admit(program)
            start = partial(start_bot, box, program, snapshot, rules, self.limits)
            where = "with no sandbox" if box.name == "none" else "in the sandbox"
            how = "--pdb stops at breakpoint()"
            if program.command:
                how = "--listen waits for a debugger"
            note(f"Running {bot} {where}. If it is your own, {how}.")
        rerun = partial(SeatedRerun, start, show_output)
        return debug_session(rerun, self.game, seat, post_mortem=False)

    def _run_here(self, bot: OwnBot, seat: int) -> int:
        rerun = partial(Rerun, bot, self.game, self.limits)
        return debug_session(rerun, self.game, seat, post_mortem=self.pdb)


def _ask_to_start(command: tuple[str, ...], address: Address) -> None:
    variables = address.variables().items()
    if sys.platform == "win32":
        settings = " ".join(f"$env:{name}='{value}';" for name, value in variables)
    else:
        settings = " ".join(f"{name}={quoted(value)}" for name, value in variables)
    say(
        "Waiting for the bot. In its folder, start it under your debugger in this way:\n"
        f"  {settings} {' '.join(map(quoted, command))}"
    )
    sys.stdout.flush()
