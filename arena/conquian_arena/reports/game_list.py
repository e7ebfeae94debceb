"""A list of games, each without its cards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, overload

from conquian import Move, Rules
from conquian._arena import rule_set
from conquian_arena.records.games import Forfeit, GameRecord
from conquian_arena.records.totals import Verdict
from conquian_arena.reports.base import NOT_IN_JSON, Row, Tabular
from conquian_arena.reports.cells import bot_name
from conquian_arena.reports.display import Cell, Display, Grid, Name, Styled
from conquian_arena.reports.words import SHORT_ID, count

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
    _verdict: Verdict = field(repr=False)
    _forced_cards: int = field(repr=False)


def game_row(game: GameRecord, seat: int | None = None) -> GameRow:
    """`seat` is that of the bot that was asked about."""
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
        _verdict=game.verdict,
        _forced_cards=sum(move is Move.FORCE for round in game.rounds for move in round.moves),
    )


def result_for(game: GameRow, name: str, opponent: str | None = None) -> str | None:
    """Against an `opponent`, a game that a third bot won or forfeited has no result."""
    seat = game.bots.index(name)
    if opponent is None:
        return game._verdict.result_for(seat)
    return game._verdict.result_between(seat, game.bots.index(opponent))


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
        blank = dict.fromkeys(self._columns())
        return [blank | _flat(game) for game in self.games]

    def _columns(self) -> list[str]:
        return [
            *_GAME_COLUMNS,
            *(f"forfeit_{name}" for name in Forfeit._fields),
            *(f"{name}_{seat}" for seat in self._seats() for name in _SEAT_COLUMNS),
        ]

    def _seats(self) -> range:
        return range(max((len(game.bots) for game in self.games), default=2))

    def _display(self) -> Display:
        query, seats = self.query, self._seats()
        if not self.games:
            filtered = query != Query(limit=query.limit)
            return Display(notes=["No game matches." if filtered else "No games yet."])
        rules = list(dict.fromkeys(game.rules for game in self.games))
        scored = any(rule_set(each).scored for each in rules)
        headings = ["Game", *["Deal"] * query.lost_both, *(f"Seat {seat}" for seat in seats)]
        headings += ["Result", "Points" if scored else "Moves"]
        rows: list[list[Cell]] = [
            [
                game.id[:SHORT_ID],
                *[Styled(game.deal[:6], "dim")] * query.lost_both,
                *(_name(game, seat) if seat < len(game.bots) else "" for seat in seats),
                _result(game),
                "-".join(map(str, game.points)) if scored else str(game.moves),
            ]
            for game in self.games
        ]
        grid = Grid(headings, rows, left=range(len(headings) - 1))
        return Display("Games", [*rules[:3], *self._found()], grids=[grid])

    def _found(self) -> list[str]:
        query, players = self.query, len(self.games[0].bots)
        found = count(self.total, "game")
        if query.lost_both:
            seats = "both seats" if players == 2 else "every seat"
            found = f"{count(self.total // players, 'deal')} lost from {seats}"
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
