"""`League`: a lasting league, with a method for each of its commands."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

from conquian import Rules
from conquian_arena.api.arguments import public_methods
from conquian_arena.api.connection import is_address
from conquian_arena.api.options import (
    AnyPath,
    GameOptions,
    ProgressOption,
    at_most_one,
    checked_choice,
    checked_cluster,
    checked_deals,
    checked_jobs,
    checked_moment,
    checked_number,
    checked_time,
    query_from,
    running,
    seed_text,
    settings_from,
    site_title,
    watching,
)
from conquian_arena.course.assignment_list import AssignmentList, assignment_list
from conquian_arena.course.class_list import read_class_list
from conquian_arena.course.collecting import collect
from conquian_arena.course.collection import Collected, Collection
from conquian_arena.course.delivery import CollectOptions
from conquian_arena.course.download import LAYOUTS
from conquian_arena.course.entrant_list import EntrantList, entrant_list
from conquian_arena.course.erasing import erase_entrants
from conquian_arena.course.grades import Grades, play_and_grade
from conquian_arena.course.importing import Import, import_class_list
from conquian_arena.course.similar.report import Similarity
from conquian_arena.course.undo import Undone, undo
from conquian_arena.errors import ArenaError, UsageError, argument, arguments
from conquian_arena.finals.playing import play_final
from conquian_arena.finals.qualifying import open_final
from conquian_arena.finals.report import Final
from conquian_arena.finals.verify import verify_with_finals
from conquian_arena.intake.objects import AnyBot, BotObject
from conquian_arena.league import settings
from conquian_arena.league.assignments import edit_assignment, find_assignment, start_assignment
from conquian_arena.league.backup import back_up
from conquian_arena.league.baselines import enter_baselines
from conquian_arena.league.claims import check_batch
from conquian_arena.league.deadlines import announced_settings
from conquian_arena.league.entrant_names import person_name
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import extend, give_bot
from conquian_arena.league.lookup import DEFAULT_LEAGUE, find_game, find_league
from conquian_arena.league.outcomes import settle_all
from conquian_arena.league.own_games import exported_games
from conquian_arena.league.register import Register
from conquian_arena.league.reinstating import reinstate
from conquian_arena.league.seasons import start_season
from conquian_arena.league.submissions import Entry, Submissions
from conquian_arena.league.submitting import submit_all
from conquian_arena.league.verify import Verification
from conquian_arena.records.entrants import Audience
from conquian_arena.records.export import export_fields
from conquian_arena.records.runs import RunSummary
from conquian_arena.reports.bot_card import BotCard, bot_card
from conquian_arena.reports.head_to_head import HeadToHead, head_to_head
from conquian_arena.reports.history import places_now, totals_as_of
from conquian_arena.reports.listing import GameList, in_league
from conquian_arena.reports.replay import Replay
from conquian_arena.reports.roster import Roster, roster
from conquian_arena.reports.sequential import SequentialStandings
from conquian_arena.reports.sequential import sequential as rate_in_sequence
from conquian_arena.reports.standings import Standings, standings, unlinked_versions
from conquian_arena.scheduling import seating
from conquian_arena.scheduling.against import against_baselines
from conquian_arena.scheduling.league_run import play_missing
from conquian_arena.server.invitations import (
    USUAL_PORT,
    Invitations,
    invite,
)
from conquian_arena.workers.players import Players

if TYPE_CHECKING:
    from conquian_arena.course.feedback_pages import WrittenFeedback
    from conquian_arena.site.static_site import Written

Moment = datetime | str | None

_MOST_FINALISTS = 128


@public_methods
class League:
    """A league in a folder. Get one from `League.create` or `League.open`.

    It keeps no file open between calls, so it needs no closing, and threads may share it.
    """

    def __init__(self, folder: AnyPath) -> None:
        self._given, self._absolute = Path(folder), Path(folder).absolute()
        self._objects: dict[int, BotObject] = {}  # submitted through this instance, by version
        self._was_named = True  # or else `League.open` found it
        self._open_to_read().close()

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
        if is_address(folder):
            raise UsageError(f"A league is made in a folder, and {folder} is an address.")
        LeagueFolder.create(Path(folder), settings_from(options, deals), seed_text(seed)).close()
        return cls(folder)

    @classmethod
    def open(cls, folder: AnyPath | None = None, *, bot: str | None = None) -> "League":
        """Open the league in `folder`, or by default ./league.

        If there is none, open the newest one-off run that has `bot`, only to read it. Given
        the address of a hosted league, it shows what the entrant with CONQUIAN_TOKEN may see.
        """
        if is_address(folder):
            from conquian_arena.api.remote_league import RemoteLeague

            return RemoteLeague(folder)
        league = cls(find_league(None if folder is None else Path(folder), bot))
        league._was_named = folder is not None
        return league

    @property
    def folder(self) -> Path:
        """The folder as it was given, or in full if the working folder has changed since."""
        return self._given if self._given.absolute() == self._absolute else self._absolute

    @property
    def rules(self) -> Rules:
        return self._settings().rules

    @property
    def deals(self) -> int:
        """How many deals each pairing plays."""
        return self._settings().deals

    def __repr__(self) -> str:
        return f"League.open({str(self.folder)!r})"

    def submit(
        self,
        *bots: AnyBot,
        name: str | None = None,
        entry: str | None = None,
        update: bool = False,
        assignment: str | None = None,
        sandbox: str | None = None,
        on_entry: Callable[[Entry], None] | None = None,
    ) -> Submissions:
        """Enter bots. If any is refused, the others are still entered, and Refused is raised."""
        if name is not None and len(bots) > 1:
            raise UsageError(
                f"{argument('name')} names one bot, and you gave {len(bots)}. Submit it by itself."
            )
        entries = []
        with self._open() as league:
            check_batch([bot for bot in bots if isinstance(bot, str | Path)], league.register())
            players = self._players(sandbox)
            for outcome in submit_all(
                league, players, bots, name=name, entry=entry, update=update, assignment=assignment
            ):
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
        seconds = checked_time(time)
        cluster = checked_cluster(scheduler, tls_ca_file, tls_cert, tls_key)
        at_most_one("choose different games", against=against, all_versions=all_versions)
        deals, players = checked_deals(deals), self._players(sandbox)
        with (
            self._open() as league,
            league.running(),
            running(players, jobs, progress, stop, cluster) as runner,
        ):
            settle_all(league)  # league.toml's deadline may have changed
            seats, groups = league.settings.rules.players, None
            if against is not None:
                baselines = enter_baselines(league, players, against)
                playing = [bot for bot in league.store.bots.all() if bot.playing]
                groups = against_baselines(
                    league, find_assignment(league, None), playing, baselines
                )
            elif all_versions:
                totals = league.store.tallies.totals()
                gone = {b.id for b in totals.versions if b.in_process} - self._objects.keys()
                groups = seating.linking(totals.versions, unlinked_versions(totals) - gone, seats)
            run = play_missing(league, runner, groups, deals, seconds)
            if run.games and groups is None:
                league.store.history.note_places(
                    places_now(league.store.tallies.totals(recent=True))
                )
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
        top, seconds = checked_number("top", top, 2, _MOST_FINALISTS), checked_time(time)
        unwanted = (games, time) if knockout else (deals,)
        if any(value is not None for value in unwanted):
            raise UsageError(
                f"{argument('deals')} is for a knockout, and {argument('games')} and "
                f"{argument('time')} are for the other kind."
            )
        games = None if games is None else checked_number("games", games, 1, 10**9)
        deals, players = checked_deals(deals), self._players(sandbox)
        with self._open() as league, running(players, jobs, progress, stop, cluster) as runner:
            if knockout and league.settings.rules.players > 2:
                raise UsageError(
                    "A knockout's ties are for two bots. "
                    f"With more seats, drop {argument('knockout')}."
                )
            with open_final(
                league, top, bots, knockout=knockout, examples=not no_examples, again=again
            ) as final:
                deals = deals or league.settings.deals
                return play_final(league, final, runner, deals=deals, games=games, seconds=seconds)

    def season(self, folder: AnyPath) -> "League":
        """Make a new league with these settings, entrants and bots, a new secret and no games."""
        with self._reading() as league:
            start_season(league, Path(folder))
        return League(folder)

    def bots(self) -> Roster:
        """Every version of every bot."""
        with self._reading() as league:
            return roster(league.store.tallies.totals(), league.outdated())

    def retire(self, *bots: str) -> list[str]:
        """Take bots out of play, and keep their games. Returns their names."""
        with self._open() as league:
            versions = [league.current(bot) for bot in bots]
            for version in versions:
                league.store.bots.retire(version)
            return [version.name for version in versions]

    def reinstate(self, *bots: str) -> dict[str, bool]:
        """Bring back bots, or entrants who were put out. Returns whether each had been, by name."""
        with self._open() as league, league.store.database.transaction(write=True):
            return dict(reinstate(league, bot) for bot in bots)

    # Results

    @overload
    def table(
        self, *, all_versions: bool = ..., real_names: bool = ..., as_of: Moment = ...
    ) -> Standings: ...
    @overload
    def table(
        self,
        *,
        cross: Literal[True],
        all_versions: bool = ...,
        real_names: bool = ...,
        as_of: Moment = ...,
    ) -> HeadToHead: ...
    @overload
    def table(
        self, *, bot: str, all_versions: bool = ..., real_names: bool = ..., as_of: Moment = ...
    ) -> BotCard: ...
    @overload
    def table(
        self,
        *,
        sequential: Literal[True],
        all_versions: bool = ...,
        real_names: bool = ...,
        as_of: Moment = ...,
    ) -> SequentialStandings: ...
    def table(
        self,
        *,
        cross: bool = False,
        bot: str | None = None,
        sequential: bool = False,
        all_versions: bool = False,
        real_names: bool = False,
        as_of: Moment = None,
    ) -> Standings | HeadToHead | BotCard | SequentialStandings:
        """The standings; or the head-to-head grid, one bot's card, or ratings game by game."""
        at_most_one("are different tables", cross=cross, bot=bot, sequential=sequential)
        if as_of is not None and (sequential or bot is not None):
            raise UsageError(
                f"{argument('as_of')} gives the standings or the grid. "
                f"Drop {arguments('bot', 'sequential')}."
            )
        with self._reading("named" if real_names else "organiser") as league:
            if as_of is None:
                totals = league.store.tallies.totals(recent=not all_versions)
            else:
                moment = checked_moment(argument("as_of"), as_of, day_ends=True)
                totals = totals_as_of(league, moment)
            if cross:
                return head_to_head(totals, all_versions=all_versions)
            if bot is not None:
                return bot_card(totals, league.current(bot).name, all_versions=all_versions)
            if sequential:
                games = league.store.games.interleaved()
                return rate_in_sequence(totals, games, all_versions=all_versions)
            return standings(totals, all_versions=all_versions)

    def games(
        self,
        *,
        bot: str | None = None,
        opponent: str | None = None,
        result: str | None = None,
        forfeit: bool = False,
        kind: str | None = None,
        lost_both: bool = False,
        differed: bool = False,
        limit: int | None = None,
    ) -> GameList:
        """The games that match, without their moves. With no `limit`, all of them."""
        with self._reading() as league:
            bot, opponent = (None if b is None else league.current(b).name for b in (bot, opponent))
            query = query_from(bot, opponent, result, forfeit, kind, lost_both, limit, differed)
            return in_league(league, query)

    def replay(self, id: str) -> Replay:
        """The game whose id starts with `id`, move by move."""
        return Replay(find_game(id, self.folder).game)

    def export(
        self, *, bot: str | None = None, details: bool = False, real_names: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Each game as a line of `conquian export` holds it."""
        audience: Audience = "organiser" if details else "public"
        with self._open_to_read() as league:
            league.store.deal_sets.reveal()
        with self._reading("named" if real_names else audience) as league:
            yield from map(export_fields, exported_games(league, bot, details=details))

    def verify(self, *, jobs: int | None = None, progress: ProgressOption = False) -> Verification:
        """Referee every stored game again, and check the cards, the snapshots and the totals."""
        with self._open_to_read() as league, watching(progress, "Checking") as watch:
            return verify_with_finals(league, watch, checked_jobs(jobs))

    def site(
        self,
        out: AnyPath,
        *,
        sample: int | None = None,
        title: str | None = None,
        real_names: bool = False,
        progress: ProgressOption = False,
    ) -> "Written":
        """Write the league's website to the folder `out`."""
        from conquian_arena.site.static_site import write_site

        if sample is not None:
            checked_number("sample", sample, 0, settings.MAX_DEALS)
        audience: Audience = "named" if real_names else "public"
        with self._open_to_read(audience) as league, watching(progress, "Writing") as watch:
            league.store.deal_sets.reveal()
            return write_site(
                league,
                Path(out),
                title=site_title(title or league.settings.title),
                sample=sample,
                replace_any=self._was_named,
                watch=watch,
            )

    def kit(self, out: AnyPath) -> None:
        """Write what entrants need to start, and nothing private, to the new folder `out`."""
        from conquian_arena.kit.files import write_kit

        chosen = self._settings()
        write_kit(chosen, site_title(chosen.title), Path(out))

    # People and teams

    def entrants(self) -> EntrantList:
        """Every person, with their alias, team and bot."""
        with self._reading() as league:
            return entrant_list(league)

    def add_entrants(
        self, *names: str, id: str | None = None, email: str | None = None
    ) -> EntrantList:
        """Add people by name."""
        if (id or email) and len(names) > 1:
            raise UsageError(
                f"{arguments('id', 'email')} are one person's. Add that person by themselves."
            )
        with self._changing_entrants() as (league, register):
            return entrant_list(league, [register.enrol(name, _ids(id, email)) for name in names])

    def import_entrants(
        self,
        file: AnyPath,
        *,
        name: str | None = None,
        id: str | None = None,
        email: str | None = None,
        login: str | None = None,
        team: str | None = None,
        encoding: str | None = None,
        dry_run: bool = False,
    ) -> Import:
        """Add or update everyone on a class list. The options name its columns."""
        columns = {"name": name, "id": id, "email": email, "login": login, "team": team}
        listed = read_class_list(Path(file), columns, encoding)
        with self._open() as league:
            return import_class_list(league, listed, str(file), dry_run=dry_run)

    def edit_entrant(
        self,
        entrant: str,
        *,
        name: str | None = None,
        alias: str | None = None,
        id: str | None = None,
        email: str | None = None,
        bot: str | None = None,
    ) -> EntrantList:
        """Change a person's or a team's details, or give them a `bot` that has no owner."""
        with self._open() as league, league.store.database.transaction(write=True):
            register = league.register()
            found = register.set_ids(register.find(entrant), _ids(id, email))
            if bot is not None:
                found = give_bot(league, register, found, league.current(bot), batch=None)
            if name is not None:
                found = register.rename(found, name, listed=True)
            if alias is not None:
                found = register.set_alias(found, alias)
            return entrant_list(league, [found])

    def join_team(self, team: str, *names: str) -> EntrantList:
        """Put people in a team, which is made if it is new. Any member's hand-in is the team's."""
        with self._changing_entrants() as (league, register):
            if register.with_alias(team):
                team = register.find(team).name
            return entrant_list(league, [register.join(team, list(map(register.find, names)))])

    def leave_team(self, *names: str) -> EntrantList:
        """Take people out of their teams."""
        with self._changing_entrants() as (league, register):
            left = [register.update(register.find(name), team=None) for name in names]
            return entrant_list(league, left)

    def disqualify(self, *names: str) -> EntrantList:
        """Bar people or teams. Their bots leave the table, and their hand-ins are refused."""
        with self._changing_entrants() as (league, register):
            barred = [register.update(register.find(name), disqualified=True) for name in names]
            return entrant_list(league, barred)

    def extend(
        self, entrant: str, until: datetime | str, *, assignment: str | None = None
    ) -> datetime:
        """Give a person or a team more time, even afterwards. Returns their deadline."""
        moment = checked_moment("The new deadline", until)
        with self._changing_entrants() as (league, register):
            return extend(league, register.find(entrant), moment, assignment)

    def remove_entrants(self, *names: str, erase: bool = False) -> list[str]:
        """Take people or teams off the lists, and their bots out of play. Returns their names.

        With `erase`, delete their names, ids, code and logs too. Their games stay.
        """
        if erase:
            with self._open() as league:
                return [entrant.name for entrant in erase_entrants(league, names)]
        with self._changing_entrants() as (_, register):
            found = list(map(register.find, names))
            for entrant in found:
                register.remove(entrant)
            return [entrant.name for entrant in found]

    # A course

    def assignments(self) -> AssignmentList:
        """Every assignment, the oldest first."""
        with self._reading() as league:
            return assignment_list(league)

    def add_assignment(self, name: str, *, deadline: Moment = None) -> AssignmentList:
        """Start the next assignment. Uploads, `submit` and the next download go to it."""
        moment = None if deadline is None else checked_moment(argument("deadline"), deadline)
        with self._changing_entrants() as (league, _):
            start_assignment(league, name, moment)
            settle_all(league)
            return assignment_list(league)

    def edit_assignment(
        self, assignment: str, *, name: str | None = None, deadline: Moment = None
    ) -> AssignmentList:
        """Change an assignment's name, or its deadline for everyone."""
        moment = None if deadline is None else checked_moment(argument("deadline"), deadline)
        with self._changing_entrants() as (league, _):
            edit_assignment(league, assignment, name, moment)
            settle_all(league)
            return assignment_list(league)

    def undo(self) -> Undone:
        """Take back the latest `collect` or `import_entrants`."""
        with self._open() as league:
            return undo(league)

    def collect(
        self,
        download: AnyPath,
        *,
        assignment: str | None = None,
        dry_run: bool = False,
        late: bool = False,
        match: Mapping[str, str] | None = None,
        entry: Mapping[str, str] | None = None,
        regroup: bool = False,
        skip: str | Sequence[str] = (),
        layout: str | None = None,
        sandbox: str | None = None,
        on_entry: Callable[[Collected], None] | None = None,
    ) -> Collection:
        """Take in a course site's download.

        By sender, `match` gives the entrant that it is, and `entry` the file that is the bot.
        """
        layout = checked_choice("layout", layout, LAYOUTS)
        skipped = [skip] if isinstance(skip, str) else skip
        options = CollectOptions(
            layout, assignment, match or {}, entry or {}, skipped, late, regroup, dry_run
        )
        with self._open() as league:
            players, watch = self._players(sandbox), on_entry or (lambda row: None)
            return collect(league, players, Path(download), options, watch)

    def grades(
        self,
        *,
        against: str | Sequence[str] | None = None,
        assignment: str | None = None,
        deals: int | None = None,
        marks: str | Mapping[str, float] | None = None,
        jobs: int | None = None,
        sandbox: str | None = None,
        progress: ProgressOption = False,
        stop: Event | None = None,
    ) -> Grades:
        """Each entrant's score against the baselines, after playing the games that it needs.

        `marks` gives the mark for clearly beating each baseline. With no `against`, it names them.
        """
        deals, players = checked_deals(deals), self._players(sandbox)
        with (
            self._open() as league,
            league.running(),
            running(players, jobs, progress, stop) as runner,
        ):
            found = find_assignment(league, assignment)
            return play_and_grade(league, runner, found, against, deals, marks)

    def feedback(
        self, out: AnyPath, *, assignment: str | None = None, progress: ProgressOption = False
    ) -> "WrittenFeedback":
        """Write each entrant a private folder in `out`, from the games that are stored."""
        from conquian_arena.course.feedback_pages import write_feedback

        with self._open() as league, watching(progress, "Writing", "folders") as watch:
            return write_feedback(league, find_assignment(league, assignment), Path(out), watch)

    def similar(
        self,
        *,
        assignment: str | None = None,
        starter: AnyPath | Sequence[AnyPath] = (),
        sandbox: str | None = None,
        progress: ProgressOption = False,
    ) -> Similarity:
        """The bots that share code or moves, leaving out what any `starter` supplied."""
        paths = [starter] if isinstance(starter, str | os.PathLike) else starter
        starters = [os.fspath(path) for path in paths]
        with self._open_to_read() as league, watching(progress, "Comparing", "bots") as watch:
            box = self._players(sandbox).sandbox
            from conquian_arena.course.similar.compare import compare  # gRPC is slow to import

            return compare(league, find_assignment(league, assignment), box, starters, watch)

    # Hosting

    def invite(self, *names: str, add: bool = False, organiser: bool = False) -> Invitations:
        """New personal links, which revoke the old. With no names, for all who have none yet.

        `add` first adds the names that are no entrant's. `organiser` gives the organiser's link.
        """
        with self._open() as league, league.store.database.transaction(write=True):
            return invite(league, names, add=add, organiser=organiser)

    def host(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = USUAL_PORT,
        https_cert: AnyPath | None = None,
        https_key: AnyPath | None = None,
        jobs: int | None = None,
        sandbox: str | None = None,
        scheduler: str | None = None,
        tls_ca_file: AnyPath | None = None,
        tls_cert: AnyPath | None = None,
        tls_key: AnyPath | None = None,
        on_ready: Callable[[str], None] | None = None,
        stop: Event | None = None,
    ) -> None:
        """Take uploads, play the games and serve the site, until `stop` is set.

        `on_ready` is given the address.
        """
        checked_number("port", port, 0, 65535)
        if (https_cert is None) != (https_key is None):
            raise UsageError(f"{arguments('https_cert', 'https_key')} go together. Give both.")
        cluster = [
            scheduler,
            *(f and str(Path(f).absolute()) for f in (tls_ca_file, tls_cert, tls_key)),
        ]
        checked_cluster(scheduler, tls_ca_file, tls_cert, tls_key)
        with self._open() as league:
            title, _ = site_title(league.settings.title), league.secret
        if (box := self._players(sandbox).sandbox.name) == "none":
            raise UsageError(
                "A host runs strangers' code, so it takes no uploads without a sandbox. Drop "
                f"{argument('sandbox', 'none')}, and unset CONQUIAN_SANDBOX."
            )
        from conquian_arena.server import jobs as host_jobs  # these need POSIX
        from conquian_arena.server.serving import host_league
        from conquian_arena.site.live import LiveSite
        from conquian_arena.web.server import listen

        folder, jobs = self.folder.absolute(), checked_jobs(jobs)
        play = host_jobs.command(
            "play", folder, sandbox=box, jobs=jobs, cluster=scheduler and cluster
        )
        with listen(host, port) as listener:
            host_league(
                LiveSite(folder, title, hosted=True),
                folder,
                listener,
                sandbox=box,
                play=play,
                https=(Path(https_cert), Path(https_key)) if https_cert and https_key else None,
                any_port=port == 0,
                ready=on_ready or (lambda address: None),
                stop=stop or Event(),
            )

    def backup(self, out: AnyPath) -> None:
        """Copy the league to the new folder `out`, as it is at one moment, even while in use."""
        with self._open_to_read() as league:
            back_up(league, Path(out))

    # Reaching the folder

    def _open(self) -> LeagueFolder:
        """Open the league to change it. A one-off run is refused, since it is soon deleted."""
        if not self._was_named and self._given != DEFAULT_LEAGUE:
            raise ArenaError(
                f"League.open found only the one-off run {self.folder}, so nothing was changed. "
                "Give it the league's folder, or make a league with League.create."
            )
        return self._open_to_read()

    def _open_to_read(self, audience: Audience = "organiser") -> LeagueFolder:
        return LeagueFolder(self.folder, audience)

    @contextmanager
    def _reading(self, audience: Audience = "organiser") -> Iterator[LeagueFolder]:
        """The league at one moment, even if a run is adding to it."""
        with self._open_to_read(audience) as league, league.store.database.transaction(write=False):
            yield league

    def _settings(self) -> settings.Settings:
        with self._reading() as league:
            return announced_settings(league)

    def _players(self, sandbox: str | None) -> Players:
        return Players(sandbox, self.folder, self._objects)

    @contextmanager
    def _changing_entrants(self) -> Iterator[tuple[LeagueFolder, Register]]:
        """Yield the register in one transaction, so that all changes are made or none."""
        with self._open() as league, league.store.database.transaction(write=True):
            yield league, league.register()


def _ids(id: str | None, email: str | None) -> dict[str, str]:
    given = {"student_id": id, "email": email}
    return {kind: person_name(value) for kind, value in given.items() if value is not None}
