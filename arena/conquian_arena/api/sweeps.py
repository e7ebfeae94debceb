"""`sweep`: which values of a bot's parameters play best."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path
from threading import Event
from typing import Any, Unpack

from conquian import Bot
from conquian._arena import rule_set
from conquian_arena.api.arguments import public
from conquian_arena.api.new_league import new_league
from conquian_arena.api.options import (
    AnyPath,
    GameOptions,
    ProgressOption,
    checked_jobs,
    checked_number,
    checked_time,
    running,
    seed_text,
    settings_from,
)
from conquian_arena.author.sweep.race import Race
from conquian_arena.author.sweep.report import SweepResult, sweep_result
from conquian_arena.author.sweep.stages import sweep_stages
from conquian_arena.errors import ArenaError, UsageError, argument, for_caller
from conquian_arena.intake.objects import AnyBot
from conquian_arena.intake.variants import read_variant
from conquian_arena.league.folder import LeagueFolder, is_league
from conquian_arena.league.settings import Settings
from conquian_arena.league.temporary_snapshot import temporary_snapshot
from conquian_arena.records.parameters import Parameters, as_json
from conquian_arena.scheduling.staged import Staged
from conquian_arena.workers.players import Players

_MOST_VARIANTS = 256
_MOST_GAMES = 10**9
_USUAL_DEPTH = 5  # the default budget, in ordinary matches for each variant


@public
def sweep(
    bot: AnyBot,
    *,
    set: Mapping[str, Iterable[Any]],
    against: AnyBot | Sequence[AnyBot],
    games: int | None = None,
    time: float | str | None = None,
    seed: str | int | None = None,
    jobs: int | None = None,
    sandbox: str | None = None,
    out: AnyPath | None = None,
    progress: ProgressOption = False,
    stop: Event | None = None,
    **options: Unpack[GameOptions],
) -> SweepResult:
    """Find the best parameters: `sweep("tuned.py", set={"w": [0, 1, 3]}, against="counter").best`.

    Every combination of the values is tried, within a budget of `games` and of `time`. With the
    same `out`, a sweep goes on from where it stopped.
    """
    settings, jobs, grid = settings_from(options), checked_jobs(jobs), _grid(set)
    opponents: list[Any] = list(against) if isinstance(against, list | tuple) else [against]
    if not opponents:
        raise UsageError(f"Name an opponent, as in {argument('against', 'counter')}.")
    seats, seconds = settings.rules.players, checked_time(time)
    games_a_deal = seats * len(opponents)
    if games is None:
        usual = _USUAL_DEPTH * rule_set(settings.rules).default_deals * games_a_deal * len(grid)
        games = usual if time is None else _MOST_GAMES
    least = 5 * games_a_deal * len(grid)
    race = Race(len(grid), games_a_deal, checked_number("games", games, least, _MOST_GAMES))
    # Each opponent fills all the other seats.
    bots = [_varied(bot, each) for each in grid] + [b for b in opponents for _ in range(seats - 1)]
    with _league(bots, len(grid), settings, seed, out, sandbox) as (league, players, ids):
        variants, others = tuple(ids[: len(grid)]), ids[len(grid) :]
        fillings = [tuple(others[at : at + seats - 1]) for at in range(0, len(others), seats - 1)]
        stages = sweep_stages(league.store, race, variants, fillings, seconds)
        schedule = Staged(league.store, league.store.bots.all(), stages, games)
        with running(players, jobs, progress, stop) as runner:
            run = runner.play(league, schedule)
        totals, entered = league.store.tallies.totals(), list(zip(variants, grid, strict=True))
        result = sweep_result(totals, race, entered, [each[0] for each in fillings])
        return replace(result, folder=league.folder, run=run)


def _grid(values: Mapping[str, Iterable[Any]]) -> list[Parameters]:
    """Each combination once."""
    # NumPy's numbers become Python's.
    lists = [[v.tolist() if hasattr(v, "tolist") else v for v in each] for each in values.values()]
    if (count := math.prod(map(len, lists))) > _MOST_VARIANTS:
        raise UsageError(f"That is {count:,} variants, and a sweep takes {_MOST_VARIANTS} at most.")
    combinations = [dict(zip(values, each, strict=True)) for each in product(*lists)]
    try:
        grid = {as_json(each): each for each in combinations}
    except ValueError as error:
        raise UsageError(f"{argument('set')}: {error}.") from None
    if len(grid) < 2:
        example = for_caller(command="--set w=0,1,3", python='`set={"w": [0, 1, 3]}`')
        raise UsageError(f"A sweep needs two variants or more, as in {example}.")
    return list(grid.values())


def _varied(bot: Any, parameters: Parameters) -> AnyBot:
    if isinstance(bot, str | os.PathLike):
        given = read_variant(os.fspath(bot))
        return str(given._replace(parameters={**given.parameters, **parameters}))
    if isinstance(bot, Bot) or not callable(bot):
        raise UsageError("To sweep a bot in this process, give its class and not an instance.")
    return partial(bot, **parameters)


@contextmanager
def _league(
    bots: list[AnyBot],
    variants: int,
    settings: Settings,
    seed: str | int | None,
    out: AnyPath | None,
    sandbox: str | None,
) -> Iterator[tuple[LeagueFolder, Players, list[int]]]:
    """As `new_league`, but `out` may hold the same sweep already."""
    asked = {
        "the bots or their values": [
            os.fspath(b) if isinstance(b, str | os.PathLike) else None for b in bots
        ],
        "the rules or limits": [settings.rules.to_dict(), asdict(settings.limits)],
        "the seed": seed_text(seed),
    }
    if out is None or not is_league(Path(out)):
        with new_league(bots, settings, seed, out, sandbox, variants) as (league, players, ids):
            league.store.facts.sweep.set(asked)
            yield league, players, ids
        return
    with LeagueFolder(Path(out)) as league, league.running():
        if why := _why_not_resumed(league, asked, variants):
            raise ArenaError(f"This sweep cannot go on in {out}: {why}. Name another folder.")
        yield league, Players(sandbox, Path(out)), sorted(b.id for b in league.store.bots.all())


def _why_not_resumed(league: LeagueFolder, asked: dict[str, Any], variants: int) -> str | None:
    before, specs = league.store.facts.sweep.get(), asked["the bots or their values"]
    if not before:
        return "it holds a league, and no sweep"
    if None in specs:
        return "a bot that is a Python object cannot be shown to be the same as before"
    if changed := [what for what in asked if asked[what] != before[what]]:
        return f"it was begun with a difference in {changed[0]}"
    stored = sorted(league.store.bots.all(), key=lambda bot: bot.id)
    if len(stored) != len(specs):
        return "other bots have been submitted to it"
    for spec, bot in list(zip(specs, stored, strict=True))[variants - 1 :]:
        with temporary_snapshot(spec) as (now, _):
            if now.program.digest != bot.program.digest:
                return f"{read_variant(spec).path} has changed since it began"
    return None
