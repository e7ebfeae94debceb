"""What both games share: the cards of one round, and what each seat can see of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from operator import add
from random import Random
from typing import NamedTuple, Self

from conquian.engine import bits
from conquian.engine.codes import DISCARD_SHIFT, Options, Step, expand
from conquian.outcome import Outcome, Phase, Result
from conquian.rules import Rules


class Sight(NamedTuple):
    """All that one seat knows, but for the history. Views and the wire are made from this alone."""

    seat: int
    turn: int
    phase: Phase
    offer: int
    drawn: int
    stock_size: int
    turnovers_left: int
    number: int
    leader: int
    hand: int
    unseen: int
    tables: tuple[int, ...]
    hand_sizes: tuple[int, ...]
    known: tuple[int, ...]
    scores: tuple[int, ...]
    pile: tuple[int, ...]
    stock: tuple[int, ...]  # top first; empty while it is hidden
    outcome: Outcome | None


@cache
def _outcome(players: int, winner: int | None, points: int) -> Outcome:
    return Outcome(winner, tuple(points * (seat == winner) for seat in range(players)))


class Round:
    """One round, changed in place. Subclasses give the turn order; nothing here checks a move.

    Each card is in exactly one of the hands, the tables, the stock and the pile, except that a
    `classic` card on offer is in none. `shown` is every card that all seats have seen.
    """

    __slots__ = (
        "drawn", "hands", "history", "leader", "number", "offer", "outcome", "phase", "pile",
        "rules", "scores", "seat", "shown", "stock", "tables", "turnovers_left",
    )  # fmt: skip

    def __init__(
        self, rules: Rules, pack: Sequence[int], leader: int, number: int, scores: tuple[int, ...]
    ) -> None:
        players = rules.players
        dealt = players * rules.hand_size
        self.rules = rules
        self.number = number
        self.leader = self.seat = leader
        self.scores = scores
        self.hands = [sum(pack[seat:dealt:players]) for seat in range(players)]
        self.tables = [0] * players
        self.stock = list(pack[: dealt - 1 : -1])  # top last
        self.pile: list[int] = []
        self.history: list[Step] = []
        self.offer = self.drawn = self.shown = 0
        self.turnovers_left = rules.turnovers
        self.phase = Phase.OVER
        self.outcome: Outcome | None = None

    def options(self) -> Options:
        """The legal moves of the seat to move, always in the same order."""
        raise NotImplementedError

    def play(self, move: int) -> None:
        raise NotImplementedError

    def moves(self) -> list[int]:
        return expand(self.options())

    def next_choice(self) -> Options:
        """Play lone legal moves. Return the next real choice, which at the end is empty."""
        while len(options := self.options()) == 1:
            move, discards = options[0]
            if discards:
                if discards & discards - 1:
                    break
                move |= discards << DISCARD_SHIFT
            self.play(move)
        return options

    def advance(self) -> list[int]:
        return expand(self.next_choice())

    def _lay(self, move: int) -> int:
        """Put down the mover's meld, and return the discard, which leaves the hand too."""
        meld, discard = move & bits.PACK, move >> DISCARD_SHIFT
        self.tables[self.seat] |= meld
        self.hands[self.seat] &= ~(meld | discard)
        self.shown |= meld | discard
        return discard

    def _end(self, winner: int | None, points: int) -> None:
        self.outcome = _outcome(len(self.hands), winner, points)
        self.phase = Phase.OVER
        self.offer = 0
        self.shown |= sum(self.hands)

    def totals(self) -> tuple[int, ...]:
        if self.outcome is None:
            return self.scores
        return tuple(map(add, self.scores, self.outcome.points))

    def result(self) -> Result | None:
        """The game's result, if this round has ended it."""
        if self.outcome is None:
            return None
        totals = self.totals()
        best = max(totals)
        if best < self.rules.target and self.number < self.rules.max_rounds:
            return None
        return Result(totals.index(best) if totals.count(best) == 1 else None, totals)

    def following(self, pack: Sequence[int]) -> Self:
        """The next round. Its winner deals; with no winner the lead moves on one seat."""
        winner = self.outcome.winner if self.outcome else None
        leader = ((self.leader if winner is None else winner) + 1) % len(self.hands)
        return type(self)(self.rules, pack, leader, self.number + 1, self.totals())

    def sight(self, seat: int) -> Sight:
        shown, hands, stock = self.shown, self.hands, self.stock
        sight = (
            seat,
            self.seat,
            self.phase,
            self.offer,
            self.drawn & (shown | hands[seat]),
            len(stock),
            self.turnovers_left,
            self.number,
            self.leader,
            hands[seat],
            bits.PACK ^ (shown | hands[seat]),
            tuple(self.tables),
            tuple(map(int.bit_count, hands)),
            tuple(map(shown.__and__, hands)),
            self.scores,
            tuple(self.pile),
            tuple(stock[::-1]) if stock and stock[0] & shown else (),
            self.outcome,
        )
        return tuple.__new__(Sight, sight)  # twice as fast as calling the class

    @classmethod
    def sample(cls, rules: Rules, sight: Sight, history: Sequence[Step], rng: Random) -> Self:
        """A round that looks like `sight`, with the unseen cards dealt at random.

        No rule makes a player reveal what they lack, so every such deal could have come about.
        """
        hidden = bits.each(sight.unseen)
        rng.shuffle(hidden)
        new = object.__new__(cls)
        new.drawn = sight.drawn
        new.hands = list(sight.known)
        new.hands[sight.seat] = sight.hand
        for seat, size in enumerate(sight.hand_sizes):
            if missing := size - new.hands[seat].bit_count():
                if seat == sight.turn and sight.phase is Phase.DRAWN and not new.drawn:
                    new.drawn = hidden[-1]
                new.hands[seat] |= sum(hidden[-missing:])
                del hidden[-missing:]
        new.stock = list(sight.stock[::-1]) or hidden
        new.shown = bits.PACK ^ (sight.unseen | sight.hand) | sight.known[sight.seat]
        new.tables, new.pile, new.history = list(sight.tables), list(sight.pile), list(history)
        new.rules, new.number, new.leader = rules, sight.number, sight.leader
        new.scores, new.turnovers_left = sight.scores, sight.turnovers_left
        new.seat, new.phase, new.offer = sight.turn, sight.phase, sight.offer
        new.outcome = sight.outcome
        return new

    def copy(self) -> Self:
        new = object.__new__(type(self))
        new.hands, new.tables, new.stock = self.hands[:], self.tables[:], self.stock[:]
        new.pile, new.history = self.pile[:], self.history[:]
        new.rules, new.number, new.leader = self.rules, self.number, self.leader
        new.scores, new.turnovers_left = self.scores, self.turnovers_left
        new.seat, new.phase, new.offer = self.seat, self.phase, self.offer
        new.drawn, new.shown, new.outcome = self.drawn, self.shown, self.outcome
        return new
