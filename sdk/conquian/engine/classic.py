"""The turn order of `classic`: one card at a time is on offer, and eleven on the table win."""

from collections.abc import Sequence
from functools import lru_cache

from conquian.engine import bits
from conquian.engine.codes import FORCE, PASS, TURN, with_discards
from conquian.engine.round import Round
from conquian.outcome import Phase
from conquian.rules import Rules

TURNED, PASSED, DISCARDED = Phase.TURNED, Phase.PASSED, Phase.DISCARDED
DECLINED, FORCED = Phase.DECLINED, Phase.FORCED


@lru_cache(maxsize=1 << 13)
def _near(cards: int) -> int:
    # Most cards on offer are of no use to anyone, and this rules them out with one lookup.
    return bits.completers(cards, False)


def fits(card: int, table: int) -> bool:
    return card & _near(table) != 0 and bits.splits(table | card, False)


class ClassicRound(Round):
    __slots__ = ()

    def __init__(
        self, rules: Rules, pack: Sequence[int], leader: int, number: int, scores: tuple[int, ...]
    ) -> None:
        super().__init__(rules, pack, leader, number, scores)
        self._turn(leader)

    def moves(self) -> list[int]:
        phase, seat, card = self.phase, self.seat, self.offer
        if phase is TURNED or phase is DISCARDED:
            moves = [PASS]
        elif phase is PASSED:
            moves = [PASS, FORCE] if fits(card, self.tables[1 - seat]) else [PASS]
        elif phase is FORCED:
            moves = []
        else:
            return [PASS, FORCE] if phase is DECLINED else []
        hand, table = self.hands[seat], self.tables[seat]
        if card & _near(hand | table):
            moves += with_discards(bits.lays(table | card, hand, False), card, hand)
        return moves

    def play(self, move: int) -> None:
        phase, seat, card = self.phase, self.seat, self.offer
        other = 1 - seat
        self.history.append((seat, move, card))
        if move == PASS:
            if phase is TURNED:
                self.seat, self.phase = other, PASSED
            elif phase is not DECLINED and fits(card, self.tables[seat]):
                self.seat, self.phase = other, DECLINED
            else:
                # The card is dead. Whoever did not turn or discard it turns the next.
                self.pile.append(card)
                self._turn(other if phase is DECLINED else seat)
        elif move == FORCE:
            self.seat, self.phase = other, FORCED
        elif discard := self._lay(move):
            self.seat, self.phase, self.offer = other, DISCARDED, discard
        else:
            self._end(seat, 1)  # nothing was left to discard, so eleven are down

    def _turn(self, seat: int) -> None:
        if not self.stock:
            self._end(None, 0)
            return
        self.offer = card = self.stock.pop()
        self.seat, self.phase = seat, TURNED
        self.shown |= card
        self.history.append((seat, TURN, card))
