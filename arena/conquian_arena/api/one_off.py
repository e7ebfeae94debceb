"""`match`, `tournament` and `sweep`. Each is a small league, in the cache folder or in `out`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import Any, Unpack

from conquian._arena import rule_set
from conquian_arena.api.arguments import public
from conquian_arena.api.handed_out import handed_out_settings
from conquian_arena.api.options import (
    AnyPath,
    GameOptions,
    ProgressOption,
    checked_deals,
    checked_number,
    checked_time,
    path_or_none,
    running,
    seed_text,
    settings_from,
)
from conquian_arena.author.sweep.race import Race
from conquian_arena.author.sweep.report import SweepResult, sweep_result
from conquian_arena.author.sweep.stages import sweep_stages
from conquian_arena.author.sweep.variants import parameter_grid, with_parameters
from conquian_arena.errors import UsageError, argument, for_caller, log
from conquian_arena.intake.objects import AnyBot
from conquian_arena.intake.variants import split_bots
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.one_off import StoredBot, new_league, resumable_league, with_stored_bots
from conquian_arena.league.recent import runs_folder
from conquian_arena.league.settings import MAX_DEALS, Settings
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.reports.match import MatchResult, match_result
from conquian_arena.reports.standings import Standings, standings
from conquian_arena.scheduling.league_run import play_missing
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.sequential_test import SequentialTest
from conquian_arena.scheduling.staged import Staged
from conquian_arena.workers.players import Players

_SPRT_CAP = 5000  # deals
_QUICK_EXAMPLES = ("example:random", "example:greedy", "example:counter")
_FILLER = "example:greedy"
_MOST_GAMES = 10**9
_SWEEP_DEPTH = 5  # its default budget, in ordinary matches for each variant


@public
def match(
    bot: AnyBot,
    opponent: AnyBot,
    *others: AnyBot,
    deals: int | None = None,
    time: float | str | None = None,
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

    Given a `time`, it plays for that long, and `deals` is only a cap. With the same `out`, a match
    goes on from where it stopped.
    """
    bots, usual = _in_league([bot, opponent, *others], league)
    settings = settings_from(options, _SPRT_CAP if sprt and deals is None else deals, usual)
    rules, seconds = settings.rules, checked_time(time)
    if len(bots) > rules.players:
        raise UsageError(
            f"A match of {rules} has {rules.players} seats, and you named {len(bots)} bots. "
            f"To play them all, use `{for_caller(command='conquian ', python='')}tournament`."
        )
    test = Sprt(float(elo0), float(elo1), seats=rules.players) if sprt else None
    bounds = [test.elo0, test.elo1] if test else None
    if spare := rules.players - len(bots):
        log.info("greedy fills the other %s.", "seat" if spare == 1 else "seats")
        bots += [_FILLER] * spare
    folder, seed = path_or_none(out), seed_text(seed)
    players = Players(sandbox, folder or runs_folder())
    with (
        running(players, jobs, progress, stop) as runner,
        resumable_league(bots, settings, seed, folder, players, test=bounds) as (home, ids),
    ):
        sides = ids[0], *_copies_of_first(ids[1:], bots[1:], home)
        if test:
            cap = checked_deals(deals) or (_SPRT_CAP if time is None else MAX_DEALS)
            run = runner.play(home, SequentialTest(home.store, rules, cap, test, sides, seconds))
            if time is not None:  # or the league would seem to lack every deal up to the cap
                home.store.lineups.drop_unplayed()
                home.store.facts.planned_for.set([])
        else:
            run = play_missing(home, runner, None, checked_deals(deals), seconds)
        result = match_result(home.store.tallies.totals(), sides, test)
        return replace(result, folder=home.folder, run=run)


def _in_league(
    bots: list[AnyBot], league: AnyPath | None
) -> tuple[list[AnyBot | StoredBot], Settings | None]:
    """The bots, with any that the league's folder holds, and the league's settings."""
    if settings := handed_out_settings(league):
        return list(bots), settings
    return with_stored_bots(bots, path_or_none(league))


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
    named, usual = _in_league(list(bots), league)
    settings = settings_from(options, deals, usual)
    rules = settings.rules
    named = named or [*_QUICK_EXAMPLES, *[_FILLER] * (rules.players - len(_QUICK_EXAMPLES))]
    if len(named) < rules.players:
        raise UsageError(
            f"A game of {rules} needs at least {rules.players} bots, and you named {len(named)}. "
            "Add an example, such as random, greedy or counter."
        )
    folder, seed = path_or_none(out), seed_text(seed)
    players = Players(sandbox, folder or runs_folder())
    with (
        running(players, jobs, progress, stop) as runner,
        new_league(named, settings, seed, folder, players) as (home, _),
    ):
        schedule = RoundRobin(home.store, rules, settings.deals)
        run = runner.play(home, schedule)
        return replace(standings(home.store.tallies.totals()), folder=home.folder, run=run)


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
    settings, grid = settings_from(options), parameter_grid(set)
    if isinstance(against, str):
        against = split_bots(against)
    opponents: list[Any] = list(against) if isinstance(against, list | tuple) else [against]
    if not opponents:
        raise UsageError(f"Name an opponent, as in {argument('against', 'counter')}.")
    seats, seconds = settings.rules.players, checked_time(time)
    games_a_deal = seats * len(opponents)
    if games is None:
        usual = _SWEEP_DEPTH * rule_set(settings.rules).default_deals * games_a_deal * len(grid)
        games = usual if time is None else _MOST_GAMES
    least = 5 * games_a_deal * len(grid)
    race = Race(len(grid), games_a_deal, checked_number("games", games, least, _MOST_GAMES))
    bots = [with_parameters(bot, each) for each in grid]
    for opponent in opponents:
        bots += [opponent] * (seats - 1)  # it fills all the other seats
    folder, seed = path_or_none(out), seed_text(seed)
    players = Players(sandbox, folder or runs_folder())
    with (
        running(players, jobs, progress, stop) as runner,
        resumable_league(bots, settings, seed, folder, players, variants=len(grid)) as opened,
    ):
        league, ids = opened
        variants, others = tuple(ids[: len(grid)]), ids[len(grid) :]
        fillings = [tuple(others[at : at + seats - 1]) for at in range(0, len(others), seats - 1)]
        stages = sweep_stages(league.store, race, variants, fillings, seconds)
        schedule = Staged(league.store, league.store.bots.all(), stages, games, seconds)
        run = runner.play(league, schedule)
        totals, entered = league.store.tallies.totals(), list(zip(variants, grid, strict=True))
        result = sweep_result(totals, race, entered, [each[0] for each in fillings])
        return replace(result, folder=league.folder, run=run)
