"""The position after each legal move, as a row of bytes. docs/learning-bots.md describes one.

Trained weights depend on every byte, so this encoding can never change: add a new version instead.
A round has its hidden cards in it, and nothing here may depend on where they lie.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from conquian._engine.bits import LANE, PACK, deadwood, lowest, number_of, size
from conquian._engine.classic import DECLINED, TURNED
from conquian._engine.codes import DRAW, FORCE, PASS, discard_of
from conquian._engine.melds import completers, meldable, outs, paired
from conquian._engine.round import Round
from conquian._engine.rummy import RummyRound
from conquian._extension import cython
from conquian._extension.c_types import FewMasks, Flag, Int, Mask
from conquian._native.goals import FARTHEST, Goals
from conquian._native.tells import Tells, partners

if TYPE_CHECKING:
    from conquian.rules import Rules

# A row is the planes as bits, suit by suit; then the counts; then one of the three marks.
PLANES = cython.declare(Int, 16)
COUNTS = cython.declare(Int, 107)
ROW_BYTES = cython.declare(Int, 5 * PLANES + COUNTS + 1)
SURE_LOSS = cython.declare(Int, 0)
SURE_WIN = cython.declare(Int, 1)
UNSETTLED = cython.declare(Int, 2)


@cython.ccall
def stake_of(rules: Rules) -> Int:
    """The points that make a round's score a whole win."""
    if rules.scoring == "single" or rules.max_rounds == 1:
        return 1
    return min(rules.target, (10 if rules.scoring == "cards" else 50) * (rules.players - 1))


@cython.final
@cython.cclass
class Encoder:
    rows: bytearray
    written: Int
    planes: FewMasks
    goals: Goals
    tells: Tells  # of the next seat, which is offered what the mover gives up

    # The decision.
    round: Round
    draws: Flag
    stake: Int
    unseen: Mask
    coming: Mask  # the unseen cards that may be in the stock, and a known stock
    their_table: Mask
    their_known: Mask
    their_size: Int
    upcoming: FewMasks  # the next cards to be drawn, each 0 unless it is known

    # The move.
    hand: Mask
    table: Mask
    thrown: Mask  # discarded, passed or forced

    def __init__(self, rows: Int) -> None:
        self.rows, self.written = bytearray(rows * ROW_BYTES), 0
        self.goals, self.tells = Goals(), Tells()
        if not cython.compiled:
            self.planes, self.upcoming = [0] * 16, [0] * 16

    @cython.cfunc
    def add(self, round: Round, moves: tuple[int, ...]) -> None:
        self._read_decision(round)
        move: Mask
        for move in moves:
            start: Int = self.written
            self.written += 5 * PLANES
            self._describe_cards(move)
            self._describe_goals()
            self._describe_opponent()
            if self.draws:
                self._describe_rummy(move)
            else:
                self._describe_classic(move)
            plane: Int
            for plane in range(PLANES):
                self._put(size(self.planes[plane]))
            self._write_planes(start)
            self._put(self._settled(move))

    @cython.cfunc
    def _read_decision(self, round: Round) -> None:
        self.round, self.draws = round, isinstance(round, RummyRound)
        self.stake = stake_of(round.rules)
        hand: Mask = round.hands[round.seat]
        table: Mask = round.tables[round.seat]
        following: Int = (round.seat + 1) % round.players
        stock: Mask = round.known_stock()
        self.unseen = PACK ^ (round.shown | hand)
        self.coming = stock if stock else self.unseen
        self.their_table, self.their_size = round.tables[following], size(round.hands[following])
        self.their_known = round.hands[following] & round.shown
        hidden: Mask = self.unseen
        if size(hidden | self.their_known) == self.their_size:
            self.their_known, hidden = self.their_known | hidden, 0  # they can lie nowhere else
        self.tells.read_history(round, following)
        live: Mask = self.unseen | stock | hand | round.offer
        self.tells.weigh(round, self.their_table, self.their_known, hidden, live)
        if self.draws:
            self._read_upcoming(stock != 0)
        hand_size: Int = self.their_size + size(self.their_table)
        self.goals.find(hand | table | round.offer, table, self.coming, hand_size, self.draws)

    @cython.cfunc
    def _read_upcoming(self, known: Flag) -> None:
        """After the stock comes the pile, from the bottom, if it will be turned over."""
        stock: Int = len(self.round.stock)
        pile: Int = len(self.round.pile) - 1 if self.round.turnovers_left else 0
        place: Int
        for place in range(16):
            card: Mask = 0
            if place < stock and known:
                card = self.round.stock[stock - 1 - place]
            elif 0 <= place - stock < pile:
                card = self.round.pile[place - stock]
            self.upcoming[place] = card
            if place < 8:
                self.coming |= card

    @cython.cfunc
    def _describe_cards(self, move: Mask) -> None:
        round: Round = self.round
        meld: Mask = move & PACK
        self.thrown = round.offer if move & (PASS | FORCE | DRAW) else discard_of(move)
        self.hand = round.hands[round.seat] & ~(meld | self.thrown)
        self.table = round.tables[round.seat] | meld
        mine: Mask = self.hand | self.table
        melded: Mask = meldable(mine, round.high)
        wanted: Mask = outs(self.hand, self.table, round.high, True, self.coming)
        self.planes[0], self.planes[1], self.planes[2] = self.hand, self.table, self.their_table
        self.planes[3], self.planes[4] = self.unseen, self.thrown
        self.planes[5], self.planes[6] = self.hand & melded, wanted

        gain: Int = 0
        best_gain: Int = 0
        paired_up: Mask = melded
        cards: Mask = wanted
        while cards:
            reached: Mask = meldable(mine | lowest(cards), round.high)
            gain += size(reached & ~melded)
            best_gain = max(best_gain, size(reached & ~melded))
            paired_up |= reached
            cards &= cards - 1
        self._put(gain)
        self._put(best_gain)
        self._put(size(melded))
        self._put(size(self.hand & ~paired_up))
        self._put(size(completers(self.hand & ~melded, round.high) & self.coming))
        self._put(size(completers(mine | wanted, round.high) & self.coming))
        self._put(size(paired(self.hand & ~melded) & self.coming))
        self._put_thresholds(size(self.hand), 4)
        self._put(len(round.stock))
        self._put(len(round.stock) & 1)
        self._put_thresholds(len(round.stock), 4)
        self._put_claims(wanted)

    @cython.cfunc
    def _describe_goals(self) -> None:
        goals: Goals = self.goals
        goals.measure(self.table, self.thrown)
        nearest: Int = FARTHEST + 1
        distance: Int
        for distance in range(FARTHEST, 0, -1):
            nearest = distance if goals.ways[distance] else nearest
        for distance in range(1, FARTHEST + 1):
            self._put(nearest <= distance)
            self._put(goals.ways[distance])
            self._put(goals.openings[distance])
            self._put(size(goals.lacked[distance]))
        self.planes[7], self.planes[8] = goals.steps[1], goals.steps[2]
        self.planes[9] = goals.steps[3]
        best: Mask = goals.steps[nearest]
        further: Int = min(nearest + 1, FARTHEST + 1)
        self._put(size(best))
        self._put(goals.ways[nearest])
        self._put(size(goals.steps[further] & ~best))
        self._put(goals.ways[further])
        self._put_claims(best)
        self._put_claims(goals.lacked[nearest] & ~best)

        # The cards that will have to go, and how safely they can.
        spare: Mask = self.hand & ~goals.used[nearest]
        self._put(size(spare))
        self._put(size(spare & ~goals.used[further]))
        self._put_claims(spare)
        self._put(size(spare & ~(self.tells.threatened | self.tells.sure_outs)))

    @cython.cfunc
    def _describe_opponent(self) -> None:
        tells: Tells = self.tells
        self.planes[10], self.planes[11] = tells.refused, tells.shed
        self.planes[12] = tells.sure_outs & (self.coming | self.hand | self.thrown)
        self._put(self.their_size)
        self._put_thresholds(self.their_size, 5)
        self._put(tells.discards)
        self._put(tells.refusals)
        self._put(tells.likely_pairs)
        self._put(tells.likely_helpers)
        self._put(tells.doubted_pairs)
        self._put(size(tells.sure_outs & self.coming))

    @cython.cfunc
    def _describe_classic(self, move: Mask) -> None:
        round: Round = self.round
        fitting: Mask = outs(0, self.table, False, True, self.unseen | self.thrown)
        self.planes[13], self.planes[14] = self.goals.steps[4], fitting
        self.planes[15] = self.tells.threatened
        passed_on: Flag = move == PASS and round.phase is TURNED
        self._put_gift(self.thrown if move & PACK or passed_on else 0)
        self._put(move & PACK != 0)
        self._put(move == FORCE)
        self._put(passed_on)
        self._put(move == PASS and round.phase is DECLINED)
        self._put(self.thrown & fitting != 0)
        self._put(self.tells.forced)
        # Cards that could be forced on the mover, and that bring no near goal nearer.
        helpful: Mask = self.goals.steps[1]
        self._put(size(fitting & self.unseen & ~helpful))
        helpful = helpful if helpful else self.goals.steps[2]
        self._put(size(fitting & self.unseen & ~helpful))
        helpful = helpful if helpful else self.goals.steps[3]
        self._put(size(fitting & self.unseen & ~helpful))
        self._put(size(self.hand & completers(self.table, False)))
        self._put_claims(self.goals.steps[1])
        self._put_claims(self.goals.steps[2] & ~self.goals.steps[1])

    @cython.cfunc
    def _describe_rummy(self, move: Mask) -> None:
        round: RummyRound = self.round  # type: ignore[assignment]
        drawing: Flag = move == DRAW
        offered: Mask = 0 if drawing else self.thrown
        if round.depth == 2:
            offered = round.pile[-1] if round.pile else 0
        self._put_gift(offered)
        self._put(drawing)

        # If everyone draws from now on, the mover gets every so many cards.
        first: Int = 0 if drawing else round.players - 1
        mine: Mask = self.hand | self.table
        soon: Mask = 0
        soonest: Int = 0
        shifted: Mask = 0  # what the mover gets instead, if someone takes from the pile once
        soonest_shifted: Int = 0
        turn: Int
        for turn in range(4):
            soon |= self.upcoming[first + turn * round.players]
            shifted |= self.upcoming[max(0, first + turn * round.players - 1)]
            soonest += self.goals.reached_with(soon)
            soonest_shifted += self.goals.reached_with(shifted)
        self._put(soonest)
        self._put(soonest_shifted)
        self._put(size(meldable(mine | self.upcoming[first], True)))
        self._put(size(meldable(mine | soon, True) & mine))
        self.planes[13], self.planes[14] = self.their_known, soon
        self.planes[15] = self.coming & ~self.unseen

        theirs: Mask = self.their_known | self.their_table
        their_draws: Mask = self.upcoming[drawing] | self.upcoming[drawing + round.players]
        self._put(size(self.their_known & ~meldable(theirs | self.upcoming[drawing], True)))
        self._put(size(self.their_known & ~meldable(theirs | their_draws, True)))
        self._put(size(self.their_known & ~meldable(theirs | offered, True)))

        self._put(deadwood(self.hand))
        self._put(deadwood(self.hand & ~meldable(mine, True)))
        unknown: Int = self.their_size - size(self.their_known)
        guess: Int = unknown * deadwood(self.unseen) // max(1, size(self.unseen))
        self._put(deadwood(self.their_known) + guess)
        fewest: Int = self.their_size
        seat: Int
        for seat in range(round.players):
            fewest = fewest if seat == round.seat else min(fewest, size(round.hands[seat]))
        self._put(fewest)
        self._put(round.turnovers_left)
        self._put(round.players - 2)
        self._put(round.by_cards)
        self._put(round.extends)
        self._put(round.depth - 1)
        self._put(self.stake - 1)

    @cython.cfunc
    def _settled(self, move: Mask) -> Int:
        if self.draws:
            return SURE_WIN if not self.hand and self.stake == 1 else UNSETTLED
        if size(self.table) == 11:
            return SURE_WIN
        return SURE_LOSS if move == FORCE and not self.their_size else UNSETTLED

    @cython.cfunc
    def _put(self, count: Int) -> None:
        self.rows[self.written] = min(count, 255)
        self.written += 1

    @cython.cfunc
    def _put_thresholds(self, count: Int, levels: Int) -> None:
        level: Int
        for level in range(levels):
            self._put(count <= level)

    @cython.cfunc
    def _put_claims(self, cards: Mask) -> None:
        """How likely the next seat is to take these cards, and to hold them."""
        tells: Tells = self.tells
        self._put(size(cards & tells.sure_outs))
        takers: Int = 0
        keepers: Int = 0
        doubts: Int = 0
        while cards:
            number: Int = number_of(lowest(cards))
            takers += tells.takers[number] + 2 * tells.helpers[number]
            keepers += tells.keepers[number]
            doubts += tells.doubts[number]
            cards &= cards - 1
        self._put(takers)
        self._put(keepers)
        self._put(doubts)

    @cython.cfunc
    def _put_gift(self, card: Mask) -> None:
        """How likely the next seat is to take the card that it will be offered, if any."""
        tells: Tells = self.tells
        self._put(card & tells.sure_outs != 0)
        self._put(tells.takers[number_of(card)])
        self._put(tells.helpers[number_of(card)])
        self._put(size(partners(card, self.round.high) & tells.shed))
        self._put(size(partners(card, self.round.high) & self.unseen))

    @cython.cfunc
    def _write_planes(self, start: Int) -> None:
        suit: Int
        plane: Int
        byte: Int
        for suit in range(4):
            for plane in range(0, PLANES, 4):
                bits: Mask = self.planes[plane] >> 16 * suit & LANE
                bits |= (self.planes[plane + 1] >> 16 * suit & LANE) << 10
                bits |= (self.planes[plane + 2] >> 16 * suit & LANE) << 20
                bits |= (self.planes[plane + 3] >> 16 * suit & LANE) << 30
                for byte in range(5):
                    self.rows[start] = bits >> 8 * byte & 255
                    start += 1


@cython.ccall
def encode_moves(rounds: list[Round], moves: list[tuple[int, ...]]) -> bytearray:
    """A row for each of each round's legal moves."""
    encoder: Encoder = Encoder(sum(map(len, moves)))
    for round, legal in zip(rounds, moves, strict=True):
        if legal:
            encoder.add(round, legal)
    return encoder.rows
