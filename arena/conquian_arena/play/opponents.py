"""The bots that a person can play: one that they name, our own, or those of a league."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple, Protocol

from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.intake.builtin import examples
from conquian_arena.intake.objects import BotObject, example_object
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.league.one_off import temporary_snapshot
from conquian_arena.play import teacher
from conquian_arena.records.bots import BotVersion, Limits
from conquian_arena.referee.faults import CannotStart
from conquian_arena.referee.in_process import InProcessSeat
from conquian_arena.referee.seat import Seat
from conquian_arena.workers.players import Players

_TEACHER = BotObject(teacher.Teacher, teacher.Teacher, teacher.NAME, teacher.NAME)


class Opponent(NamedTuple):
    bot: BotVersion
    start: Callable[[Rules, Event | None], Seat]  # setting the event interrupts the bot
    sandbox: str
    limits: Limits

    def seat(self, rules: Rules, stop: Event | None = None) -> Seat:
        try:
            return self.start(rules, stop)
        except CannotStart as error:
            raise ArenaError(f"{self.bot.name} cannot start. {error}") from None


class Opponents(Protocol):
    def names(self) -> list[str]: ...

    def open(self, name: str) -> Opponent:
        """Raises ArenaError, whose text is only for whoever runs the server."""


class LocalOpponents(NamedTuple):
    """The bot that a person named, and then the teacher and the examples."""

    named: Opponent

    def names(self) -> list[str]:
        return list(dict.fromkeys([self.named.bot.name, teacher.NAME, *examples()]))

    def open(self, name: str) -> Opponent:
        if name == self.named.bot.name:
            return self.named
        bot = _TEACHER if name == teacher.NAME else example_object(name)
        return _in_process(bot, self.named.limits)


class LeagueOpponents:
    """A league's playing bots, under their public names. It only reads the league."""

    def __init__(self, folder: Path, sandbox: str | None) -> None:
        self._folder = folder
        self._players = Players(sandbox, private=folder)

    def names(self) -> list[str]:
        with HostedFolder(self._folder) as league:
            return sorted(_playing(league), key=str.casefold)

    def open(self, name: str) -> Opponent:
        with HostedFolder(self._folder, "organiser") as league:  # to start it, we need its files
            if (bot := _playing(league).get(name)) is None:
                raise ArenaError(f"{name} no longer plays in this league.")
            league.check_playable(bot)
            folder = league.snapshots.resolve() / bot.program.digest
            return _sandboxed(self._players, bot, folder, league.settings.limits)


@contextmanager
def named_opponent(spec: str | None, limits: Limits, sandbox: str | None) -> Iterator[Opponent]:
    """The bot at `spec`: a path, or an example's name. With none, it is the teacher."""
    players = Players(sandbox)
    if spec is None:
        yield _in_process(_TEACHER, limits)
        return
    with temporary_snapshot(spec) as (bot, folder):
        if bot.example:
            yield _in_process(example_object(bot.example), limits)._replace(bot=bot.as_version())
        else:
            players.approve(bot)
            yield _sandboxed(players, bot.as_version(), folder, limits)


def _in_process(bot: BotObject, limits: Limits) -> Opponent:
    """Our own code needs no sandbox, so it plays on any system."""
    seat = partial(InProcessSeat, bot.name, bot.make, limits.move_time)
    return Opponent(bot.submission(None).as_version(), lambda *_: seat(), "none", limits)


def _playing(league: LeagueFolder) -> dict[str, BotVersion]:
    return {bot.name: bot for bot in league.store.bots.all() if bot.playing and not bot.in_process}


def _sandboxed(players: Players, bot: BotVersion, folder: Path, limits: Limits) -> Opponent:
    box = players.sandbox
    box.admit(bot.program)
    from conquian_arena.bot_process.starting import start_bot  # it loads gRPC

    def start(rules: Rules, stop: Event | None) -> Seat:
        return start_bot(box, bot.program, folder, rules, limits, stop)

    return Opponent(bot, start, box.name, limits)
