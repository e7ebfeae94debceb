"""The methods of `League` that read its results."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from conquian_arena.api.league_access import LeagueAccess
from conquian_arena.api.options import (
    AnyPath,
    ProgressOption,
    checked_moment,
    checked_number,
    query_from,
    site_title,
    watching,
)
from conquian_arena.errors import ArenaError, UsageError, log
from conquian_arena.finals.verify import verify_with_finals
from conquian_arena.league import settings
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.lookup import find_game
from conquian_arena.league.own_games import without_withheld
from conquian_arena.league.verify import Verification
from conquian_arena.records.entrants import Audience
from conquian_arena.records.export import export_fields, only_for
from conquian_arena.records.moments import format_moment
from conquian_arena.records.totals import Totals
from conquian_arena.reports.bot_card import BotCard, bot_card
from conquian_arena.reports.head_to_head import HeadToHead, head_to_head
from conquian_arena.reports.listing import GameList, in_league
from conquian_arena.reports.replay import Replay
from conquian_arena.reports.sequential import SequentialStandings
from conquian_arena.reports.sequential import sequential as rate_in_sequence
from conquian_arena.reports.standings import Standings, standings
from conquian_arena.store import Selection

if TYPE_CHECKING:
    from conquian_arena.site.static_site import Written

Moment = datetime | str | None


class ResultMethods(LeagueAccess):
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
        if cross + sequential + (bot is not None) > 1:
            raise UsageError("--cross, --bot and --sequential are different tables. Choose one.")
        if as_of is not None and (sequential or bot is not None):
            raise UsageError(
                "--as-of gives the standings or the grid. Drop --bot and --sequential."
            )
        with self._reading("named" if real_names else "organiser") as league:
            totals = league.store.tallies.totals() if as_of is None else _totals_at(league, as_of)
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
        limit: int | None = None,
    ) -> GameList:
        """The games that match, without their moves. With no `limit`, all of them."""
        with self._reading() as league:
            bot, opponent = (None if b is None else league.current(b).name for b in (bot, opponent))
            query = query_from(bot, opponent, result, forfeit, kind, lost_both, limit)
            return in_league(league, query)

    def replay(self, id: str) -> Replay:
        """The game whose id starts with `id`, move by move."""
        return Replay(find_game(id, self.folder).game)

    def export(
        self, *, bot: str | None = None, details: bool = False, real_names: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Each game as a line of `conquian export` holds it."""
        with self._reading(
            "named" if real_names else "organiser" if details else "public"
        ) as league:
            owned = {each.name for each in league.store.bots.all() if each.entrant is not None}
            versions = [] if bot is None else league.versions(bot)
            selection = Selection(bots={version.id for version in versions})
            games = league.store.games.select(selection, details=details)
            if versions or not details:  # every bot's details are for the organiser alone
                games = without_withheld(league, games)
            for game in games:
                yield export_fields(only_for(game, versions[0].name, owned) if versions else game)

    def verify(self, *, progress: ProgressOption = False) -> Verification:
        """Referee every stored game again, and check the cards, the snapshots and the totals."""
        with self._open_to_read() as league, watching(progress, "Checking") as watch:
            return verify_with_finals(league, watch)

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
            checked_number("--sample", sample, 0, settings.MAX_DEALS)
        audience: Audience = "named" if real_names else "public"
        with self._open_to_read(audience) as league, watching(progress, "Writing") as watch:
            return write_site(
                league,
                Path(out),
                title=site_title(title or league.settings.title),
                sample=sample,
                replace_any=self._was_named,
                watch=watch,
            )


def _totals_at(league: LeagueFolder, as_of: datetime | str) -> Totals:
    moment, history = checked_moment("--as-of", as_of, day_ends=True), league.store.history
    if (known := history.unknown_before()) and moment.timestamp() < known:
        since = format_moment(datetime.fromtimestamp(known).astimezone())
        raise ArenaError(
            f"This league's history begins at {since}. The release that played its earlier games "
            "did not record when."
        )
    log.info("As of %s.", format_moment(moment))
    return history.totals_at(moment.timestamp())
