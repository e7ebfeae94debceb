"""From what the user typed to a league, or to one game of a league or an exported file."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from string import hexdigits
from typing import NamedTuple

from conquian_arena.errors import (
    ArenaError,
    UsageError,
    did_you_mean,
    for_caller,
    log,
    quoted,
)
from conquian_arena.intake.variants import bot_name
from conquian_arena.league.folder import FINALS, SETTINGS, LeagueFolder, is_league
from conquian_arena.league.recent import recent_runs
from conquian_arena.records.games import GameRecord
from conquian_arena.records.json_lines import BadFile
from conquian_arena.records.reader import ExportedGame, entries
from conquian_arena.referee.replay import BadRecord, check

DEFAULT_LEAGUE = Path("league")

_LISTED = 8
_NEAR = 3  # leading digits that an id must share with the one typed, to be suggested


class Located(NamedTuple):
    game: GameRecord
    league: Path | None  # the folder that holds it; None for a game from a file


def find_league(folder: Path | None, bot: str | None = None) -> Path:
    """The league to read: `folder`, or else ./league, or else the newest one-off run.

    Given a `bot`, the first of those that has it is preferred.
    """
    if folder is not None:
        return folder
    runs = recent_runs()
    # A damaged league, or being inside one, gets its own error when the league is opened.
    here = is_league(DEFAULT_LEAGUE) or (DEFAULT_LEAGUE / SETTINGS).exists() or is_league(Path())
    places = [DEFAULT_LEAGUE, *runs] if here else runs
    if not places:
        advice = for_caller(
            command="Make one with `conquian init`, play some games with `conquian match`, or name "
            "a league with --league DIR.",
            python="Make one with `League.create`, play a `match`, or name a league's folder.",
        )
        raise ArenaError(f"There is no league here, and no recent run. {advice}")
    home = _first_with(bot, places) if bot else None
    if (found := home or places[0]) != DEFAULT_LEAGUE:
        lacking = f"The league here has no {bot}" if here else "There is no league here"
        which = f" with {bot}" if home else ""
        log.info("%s, so this is the newest one-off run%s:\n  %s", lacking, which, found)
    return found


def means_a_game(word: str, league: Path | None) -> bool:
    """Whether `word` could be the start of an id, and names no bot."""
    places = [league] if league else [DEFAULT_LEAGUE, *recent_runs()]
    return set(word) <= set(hexdigits) and _first_with(word, places) is None


def _first_with(bot: str, places: Iterable[Path]) -> Path | None:
    for folder in places:
        with suppress(ArenaError), LeagueFolder(folder) as league:
            league.current(bot)
            return folder
    return None


def locate(id: str, league: Path | None, file: Path | None) -> Located:
    """The game whose id starts with `id`, with its details where they are to be had.

    Ids do not recur, so the recent runs are searched beside any league. In place of an id may
    stand the path of a file that holds one game.
    """
    prefix = id.strip().lower()
    if file is not None:
        return Located(_from_file(prefix, file), None)
    exists = os.path.exists(id)
    if not set(prefix) <= set(hexdigits) and (exists or "." in id or os.sep in id):
        return Located(_from_file("", Path(id)), None)
    try:
        return find_game(prefix, league or DEFAULT_LEAGUE, recent_runs())
    except ArenaError:
        if not exists:
            raise
        return Located(_from_file("", Path(id)), None)


def find_game(prefix: str, league: Path, runs: Sequence[Path] = ()) -> Located:
    prefix = prefix.strip().lower()
    matches = _stored(prefix, league, runs) if prefix else []
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ArenaError(
            f"Several games have an id that starts with {prefix}. Give more of it:"
            + _list(game for game, _ in matches)
        )
    places = [f"in {league}"] if is_league(league) else []
    if runs:
        places.append("in the recent runs")
    problem = f"No game {' or '.join(places) or 'here'} has the id {prefix[:40]!r}."
    for length in range(min(len(prefix) - 1, 16), _NEAR - 1, -1):
        if near := _stored(prefix[:length], league, runs):
            raise ArenaError(f"{problem} The nearest:{_list(game for game, _ in near)}")
    advice = for_caller(
        command="`conquian games` lists ids, and --league DIR looks elsewhere.",
        python="`League.games` lists a league's ids.",
    )
    raise ArenaError(f"{problem} {advice}")


def _stored(prefix: str, league: Path, runs: Sequence[Path]) -> list[Located]:
    """The games whose ids start with `prefix`, each once, from the league or the newest run."""
    found: dict[str, Located] = {}

    def search(folder: Path) -> None:
        with LeagueFolder(folder) as opened:
            for game in opened.store.games.find(prefix, most=_LISTED + 1, details=True):
                found.setdefault(game.id, Located(game, folder))

    if is_league(league):
        search(league)
        runs = [*(league / FINALS).glob("[0-9]*"), *runs]
    for run in runs:
        with suppress(ArenaError):  # just pruned, or left by a newer release
            search(run)
    return list(found.values())


def named_seat(wanted: str, bots: Sequence[str], league: Path | None = None) -> int:
    """The seat that `--seat` means: by its number, its bot's name, or its entrant's in `league`."""
    if wanted in map(str, range(len(bots))):
        return int(wanted)
    if league is not None:
        with suppress(ArenaError), LeagueFolder(league) as opened:
            wanted = opened.current(wanted).name
    named = [seat for seat, name in enumerate(bots) if name == bot_name(wanted, bots)]
    if len(named) == 1:
        return named[0]
    seats = ", ".join(f"{seat} ({name})" for seat, name in enumerate(bots))
    near = "" if named else did_you_mean(wanted, bots)
    raise UsageError(f"--seat {wanted[:40]} does not name one of this game's seats: {seats}.{near}")


def refereed(entry: ExportedGame) -> GameRecord:
    """A game from a file, once the rules have borne out every move and the result."""
    game = entry.game()
    try:
        check(game)
    except BadRecord as error:
        raise BadFile(entry.path, entry.line, f"game {entry.id}: {error}") from None
    return game


def _from_file(prefix: str, path: Path) -> GameRecord:
    """Find a game in one pass, keeping only the ids that share most digits with `prefix`."""
    closest: dict[str, ExportedGame] = {}
    shared = 0
    for entry in entries(path):
        length = len(os.path.commonprefix([prefix, entry.id]))  # noqa: RUF071
        if length > shared:
            closest, shared = {}, length
        if length == shared and len(closest) <= _LISTED:
            closest.setdefault(entry.id, entry)
    matches = closest.values()
    if not matches:
        raise ArenaError(f"{path} holds no games. `conquian export > FILE` writes them.")
    flag = f"--file {quoted(path)}"
    if shared < len(prefix):
        advice = f"`conquian games {flag}` lists its games."
        if shared >= _NEAR:
            advice = f"The nearest:{_list(map(refereed, matches))}"
        raise ArenaError(f"No game in {path} has the id {prefix[:40]!r}. {advice}")
    if len(matches) == 1:
        return refereed(*matches)
    if prefix:
        problem = f"Several games in {path} have an id that starts with {prefix}. Give more of it"
    else:
        problem = f"{path} holds several games. Give the id of one, with {flag}"
    raise ArenaError(f"{problem}:{_list(map(refereed, matches))}")


def _list(matches: Iterable[GameRecord]) -> str:
    lines = [f"\n  {game.id}  {' v '.join(name[:40] for name in game.bots)}" for game in matches]
    return "".join(lines[:_LISTED]) + ("\n  and more" if len(lines) > _LISTED else "")
