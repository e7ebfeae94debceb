"""Lists of games: those that answer a query, in a league or in an exported file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Literal, NamedTuple, overload

from conquian import Move, Rules
from conquian._arena import rule_set
from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.intake.names import name_key, some
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.lookup import refereed
from conquian_arena.records.games import Forfeit, GameRecord
from conquian_arena.records.reader import ExportedGame, entries
from conquian_arena.records.totals import BotIds, Verdict, seated
from conquian_arena.reports.base import NOT_IN_JSON, Row, Tabular
from conquian_arena.reports.cells import bot_name
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import SHORT_ID, count
from conquian_arena.store import Selection, Store

_RESULTS = {"win": Styled("won", "green"), "draw": Styled("drew"), "loss": Styled("lost", "red")}
_GAME_COLUMNS = ("id", "deal", "winner", "result", "rounds", "moves")
_SEAT_COLUMNS = ("bot", "version", "points")


class Query(NamedTuple):
    """`result`, `forfeit` and `lost_both` are from the side of `bot`."""

    bot: str | None = None
    opponent: str | None = None
    result: Literal["win", "draw", "loss"] | None = None
    forfeit: str | None = None  # a kind, or "any"
    lost_both: bool = False  # only the deals that it lost from every seat
    limit: int | None = None
    differed: bool = False  # only the deals whose cards did not end alike in every rotation

    @property
    def by_deal(self) -> bool:
        return self.lost_both or self.differed


@dataclass(frozen=True)
class GameRow:
    id: str
    deal: str  # the same for the games that share their cards
    rules: Rules
    bots: tuple[str, ...]  # by seat
    versions: tuple[int, ...]
    winner: int | None
    forfeit: Forfeit | None
    points: tuple[int, ...]
    rounds: int
    moves: int
    result: Literal["win", "draw", "loss"] | None  # for the bot that was asked about
    verdict: Verdict = field(repr=False, metadata=NOT_IN_JSON)
    forced_cards: int = field(repr=False, metadata=NOT_IN_JSON)


def game_row(game: GameRecord, seat: int | None = None) -> GameRow:
    """Sum up a game, with the result for the bot in `seat`."""
    return GameRow(
        id=game.id,
        deal=game.deal,
        rules=game.rules,
        bots=game.bots,
        versions=game.versions,
        winner=game.winner,
        forfeit=game.forfeit,
        points=game.totals,
        rounds=len(game.rounds),
        moves=sum(len(round.moves) for round in game.rounds),
        result=None if seat is None else game.verdict.result_for(seat),
        verdict=game.verdict,
        forced_cards=sum(move is Move.FORCE for round in game.rounds for move in round.moves),
    )


def result_for(game: GameRow, name: str, opponent: str | None = None) -> str | None:
    """A bot's result. Against an `opponent`, it has none if a third bot won or forfeited."""
    seat = game.bots.index(name)
    if opponent is None:
        return game.verdict.result_for(seat)
    return game.verdict.result_between(seat, game.bots.index(opponent))


@dataclass(frozen=True, repr=False)
class GameList(Tabular, Sequence[GameRow]):
    total: int  # how many games answer the query
    games: list[GameRow]  # the first of them, in schedule order
    query: Query = field(metadata=NOT_IN_JSON)

    def __len__(self) -> int:
        return len(self.games)

    @overload
    def __getitem__(self, index: int) -> GameRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[GameRow]: ...
    def __getitem__(self, index: int | slice) -> GameRow | list[GameRow]:
        return self.games[index]

    def rows(self) -> list[Row]:
        """A row for each game, with columns for each seat."""
        blank = dict.fromkeys(self.columns())
        return [blank | _flat(game) for game in self.games]

    def columns(self) -> list[str]:
        return [
            *_GAME_COLUMNS,
            *(f"forfeit_{name}" for name in Forfeit._fields),
            *(f"{name}_{seat}" for seat in self._seats() for name in _SEAT_COLUMNS),
        ]

    def _seats(self) -> range:
        return range(max((len(game.bots) for game in self.games), default=2))

    def display(self) -> Display:
        query, seats = self.query, self._seats()
        if not self.games:
            filtered = query != Query(limit=query.limit)
            return Display(notes=["No game matches." if filtered else "No games yet."])
        rules = list(dict.fromkeys(game.rules for game in self.games))
        scored = any(rule_set(each).scored for each in rules)
        headings = ["Game", *(f"Seat {seat}" for seat in seats)]
        headings += ["Result", "Points" if scored else "Moves"]
        rows: list[list[Cell]] = [
            [
                game.id[:SHORT_ID],
                *(_name(game, seat) if seat < len(game.bots) else "" for seat in seats),
                _result(game),
                "-".join(map(str, game.points)) if scored else str(game.moves),
            ]
            for game in self.games
        ]
        if query.by_deal:
            headings.insert(1, "Deal")
            for row, game in zip(rows, self.games, strict=True):
                row.insert(1, Styled(game.deal[:6], "dim"))
        grid = Grid(headings, rows, left=range(len(headings) - 1))
        return Display("Games", [*rules[:3], *self._found()], grids=[grid])

    def _found(self) -> list[str]:
        query, players = self.query, len(self.games[0].bots)
        found = count(self.total, "game")
        if query.lost_both:
            seats = "both seats" if players == 2 else "every seat"
            found = f"{count(self.total // players, 'deal')} lost from {seats}"
        elif query.differed:
            found = f"{count(self.total // players, 'deal')} on which they differed"
        if query.bot is None:
            return [found]
        return [f"{query.bot} v {query.opponent}" if query.opponent else query.bot, found]


def _flat(game: GameRow) -> Row:
    row = {name: getattr(game, name) for name in _GAME_COLUMNS}
    if game.forfeit:
        row |= {f"forfeit_{name}": value for name, value in game.forfeit._asdict().items()}
    for seat, values in enumerate(zip(game.bots, game.versions, game.points, strict=True)):
        row |= {f"{name}_{seat}": value for name, value in zip(_SEAT_COLUMNS, values, strict=True)}
    return row


def _name(game: GameRow, seat: int, marks: str = "") -> Name:
    name = bot_name(game.bots[seat], game.versions[seat], marks=marks)
    return name._replace(style="bold") if seat == game.winner else name


def _result(game: GameRow) -> Cell:
    if game.result:
        kind = f" ({game.forfeit.kind})" if game.forfeit else ""
        return _RESULTS[game.result]._replace(rest=kind)
    if game.forfeit:
        return _name(game, game.forfeit.seat, f": {game.forfeit.kind}")._replace(style="red")
    if game.winner is None:
        return Styled("draw", "dim")
    return _name(game, game.winner, " won")._replace(style="")


def in_league(league: LeagueFolder, query: Query) -> GameList:
    """List a league's games. The total is from the tallies, so only those listed are read."""
    store = league.store
    with store.database.transaction(write=False):
        names = {bot.id: bot.name for bot in store.bots.all()}
        _require_known(query, names.values(), league.folder)
        bots, opponents = (
            {id for id, name in names.items() if _same(name, wanted)}
            for wanted in (query.bot, query.opponent)
        )
        selection = _selection(query, bots, opponents)
        if query.by_deal:
            total, games = _whole_deals(store, selection, differed=query.differed)
        else:
            total, games = store.games.count(selection), store.games.select(selection)
        return GameList(total, [_row(game, query) for game in islice(games, query.limit)], query)


def in_file(path: Path, query: Query) -> GameList:
    """List an export's games. All are checked for form, and those listed are refereed again."""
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
        if query.by_deal:
            unfinished[game.deal][game.id] = entry if admitted else None
            if len(unfinished[game.deal]) == len(seats):
                deal = [each for each in unfinished.pop(game.deal).values() if each]
                alike = query.differed and len({each.game().verdict for each in deal}) == 1
                if len(deal) == len(seats) and not alike:
                    yield from deal
        elif admitted:
            yield entry


def _whole_deals(
    store: Store, selection: Selection, *, differed: bool
) -> tuple[int, Iterator[GameRecord]]:
    """The games of the deals that are selected in every rotation, and how many there are."""

    def is_wanted(bots: BotIds, verdicts: Collection[Verdict]) -> bool:
        if differed and len(set(verdicts)) == 1:
            return False
        return len(verdicts) == len(bots) and all(
            selection.admits(seated(bots, rotation), verdict, "")
            for rotation, verdict in enumerate(verdicts)
        )

    counts: Counter[BotIds] = Counter()
    endings = set()
    for bots, verdicts, deals in store.tallies.totals().deals:
        if is_wanted(bots, verdicts):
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
