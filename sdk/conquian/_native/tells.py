"""What a seat's play so far suggests about its hand. Only public facts go in."""

from conquian._engine.bits import ACES, PACK, lowest, number_of, ranks_of, size
from conquian._engine.codes import DRAW, FORCE, PASS, discard_of, step_card, step_seat
from conquian._engine.melds import completers, outs
from conquian._engine.round import Round
from conquian._engine.rummy import RummyRound
from conquian._extension import cython
from conquian._extension.c_types import ByCard, Flag, Int, Mask


@cython.cfunc
def partners(card: Mask, high: Flag) -> Mask:
    """The cards that could share a three-card meld with `card`."""
    near: Mask = card << 1 | card << 2 | card >> 1 | card >> 2
    if high:
        near |= (card & ACES) << 8 | (card & ACES) << 9 | (card >> 8 | card >> 9) & ACES
    return (near & PACK | ranks_of(card)) & ~card


@cython.final
@cython.cclass
class Tells:
    """A player who refused a card probably holds no pair for it, and keeps pairs that have outs."""

    # In `rummy`, where hands change, only the last three refusals and discards count.
    refused: Mask
    shed: Mask
    discards: Int
    refusals: Int  # since the seat last melded
    forced: Int  # how often it was forced
    sure_outs: Mask  # what it can take with its table and its known cards

    # By card. A likely pair is two unseen cards, counted once for each out that it has left.
    takers: ByCard  # the likely pairs that the card completes
    helpers: ByCard  # the single unseen cards with which the seat could take it
    keepers: ByCard  # the likely pairs and helpers that it is part of
    doubts: ByCard  # those that it would be part of, had the seat not refused their out
    likely_pairs: Int
    likely_helpers: Int
    doubted_pairs: Int
    threatened: Mask  # the cards that have takers or helpers

    def __init__(self) -> None:
        if not cython.compiled:
            self.takers, self.helpers = [0] * 42, [0] * 42
            self.keepers, self.doubts = [0] * 42, [0] * 42

    @cython.cfunc
    def read_history(self, round: Round, seat: Int) -> None:
        self.refused = self.shed = self.discards = self.refusals = self.forced = 0
        depth: Int = 0
        if isinstance(round, RummyRound):
            rummy: RummyRound = round
            depth = rummy.depth
        draws: Int = 0
        below: Int = 0  # going back from a draw, how many discards until the one that it refused
        melded: Flag = False
        step: Mask
        for step in reversed(round.history):
            discard: Mask = discard_of(step)
            if discard and below:
                below -= 1
                self.refused |= 0 if below else discard
            if step_seat(step) != seat:
                self.forced += step & FORCE != 0
                continue
            melded = melded or step & PACK != 0
            if discard:
                self.discards += 1
                self.shed |= discard if not depth or self.discards <= 3 else 0
            if step & (PASS | FORCE | DRAW):
                self.refusals += not melded
                if not step & DRAW:
                    self.refused |= step_card(step)
                elif (draws := draws + 1) <= 3:
                    below = depth

    @cython.cfunc
    def weigh(self, round: Round, table: Mask, known: Mask, unseen: Mask, live: Mask) -> None:
        """After `read_history`. The seat may still hope for the `live` cards."""
        number: Int
        for number in range(42):
            self.takers[number] = self.helpers[number] = 0
            self.keepers[number] = self.doubts[number] = 0
        self.likely_pairs = self.likely_helpers = self.doubted_pairs = self.threatened = 0
        self.sure_outs = outs(known, table, round.high, round.extends, PACK)
        unwanted: Mask = (self.refused | self.shed) & ~self.sure_outs
        while unseen:
            card: Mask = lowest(unseen)
            unseen ^= card
            among: Mask = (live | unwanted) & ~self.sure_outs
            helped: Mask = outs(known | card, table, round.high, round.extends, among)
            if helped & unwanted:
                self.doubts[number_of(card)] += 4
            elif helped:
                self.likely_helpers += 1
                self.keepers[number_of(card)] += 2
                self.threatened |= helped
                while helped:
                    self.helpers[number_of(lowest(helped))] += 1
                    helped &= helped - 1
            others: Mask = partners(card, round.high) & unseen
            while others:
                self._weigh_pair(card, lowest(others), round.high, live)
                others &= others - 1

    @cython.cfunc
    def _weigh_pair(self, one: Mask, other: Mask, high: Flag, live: Mask) -> None:
        wanted: Mask = completers(one | other, high)
        if wanted & (self.refused | self.shed):
            self.doubted_pairs += 1
            self.doubts[number_of(one)] += 1
            self.doubts[number_of(other)] += 1
            return
        wanted &= live
        weight: Int = size(wanted)
        self.likely_pairs += weight
        self.keepers[number_of(one)] += weight
        self.keepers[number_of(other)] += weight
        self.threatened |= wanted
        while wanted:
            self.takers[number_of(lowest(wanted))] += weight
            wanted &= wanted - 1
