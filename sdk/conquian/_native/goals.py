"""The tables that would end a round, and how near a player's cards are to them.

A goal is such a table. Its distance is how many of its cards the player lacks.
"""

from conquian._engine.bits import ACES, CARDS, size
from conquian._engine.melds import completers, splits
from conquian._extension import cython
from conquian._extension.c_types import FewMasks, Flag, Int, ManyMasks, Mask

FARTHEST = cython.declare(Int, 4)
_MOST_GOALS = cython.declare(Int, 4000)  # fewer than _SLOTS, so that a free slot is always found
_SLOTS = cython.declare(Mask, 4093)  # a prime
_STRIP = cython.declare(Int, 256)  # room for the melds that lack the same number of cards


def _short_melds(high: bool) -> list[int]:
    """Every meld of up to five cards. A longer run is two of these."""
    sets = [(ACES ^ left_out) << rank for rank in range(10) for left_out in (0, *CARDS[::10])]
    lines = [(*CARDS[ace : ace + 10], CARDS[ace]) for ace in range(0, 40, 10)]
    runs = [sum(line[at : at + n]) for line in lines for n in (3, 4, 5) for at in range(12 - n)]
    return [meld for meld in sets + runs if splits(meld, high)]


_SHORT_MELDS = _short_melds(False), _short_melds(True)


@cython.final
@cython.cclass
class Goals:
    """`find` lists the goals once for a decision, and `measure` picks those that a move leaves."""

    # What `measure` found, by distance. Goals that lack the same cards count once.
    ways: FewMasks  # how many goals there are
    openings: FewMasks  # their steps, counted goal by goal
    steps: FewMasks  # the cards that they lack and that could be the first to come
    lacked: FewMasks  # all the cards that they lack
    used: FewMasks  # the cards that any of them has

    count: Int
    tables: ManyMasks
    slots: ManyMasks  # by goal: where the cards that it lacks are described
    # A hash table of the sets of cards that are lacked.
    lacking: ManyMasks
    firsts: ManyMasks
    stamps: ManyMasks  # the last `measure` that counted the set
    stamp: Mask

    melds: ManyMasks  # a strip for each number of cards lacked
    melds_lacking: FewMasks  # the length of each strip
    held: Mask
    table: Mask
    least: Int  # cards in a goal
    most: Int
    draws: Flag

    def __init__(self) -> None:
        self.count = self.stamp = 0
        if not cython.compiled:
            self.ways, self.openings, self.steps = [0] * 16, [0] * 16, [0] * 16
            self.lacked, self.used, self.melds_lacking = [0] * 16, [0] * 16, [0] * 16
            self.tables, self.slots, self.lacking = [0] * 4096, [0] * 4096, [0] * 4096
            self.firsts, self.stamps, self.melds = [0] * 4096, [0] * 4096, [0] * 4096

    @cython.cfunc
    def find(self, held: Mask, table: Mask, coming: Mask, hand_size: Int, draws: Flag) -> None:
        """List the goals that keep `table` and lack only `coming` cards."""
        goal: Int
        for goal in range(self.count):
            self.lacking[self.slots[goal]] = 0
        self.count, self.held, self.table, self.draws = 0, held, table, draws
        # Whoever draws can go out with a discard, and so with one card fewer.
        self.least, self.most = hand_size + (not draws), hand_size + 1
        lacks: Int
        for lacks in range(6):
            self.melds_lacking[lacks] = 0
        meld: Mask
        melds: list[int] = _SHORT_MELDS[draws]
        for meld in melds:
            if not meld & ~(held | coming):
                lacks = size(meld & ~held)
                self.melds[lacks * _STRIP + self.melds_lacking[lacks]] = meld
                self.melds_lacking[lacks] += 1
        self._extend(0, 0, FARTHEST - draws, 0)

    @cython.cfunc
    def measure(self, table: Mask, gone: Mask) -> None:
        """Sum up the goals that have all of `table` and nothing of `gone`."""
        distance: Int
        for distance in range(FARTHEST + 2):
            self.ways[distance] = self.openings[distance] = 0
            self.steps[distance] = self.lacked[distance] = self.used[distance] = 0
        self.stamp += 1
        goal: Int
        for goal in range(self.count):
            if self.tables[goal] & (table | gone) != table:
                continue
            slot: Int = self.slots[goal]
            distance = size(self.lacking[slot])
            self.used[distance] |= self.tables[goal]
            if self.stamps[slot] != self.stamp:
                self.stamps[slot] = self.stamp
                self.ways[distance] += 1
                self.openings[distance] += size(self.firsts[slot])
                self.steps[distance] |= self.firsts[slot]
                self.lacked[distance] |= self.lacking[slot]

    @cython.cfunc
    def reached_with(self, cards: Mask) -> Flag:
        """Whether `cards` complete one of the goals that were last measured."""
        goal: Int
        for goal in range(self.count if cards else 0):
            slot: Int = self.slots[goal]
            if self.stamps[slot] == self.stamp and not self.lacking[slot] & ~cards:
                return True
        return False

    @cython.cfunc
    def _extend(self, part: Mask, cards: Int, spare: Int, first: Int) -> None:
        """Add melds to `part` that lack `spare` cards at most: for the table, then in order."""
        uncovered: Mask = self.table & ~part
        if size(uncovered) > self.most - cards:
            return
        needed: Mask = uncovered & ~(uncovered - 1)
        # Melds come in order of what they lack, so the first of two lacks half at most.
        limit: Int = spare // 2 if not needed and self.least - cards > 5 else spare
        lacks: Int
        place: Int
        for lacks in range(first // _STRIP, limit + 1):
            end: Int = lacks * _STRIP + self.melds_lacking[lacks]
            for place in range(max(first, lacks * _STRIP), end):
                meld: Mask = self.melds[place]
                if meld & (part | needed) != needed:
                    continue
                total: Int = cards + size(meld)
                if total + 3 <= self.most:
                    self._extend(part | meld, total, spare - lacks, 0 if needed else place + 1)
                elif self.least <= total <= self.most and not uncovered & ~meld:
                    self._add(part | meld)

    @cython.cfunc
    def _add(self, table: Mask) -> None:
        lacking: Mask = table & ~self.held
        if not lacking or self.count == _MOST_GOALS:
            return
        first: Mask = lacking
        if not self.draws:
            # No card enters a hand, so each must make a meld when it comes.
            first = completers(table ^ lacking, False) & lacking
            left: Mask = lacking ^ first
            while left:
                taken: Mask = completers(table ^ left, False) & left
                if not taken:
                    return
                left ^= taken
        slot: Int = lacking % _SLOTS
        while self.lacking[slot] and self.lacking[slot] != lacking:
            slot = (slot + 1) % _SLOTS
        self.firsts[slot] = first | (self.firsts[slot] if self.lacking[slot] else 0)
        self.lacking[slot] = lacking
        self.tables[self.count], self.slots[self.count] = table, slot
        self.count += 1
