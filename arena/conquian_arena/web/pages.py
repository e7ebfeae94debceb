"""Renders each page. Links are relative, so pages work from a disk and under any path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from conquian._arena import rule_set
from conquian_arena.league.settings import Settings
from conquian_arena.parsing.moments import format_moment, format_timestamp
from conquian_arena.parsing.units import format_size
from conquian_arena.ranking.fit import PROVISIONAL_DEALS
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.games import GameRecord
from conquian_arena.reports import narration
from conquian_arena.reports.final import TIE_BREAK, Final
from conquian_arena.reports.forfeit_examples import ForfeitExamples
from conquian_arena.reports.game_list import result_for
from conquian_arena.reports.history import Point
from conquian_arena.reports.overview import Completion, Overview
from conquian_arena.reports.sample import SampleSize
from conquian_arena.reports.short_names import short_names
from conquian_arena.reports.standings import lead_sentences
from conquian_arena.reports.words import SHORT_ID, count, duration, out_of_100, percent, plain
from conquian_arena.tools.coach import Review
from conquian_arena.web import charts, coaching, replay_script
from conquian_arena.web.addresses import Addresses
from conquian_arena.web.paging import GamePage
from conquian_arena.web.rules_page import rules_values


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

    def final(self, final: Final, finals: Sequence[Final], *, projector: bool = False) -> str:
        """The page of one final, with links to all the league's `finals`."""
        rounds = [(name, list(ties)) for name, ties in groupby(final.ties, lambda tie: tie.round)]
        page = "projector" if projector else "final"
        return self._render(page, final=final, finals=finals, rounds=rounds, tie_break=TIE_BREAK)

    def history(self, points: Mapping[str, list[Point]]) -> str:
        return self._render("history", points=points, timeline=charts.Timeline(points.values()))

    def standings(self) -> str:
        standings = self.overview.standings
        return self._render(
            "standings",
            standings=standings,
            lead=" ".join(lead_sentences(standings)),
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
        return self._render("bot", 1, bot=bot, card=card, axis=axis, games=games, forfeits=forfeits)

    def pairing(self, bot: BotVersion, other: BotVersion, games: GamePage) -> str:
        result = self.overview.pairing(bot, other)
        return self._render("pairing", 1, bot=bot, other=other, result=result, games=games)

    def replay(
        self, game: GameRecord, same_deal: Sequence[GameRecord], review: Review | None
    ) -> str:
        return self._render("replay", 1, **replay_values(game, same_deal, review))

    def _render(self, page: str, depth: int = 0, **values: object) -> str:
        return render(page, "../" * depth, **vars(self), **values)


def replay_values(
    game: GameRecord, same_deal: Sequence[GameRecord], review: Review | None, you: int | None = None
) -> dict[str, object]:
    """What a replay shows. It needs no league, since a person's games have replays too."""
    notes = coaching.notes(game, review) if review else []
    script = {
        **replay_script.table_fields(game.rules, game.bots),
        "winner": game.winner,
        "ending": narration.ending(game, you),
        "verdict": narration.verdict(game, you),
        "you": you,
        "forfeiter": game.forfeit and game.forfeit.seat,
        "frames": list(replay_script.changes(replay_script.positions(game, you))),
        "notes": [note._asdict() for note in notes],
    }
    return {
        "game": game,
        "script": script,
        "others": [other for other in same_deal if other.id != game.id],
        "notes": notes,
        "swings": coaching.swings(game, notes),
    }


def problem(title: str, depth: int, heading: str, advice: str, *, hosted: bool = False) -> str:
    """The page for an error. It needs nothing from the league, which may be the trouble."""
    values = {
        "stamp": None,
        "sample": None,
        "has_final": False,
        "has_history": False,
        "hosted": hosted,
        "heading": heading,
        "advice": advice,
    }
    return render("problem", "../" * depth, title=title, **values)


@cache
def assets() -> dict[str, bytes]:
    """The styles, scripts and pictures, by their names under static/."""
    folder = files(__package__) / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def render(page: str, root: str = "", **values: object) -> str:
    return _templates().get_template(f"{page}.html").render(page=page, root=root, **values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.globals |= {
        "provisional_deals": PROVISIONAL_DEALS,
        "rule_set": rule_set,
        "searched_from": 8,  # rows
    }
    templates.filters |= {
        "number": "{:,}".format,
        "percent": percent,
        "out_of_100": out_of_100,
        "counted": count,
        "moment": format_moment,
        "timestamp": format_timestamp,
        "duration": duration,
        "result_for": result_for,
        "short_id": lambda id: id[:SHORT_ID],
        "size": format_size,
        "shade": charts.shade,
        "heat_cell": charts.cell,
        "legible": partial(plain, lines=True),
    }
    return templates
