"""Which games answer a query, in a league or in an exported file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Literal, NamedTuple

from conquian import Rules
from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.league.folder import League
from conquian_arena.league.intake.names import name_key, some
from conquian_arena.league.store import Selection, Store
from conquian_arena.league.store.games import result_for
from conquian_arena.records.games import Forfeit, Game
from conquian_arena.records.reader import Entry, entries
from conquian_arena.records.totals import Lineup, Verdict, seated
from conquian_arena.workbench.finding import refereed


class Query(NamedTuple):
    """`result`, `forfeit` and `lost_both` are from the side of `bot`."""

    bot: str | None = None
    opponent: str | None = None
    result: Literal["win", "draw", "loss"] | None = None
    forfeit: str | None = None  # a kind, or "any"
    lost_both: bool = False  # only the deals that it lost from every seat
    limit: int | None = None


class Row(NamedTuple):
    """A game without its cards."""

    id: str
    deal: str
    rules: Rules
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    winner: int | None
    forfeit: Forfeit | None
    points: tuple[int, ...]
    rounds: int
    moves: int
    result: str | None  # for the bot that was asked about


class Listing(NamedTuple):
    rows: list[Row]  # the first, in schedule order
    total: int


def in_league(league: League, query: Query) -> Listing:
    """The total comes from the tallies, so only the games that are listed are read."""
    store = league.store
    with store.database.transaction(write=False):
        names = {entrant.id: entrant.name for entrant in store.bots.entrants()}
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
        return Listing([_row(game, query) for game in islice(games, query.limit)], total)


def in_file(path: Path, query: Query) -> Listing:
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
    return Listing(rows, total)


def _selected(path: Path, query: Query, names: set[str]) -> Iterator[Entry]:
    """The selected games of a file. It adds every bot that it meets to `names`."""
    bot, opponent, other = range(3)  # a file has no entrant ids, so these stand in
    selection = _selection(query, {bot} if query.bot else (), {opponent} if query.opponent else ())
    unfinished: defaultdict[str, dict[str, Entry | None]] = defaultdict(dict)  # by deal and game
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


def _lost_deals(store: Store, selection: Selection) -> tuple[int, Iterator[Game]]:
    def lost(lineup: Lineup, verdicts: Collection[Verdict]) -> bool:
        return len(verdicts) == len(lineup) and all(
            selection.admits(seated(lineup, rotation), verdict, "")
            for rotation, verdict in enumerate(verdicts)
        )

    counts: Counter[Lineup] = Counter()
    endings = set()
    for lineup, verdicts, deals in store.tallies.totals().deals:
        if lost(lineup, verdicts):
            counts[lineup] += deals * len(lineup)
            endings.add((lineup, verdicts))
    games = (
        game
        for table in store.tables.all()
        if counts[table.lineup]
        for deal, played in groupby(store.games.verdicts(table), key=lambda row: row[0])
        if (table.lineup, tuple(verdict for _, _, verdict in played)) in endings
        for _, _, game in store.games.at(table, range(deal, deal + 1))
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


def _row(game: Game, query: Query) -> Row:
    seat = next((seat for seat, name in enumerate(game.bots) if _same(name, query.bot)), None)
    return Row(
        game.id,
        game.deal,
        game.rules,
        game.bots,
        game.versions,
        game.winner,
        game.forfeit,
        tuple(map(sum, zip(*(round.points for round in game.rounds), strict=True))),
        len(game.rounds),
        sum(len(round.moves) for round in game.rounds),
        None if seat is None else result_for(seat, game.verdict),
    )
