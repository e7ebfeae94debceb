"""What both games share: the cards of one round, its legal moves, and what each seat can see."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conquian._engine.bits import PACK, lowest, size
from conquian._engine.codes import code_of, discard_of, step_of
from conquian._engine.melds import NO_LAY
from conquian._engine.sight import Sight
from conquian._extension import cython
from conquian._extension.c_types import BySeat, Flag, Int, Mask, Object
from conquian.errors import ConquianError
from conquian.outcome import Outcome, Phase, Result

if TYPE_CHECKING:
    from conquian.rules import Rules

NOBODY = cython.declare(Int, -1)
OVER = cython.declare(Object, Phase.OVER)


@cython.cclass
class Round:
    """One round, changed in place. Subclasses give the turn order; `play` checks no move.

    Each card is in exactly one of the hands, the tables, the stock and the pile, except that a
    `classic` card on offer is in none. `shown` is every card that all seats have seen.

    The legal moves always come in one order: the `words`, and then each lay with each discard.
    """

    # Python code can read only the attributes that are declared with a visibility.
    rules: Rules = cython.declare(Object, visibility="readonly")
    players = cython.declare(Int, visibility="readonly")
    number = cython.declare(Int, visibility="readonly")
    seat = cython.declare(Int, visibility="readonly")
    phase: Phase = cython.declare(Object, visibility="readonly")
    offer = cython.declare(Mask, visibility="readonly")
    hands = cython.declare(BySeat, visibility="readonly")
    tables = cython.declare(BySeat, visibility="readonly")
    stock: list[int] = cython.declare(list, visibility="readonly")  # top last
    history: list[int] = cython.declare(list, visibility="readonly")
    high: Flag  # an ace may follow a king
    extends: Flag  # a card on offer needs no pair from the hand
    leader: Int
    scores: tuple[int, ...]
    pile: list[int]
    drawn: Mask
    shown: Mask
    turnovers_left: Int
    winner: Int
    points: Int  # the winner's
    recording: Flag  # play-outs keep no history, and no dead cards

    def __init__(self, rules: Rules, leader: Int, number: Int, scores: tuple[int, ...]) -> None:
        """A round with no cards in it yet."""
        players: Int = rules.players
        if not 0 <= leader < players <= 4:
            raise ConquianError(f"A round for {players} players has no seat {leader}.")
        self.rules, self.players, self.extends = rules, players, rules.pickup == "any"
        self.number, self.leader, self.scores = number, leader, scores
        self.seat, self.phase, self.high = leader, OVER, False
        self.hands = [0, 0, 0, 0]
        self.tables = [0, 0, 0, 0]
        self.stock, self.pile, self.history, self.recording = [], [], [], True
        self.offer = self.drawn = self.shown = 0
        self.turnovers_left, self.winner, self.points = rules.turnovers, NOBODY, 0

    @cython.ccall
    def deal(self, pack: list[int]) -> Round:
        """Deal `pack`, top card first, and start the first turn."""
        dealt: Int = self.players * self.rules.hand_size
        place: Int
        for place in range(dealt):
            card: Mask = pack[place]
            self.hands[place % self.players] |= card
        self.stock = pack[: dealt - 1 : -1]
        self.begin()
        return self

    @cython.cfunc
    def begin(self) -> None:
        raise NotImplementedError

    @cython.cfunc
    def blank(self) -> Round:
        """A round of the same class, in which only the subclass's own attributes are set."""
        raise NotImplementedError

    @cython.cfunc
    def words(self) -> Mask:
        """The legal moves that have no cards, joined."""
        raise NotImplementedError

    @cython.cfunc
    def lay_after(self, last: Mask) -> Mask:
        """As `next_lay`: the hand cards that the mover may meld, along with any card on offer."""
        raise NotImplementedError

    @cython.ccall
    def play(self, move: Mask) -> None:
        raise NotImplementedError

    @cython.ccall
    def finish(self) -> None:
        """End the round as the cards lie, and score it."""
        raise NotImplementedError

    @cython.ccall
    def moves(self) -> tuple[int, ...]:
        found = []
        words: Mask = self.words()
        while words:
            found.append(lowest(words))
            words &= words - 1
        lay: Mask = NO_LAY
        while (lay := self.lay_after(lay)) != NO_LAY:
            discards: Mask = self.hands[self.seat] ^ lay
            found.append(code_of(lay | self.offer, lowest(discards)))
            while discards := discards & discards - 1:
                found.append(code_of(lay | self.offer, lowest(discards)))
        return tuple(found)

    @cython.ccall
    def count_moves(self) -> Int:
        """`len(moves())`."""
        return count_from(self, self.words(), self.lay_after(NO_LAY))

    @cython.ccall
    def move_at(self, index: Int) -> Mask:
        """`moves()[index]`."""
        return move_from(self, self.words(), self.lay_after(NO_LAY), index)

    @cython.ccall
    def next_choice(self) -> Int:
        """Play on while only one move is legal. Return how many are then; 0 if the round ended."""
        while True:
            words: Mask = self.words()
            lay: Mask = self.lay_after(NO_LAY)
            count: Int = count_from(self, words, lay)
            if count != 1:
                return count
            self.play(move_from(self, words, lay, 0))

    @cython.final
    @cython.cfunc
    def note(self, seat: Int, move: Mask, card: Mask) -> None:
        if self.recording:
            self.history.append(step_of(seat, move, card))

    @cython.final
    @cython.cfunc
    def put_down(self, move: Mask) -> Mask:
        """Put down the mover's meld, and return the discard, which leaves the hand too."""
        meld: Mask = move & PACK
        discard: Mask = discard_of(move)
        self.tables[self.seat] |= meld
        self.hands[self.seat] &= ~(meld | discard)
        self.shown |= meld | discard
        return discard

    @cython.cfunc
    def end(self, winner: Int, points: Int) -> None:
        self.winner, self.points = winner, points
        self.phase, self.offer = OVER, 0
        self.shown |= self.hands[0] | self.hands[1] | self.hands[2] | self.hands[3]

    @cython.ccall
    def outcome(self) -> Outcome | None:
        if self.phase is not OVER:
            return None
        points = [0] * self.players
        if self.winner == NOBODY:
            return Outcome(None, tuple(points))
        points[self.winner] = self.points
        return Outcome(self.winner, tuple(points))

    @cython.ccall
    def totals(self) -> tuple[int, ...]:
        totals = list(self.scores)
        if self.winner != NOBODY:
            totals[self.winner] += self.points
        return tuple(totals)

    @cython.ccall
    def result(self) -> Result | None:
        """The game's result, if this round has ended it."""
        if self.phase is not OVER:
            return None
        totals = self.totals()
        best = max(totals)
        if best < self.rules.target and self.number < self.rules.max_rounds:
            return None
        return Result(totals.index(best) if totals.count(best) == 1 else None, totals)

    @cython.ccall
    def following(self, pack: list[int]) -> Round:
        """The next round. The seat after the winner leads, or else the seat after this leader."""
        leader: Int = ((self.leader if self.winner == NOBODY else self.winner) + 1) % self.players
        return type(self)(self.rules, leader, self.number + 1, self.totals()).deal(pack)

    @cython.cfunc
    def known_stock(self) -> Mask:
        """The cards of the stock once a turn-over has shown them, and 0 until then."""
        cards: Mask = 0
        card: Mask
        for card in self.stock:
            if not card & self.shown:
                break
            cards |= card
        return cards

    @cython.ccall
    def sight(self, seat: Int) -> Sight:
        if not 0 <= seat < self.players:
            raise ConquianError(f"There is no seat {seat}: they run from 0 to {self.players - 1}.")
        seen: Mask = self.shown | self.hands[seat]
        other: Int
        tables, hand_sizes, known = [], [], []
        for other in range(self.players):
            tables.append(self.tables[other])
            hand_sizes.append(size(self.hands[other]))
            known.append(self.hands[other] & self.shown)
        fields = (
            seat,
            self.seat,
            self.phase,
            self.offer,
            self.drawn & seen,
            len(self.stock),
            self.turnovers_left,
            self.number,
            self.leader,
            self.hands[seat],
            PACK ^ seen,
            tuple(tables),
            tuple(hand_sizes),
            tuple(known),
            self.scores,
            tuple(self.pile),
            tuple(self.stock[::-1]) if self.known_stock() else (),
            self.outcome(),
        )
        return tuple.__new__(Sight, fields)  # several times as fast as calling the class

    @cython.ccall
    def hashed(self) -> int:
        """A hash of numbers alone, and so the same in every process."""
        hand: Mask = self.hands[self.seat]
        seen = self.seat, hand, self.offer, PACK ^ (self.shown | hand), tuple(self.history)
        hands = self.hands[0], self.hands[1], self.hands[2], self.hands[3]
        return hash((seen, hands, tuple(self.stock)))

    @cython.ccall
    def copy(self) -> Round:
        new: Round = self.blank()
        new.rules, new.players = self.rules, self.players
        new.high, new.extends = self.high, self.extends
        new.number, new.leader, new.scores = self.number, self.leader, self.scores
        new.seat, new.phase = self.seat, self.phase
        new.hands = [self.hands[0], self.hands[1], self.hands[2], self.hands[3]]
        new.tables = [self.tables[0], self.tables[1], self.tables[2], self.tables[3]]
        new.stock, new.pile = self.stock[:], self.pile[:]
        new.offer, new.drawn, new.shown = self.offer, self.drawn, self.shown
        new.turnovers_left, new.winner, new.points = self.turnovers_left, self.winner, self.points
        new.history, new.recording = self.history[:], self.recording
        return new


@cython.cfunc
def count_from(round: Round, words: Mask, lay: Mask) -> Int:
    """How many moves are legal, given the round's `words` and its first lay.

    A play-out needs one move out of dozens, so it never lists them.
    """
    count: Int = size(words)
    while lay != NO_LAY:
        count += max(1, size(round.hands[round.seat] ^ lay))
        lay = round.lay_after(lay)
    return count


@cython.cfunc
def move_from(round: Round, words: Mask, lay: Mask, index: Int) -> Mask:
    """The legal move at `index`, given the round's `words` and its first lay."""
    if index < size(words):
        return _nth(words, index)
    index -= size(words)
    while lay != NO_LAY:
        discards: Mask = round.hands[round.seat] ^ lay
        if index < max(1, size(discards)):
            return code_of(lay | round.offer, _nth(discards, index))
        index -= max(1, size(discards))
        lay = round.lay_after(lay)
    raise IndexError("There are not that many moves.")


@cython.cfunc
def _nth(cards: Mask, index: Int) -> Mask:
    while index > 0:
        cards &= cards - 1
        index -= 1
    return lowest(cards)
