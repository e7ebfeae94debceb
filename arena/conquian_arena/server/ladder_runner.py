"""Plays a hosted league's games as they fall due."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from conquian_arena.errors import ArenaError, log
from conquian_arena.league.folder import RUN_LOCK, RUN_WANTED, LeagueFolder
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.league.outcomes import settle_all
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.runs import Progress, RunEnding
from conquian_arena.scheduling.run import Runner
from conquian_arena.server.ladder import LadderSchedule
from conquian_arena.store.lock import locked
from conquian_arena.workers.cluster import ClusterAddress
from conquian_arena.workers.players import Players

_LOOK_EVERY = 0.5  # seconds
_PLANNING_SHARE = 0.1  # of the time, while bots keep arriving
_CHECKING_SHARE = 0.02  # of the time, for each bot that cannot play; its files may be large
_SHORTEST_CLUSTER_RUN = 15.0  # seconds; a cluster is told its bots once, when a run begins
_LONGEST_RUN = 3600.0  # seconds; the history gets a point when each run ends


@dataclass
class LadderRunner:
    """Starts a run whenever games are missing, and tells it of bots that come and go."""

    folder: Path
    players: Players
    jobs: int | None
    cluster: ClusterAddress | None
    after_games: Callable[[LeagueFolder], None]

    def __post_init__(self) -> None:
        self._fit: set[int] = set()  # the versions that can play here
        self._check_again: dict[int, float] = {}  # when, for each one that could not
        self._finished: object = None  # how things stood when nothing was missing

    def play(self, quit: Event) -> None:
        """Play until `quit` is set."""
        settings = None
        while not quit.is_set():
            with HostedFolder(self.folder, "organiser") as league:
                if league.settings != settings:  # a later deadline may let more bots play
                    settle_all(league)
                    settings = league.settings
                if not self._must_rest(league) and self._state(league) != self._finished:
                    with locked(self.folder / RUN_LOCK, lambda: None):
                        self._run(league, quit)
            quit.wait(_LOOK_EVERY)

    def _run(self, league: LeagueFolder, quit: Event) -> None:
        settings, playing = self._state(league)
        ladder, stop = LadderSchedule(league.store, settings.rules, settings.deals), Event()
        ladder.follow(playing)
        began = due = time.monotonic()

        def watch(_: Progress) -> None:
            nonlocal playing, due
            if (now := time.monotonic()) < due:
                return
            with HostedFolder(self.folder, "organiser") as afresh:
                settings_now, playing_now = self._state(afresh)
            newcomers = playing_now - playing
            if (
                quit.is_set()
                or self._must_rest(league)
                or settings_now != settings
                or now - began > _LONGEST_RUN
                or newcomers & ladder.withdrawn  # a run remembers its suspensions
                or (self.cluster and newcomers and now - began > _SHORTEST_CLUSTER_RUN)
            ):
                stop.set()
            elif playing_now != playing and not (self.cluster and newcomers):
                ladder.follow(playing := playing_now)
            due = now + max(_LOOK_EVERY, (time.monotonic() - now) / _PLANNING_SHARE)

        if ladder.has_games:
            runner = Runner(self.players, watch, stop, self.jobs, self.cluster)
            summary = runner.play(league, ladder)
            for bot, why in summary.suspensions.items():
                log.info("%s is suspended. %s", bot.name, why)
            if summary.games:
                self.after_games(league)
            if summary.games or summary.suspensions or summary.ending is RunEnding.STOPPED:
                return  # the next look will tell whether any are left
        self._finished = settings, playing

    def _state(self, league: LeagueFolder) -> tuple[Settings, frozenset[int]]:
        """The settings, and the versions that should play."""
        bots = league.store.bots.all()
        playing = frozenset(bot.id for bot in bots if bot.playing and self._can_play(league, bot))
        return league.settings, playing

    def _can_play(self, league: LeagueFolder, bot: BotVersion) -> bool:
        """Return whether the bot can play here. If not, it is checked again until repaired."""
        began = time.monotonic()
        if bot.id in self._fit or began < self._check_again.get(bot.id, began):
            return bot.id in self._fit
        try:
            if bot.in_process:
                raise ArenaError("It is a Python object.")
            league.check_playable(bot)
            self.players.sandbox.admit(bot.program)
        except ArenaError as error:
            if bot.id not in self._check_again:
                log.info("%s is left out of the games. %s", bot.name, error)
            self._check_again[bot.id] = began + (time.monotonic() - began) / _CHECKING_SHARE
            return False
        self._fit.add(bot.id)
        return True

    def _must_rest(self, league: LeagueFolder) -> bool:
        wanted = self.folder / RUN_WANTED
        is_wanted = wanted.exists() and abs(time.time() - wanted.stat().st_mtime) < 2
        return is_wanted or league.store.facts.paused.get()
