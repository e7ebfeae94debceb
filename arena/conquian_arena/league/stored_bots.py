"""A league's bots, named in a match or a tournament: `ann`, or `ann@2` for one version."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.intake import examples, name_key
from conquian_arena.intake.objects import AnyBot
from conquian_arena.intake.variants import EXAMPLE, read_variant
from conquian_arena.league.folder import LeagueFolder, is_league
from conquian_arena.league.lookup import DEFAULT_LEAGUE
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import BotVersion

_VERSIONED = re.compile(r"(.+?)(?:@v?| v)(\d{1,9})")


class StoredBot(NamedTuple):
    version: BotVersion
    snapshots: Path
    name: str


def with_stored_bots(
    bots: Sequence[AnyBot], folder: Path | None
) -> tuple[list[AnyBot | StoredBot], Settings | None]:
    """`bots`, and the league's settings if any came from it. A path or an example comes first.

    With no `folder`, ./league is used if there is one.
    """
    unknown = [bot for bot in bots if isinstance(bot, str) and not _is_path_or_example(bot)]
    if folder is None and not (unknown and is_league(DEFAULT_LEAGUE)):
        return list(bots), None
    with LeagueFolder(folder or DEFAULT_LEAGUE) as league:
        found = {name: bot for name in unknown if (bot := _find(league, name, folder is not None))}
        resolved = [found.get(bot, bot) if isinstance(bot, str) else bot for bot in bots]
        return resolved, league.settings if found or folder else None


def _is_path_or_example(spec: str) -> bool:
    with suppress(UsageError):
        spec = read_variant(spec).path
    known = name_key(spec.removeprefix(EXAMPLE)) in examples()
    return known or "\0" in spec or os.path.lexists(os.path.expanduser(spec))


def _find(league: LeagueFolder, typed: str, required: bool) -> StoredBot | None:
    versioned = _VERSIONED.fullmatch(typed)
    whole_name = any(name_key(bot.name) == name_key(typed) for bot in league.store.bots.all())
    name, number = (
        (versioned[1], int(versioned[2])) if versioned and not whole_name else (typed, None)
    )
    if name.lower().endswith(".py") and number is None:  # a file that is missing, and not a name
        return None
    try:
        versions = league.versions(name)
    except ArenaError:
        if required:
            raise
        return None
    for bot in versions:
        if bot.current if number is None else bot.version == number:
            shown = bot.name if number is None else f"{bot.name}@{number}"
            return StoredBot(bot, league.snapshots, shown)
    raise UsageError(f"{versions[0].name} has no version {number}. Its last is {len(versions)}.")
