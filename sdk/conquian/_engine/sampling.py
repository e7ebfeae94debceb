"""From what one seat knows to whole rounds, by dealing the cards that it has not seen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conquian._engine.bits import PACK, each, lowest, size
from conquian._engine.chance import Chance
from conquian._engine.codes import FORCE, PASS, discard_of, step_card, step_move, step_seat
from conquian._engine.game import ROUNDS
from conquian._engine.melds import completers
from conquian._engine.round import NOBODY, Round
from conquian._engine.rummy import DRAWN
from conquian._engine.sight import Sight
from conquian._extension import cython
from conquian._extension.c_types import BySeat, Flag, Int, Mask
from conquian.errors import ConquianError

if TYPE_CHECKING:
    from conquian.rules import Rules

_TRIES = cython.declare(Int, 20)  # deals, to find one that agrees with what was passed


@cython.ccall
def unwanted(history: tuple[int, ...], seat: Int) -> tuple[int, int]:
    """The cards that `seat` has passed or forced, and those that it has discarded."""
    refused: Mask = 0
    shed: Mask = 0
    step: Mask
    for step in history:
        if step_seat(step) == seat:
            if step_move(step) & (PASS | FORCE):
                refused |= step_card(step)
            shed |= discard_of(step)
    return refused, shed


@cython.final
@cython.cclass
class Sampler:
    """No rule makes a player reveal what they lack, so every deal here could have come about."""

    known: Round  # it lacks the `hidden` cards
    hidden: list[int]
    lacking: BySeat  # how many of them each hand gets
    guessed: Mask  # in the mover's hand
    refused: BySeat

    def __init__(self, rules: Rules, sight: Sight, history: tuple[int, ...]) -> None:
        self.known = _seen_round(rules, sight, history)
        self.hidden = each(sight.unseen)
        self.lacking = [0, 0, 0, 0]
        self.refused = [0, 0, 0, 0]
        self.guessed = 0
        seat: Int
        for seat in range(self.known.players):
            self.lacking[seat] = sight.hand_sizes[seat] - size(self.known.hands[seat])

    def guess(self, seat: Int, cards: Mask) -> None:
        """Put these unseen cards in that hand, which must have room for them."""
        if not 0 <= seat < self.known.players or size(cards) > self.lacking[seat]:
            raise ConquianError(f"Seat {seat} has no room for those cards.")
        for card in each(cards):
            self.hidden.remove(card)
        self.known.hands[seat] |= cards
        self.lacking[seat] -= size(cards)
        if seat == self.known.seat:
            self.guessed |= cards

    def heed_passes(self) -> None:
        """Prefer deals in which no hidden hand holds a pair for a card that its seat refused."""
        seat: Int
        for seat in range(self.known.players):
            if self.lacking[seat]:
                self.refused[seat] = unwanted(tuple(self.known.history), seat)[0]

    @cython.ccall
    def sample(self, chance: Chance) -> Round:
        for _ in range(_TRIES):
            order = self.hidden[:]
            chance.shuffle(order)
            round: Round = self.dealt(order)
            if self._agrees_with_passes(round):
                break
        return round

    @cython.ccall
    def dealt(self, order: list[int]) -> Round:
        """The hands take the hidden cards from the end of `order`, and the rest are the stock."""
        round: Round = self.known.copy()
        seat: Int
        for seat in range(round.players):
            if seat == round.seat and round.phase is DRAWN and not round.drawn:
                round.drawn = order[-1] if self.lacking[seat] else lowest(self.guessed)
            for _ in range(self.lacking[seat]):
                card: Mask = order.pop()
                round.hands[seat] |= card
        if not round.stock:
            round.stock = order
        return round

    @cython.cfunc
    def _agrees_with_passes(self, round: Round) -> Flag:
        seat: Int
        for seat in range(round.players):
            if self.refused[seat] and self.refused[seat] & completers(round.hands[seat], False):
                return False
        return True


@cython.cfunc
def _seen_round(rules: Rules, sight: Sight, history: tuple[int, ...]) -> Round:
    """The round with only those cards in it that `sight` shows."""
    round: Round = ROUNDS[rules.name](rules, sight.leader, sight.number, sight.scores)
    if not _is_possible(sight, round.players):
        raise ConquianError("No round looks like this view.")
    seat: Int
    for seat in range(round.players):
        round.hands[seat] = sight.hand if seat == sight.seat else sight.known[seat]
        round.tables[seat] = sight.tables[seat]
    round.seat, round.phase = sight.turn, sight.phase
    round.offer, round.drawn = sight.offer, sight.drawn
    round.shown = PACK ^ (sight.unseen | sight.hand) | sight.known[sight.seat]
    round.stock, round.pile = list(sight.stock[::-1]), list(sight.pile)
    round.turnovers_left, round.history = sight.turnovers_left, list(history)
    if sight.outcome is not None:
        round.winner = NOBODY if sight.outcome.winner is None else sight.outcome.winner
        round.points = max(sight.outcome.points)
    return round


@cython.cfunc
def _is_possible(sight: Sight, players: Int) -> Flag:
    """A view may come from a damaged file. These tests keep indexes in range and searches short."""
    hands = list(sight.known)
    by_seat = {len(hands), len(sight.tables), len(sight.hand_sizes), len(sight.scores)}
    if by_seat != {players} or not (0 <= sight.seat < players and 0 <= sight.turn < players):
        return False
    if sight.outcome is not None and not sight.outcome.points:
        return False
    hands[sight.seat] = sight.hand
    hidden: Int = 0 if sight.stock else sight.stock_size
    seat: Int
    for seat in range(players):
        held: Int = sight.hand_sizes[seat]
        if not size(hands[seat]) <= held <= 11 - size(sight.tables[seat]):
            return False
        hidden += held - size(hands[seat])
    placed: Mask = 0
    cards: Mask
    for cards in (sight.unseen, *hands, *sight.tables, *sight.pile, *sight.stock):
        if cards & placed:
            return False
        placed |= cards
    return placed | sight.offer == PACK and hidden == size(sight.unseen)
