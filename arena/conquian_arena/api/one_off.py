"""`match` and `tournament`. Each is a small league, kept in the cache folder or in `out`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Unpack

from conquian_arena.api.arguments import public
from conquian_arena.api.new_league import new_league
from conquian_arena.api.options import (
    AnyPath,
    GameOptions,
    ProgressOption,
    checked_jobs,
    running,
    settings_from,
)
from conquian_arena.errors import UsageError, for_caller, log
from conquian_arena.intake.objects import AnyBot
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.one_off import with_stored_bots
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.reports.match import MatchResult, match_result
from conquian_arena.reports.standings import Standings, standings
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.sequential_test import SequentialTest

_SPRT_CAP = 5000  # deals
_QUICK_EXAMPLES = ("example:random", "example:greedy", "example:counter")
_FILLER = "example:greedy"


@public
def match(
    bot: AnyBot,
    opponent: AnyBot,
    *others: AnyBot,
    deals: int | None = None,
    seed: str | int | None = None,
    sprt: bool = False,
    elo0: float = 0.0,
    elo1: float = 20.0,
    jobs: int | None = None,
    sandbox: str | None = None,
    out: AnyPath | None = None,
    league: AnyPath | None = None,
    progress: ProgressOption = False,
    stop: Event | None = None,
    **options: Unpack[GameOptions],
) -> MatchResult:
    """Play two bots, and say which is stronger: `match("mybot.py", "counter", deals=500).score`.

    A bot is a path, an example's name, or the name of one in `league`, as `ann` or `ann@2`. It may
    also be a `Bot` subclass, a factory of bots, or a function from a view to a move: those play in
    this process, unsandboxed. With three or four players, `others` or else `greedy` take the rest.
    Copies of the opponent count as the opponent.
    """
    bots, usual = with_stored_bots([bot, opponent, *others], Path(league) if league else None)
    settings = settings_from(options, _SPRT_CAP if sprt and deals is None else deals, usual)
    rules, jobs = settings.rules, checked_jobs(jobs)
    if len(bots) > rules.players:
        raise UsageError(
            f"A match of {rules} has {rules.players} seats, and you named {len(bots)} bots. "
            f"To play them all, use `{for_caller(command='conquian ', python='')}tournament`."
        )
    test = Sprt(float(elo0), float(elo1), seats=rules.players) if sprt else None
    if spare := rules.players - len(bots):
        log.info("greedy fills the other %s.", "seat" if spare == 1 else "seats")
        bots += [_FILLER] * spare
    with new_league(bots, settings, seed, out, sandbox) as (home, players, ids):
        plan = home.store, rules, settings.deals
        sides = ids[0], *_copies_of_first(ids[1:], bots[1:], home)
        schedule = SequentialTest(*plan, test, sides) if test else RoundRobin(*plan)
        with running(players, jobs, progress, stop) as runner:
            run = runner.play(home, schedule)
        result = match_result(home.store.tallies.totals(), sides, test)
        return replace(result, folder=home.folder, run=run)


def _copies_of_first(
    ids: Sequence[int], given: Sequence[object], league: LeagueFolder
) -> Iterator[int]:
    """Yield the first of these versions, and each that runs the same code and parameters."""
    versions = {bot.id: bot for bot in league.store.bots.all()}
    first = versions[ids[0]]
    for id, bot in zip(ids, given, strict=True):
        # An object's program holds only its name, which different objects may share.
        if versions[id].program == first.program and (not first.in_process or bot == given[0]):
            yield id


@public
def tournament(
    bots: Iterable[AnyBot] = (),
    *,
    deals: int | None = None,
    seed: str | int | None = None,
    jobs: int | None = None,
    sandbox: str | None = None,
    out: AnyPath | None = None,
    league: AnyPath | None = None,
    progress: ProgressOption = False,
    stop: Event | None = None,
    **options: Unpack[GameOptions],
) -> Standings:
    """Play a round robin, and rank the bots: `tournament(["random", "greedy", MyBot])`.

    Bots are given as for `match`. With none, the quick examples play.
    """
    named, usual = with_stored_bots(list(bots), Path(league) if league else None)
    settings, jobs = settings_from(options, deals, usual), checked_jobs(jobs)
    rules = settings.rules
    named = named or [*_QUICK_EXAMPLES, *[_FILLER] * (rules.players - len(_QUICK_EXAMPLES))]
    if len(named) < rules.players:
        raise UsageError(
            f"A game of {rules} needs at least {rules.players} bots, and you named {len(named)}. "
            "Add an example, such as random, greedy or counter."
        )
    with new_league(named, settings, seed, out, sandbox) as (home, players, _):
        schedule = RoundRobin(home.store, rules, settings.deals)
        with running(players, jobs, progress, stop) as runner:
            run = runner.play(home, schedule)
        return replace(standings(home.store.tallies.totals()), folder=home.folder, run=run)
