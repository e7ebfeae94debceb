"""Renders each page. Links are relative, so pages work from a disk and under any path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from conquian_arena.coach import Review
from conquian_arena.finals.report import Final
from conquian_arena.league.settings import Settings
from conquian_arena.play.rulebook import rules_values
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.bot_card import NOT_COMPARABLE
from conquian_arena.reports.history import Point
from conquian_arena.reports.short_names import short_names
from conquian_arena.reports.standings import lead_sentences, table_notes
from conquian_arena.site.addresses import Addresses
from conquian_arena.site.game_lists import ForfeitExamples, GamePage
from conquian_arena.site.overview import Completion, Overview
from conquian_arena.site.sample import SampleSize
from conquian_arena.web import charts
from conquian_arena.web.rendering import render
from conquian_arena.web.replay_script import replay_values


class Activity(NamedTuple):
    """What is going on in a live league, besides its games."""

    paused: bool = False
    uploads: int = 0  # that wait for their verdicts
    final_games: int | None = None  # so far, if the newest final is not finished


@dataclass(frozen=True)
class Pages:
    title: str
    overview: Overview
    addresses: Addresses
    settings: Settings
    completion: Completion
    sample: SampleSize | None = None  # the games that a static site holds
    stamp: str | None = None  # on a live site, what its pages compare with the server's
    has_final: bool = False
    has_history: bool = False
    hosted: bool = False  # entrants can sign in
    activity: Activity = field(default_factory=Activity)

    def final(self, final: Final, finals: Sequence[Final], *, projector: bool = False) -> str:
        """The page of one final, with links to all the league's `finals`."""
        return self._render("projector" if projector else "final", final=final, finals=finals)

    def history(self, points: Mapping[str, list[Point]]) -> str:
        return self._render("history", points=points, timeline=charts.Timeline(points.values()))

    def standings(self, you: str | None = None) -> str:
        """`you` is the name of the reader's own bot."""
        standings = self.overview.standings
        return self._render(
            "standings",
            standings=standings,
            you=you,
            lead=" ".join(lead_sentences(standings)),
            notes=list(table_notes(standings)),
            axis=charts.Axis(standings.bots),
            labels=short_names(row.name for row in standings.bots),
        )

    def rules(self) -> str:
        return self._render("rules", 0, **rules_values(self.settings.rules))

    def head_to_head(self, part: int = 1) -> str:
        ranked = self.overview.ranked
        rows = [ranked[index] for index in self.addresses.grid_parts[part - 1]]
        matrix = [(row, zip(ranked, self.overview.grid_row(row), strict=True)) for row in rows]
        labels = short_names(row.name for row in ranked)
        return self._render("head-to-head", matrix=matrix, part=part, labels=labels)

    def bot(self, bot: BotVersion, games: GamePage, forfeits: Sequence[ForfeitExamples]) -> str:
        card = self.overview.card(bot)
        axis = charts.Axis([*card.versions, *self.overview.standings.bots])
        values = {"bot": bot, "card": card, "axis": axis, "games": games, "forfeits": forfeits}
        return self._render("bot", 1, not_comparable=NOT_COMPARABLE, **values)

    def pairing(self, bot: BotVersion, other: BotVersion, games: GamePage) -> str:
        result = self.overview.pairing(bot, other)
        return self._render("pairing", 1, bot=bot, other=other, result=result, games=games)

    def replay(
        self, game: GameRecord, same_deal: Sequence[GameRecord], review: Review | None
    ) -> str:
        return self._render("replay", 1, **replay_values(game, same_deal, review))

    def _render(self, page: str, depth: int = 0, **values: object) -> str:
        return render(page, "../" * depth, **vars(self), **values)
