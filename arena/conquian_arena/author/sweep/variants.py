"""The variants of a sweep, and the league in which they play."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from conquian import Bot
from conquian_arena.errors import ArenaError, UsageError, argument, for_caller
from conquian_arena.intake.objects import AnyBot
from conquian_arena.intake.variants import read_variant
from conquian_arena.league.folder import LeagueFolder, is_league
from conquian_arena.league.one_off import new_league, temporary_snapshot
from conquian_arena.league.settings import Settings
from conquian_arena.records.parameters import Parameters, as_json
from conquian_arena.workers.players import Players

_MOST_VARIANTS = 256


def parameter_grid(values: Mapping[str, Iterable[Any]]) -> list[Parameters]:
    """Each combination of the values, once."""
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


def with_parameters(bot: Any, parameters: Parameters) -> AnyBot:
    if isinstance(bot, str | os.PathLike):
        given = read_variant(os.fspath(bot))
        return str(given._replace(parameters={**given.parameters, **parameters}))
    if isinstance(bot, Bot) or not callable(bot):
        raise UsageError("To sweep a bot in this process, give its class and not an instance.")
    return partial(bot, **parameters)


@contextmanager
def sweep_league(
    bots: list[AnyBot],
    variants: int,
    settings: Settings,
    seed: str | None,
    out: Path | None,
    players: Players,
) -> Iterator[tuple[LeagueFolder, list[int]]]:
    """As `new_league`, but `out` may hold the same sweep already."""
    asked = {
        "the bots or their values": [
            os.fspath(b) if isinstance(b, str | os.PathLike) else None for b in bots
        ],
        "the rules or limits": [settings.rules.to_dict(), asdict(settings.limits)],
        "the seed": seed,
    }
    if out is None or not is_league(out):
        with new_league(bots, settings, seed, out, players, variants) as (league, ids):
            league.store.facts.sweep.set(asked)
            yield league, ids
        return
    with LeagueFolder(out) as league, league.running():
        if why := _why_not_resumed(league, asked, variants):
            raise ArenaError(f"This sweep cannot go on in {out}: {why}. Name another folder.")
        yield league, sorted(b.id for b in league.store.bots.all())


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
