"""Renders each page. Links are relative, so pages work from a disk and under any path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from conquian_arena.coach import Review
from conquian_arena.league.settings import Settings
from conquian_arena.league.units import format_size
from conquian_arena.ranking.fit import PROVISIONAL_DEALS
from conquian_arena.records.bots import Entrant
from conquian_arena.records.games import Game
from conquian_arena.web import charts, coaching, frames, narration
from conquian_arena.web.listing import Listing
from conquian_arena.web.overview import Overview, Progress


@dataclass(frozen=True)
class Pages:
    title: str
    overview: Overview
    settings: Settings
    progress: Progress
    sample: int | None = None  # a static site's deals for each pairing
    stamp: str | None = None  # on a live site, what its pages compare with the server's

    def standings(self) -> str:
        table = self.overview.standings
        return self._render("standings", table=table, axis=charts.Axis(table.bots))

    def head_to_head(self) -> str:
        ranked = [row for row in self.overview.standings.bots if row.rating]
        return self._render("head-to-head", ranked=ranked)

    def bot(self, bot: Entrant, games: Listing, forfeits: Mapping[str, Listing]) -> str:
        card = self.overview.card(bot)
        axis = charts.Axis([*card.versions, *card.standings.bots])
        return self._render("bot", 1, card=card, axis=axis, games=games, forfeits=forfeits)

    def pairing(self, bot: Entrant, other: Entrant, games: Listing) -> str:
        meeting = self.overview.meeting(bot, other)
        return self._render("pairing", 1, bot=bot, other=other, meeting=meeting, games=games)

    def replay(self, game: Game, same_deal: Sequence[Game], review: Review | None) -> str:
        notes = coaching.notes(game, review) if review else []
        script = {
            "bots": game.bots,
            "winner": game.winner,
            "scored": game.rules.name == "rummy",
            "ending": narration.ending(game),
            "frames": list(frames.changes(frames.frames(game))),
            "notes": [note._asdict() for note in notes],
        }
        return self._render(
            "replay",
            1,
            game=game,
            script=script,
            others=[other for other in same_deal if other.id != game.id],
            notes=notes,
            swings=coaching.swings(game, notes),
        )

    def _render(self, page: str, depth: int = 0, **values: object) -> str:
        return _render(page, "../" * depth, **vars(self), **values)


def problem(title: str, depth: int, heading: str, advice: str) -> str:
    """The page for an error. It needs nothing from the league, which may be the trouble."""
    values = {"stamp": None, "sample": None, "heading": heading, "advice": advice}
    return _render("problem", "../" * depth, title=title, **values)


@cache
def assets() -> dict[str, bytes]:
    """The styles, scripts and pictures, by their names under static/."""
    folder = files(__package__) / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def _render(page: str, root: str, **values: object) -> str:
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
    templates.globals["provisional_deals"] = PROVISIONAL_DEALS
    templates.filters |= {
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "counted": lambda number, noun: f"{number:,} {noun}{'s' * (number != 1)}",
        "duration": _duration,
        "size": format_size,
        "shade": charts.shade,
        "legible": _legible,
    }
    return templates


def _duration(seconds: float) -> str:
    return f"{seconds:,.4g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def _legible(message: str) -> str:
    """A bot's words, with what is invisible or reverses the text around it spelt out."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in message)
