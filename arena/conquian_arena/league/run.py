"""A run: cuts what the league lacks into blocks, hands them to a crew, and stores what returns."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from threading import Event
from time import monotonic

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.crew import Crew
from conquian_arena.league.agenda import Agenda
from conquian_arena.league.folder import League
from conquian_arena.league.forecast import Forecast, Progress
from conquian_arena.league.lots import Lot, Lots
from conquian_arena.league.stopping import StoppingRule
from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import seated
from conquian_arena.records.work import Block, Played, Report
from conquian_arena.referee import faults
from conquian_arena.referee.dealing import tickets

_BLOCK_SECONDS = 1.0  # of bots' thinking; short blocks keep every core busy to the end
_LARGEST_BLOCK = 1000
_LOSSES_IN_A_ROW = 5  # of workers, for one table and rotation
_LOOK_EVERY = 0.1  # seconds


@dataclass
class Summary:
    games: int = 0
    seconds: float = 0.0
    forfeits: Counter[Entrant] = field(default_factory=Counter)
    first_forfeits: dict[Entrant, Played] = field(default_factory=dict)
    suspensions: dict[Entrant, str] = field(default_factory=dict)


class Run:
    """Hold `league.running()` from making one until `play` returns."""

    def __init__(self, league: League, deals: int, rule: StoppingRule | None = None) -> None:
        self._league = league
        self._secret = league.secret
        self._rule = rule
        self._deals = deals
        self._adopt(Agenda(league, deals))
        self._id = secrets.token_hex(8)
        self._unplayed: dict[int, set[int]] = {}  # the deals of each block in flight, by its id()
        self._losses: Counter[tuple[int, int]] = Counter()
        self._benched: set[int] = set()
        self.summary = Summary()
        for entrant in self.bots:
            league.check_snapshot(entrant)

    @property
    def bots(self) -> list[Entrant]:
        """Those that have games to play, or may get some in place of a suspended bot."""
        if self._agenda.tables and self._league.settings.rules.players > 2:
            return list(self._agenda.playing.values())
        ids = {bot for table in self._agenda.tables for bot in table.lineup}
        return [entrant for id, entrant in self._agenda.playing.items() if id in ids]

    def play(self, crew: Crew, watch: Callable[[Progress], None], stop: Event) -> None:
        """Play until nothing is lacking or `stop` is set. Finished games are kept either way."""
        began = monotonic()
        try:
            while not stop.is_set() and not (self._rule and self._rule.decided):
                self._dispatch(crew)
                progress = self._forecast.progress(crew.size)
                # A sequential test usually stops long before its cap.
                watch(progress._replace(seconds_left=None) if self._rule else progress)
                if not self._unplayed:
                    if not self._reseat():
                        break
                    continue
                reports = crew.reports(_LOOK_EVERY)
                if not any(map(_eventful, reports)):
                    # Nothing here changes what comes next, so nobody need wait for the disk.
                    self._dispatch(crew)
                for block, report in reports:
                    self._receive(block, report)
        finally:
            last = crew.close()
        for block, report in last:
            self._receive(block, report)
        for block, games, sandbox in self._rule.leftovers() if self._rule else ():
            self._store(block, games, sandbox)
        progress = self._forecast.progress(crew.size)
        self.summary.seconds = monotonic() - began
        watch(progress)

    def _adopt(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self._forecast = Forecast(agenda)
        self._tables = {table.id: table for table in agenda.tables}
        self._lots = Lots(self._cut())

    def _reseat(self) -> bool:
        """At three or four seats a suspension voids others' deals too, so make up for them."""
        seats, field = self._league.settings.rules.players, self._agenda.playing.keys()
        if seats == 2 or self._benched.isdisjoint(field):
            return False
        entrants = self._league.store.bots.entrants()
        left = {e.id for e in entrants if e.playing and e.id in field} - self._benched
        if len(left) >= seats:
            self._adopt(Agenda(self._league, self._deals, among=left))
        return len(left) >= seats

    def _cut(self) -> Iterator[Lot]:
        """The rotations of a deal go out together, since only whole deals are rated."""
        for table, lacking, layer in self._agenda.spans(self._forecast.unmeasured):
            self._forecast.spans += 1
            while any(lacking) and self._benched.isdisjoint(table.lineup):
                seconds = self._forecast.seconds_a_game(table.lineup)
                size = 4 if seconds is None else int(_BLOCK_SECONDS / max(seconds, 1e-6))
                size = max(1, min(size, _LARGEST_BLOCK))
                for rotation, deals in enumerate(lacking):
                    if deals:
                        yield Lot(table, rotation, deals[:size], min(len(deals) / size, 1), layer)
                lacking = [deals[size:] for deals in lacking]

    def _dispatch(self, crew: Crew) -> None:
        while crew.has_room and (lot := self._lots.take(crew.warm)):
            # A block that was due to stop for a suspension would never get anywhere.
            self._suspend_if_due(self._agenda.playing[bot] for bot in lot.table.lineup)
            if self._benched.isdisjoint(lot.table.lineup):
                block = self._block(lot)
                self._unplayed[id(block)] = set(lot.deals)
                crew.start(block)

    def _block(self, lot: Lot) -> Block:
        playing, settings = self._agenda.playing, self._league.settings
        lineup = [playing[bot] for bot in lot.table.lineup]
        seats = tuple(playing[bot] for bot in seated(lot.table.lineup, lot.rotation))
        return Block(
            run=self._id,
            table=lot.table.id,
            rotation=lot.rotation,
            rules=settings.rules,
            limits=settings.limits,
            seats=seats,
            conduct=tuple(map(self._league.store.bots.conduct, seats)),
            tickets=tickets(self._secret, lineup, lot.rotation, lot.deals),
        )

    def _receive(self, block: Block, report: Report) -> None:
        unplayed = self._unplayed[id(block)]
        unplayed.difference_update([game.deal for game in report.games])
        if report.games:
            batch = block, report.games, report.sandbox
            for admitted in self._rule.admit(batch) if self._rule else [batch]:
                self._store(*admitted)
            self._losses.pop((block.table, block.rotation), None)
        if report.cannot_start:
            seat, why = report.cannot_start
            starts = f"It failed {faults.START_ATTEMPTS} starts in a row."
            self._suspend(block.seats[seat], starts, why)
        if report.ended:
            del self._unplayed[id(block)]
            self._forecast.starting += report.starting
            if unplayed:
                self._lots.put_back(
                    Lot(self._tables[block.table], block.rotation, sorted(unplayed))
                )
        if report.lost:
            self._count_loss(block)

    def _store(self, block: Block, games: list[Played], sandbox: str) -> None:
        store = self._league.store
        with store.database.transaction(write=True):
            stored = store.results.add(block, games, sandbox)
            self._suspend_if_due(block.seats)
        self._forecast.add(block, stored)
        self.summary.games += len(stored.games)
        for game in stored.games:
            if game.forfeit:
                entrant = block.seats[game.forfeit.seat]
                self.summary.forfeits[entrant] += 1
                self.summary.first_forfeits.setdefault(entrant, game)

    def _suspend_if_due(self, entrants: Iterable[Entrant]) -> None:
        for entrant in entrants:
            if reason := faults.suspension(self._league.store.bots.conduct(entrant)):
                self._suspend(entrant, reason)

    def _suspend(self, entrant: Entrant, reason: str, private: str = "") -> None:
        """The stored reason is published. What a bot printed, or a path of ours, must not be."""
        if entrant.id not in self._benched:
            self._league.store.bots.suspend(entrant, reason)
            self._benched.add(entrant.id)
            self._forecast.withdraw(entrant.id)
            self.summary.suspensions[entrant] = f"{reason} {private}".strip()

    def _count_loss(self, block: Block) -> None:
        self._losses[block.table, block.rotation] += 1
        if self._losses[block.table, block.rotation] >= _LOSSES_IN_A_ROW:
            raise ArenaError(
                f"{_LOSSES_IN_A_ROW} workers in a row died while playing "
                f"{' v '.join(entrant.name for entrant in block.seats)}. No bot was blamed, and "
                "the finished games are stored. Is the machine short of memory? Try --jobs 1."
            )


def _eventful(news: tuple[Block, Report]) -> bool:
    _, report = news
    return report.lost or bool(report.cannot_start) or any(game.forfeit for game in report.games)
