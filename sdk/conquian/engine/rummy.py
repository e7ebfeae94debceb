"""The turn order of `rummy`: draw or take, meld, discard; and how a round is scored."""

from collections.abc import Sequence

from conquian.cards import cards_of
from conquian.engine import bits
from conquian.engine.codes import DRAW, TURN, Options
from conquian.engine.round import Round
from conquian.outcome import Phase
from conquian.rules import Rules

START, DRAWN = Phase.START, Phase.DRAWN


class RummyRound(Round):
    __slots__ = ()

    def __init__(
        self, rules: Rules, pack: Sequence[int], leader: int, number: int, scores: tuple[int, ...]
    ) -> None:
        super().__init__(rules, pack, leader, number, scores)
        self.shown = card = self.stock.pop()
        self.pile.append(card)
        self.history.append(((leader - 1) % rules.players, TURN, card))
        self._start_turn(leader)

    def options(self) -> Options:
        hand, table, card = self.hands[self.seat], self.tables[self.seat], self.offer
        if self.phase is DRAWN:
            return [(laid, hand ^ laid) for laid in bits.lays(table, hand, True)]
        if self.phase is not START:
            return ()
        options = [(DRAW, 0)]
        extends = self.rules.pickup == "any"
        if card & bits.completers(hand | table if extends else hand, True):
            for laid in bits.lays(table | card, hand, True):
                if extends or card & bits.completers(laid, True):
                    options.append((laid | card, hand ^ laid))
        return options

    def play(self, move: int) -> None:
        seat = self.seat
        if move == DRAW:
            self.drawn = card = self.stock.pop()
            self.hands[seat] |= card
            self.history.append((seat, DRAW, card & self.shown))
            self.phase, self.offer = DRAWN, 0
            return
        self.history.append((seat, move, self.offer))
        if self.offer:
            self.pile.remove(self.offer)
        if discard := self._lay(move):
            self.pile.append(discard)
        self.drawn = 0
        if not self.hands[seat] or not (self.stock or self.turnovers_left):
            self._score()
            return
        if not self.stock:
            self.turnovers_left -= 1
            self.stock, self.pile = self.pile[-2::-1], self.pile[-1:]
        self._start_turn((seat + 1) % len(self.hands))

    def _start_turn(self, seat: int) -> None:
        depth = 2 if self.rules.pickup == "second" else 1
        self.seat, self.phase = seat, START
        self.offer = self.pile[-depth] if len(self.pile) >= depth else 0

    def _score(self) -> None:
        counts = [self.rules.count(cards_of(hand)) for hand in self.hands]
        lowest = min(counts)
        if counts.count(lowest) > 1:
            self._end(None, 0)
        else:
            margin = sum(counts) - lowest * len(counts)
            self._end(counts.index(lowest), 1 if self.rules.scoring == "single" else margin)
