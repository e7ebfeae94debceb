"""A run: takes blocks from a schedule, hands them to a pool of workers, and stores the games."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from time import monotonic

from conquian_arena.errors import ArenaError, argument
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.blocks import Block, Report
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Forfeits, Progress, RunEnding, RunSummary
from conquian_arena.records.totals import seated
from conquian_arena.referee import dealing, faults
from conquian_arena.scheduling.schedule import Finished, PlannedBlock, Schedule
from conquian_arena.workers.cluster import ClusterAddress
from conquian_arena.workers.players import Players
from conquian_arena.workers.pool import WorkerPool

_MOST_LOST_WORKERS = 5  # in a row, over one rotation of one lineup
_LOOK_EVERY = 0.1  # seconds


@dataclass(frozen=True)
class Runner:
    """Starts every run. It knows where the bots play, who is told of progress, and when to stop."""

    players: Players
    watch: Callable[[Progress], None]
    stop: Event
    jobs: int | None = None
    cluster: ClusterAddress | None = None

    def play(
        self, league: LeagueFolder, schedule: Schedule, on_start: Callable[[], None] = lambda: None
    ) -> RunSummary:
        """Play the schedule's games. `on_start` is called once every bot is known to be fit."""
        run, bots = Run(league, schedule), schedule.bots.values()
        pool = self.players.pool(bots, league.snapshots, self.jobs, self.stop, self.cluster)
        on_start()
        return run.play(pool, self.watch, self.stop)


class Run:
    """Hold `league.running()` from making the schedule until `play` returns."""

    def __init__(self, league: LeagueFolder, schedule: Schedule) -> None:
        self._league = league
        self._secret = league.secret
        self._schedule = schedule
        self.bots = schedule.bots
        self._name = secrets.token_hex(8)
        self._unplayed: dict[int, set[int]] = {}  # the deals of each block in flight, by its id()
        self._lost_workers: Counter[tuple[int, int]] = Counter()
        self._summary = RunSummary(ending=RunEnding.FAILED)
        for bot in self.bots.values():
            league.check_playable(bot)

    def play(self, pool: WorkerPool, watch: Callable[[Progress], None], stop: Event) -> RunSummary:
        """Play until the schedule is done or `stop` is set. Finished games are always kept."""
        runs, summary, began = self._league.store.runs, self._summary, monotonic()
        self._league.store.history.note_bots()
        self._id = runs.begin(self._league.settings.limits)
        try:
            summary.ending = self._play(pool, watch, stop)
        except KeyboardInterrupt:
            summary.ending = RunEnding.STOPPED
            raise
        finally:
            last = pool.close()
            if summary.ending is RunEnding.FAILED:
                with suppress(ArenaError):  # the database may be what failed
                    runs.end(self._id, summary.ending)
            else:
                self._store_the_last(last)
                runs.end(self._id, summary.ending)
        summary.seconds = monotonic() - began
        watch(self._schedule.progress(pool.size))
        return summary

    def _play(self, pool: WorkerPool, watch: Callable[[Progress], None], stop: Event) -> RunEnding:
        while not self._schedule.decided:
            if stop.is_set():
                return RunEnding.STOPPED
            self._start_blocks(pool)
            watch(self._schedule.progress(pool.size))
            if not self._unplayed:
                if self._schedule.plan_more():
                    continue
                return RunEnding.FINISHED
            reports = pool.reports(_LOOK_EVERY)
            if not any(_may_change_the_plan(report) for _, report in reports):
                self._start_blocks(pool)  # so that no worker waits for the disk
            for block, report in reports:
                self._receive(block, report)
        return RunEnding.DECIDED

    def _start_blocks(self, pool: WorkerPool) -> None:
        while pool.has_room and (planned := self._schedule.next_block(pool.running)):
            together = [planned, *self._schedule.blocks_beside(planned, pool.running)]
            needed = {self.bots[bot] for each in together for bot in each.lineup.bots}
            # The referee ends a block at once if a suspension is due, so it would never finish.
            self._suspend_if_due(needed)
            blocks = []
            for each in together:
                lineup = [self.bots[bot] for bot in each.lineup.bots]
                if self._summary.suspensions.keys().isdisjoint(lineup):
                    blocks.append(self._deal(each, lineup))
                    self._unplayed[id(blocks[-1])] = set(each.deals)
            if blocks:
                pool.start(*blocks)

    def _deal(self, planned: PlannedBlock, lineup: list[BotVersion]) -> Block:
        settings, rotation = self._league.settings, planned.rotation
        bots = seated(tuple(lineup), rotation)
        names = dealing.deal_names(lineup, planned.lineup.deal_set)
        return Block(
            run=self._name,
            lineup=planned.lineup.id,
            rotation=rotation,
            rules=settings.rules,
            limits=settings.limits,
            bots=bots,
            strikes=tuple(map(self._league.store.bots.strikes, bots)),
            deals=dealing.deals(self._secret, names, rotation, planned.deals),
            departed=self._schedule.departed,
            deal_set=planned.lineup.deal_set,
        )

    def _receive(self, block: Block, report: Report) -> None:
        unplayed = self._unplayed[id(block)]
        unplayed.difference_update([game.deal for game in report.games])
        if report.games:
            self._admit(block, report)
            self._lost_workers.pop((block.lineup, block.rotation), None)
        if report.cannot_start:
            seat, why, too_slow = report.cannot_start
            starts = f"It failed {faults.START_ATTEMPTS} starts in a row."
            cause = f" {faults.too_slow_to_start(block.limits)}" if too_slow else ""
            self._league.store.facts.failed_start(block.bots[seat].id).set(why)
            self._suspend(block.bots[seat], starts + cause, f"{starts} {why}")
        if report.ended:
            del self._unplayed[id(block)]
            self._schedule.note_ended(block, sorted(unplayed), report.starting)
        if report.lost:
            self._count_lost_worker(block)

    def _store_the_last(self, reports: Iterable[tuple[Block, Report]]) -> None:
        for block, report in reports:
            if report.games:
                self._admit(block, report)
        for finished in self._schedule.held_back():
            self._store(finished)

    def _admit(self, block: Block, report: Report) -> None:
        for finished in self._schedule.admit(Finished(block, report.games, report.sandbox)):
            self._store(finished)

    def _store(self, finished: Finished) -> None:
        store, (block, games, sandbox) = self._league.store, finished
        with store.database.transaction(write=True):
            stored = store.results.add(block, games, sandbox, self._id)
            store.history.note_games(self._id)
            self._suspend_if_due(block.bots)
        self._schedule.note_stored(block, stored)
        self._summary.games += len(stored.games)
        for game in stored.games:
            if forfeit := game.forfeit:
                first = Forfeits(game.id.hex(), forfeit, game.place or None)
                self._summary.forfeits.setdefault(block.bots[forfeit.seat], first).count += 1

    def _suspend_if_due(self, bots: Iterable[BotVersion]) -> None:
        for bot in bots:
            strikes = self._league.store.bots.strikes(bot)
            if reason := faults.suspension(strikes, self._league.settings.rules.players):
                self._suspend(bot, reason)

    def _suspend(self, bot: BotVersion, reason: str, in_full: str = "") -> None:
        """The stored reason is published. What a bot printed, or a path of ours, must not be."""
        if bot not in self._summary.suspensions:
            self._league.store.bots.suspend(bot, reason)
            self._league.store.history.note_bots()
            self._schedule.withdraw(bot.id)
            self._summary.suspensions[bot] = in_full or reason

    def _count_lost_worker(self, block: Block) -> None:
        self._lost_workers[block.lineup, block.rotation] += 1
        if self._lost_workers[block.lineup, block.rotation] >= _MOST_LOST_WORKERS:
            raise ArenaError(
                f"{_MOST_LOST_WORKERS} workers in a row died while playing "
                f"{' v '.join(bot.name for bot in block.bots)}. No bot was blamed, and "
                "the finished games are stored. Is the machine short of memory? "
                f"Try {argument('jobs', 1)}."
            )


def _may_change_the_plan(report: Report) -> bool:
    return report.lost or bool(report.cannot_start) or any(game.forfeit for game in report.games)
