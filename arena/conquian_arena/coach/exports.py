"""Finds one bot's games in an export."""

from collections import defaultdict
from pathlib import Path
from string import hexdigits
from typing import NamedTuple

from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.intake.variants import bot_name
from conquian_arena.records.reader import ExportedGame, entries

_LISTED = 8


class ExportedBot(NamedTuple):
    name: str
    version: int


def means_a_bot(word: str, file: Path) -> bool:
    """Whether `word` is a bot of this export and not a game. No word means its only game."""
    if not set(word.lower()) <= set(hexdigits):
        return True
    if not file.is_file():
        return False  # a pipe can be read only once
    if not word:
        games = entries(file)
        first = next(games, None)
        return first is not None and any(game.id != first.id for game in games)
    return any(bot_name(word, _names(game)) in _names(game) for game in entries(file))


def games_of(name: str | None, file: Path) -> tuple[ExportedBot, list[ExportedGame]]:
    """A bot's newest version in the file, and its games."""
    games = list({game.id: game for game in entries(file)}.values())
    if not games:
        raise ArenaError(f"{file} holds no games. `conquian export > FILE` writes them.")
    names = sorted({bot for game in games for bot in _names(game) or game.game().bots})
    listed = ", ".join(bot[:40] for bot in names[:_LISTED])
    if len(names) > _LISTED:
        listed += " and more"
    found = bot_name(name, names) if name else _owner(games)
    if found is None:
        raise ArenaError(
            f"{file} holds several games. Give the id of one, or name one of its bots: {listed}."
        )
    if found not in names:
        near = did_you_mean(found, names)
        raise ArenaError(f"{file} has no bot called {found[:40]!r}. Its bots are {listed}.{near}")
    by_version = defaultdict(list)
    for game in games:
        if found in _names(game):
            record = game.game()
            by_version[record.versions[record.bots.index(found)]].append(game)
    return ExportedBot(found, max(by_version)), by_version[max(by_version)]


def _owner(games: list[ExportedGame]) -> str | None:
    """The one bot that is in every game, or the one whose logs were kept."""
    everywhere = set.intersection(*[set(_names(game)) for game in games])
    first = games[0].game()
    if len(everywhere) > 1 and first.details:
        everywhere &= {bot for bot, log in zip(first.bots, first.details.logs, strict=True) if log}
    return everywhere.pop() if len(everywhere) == 1 else None


def _names(game: ExportedGame) -> list[str]:
    """Read only a game's bots, so that damaged moves do not hinder a search for another game."""
    bots = game.fields.get("bots")
    return [bot for bot in bots if isinstance(bot, str)] if isinstance(bots, list) else []
