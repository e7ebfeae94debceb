"""Plays a hosted league's games as they fall due."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from conquian_arena.errors import ArenaError, log
from conquian_arena.league.folder import RUN_LOCK, RUN_WANTED, SETTINGS, LeagueFolder
from conquian_arena.league.players import Players
from conquian_arena.league.run import Run
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Progress, RunEnding
from conquian_arena.scheduling.ladder import Ladder
from conquian_arena.store.lock import locked
from conquian_arena.workers.cluster import ClusterAddress

PAUSED = "paused"  # a fact
_LOOK_EVERY = 0.5  # seconds
_PLANNING_SHARE = 0.1  # of the time, while bots keep arriving
_SHORTEST_CLUSTER_RUN = 15.0  # seconds; a cluster is told its bots once, when a run begins
_LONGEST_RUN = 3600.0  # seconds; the history gets a point when each run ends


@dataclass
class Unattended:
    folder: Path
    players: Players
    jobs: int | None
    cluster: ClusterAddress | None
    after_games: Callable[[LeagueFolder], None]

    def __post_init__(self) -> None:
        self._fit: dict[int, bool] = {}  # whether each version can play here
        self._finished: object = None  # how things stood when nothing was missing

    def play(self, quit: Event) -> None:
        """Until `quit` is set."""
        while not quit.is_set():
            with LeagueFolder(self.folder) as league:
                if not self._must_rest(league) and self._state(league) != self._finished:
                    with locked(self.folder / RUN_LOCK, lambda: None):
                        self._run(league, quit)
            quit.wait(_LOOK_EVERY)

    def _run(self, league: LeagueFolder, quit: Event) -> None:
        edited, playing = self._state(league)
        ladder, stop = Ladder(league.store, league.settings.rules, league.settings.deals), Event()
        ladder.follow(playing)
        began = due = time.monotonic()

        def watch(_: Progress) -> None:
            nonlocal playing, due
            if (now := time.monotonic()) < due:
                return
            edited_now, playing_now = self._state(league)
            newcomers = playing_now - playing
            if (
                quit.is_set()
                or self._must_rest(league)
                or edited_now != edited
                or now - began > _LONGEST_RUN
                or newcomers & ladder.withdrawn  # a run remembers its suspensions
                or (self.cluster and newcomers and now - began > _SHORTEST_CLUSTER_RUN)
            ):
                stop.set()
            elif playing_now != playing and not (self.cluster and newcomers):
                ladder.follow(playing := playing_now)
            due = now + max(_LOOK_EVERY, (time.monotonic() - now) / _PLANNING_SHARE)

        if ladder.has_games:
            bots = ladder.bots.values()
            pool = self.players.pool(bots, league.snapshots, self.jobs, stop, self.cluster)
            summary = Run(league, ladder).play(pool, watch, stop)
            for bot, why in summary.suspensions.items():
                log.info("%s is suspended. %s", bot.name, why)
            if summary.games:
                self.after_games(league)
            if summary.games or summary.suspensions or summary.ending is RunEnding.STOPPED:
                return  # the next look will tell whether any are left
        self._finished = edited, playing

    def _state(self, league: LeagueFolder) -> tuple[int, frozenset[int]]:
        """When the settings were last edited, and the versions that should play."""
        playing = [bot for bot in league.store.bots.all() if bot.playing]
        for bot in playing:
            if bot.id not in self._fit:
                self._fit[bot.id] = self._can_play(league, bot)
        edited = (self.folder / SETTINGS).stat().st_mtime_ns
        return edited, frozenset(bot.id for bot in playing if self._fit[bot.id])

    def _can_play(self, league: LeagueFolder, bot: BotVersion) -> bool:
        """One that cannot must not stop the others."""
        try:
            if bot.in_process:
                raise ArenaError("It is a Python object.")
            league.check_snapshot(bot)
            self.players.sandbox.admit(bot.program)
        except ArenaError as error:
            log.info("%s is left out of the games. %s", bot.name, error)
            return False
        return True

    def _must_rest(self, league: LeagueFolder) -> bool:
        wanted = self.folder / RUN_WANTED
        is_wanted = wanted.exists() and abs(time.time() - wanted.stat().st_mtime) < 2
        return is_wanted or bool(league.store.database.fact(PAUSED))
