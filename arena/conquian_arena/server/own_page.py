"""What a hosted league tells one entrant about their own bot.

Routes open the league as the public sees it. `private_game` and `_private_forfeits` look further,
and hand back only what belongs to the one bot.
"""

from dataclasses import dataclass
from itertools import islice

from conquian_arena.course.feedback import forfeit_causes
from conquian_arena.league.deadlines import deadline_for
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import own_versions
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.league.own_games import own_game
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.export import only_for
from conquian_arena.records.games import FORFEIT_KINDS, GameRecord
from conquian_arena.records.uploads import Upload
from conquian_arena.reports.standings import Standing
from conquian_arena.reports.words import count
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
    ranked: int  # bots
    paused: bool

    @property
    def bot(self) -> BotVersion | None:
        return next((version for version in self.versions if version.current), None)

    @property
    def summary(self) -> str:
        bot, row = self.bot, self.standing
        if bot is None:
            return "You have no bot in the league yet."
        if not bot.playing:
            why = "is out of play. Ask your organiser." if bot.retired else "is suspended."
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
        row, bot = self.standing, self.bot
        results = row and (bool(row.losses), row.forfeits.bit_length())
        uploads = [(upload.id, upload.status) for upload in self.uploads]
        return str(hash(str((uploads, bot and (bot.id, bot.playing), results, self.paused))))


def own_state(league: LeagueFolder, overview: Overview, me: Entrant) -> OwnState:
    store = league.store
    team = me if me.team is None else store.entrants.get(me.team)
    owner, versions = team, own_versions(league, team)
    if me.bot is not None and not any(bot.current for bot in versions):
        owner, versions = me, own_versions(league, me)
    current, rows = {(b.name, b.version) for b in versions if b.current}, overview.standings.bots
    return OwnState(
        owner=owner,
        versions=versions,
        uploads=store.uploads.of(team.id, _UPLOADS),
        standing=next((row for row in rows if (row.name, row.version) in current), None),
        ranked=sum(row.rank is not None for row in rows),
        paused=store.facts.paused.get(),
    )


def own_details(league: LeagueFolder, state: OwnState) -> dict[str, object]:
    """Return the values for the rest of the page."""
    store, bot, row = league.store, state.bot, state.standing
    forfeits: list[GameRecord] = []
    losses: list[GameRecord] = []
    if bot and row and row.forfeits:
        forfeits = _private_forfeits(league, bot)
    if bot and row and row.losses:
        losses = list(islice(store.games.select(Selection({bot.id}, result="loss")), _LOSSES))
    return {"forfeits": forfeits, "losses": losses, "deadline": deadline_for(league, state.owner)}


def private_game(league: LeagueFolder, bot: BotVersion, id: str) -> GameRecord | None:
    """Return a game of `bot`, with its own log and words."""
    with HostedFolder(league.folder, "organiser") as whole:
        return own_game(whole, bot, id)


def _private_forfeits(league: LeagueFolder, bot: BotVersion) -> list[GameRecord]:
    with HostedFolder(league.folder, "organiser") as whole:
        games = [game for kind in FORFEIT_KINDS for game in forfeit_causes(whole.store, bot, kind)]
    return [only_for(game, bot.name, game.bots) for game in games]
