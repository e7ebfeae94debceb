"""What happened in a game."""

from typing import Any, Literal, NamedTuple, get_args

from conquian import Card, Move, Rules
from conquian_arena.records.bots import Limits
from conquian_arena.records.totals import Verdict

ForfeitKind = Literal["illegal", "exception", "timeout", "memory", "crash", "protocol"]
FORFEIT_KINDS: tuple[ForfeitKind, ...] = get_args(ForfeitKind)
STRIKE_KINDS = ("timeout", "memory", "crash", "protocol")  # strikes even with two players


class Forfeit(NamedTuple):
    seat: int
    kind: ForfeitKind
    message: str  # public, and partly the bot's own words


class RoundRecord(NamedTuple):
    pack: tuple[Card, ...]  # top card first
    moves: tuple[Move, ...]  # every move, the lone ones too
    points: tuple[int, ...]  # all zero if a forfeit cut the round short


class Print(NamedTuple):
    """What a bot printed while it dealt with one question."""

    round: int  # an index into the game's rounds
    move: int  # an index into that round's moves; one past the last if no move came of it
    text: str


class Log(NamedTuple):
    """One bot's output in one game. It is for that bot's author, and is never published."""

    prints: tuple[Print, ...] = ()
    trace: str = ""  # where it went wrong, if it forfeited


class Configuration(NamedTuple):
    """What was chosen for a bot, besides its files."""

    bot_class: str
    parameters: dict[str, Any]


class Details(NamedTuple):
    """What was measured, and what is private. By seat; None where an export withholds it."""

    sandbox: str
    times: tuple[tuple[float, ...], ...]  # seconds, for each real choice in order
    seeds: tuple[int | None, ...]
    logs: tuple[Log | None, ...]
    limits: Limits | None = None  # None for a game that was stored in format 1
    configurations: tuple[Configuration | None, ...] | None = None  # None where no bot had any


class GameRecord(NamedTuple):
    id: str
    deal: str  # the same for the games that share their cards
    rules: Rules
    bots: tuple[str, ...]  # by seat
    versions: tuple[int, ...]
    rounds: tuple[RoundRecord, ...]
    winner: int | None
    forfeit: Forfeit | None
    details: Details | None = None

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.winner, self.forfeit.seat if self.forfeit else None)

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's points over all the rounds."""
        return tuple(map(sum, zip(*(round.points for round in self.rounds), strict=True)))


def forfeited(seat: int, players: int) -> Verdict:
    """With three or four players a forfeit leaves no winner."""
    return Verdict(1 - seat if players == 2 else None, seat)
