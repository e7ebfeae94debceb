"""From what the user typed to one game: in a league, a recent run, or an exported file."""

import os
import shlex
from collections.abc import Collection, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path
from string import hexdigits
from typing import NamedTuple

from conquian_arena.errors import ArenaError, UsageError, did_you_mean
from conquian_arena.league import recent
from conquian_arena.league.intake.names import name_key
from conquian_arena.records.games import Game
from conquian_arena.records.json_lines import BadFile
from conquian_arena.records.reader import Entry, entries
from conquian_arena.referee.replay import BadRecord, check

_LISTED = 8
_NEAR = 3  # leading digits that an id must share with the one typed, to be suggested


class Located(NamedTuple):
    game: Game
    league: Path | None  # the folder that holds it; None for a game from a file


def find(id: str, league: Path, file: Path | None) -> Game:
    """The game whose id starts with `id`, with its details where they are to be had."""
    return locate(id, league, file).game


def locate(id: str, league: Path, file: Path | None) -> Located:
    """As `find`. In place of an id may stand the path of a file that holds one game."""
    prefix = id.strip().lower()
    if file is not None:
        return Located(_from_file(prefix, file), None)
    exists = os.path.exists(id)
    if not set(prefix) <= set(hexdigits) and (exists or "." in id or os.sep in id):
        return Located(_from_file("", Path(id)), None)
    try:
        folder, game = recent.find_game(prefix, league)
    except ArenaError:
        if not exists:
            raise
        return Located(_from_file("", Path(id)), None)
    return Located(game, folder)


def named_seat(wanted: str, bots: Sequence[str]) -> int:
    """The seat that `--seat` means, by its number or its bot's name."""
    if wanted in map(str, range(len(bots))):
        return int(wanted)
    named = [seat for seat, name in enumerate(bots) if name_key(name) == name_key(wanted)]
    if len(named) == 1:
        return named[0]
    seats = ", ".join(f"{seat} ({name})" for seat, name in enumerate(bots))
    near = "" if named else did_you_mean(wanted, bots)
    raise UsageError(f"--seat {wanted[:40]} does not name one of this game's seats: {seats}.{near}")


def refereed(entry: Entry) -> Game:
    """A game from a file, once the rules have borne out every move and the result."""
    game = entry.game()
    try:
        check(game)
    except BadRecord as error:
        raise BadFile(entry.path, entry.line, f"game {entry.id}: {error}") from None
    return game


def _from_file(prefix: str, path: Path) -> Game:
    """One pass, which keeps only the ids that share the most digits with `prefix`."""
    closest: dict[str, Entry] = {}
    shared = 0
    for entry in entries(path):
        length = sum(takewhile(bool, map(eq, prefix, entry.id)))
        if length > shared:
            closest, shared = {}, length
        if length == shared and len(closest) <= _LISTED:
            closest.setdefault(entry.id, entry)
    matches = closest.values()
    if not matches:
        raise ArenaError(f"{path} holds no games. `conquian export > FILE` writes them.")
    flag = f"--file {shlex.quote(str(path))}"
    if shared < len(prefix):
        advice = f"`conquian games {flag}` lists its games."
        if shared >= _NEAR:
            advice = f"The nearest:{_list(matches)}"
        raise ArenaError(f"No game in {path} has the id {prefix[:40]!r}. {advice}")
    if len(matches) == 1:
        return refereed(*matches)
    if prefix:
        problem = f"Several games in {path} have an id that starts with {prefix}. Give more of it"
    else:
        problem = f"{path} holds several games. Give the id of one, with {flag}"
    raise ArenaError(f"{problem}:{_list(matches)}")


def _list(matches: Collection[Entry]) -> str:
    games = [refereed(entry) for entry in matches][:_LISTED]
    lines = [f"\n  {game.id}  {' v '.join(name[:40] for name in game.bots)}" for game in games]
    return "".join(lines) + ("\n  and more" if len(matches) > _LISTED else "")
