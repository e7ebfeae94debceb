"""The turn order of `classic`: one card at a time is on offer, and eleven on the table win."""

from collections.abc import Sequence
from random import Random
from typing import Self

from conquian.engine import bits
from conquian.engine.codes import DISCARD_SHIFT, FORCE, PASS, TURN, Options, Step
from conquian.engine.round import Round, Sight
from conquian.outcome import Phase
from conquian.rules import Rules

TURNED, PASSED, DISCARDED = Phase.TURNED, Phase.PASSED, Phase.DISCARDED
DECLINED, FORCED = Phase.DECLINED, Phase.FORCED


_PASS: Options = ((PASS, 0),)
_PASS_OR_FORCE: Options = ((PASS, 0), (FORCE, 0))


def fits(card: int, table: int) -> bool:
    return bool(bits.lays(table | card, 0, False))


class ClassicRound(Round):
    """Most cards on offer are of no use to a seat, and `_useful` rules those out at a glance."""

    __slots__ = ("_useful",)

    def __init__(
        self, rules: Rules, pack: Sequence[int], leader: int, number: int, scores: tuple[int, ...]
    ) -> None:
        super().__init__(rules, pack, leader, number, scores)
        self._useful = [self._useful_to(0), self._useful_to(1)]
        self._turn(leader)

    def options(self) -> Options:
        phase, seat, card = self.phase, self.seat, self.offer
        if phase is TURNED or phase is DISCARDED:
            options = _PASS
        elif phase is PASSED:
            options = _PASS_OR_FORCE if self._fits(1 - seat) else _PASS
        elif phase is FORCED:
            options = ()
        else:
            return _PASS_OR_FORCE if phase is DECLINED else ()
        if card & self._useful[seat]:
            hand = self.hands[seat]
            for laid in bits.lays(self.tables[seat] | card, hand, False):
                options = (*options, (laid | card, hand ^ laid))
        return options

    def play(self, move: int) -> None:
        phase, seat, card = self.phase, self.seat, self.offer
        other = 1 - seat
        self.history.append((seat, move, card))
        if move == PASS:
            if phase is TURNED:
                self.seat, self.phase = other, PASSED
            elif phase is not DECLINED and self._fits(seat):
                self.seat, self.phase = other, DECLINED
            else:
                # The card is dead. Whoever did not turn or discard it turns the next.
                self.pile.append(card)
                self._turn(other if phase is DECLINED else seat)
        elif move == FORCE:
            self.seat, self.phase = other, FORCED
        elif discard := self._lay(move):
            self.seat, self.phase, self.offer = other, DISCARDED, discard
            self._useful[seat] = self._useful_to(seat)
        else:
            self._end(seat, 1)  # nothing was left to discard, so eleven are down

    def next_choice(self) -> Options:
        """Most moves are passes on a useless card. They are made here, just as `play` would."""
        useful, history = self._useful, self.history
        while card := self.offer:
            seat = self.seat
            last_chance = self.phase is DISCARDED
            if self.phase is TURNED and not card & useful[seat]:
                history.append((seat, PASS, card))
                self.seat = seat = 1 - seat
                self.phase, last_chance = PASSED, True
            if last_chance and not card & useful[seat]:
                history.append((seat, PASS, card))
                self.pile.append(card)
                self._turn(seat)
                continue
            options = self.options()
            move, discards = options[0]
            if len(options) > 1 or discards & discards - 1:
                return options
            self.play(move | discards << DISCARD_SHIFT)
        return ()

    def sight(self, seat: int) -> Sight:
        """As for any round, but quicker: until the end no hand card is known, nor the stock."""
        if self.outcome is not None:
            return super().sight(seat)
        hands, hand = self.hands, self.hands[seat]
        sight = (
            seat, self.seat, self.phase, self.offer, 0, len(self.stock), 0, self.number,
            self.leader, hand, bits.PACK ^ (self.shown | hand), tuple(self.tables),
            (hands[0].bit_count(), hands[1].bit_count()), (0, 0), self.scores, tuple(self.pile),
            (), None,
        )  # fmt: skip
        return tuple.__new__(Sight, sight)

    def _fits(self, seat: int) -> bool:
        return self.offer & self._useful[seat] != 0 and fits(self.offer, self.tables[seat])

    def _turn(self, seat: int) -> None:
        if not self.stock:
            self._end(None, 0)
            return
        self.offer = card = self.stock.pop()
        self.seat, self.phase = seat, TURNED
        self.shown |= card
        self.history.append((seat, TURN, card))

    def _useful_to(self, seat: int) -> int:
        return bits.completers(self.hands[seat] | self.tables[seat], False)

    @classmethod
    def sample(cls, rules: Rules, sight: Sight, history: Sequence[Step], rng: Random) -> Self:
        new = super().sample(rules, sight, history, rng)
        new._useful = [new._useful_to(0), new._useful_to(1)]
        return new

    def copy(self) -> Self:
        new = super().copy()
        new._useful = self._useful[:]
        return new
