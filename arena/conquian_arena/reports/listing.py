"""Which games answer a query, in a league or in an exported file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby, islice
from pathlib import Path

from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.intake.names import name_key, some
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.lookup import refereed
from conquian_arena.records.games import GameRecord
from conquian_arena.records.reader import ExportedGame, entries
from conquian_arena.records.totals import BotIds, Verdict, seated
from conquian_arena.reports.game_list import GameList, GameRow, Query, game_row
from conquian_arena.store import Selection, Store

__all__ = ["GameList", "GameRow", "Query", "in_file", "in_league"]


def in_league(league: LeagueFolder, query: Query) -> GameList:
    """The total comes from the tallies, so only the games that are listed are read."""
    store = league.store
    with store.database.transaction(write=False):
        names = {bot.id: bot.name for bot in store.bots.all()}
        _require_known(query, names.values(), league.folder)
        bots, opponents = (
            {id for id, name in names.items() if _same(name, wanted)}
            for wanted in (query.bot, query.opponent)
        )
        selection = _selection(query, bots, opponents)
        if query.lost_both:
            total, games = _lost_deals(store, selection)
        else:
            total, games = store.games.count(selection), store.games.select(selection)
        return GameList(total, [_row(game, query) for game in islice(games, query.limit)], query)


def in_file(path: Path, query: Query) -> GameList:
    """Every game's form is checked, and those that are listed are refereed again."""
    names: set[str] = set()
    rows, total = [], 0
    for entry in _selected(path, query, names):
        total += 1
        if query.limit is None or total <= query.limit:
            rows.append(_row(refereed(entry), query))
    if not names:
        raise ArenaError(f"{path} holds no games. `conquian export > FILE` writes them.")
    _require_known(query, names, path)
    return GameList(total, rows, query)


def _selected(path: Path, query: Query, names: set[str]) -> Iterator[ExportedGame]:
    """The selected games of a file. It adds every bot that it meets to `names`."""
    bot, opponent, other = range(3)  # a file has no version ids, so these stand in
    selection = _selection(query, {bot} if query.bot else (), {opponent} if query.opponent else ())
    # By deal and game.
    unfinished: defaultdict[str, dict[str, ExportedGame | None]] = defaultdict(dict)
    for entry in entries(path):
        game = entry.game()
        names.update(game.bots)
        seats = tuple(
            bot if _same(name, query.bot) else opponent if _same(name, query.opponent) else other
            for name in game.bots
        )
        admitted = selection.admits(seats, game.verdict, game.forfeit.kind if game.forfeit else "")
        if query.lost_both:
            unfinished[game.deal][game.id] = entry if admitted else None
            if len(unfinished[game.deal]) == len(seats):
                lost = [each for each in unfinished.pop(game.deal).values() if each]
                yield from lost if len(lost) == len(seats) else ()
        elif admitted:
            yield entry


def _lost_deals(store: Store, selection: Selection) -> tuple[int, Iterator[GameRecord]]:
    def lost(bots: BotIds, verdicts: Collection[Verdict]) -> bool:
        return len(verdicts) == len(bots) and all(
            selection.admits(seated(bots, rotation), verdict, "")
            for rotation, verdict in enumerate(verdicts)
        )

    counts: Counter[BotIds] = Counter()
    endings = set()
    for bots, verdicts, deals in store.tallies.totals().deals:
        if lost(bots, verdicts):
            counts[bots] += deals * len(bots)
            endings.add((bots, verdicts))
    games = (
        game
        for lineup in store.lineups.all()
        if counts[lineup.bots]
        for deal, played in groupby(store.games.verdicts(lineup), key=lambda row: row[0])
        if (lineup.bots, tuple(verdict for _, _, verdict in played)) in endings
        for _, _, game in store.games.at(lineup, range(deal, deal + 1))
    )
    return counts.total(), games


def _selection(query: Query, bots: Collection[int], opponents: Collection[int]) -> Selection:
    return Selection(bots, opponents, "loss" if query.lost_both else query.result, query.forfeit)


def _same(name: str, wanted: str | None) -> bool:
    return wanted is not None and name_key(name) == name_key(wanted)


def _require_known(query: Query, names: Collection[str], place: Path) -> None:
    for wanted in (query.bot, query.opponent):
        if wanted is not None and not any(_same(name, wanted) for name in names):
            known = f" It has {some(sorted(set(names)))}." if names else ""
            raise ArenaError(
                f"{place} has no bot called {wanted[:40]!r}.{did_you_mean(wanted, names) or known}"
            )


def _row(game: GameRecord, query: Query) -> GameRow:
    seat = next((seat for seat, name in enumerate(game.bots) if _same(name, query.bot)), None)
    return game_row(game, seat)
