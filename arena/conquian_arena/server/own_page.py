"""What a hosted league tells one entrant about their own bot.

Routes open the league as the public sees it. `private_deal` and `_private_forfeits` look further,
and hand back only what belongs to the one bot.
"""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from conquian_arena.course.feedback import forfeit_causes
from conquian_arena.finals.stored import final_games
from conquian_arena.league.deadlines import deadline_for
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import own_versions
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.league.outcomes import Ledger
from conquian_arena.league.own_games import own_game
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.export import only_for
from conquian_arena.records.games import FORFEIT_KINDS, GameRecord
from conquian_arena.records.moments import now
from conquian_arena.records.uploads import Upload
from conquian_arena.reports.bot_card import BotCard
from conquian_arena.reports.standings import Standing
from conquian_arena.reports.words import count
from conquian_arena.sandbox.readable_paths import find_readable_paths
from conquian_arena.site.overview import Overview
from conquian_arena.store import Selection

_UPLOADS, _LOSSES = 8, 5  # the most that are listed


@dataclass(frozen=True)
class OwnState:
    """How an entrant stands. It is cheap enough for an open page to ask every few seconds."""

    owner: Entrant  # the entrant, or their team
    versions: list[BotVersion]
    uploads: list[Upload]
    standing: Standing | None
    card: BotCard | None  # unlike the standing, it counts a suspended bot's games
    ranked: int  # bots
    paused: bool
    disqualified: bool
    deadline: datetime | None
    is_overdue: bool  # the deadline has passed
    may_upload: bool
    is_late: bool  # of the version that plays

    @property
    def bot(self) -> BotVersion | None:
        return next((version for version in self.versions if version.current), None)

    @property
    def summary(self) -> str:
        bot, row = self.bot, self.standing
        if self.disqualified:
            return "You are disqualified. Only your organiser can reinstate you."
        if bot is None:
            return "You have no bot in the league yet."
        if not bot.playing:
            why = "has been retired by your organiser." if bot.retired else "is suspended."
            return f"Version {bot.version} {why} {bot.suspension or ''}".strip()
        if row is None or row.mu is None or row.high is None:
            return f"Version {bot.version} is waiting for its first games."
        place = f"Version {bot.version} ranks {row.rank} of {self.ranked}"
        if row.best_rank != row.worst_rank:
            place += f", and may truly be {row.best_rank} to {row.worst_rank}"
        rating = f"{row.mu:.2f} ±{row.high - row.mu:.2f} after {count(row.games, 'game')}"
        if row.provisional:
            rating += ", and is provisional"
        return f"{place}. Its rating is {rating}."

    @property
    def stamp(self) -> str:
        """It changes when more of the page has changed than the summary."""
        card, bot = self.card, self.bot
        results = card and (bool(card.losses), card.forfeits and (card.forfeits, card.games))
        uploads = [(upload.id, upload.status) for upload in self.uploads]
        terms = self.disqualified, self.deadline, self.is_overdue, self.may_upload, self.is_late
        return str(hash(str((uploads, bot and (bot.id, bot.playing), results, self.paused, terms))))


def own_state(league: LeagueFolder, overview: Overview, me: Entrant) -> OwnState:
    store = league.store
    team = me if me.team is None else store.entrants.get(me.team)
    owner, versions = team, own_versions(league, team)
    if me.bot is not None and not any(bot.current for bot in versions):
        owner, versions = me, own_versions(league, me)
    current, rows = {(b.name, b.version) for b in versions if b.current}, overview.standings.bots
    standing = next((row for row in rows if (row.name, row.version) in current), None)
    ledger, deadline = Ledger(league, league.register()), deadline_for(league, team)
    disqualified = ledger.register.is_disqualified(me)
    is_overdue = deadline is not None and now() > deadline
    is_closed = is_overdue and league.settings.late == "refuse"
    return OwnState(
        owner=owner,
        versions=versions,
        uploads=store.uploads.of(team.id, _UPLOADS),
        standing=standing,
        card=overview.card(overview.listed[standing.version_id]) if standing else None,
        ranked=sum(row.rank is not None for row in rows),
        paused=store.facts.paused.get(),
        disqualified=disqualified,
        deadline=deadline,
        is_overdue=is_overdue,
        may_upload=not (disqualified or is_closed),
        is_late=ledger.latest(owner).late,
    )


def own_details(league: LeagueFolder, state: OwnState) -> dict[str, object]:
    """Return the values for the rest of the page."""
    store, bot, row = league.store, state.bot, state.card
    forfeits: list[GameRecord] = []
    losses: list[GameRecord] = []
    if bot and row and row.forfeits:
        forfeits = _private_forfeits(league, bot)
    if bot and row and row.losses:
        losses = list(islice(store.games.select(Selection({bot.id}, result="loss")), _LOSSES))
    failed_start = store.facts.failed_start(bot.id).get() if bot and bot.suspension else ""
    if bot and failed_start:
        snapshot = league.snapshots / bot.program.digest
        failed_start = find_readable_paths().hidden_in(failed_start, snapshot)
    return {"forfeits": forfeits, "losses": losses, "failed_start": failed_start}


def private_deal(league: LeagueFolder, bot: BotVersion, id: str) -> list[GameRecord]:
    """Return a game of `bot` with its own log and words, and then the rest of that deal.

    The game may be a final's. The list is empty if there is none. It may be withheld.
    """
    with HostedFolder(league.folder, "organiser") as whole:
        if game := own_game(whole, bot, id):
            deal = [game, *(g for g in league.store.games.same_deal(game) if g.id != game.id)]
        else:
            in_finals = (final_games(whole, folder, id, details=True) for folder in whole.finals())
            found = next(filter(None, in_finals), [])
            deal = [only_for(g, bot.name, g.bots) for g in found if bot.name in g.bots]
    return deal


def _private_forfeits(league: LeagueFolder, bot: BotVersion) -> list[GameRecord]:
    with HostedFolder(league.folder, "organiser") as whole:
        games = [game for kind in FORFEIT_KINDS for game in forfeit_causes(whole.store, bot, kind)]
    return [only_for(game, bot.name, game.bots) for game in games]
