"""The one unit of work, and what comes of it. Local workers and a cluster pass the same values."""

from dataclasses import dataclass
from typing import NamedTuple

from conquian import Rules
from conquian_arena.records.bots import Entrant, Limits
from conquian_arena.records.games import Forfeit, Log
from conquian_arena.records.totals import Verdict


class Ticket(NamedTuple):
    """One game to play. It is derived from the league's secret, and does not give that away."""

    deal: int  # the deal's index at its table
    key: bytes  # every pack of the deal follows from it
    seeds: bytes  # the bots', by seat


class Conduct(NamedTuple):
    """A version's games, and how many ended in its timeout or crash, since its last pardon."""

    games: int = 0
    strikes: int = 0


class Place(NamedTuple):
    """A process keeps to one seat number, and so never meets a deal from its other side."""

    entrant: int
    seat: int


@dataclass(frozen=True)
class Block:
    """Some deals for fixed bots in fixed seats."""

    run: str  # names the run, as a cluster's workers serve many
    table: int
    rotation: int
    rules: Rules
    limits: Limits
    seats: tuple[Entrant, ...]
    conduct: tuple[Conduct, ...]  # by seat, so that a block can stop once a suspension is due
    tickets: tuple[Ticket, ...]  # in rising order of deal


class Played(NamedTuple):
    """A finished game of a block, in the forms of `packing`."""

    deal: int
    id: bytes
    deal_id: bytes
    verdict: Verdict
    forfeit: Forfeit | None
    rounds: bytes
    seeds: bytes
    times: bytes
    logs: dict[int, Log]  # by seat


@dataclass(frozen=True)
class Report:
    """News of a block. Once it has `ended`, any of its games not reported are still to play."""

    games: list[Played]
    sandbox: str
    ended: bool = False
    cannot_start: tuple[int, str] | None = None  # a seat whose bot would not start, and why
    starting: float = 0.0  # seconds that the block spent on starting bots, given at its end
    warm: frozenset[Place] = frozenset()  # the processes that its worker then still has
    lost: bool = False  # its worker died, which is nobody's forfeit
