"""Ends a two-bot match as soon as a sequential test decides."""

from collections.abc import Iterator

from conquian_arena.ranking.sprt import Sprt
from conquian_arena.records.work import Block, Played

Batch = tuple[Block, list[Played], str]  # games of one block, and their sandbox


class StoppingRule:
    """Lets deals through in schedule order, and none past the one that decides.

    Quick games finish first, so the order of finishing would bias the test, and would make the
    stored games depend on --jobs.
    """

    def __init__(self, test: Sprt, first: int) -> None:
        self._test = test
        self._first = first  # the id of the entrant that is on trial
        self._waiting: dict[int, dict[bool, Batch]] = {}  # by deal, then by whether it sits second
        self._next = 0

    @property
    def decided(self) -> bool:
        return self._test.decision is not None

    def admit(self, batch: Batch) -> list[Batch]:
        """The games that may be stored, now that these have come in."""
        block, games, sandbox = batch
        second = block.seats[0].id != self._first
        for game in games:
            self._waiting.setdefault(game.deal, {})[second] = block, [game], sandbox
        admitted: dict[tuple[bool, str], Batch] = {}
        while not self.decided and len(self._waiting.get(self._next, ())) == 2:
            deal = self._waiting.pop(self._next)
            self._next += 1
            self._test.add([deal[side][1][0].verdict for side in (False, True)])
            for side, (block, games, sandbox) in deal.items():
                admitted.setdefault((side, sandbox), (block, [], sandbox))[1].extend(games)
        return list(admitted.values())

    def leftovers(self) -> Iterator[Batch]:
        """Finished games that are still held back, if the match ends with no decision."""
        if not self.decided:
            for deal in self._waiting.values():
                yield from deal.values()
