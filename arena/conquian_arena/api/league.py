"""`League`: a lasting league, with a method for each of its commands."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Self, Unpack

from conquian import Rules
from conquian_arena.api.league_entrants import EntrantMethods
from conquian_arena.api.league_hosting import HostingMethods
from conquian_arena.api.league_results import ResultMethods
from conquian_arena.api.options import (
    AnyPath,
    GameOptions,
    ProgressOption,
    checked_cluster,
    checked_deals,
    checked_jobs,
    checked_number,
    checked_time,
    seed_text,
    settings_from,
    watching,
)
from conquian_arena.course.collecting import Collected, CollectOptions, collect
from conquian_arena.course.collection import Collection
from conquian_arena.course.download import LAYOUTS
from conquian_arena.course.grades import Grades, graded_bots, grades
from conquian_arena.course.similar.report import Similarity
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.finals.playing import play_final
from conquian_arena.finals.qualifying import open_final
from conquian_arena.finals.report import Final
from conquian_arena.intake.names import plain_words
from conquian_arena.intake.objects import AnyBot
from conquian_arena.league import settings
from conquian_arena.league.baselines import enter_baselines
from conquian_arena.league.claims import check_batch
from conquian_arena.league.folder import SETTINGS, LeagueFolder
from conquian_arena.league.lookup import DEFAULT_LEAGUE, find_league
from conquian_arena.league.reinstating import reinstate
from conquian_arena.league.seasons import start_season
from conquian_arena.league.submissions import Entry, Submissions
from conquian_arena.league.submitting import Submitter
from conquian_arena.records.runs import RunSummary
from conquian_arena.records.totals import BotIds
from conquian_arena.reports.history import places_now
from conquian_arena.reports.roster import Roster, roster
from conquian_arena.reports.standings import unlinked_versions
from conquian_arena.scheduling import gauntlet
from conquian_arena.scheduling.round_robin import RoundRobin
from conquian_arena.scheduling.run import Run
from conquian_arena.scheduling.timed import TimedRoundRobin
from conquian_arena.workers.cluster import ClusterAddress
from conquian_arena.workers.players import Players

if TYPE_CHECKING:
    from conquian_arena.course.feedback_pages import WrittenFeedback

_MOST_FINALISTS = 128


class League(EntrantMethods, HostingMethods, ResultMethods):
    """A league in a folder. Get one from `League.create` or `League.open`.

    It keeps no file open between calls, so it needs no closing, and threads may share it.
    """

    @classmethod
    def create(
        cls,
        folder: AnyPath = DEFAULT_LEAGUE,
        *,
        deals: int | None = None,
        seed: str | int | None = None,
        **options: Unpack[GameOptions],
    ) -> Self:
        """Make a league in a new or empty folder, as `conquian init` does."""
        LeagueFolder.create(Path(folder), settings_from(options, deals), seed_text(seed)).close()
        return cls(folder)

    @classmethod
    def open(cls, folder: AnyPath | None = None, *, bot: str | None = None) -> Self:
        """With no folder: ./league, or else, only to read, the newest run; one with `bot`."""
        league = cls(find_league(None if folder is None else Path(folder), bot))
        league._was_named = folder is not None
        return league

    @property
    def rules(self) -> Rules:
        with self._reading() as league:
            return league.settings.rules

    @property
    def deals(self) -> int:
        """For each pairing."""
        with self._reading() as league:
            return league.settings.deals

    def __repr__(self) -> str:
        return f"League.open({str(self.folder)!r})"

    def submit(
        self,
        *bots: AnyBot,
        name: str | None = None,
        entry: str | None = None,
        update: bool = False,
        sandbox: str | None = None,
        on_entry: Callable[[Entry], None] | None = None,
    ) -> Submissions:
        """Enter bots. If any is refused, the others are still entered, and Refused is raised."""
        if name is not None and len(bots) > 1:
            raise UsageError(
                f"--name names one bot, and you gave {len(bots)}. Submit it by itself."
            )
        entries = []
        with self._open() as league:
            check_batch([bot for bot in bots if isinstance(bot, str | Path)], league.register())
            submitter = Submitter(league, self._players(sandbox), update=update)
            for outcome in submitter.submit_all(bots, name=name, entry=entry):
                entries.append(outcome)
                if on_entry:
                    on_entry(outcome)
        submitted = Submissions(tuple(entries))
        submitted.raise_if_refused()
        return submitted

    def run(
        self,
        *,
        deals: int | None = None,
        against: str | Sequence[str] | None = None,
        all_versions: bool = False,
        time: float | str | None = None,
        jobs: int | None = None,
        sandbox: str | None = None,
        scheduler: str | None = None,
        tls_ca_file: AnyPath | None = None,
        tls_cert: AnyPath | None = None,
        tls_key: AnyPath | None = None,
        progress: ProgressOption = False,
        stop: Event | None = None,
    ) -> RunSummary:
        """Play the games that the league lacks. However it ends, the finished games are kept.

        Given a `time`, it plays for that long, and deepens the league once nothing is missing.
        """
        seconds = checked_time("--for", time)
        cluster = checked_cluster(scheduler, tls_ca_file, tls_cert, tls_key)
        if against is not None and all_versions:
            raise UsageError("--against and --all-versions choose different games. Give one.")
        with self._open() as league, league.running():
            players, seats, groups = self._players(sandbox), league.settings.rules.players, None
            if against is not None:
                baselines = enter_baselines(league, players, against)
                groups = gauntlet.against_baselines(league.store.bots.all(), baselines, seats)
            elif all_versions:
                totals = league.store.tallies.totals()
                gone = {b.id for b in totals.versions if b.in_process} - self._objects.keys()
                groups = gauntlet.linking(totals.versions, unlinked_versions(totals) - gone, seats)
            run = _play(league, players, groups, deals, jobs, progress, stop, cluster, seconds)
            if run.games and groups is None:
                league.store.history.note_places(places_now(league.store.tallies.totals()))
            return run

    def final(
        self,
        *bots: str,
        top: int = 8,
        knockout: bool = False,
        again: bool = False,
        no_examples: bool = False,
        deals: int | None = None,
        games: int | None = None,
        time: float | str | None = None,
        jobs: int | None = None,
        sandbox: str | None = None,
        scheduler: str | None = None,
        tls_ca_file: AnyPath | None = None,
        tls_cert: AnyPath | None = None,
        tls_key: AnyPath | None = None,
        progress: ProgressOption = False,
        stop: Event | None = None,
    ) -> Final:
        """Settle the winner among the `top` bots, or among those that are named, on fresh deals.

        Finalists who have had a final of this kind get that one back, unless `again` is set.
        """
        cluster = checked_cluster(scheduler, tls_ca_file, tls_cert, tls_key)
        top, seconds = checked_number("--top", top, 2, _MOST_FINALISTS), checked_time("--for", time)
        if (games is not None or time is not None) if knockout else deals is not None:
            raise UsageError(
                "--deals is for a knockout, and --games and --for are for the other kind."
            )
        jobs = checked_jobs(jobs)
        games = None if games is None else checked_number("--games", games, 1, 10**9)
        with self._open() as league:
            if knockout and league.settings.rules.players > 2:
                raise UsageError(
                    "A knockout's ties are for two bots. With more seats, drop --knockout."
                )
            deals = checked_deals(league.settings.deals if deals is None else deals)
            players = self._players(sandbox)
            final = open_final(
                league, top, bots, knockout=knockout, examples=not no_examples, again=again
            )
            with final, watching(progress, "Playing") as watch:
                return play_final(
                    league,
                    final,
                    players,
                    deals=deals,
                    games=games,
                    seconds=seconds,
                    jobs=jobs,
                    cluster=cluster,
                    watch=watch,
                    stop=stop or Event(),
                )

    def season(self, folder: AnyPath) -> "League":
        """Make a new league with these settings, entrants and bots, a new secret and no games."""
        with self._reading() as league:
            start_season(league, Path(folder))
        return League(folder)

    def bots(self) -> Roster:
        """Every version of every bot."""
        with self._reading() as league:
            return roster(league.store.tallies.totals())

    def retire(self, *bots: str) -> list[str]:
        """Take bots out of play, and keep their games. Returns their names."""
        with self._open() as league:
            versions = [league.current(bot) for bot in bots]
            for version in versions:
                league.store.bots.retire(version)
            return [version.name for version in versions]

    def reinstate(self, *bots: str) -> dict[str, bool]:
        """Bring back bots or disqualified entrants. Returns whether each had been out, by name."""
        with self._open() as league, league.store.database.transaction(write=True):
            return dict(reinstate(league, bot) for bot in bots)

    def collect(
        self,
        download: AnyPath,
        *,
        dry_run: bool = False,
        late: bool = False,
        match: Mapping[str, str] | None = None,
        skip: Sequence[str] = (),
        layout: str | None = None,
        sandbox: str | None = None,
        on_entry: Callable[[Collected], None] | None = None,
    ) -> Collection:
        """Take in a course site's download. `match` gives the entrant that a sender is."""
        if layout is not None and (layout := layout.lower()) not in LAYOUTS:
            raise UsageError(f"--layout must be one of {', '.join(LAYOUTS)}, not {layout[:40]!r}.")
        skipped = [skip] if isinstance(skip, str) else skip
        options = CollectOptions(layout, match or {}, skipped, late, dry_run)
        with self._open() as league:
            players, watch = self._players(sandbox), on_entry or (lambda row: None)
            layout, rows = collect(league, players, Path(download), options, watch)
        return Collection(sorted(rows, key=lambda row: plain_words(row.name)), layout, dry_run)

    def grades(
        self,
        *,
        against: str | Sequence[str],
        deals: int | None = None,
        jobs: int | None = None,
        sandbox: str | None = None,
        progress: ProgressOption = False,
        stop: Event | None = None,
    ) -> Grades:
        """Each entrant's score against the baselines, after playing the games that it needs."""
        with self._open() as league, league.running():
            players, store = self._players(sandbox), league.store
            baselines = enter_baselines(league, players, against)
            bots = graded_bots(store.bots.all(), league.register())
            groups = gauntlet.against_baselines(bots, baselines, league.settings.rules.players)
            run = _play(league, players, groups, deals, jobs, progress, stop)
            for baseline in baselines:
                if baseline in run.suspensions:
                    raise ArenaError(
                        f"The baseline {baseline.name} was suspended, so there are no grades. "
                        f"{run.suspensions[baseline]}"
                    )
            with store.database.transaction(write=False):
                graded = grades(store.tallies.totals(), league.register(), baselines)
            return replace(graded, run=run)

    def feedback(self, out: AnyPath, *, progress: ProgressOption = False) -> "WrittenFeedback":
        """Write each entrant a private folder in `out`, from the games that are stored."""
        from conquian_arena.course.feedback_pages import write_feedback

        with self._open() as league, watching(progress, "Writing", "folders") as watch:
            return write_feedback(league, Path(out), watch)

    def similar(
        self,
        *,
        starter: AnyPath | Sequence[AnyPath] = (),
        sandbox: str | None = None,
        progress: ProgressOption = False,
    ) -> Similarity:
        """The current bots that share code or moves, leaving out what any `starter` supplied."""
        paths = [starter] if isinstance(starter, str | os.PathLike) else starter
        starters = [os.fspath(path) for path in paths]
        with self._open_to_read() as league, watching(progress, "Comparing", "bots") as watch:
            box = self._players(sandbox).sandbox
            from conquian_arena.course.similar.compare import compare  # it needs POSIX and gRPC

            return compare(league, box, starters, watch)


def _play(
    league: LeagueFolder,
    players: Players,
    groups: Sequence[BotIds] | None,
    deals: int | None,
    jobs: int | None,
    progress: ProgressOption,
    stop: Event | None,
    cluster: ClusterAddress | None = None,
    seconds: float = math.inf,
) -> RunSummary:
    """The round robin, or only these `groups`. Hold the league's lock."""
    jobs, stop, usual = checked_jobs(jobs), stop or Event(), league.settings.deals
    store, rules, is_timed = league.store, league.settings.rules, seconds < math.inf
    deals = (settings.MAX_DEALS if is_timed else usual) if deals is None else checked_deals(deals)
    timed = TimedRoundRobin(store, rules, deals, groups, seconds) if is_timed else None
    schedule = timed or RoundRobin(store, rules, deals, groups)
    if not (bots := schedule.bots.values()):
        return RunSummary()
    run = Run(league, schedule)
    pool = players.pool(bots, league.snapshots, jobs, stop, cluster)
    if deals > usual and groups is None and not timed:
        settings.write_deals(league.folder / SETTINGS, deals)
    with watching(progress, "Playing") as watch:
        summary = run.play(pool, watch, stop)
    if timed and timed.level > usual and groups is None:
        settings.write_deals(league.folder / SETTINGS, timed.level)
    return summary
