"""A hosted league, as one of its entrants may see it from another machine."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote

from conquian import Rules
from conquian_arena.api.arguments import public_methods
from conquian_arena.api.connection import Connection
from conquian_arena.api.league import League
from conquian_arena.api.options import query_from
from conquian_arena.errors import UsageError, argument, log
from conquian_arena.installing import how_to_install, release
from conquian_arena.intake.names import name_key
from conquian_arena.league.lookup import locate
from conquian_arena.league.settings import Settings, from_public_values
from conquian_arena.ranking.ratings import Lead
from conquian_arena.records.entrants import Audience
from conquian_arena.records.games import Forfeit, GameRecord
from conquian_arena.records.totals import Verdict
from conquian_arena.reports.base import json_names
from conquian_arena.reports.display import Display, Styled
from conquian_arena.reports.listing import GameList, GameRow
from conquian_arena.reports.replay import Replay
from conquian_arena.reports.roster import Roster, RosterRow
from conquian_arena.reports.standings import OldStanding, Standing, Standings


@public_methods
class RemoteLeague(League):
    """What `League.open` gives for an address. Methods that need the folder are refused."""

    def __init__(self, link: str) -> None:
        self._host = Connection(link)

    def __repr__(self) -> str:
        return f"League.open({self._host.address!r})"

    @property
    def folder(self) -> Path:
        self._refuse()

    def table(self, *_: Any, **options: Any) -> Any:
        """The standings, under aliases. It needs no token."""
        for name, value in options.items():
            if value:
                raise UsageError(
                    f"{argument(name)} is for a league on this machine. The pages at "
                    f"{self._host.address} have the head-to-head grid, and each bot's card."
                )
        fields = self._host.get_public("api/table", *json_names(Standings))
        return _rebuilt(
            _EntrantsStandings,
            fields,
            bots=list(map(_standing, fields["bots"])),
            rules=Rules.from_dict(fields["rules"]),
            lead=fields["lead"] and _rebuilt(Lead, fields["lead"]),
        )

    def bots(self) -> Roster:
        """Every version of your own bot."""
        rows = self._host.get("api/versions", "bots")["bots"]
        return Roster([_rebuilt(RosterRow, row) for row in rows])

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
        """Those of your own bot's games that match."""
        query = query_from(
            self._alias(bot), opponent, result, forfeit, kind, lost_both, limit, differed
        )
        asked = {key: value for key, value in query._asdict().items() if value and key != "bot"}
        with self._host.downloaded("api/games", **asked) as file:
            fields = json.loads(file.read_bytes())
        return GameList(fields["total"], list(map(_game_row, fields["games"])), query)

    def replay(self, id: str) -> Replay:
        return Replay(self.game(id))

    def export(
        self, *, bot: str | None = None, details: bool = False, real_names: bool = False
    ) -> Iterator[dict[str, Any]]:
        """The games of your current version, always with its own logs and seeds."""
        if real_names:
            raise UsageError(f"Only the organiser has real names. Drop {argument('real_names')}.")
        with self.exported(bot) as file, file.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)

    def game(self, id: str) -> GameRecord:
        with self.exported_game(id) as file:
            return locate("", None, file).game

    def exported(self, bot: str | None) -> AbstractContextManager[Path]:
        """A temporary export of the current version's games."""
        self._alias(bot)
        return self._host.downloaded("me/games.jsonl")

    def exported_game(self, id: str) -> AbstractContextManager[Path]:
        """A temporary export of the game whose id starts with `id`."""
        return self._host.downloaded(f"api/games/{quote(id.strip(), safe='')}")

    def _alias(self, named: str | None) -> str:
        """The name under which the entrant's bot plays. No other may be `named`."""
        alias: str = self._host.get("api/me", "alias")["alias"]
        if named is not None and name_key(named) != name_key(alias):
            raise UsageError(
                f"A hosted league gives you only your own games, in which you are {alias}. "
                f"Drop {argument('bot')}."
            )
        return alias

    def settings(self) -> Settings:
        fields = self._host.get_public("api/league", "release", "package", "rules")
        if fields["release"] != release():
            log.info(
                "The league runs release %s, and this is %s. To get the league's, %s",
                *(fields["release"], release(), how_to_install(fields["package"])),
            )
        settings = from_public_values(f"The settings of {self._host.address}", fields)
        return replace(settings, address=self._host.address)

    def _settings(self) -> Settings:
        return self.settings()

    def _open(self) -> NoReturn:
        self._refuse()

    def _open_to_read(self, audience: Audience = "organiser") -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise UsageError(
            f"That needs a league's folder, and {self._host.address} is an address. An entrant can "
            "have its table, bots, games, replays, export and kit, "
            f"and submit with {argument('to')}."
        )


class _EntrantsStandings(Standings):
    """Its notes leave out the commands that only the organiser could run."""

    def display(self) -> Display:
        shown = super().display()
        notes = [
            note._replace(rest="") if isinstance(note, Styled) else note for note in shown.notes
        ]
        return replace(shown, notes=notes)


def _rebuilt(shape: Any, fields: dict[str, Any], **converted: object) -> Any:
    """Make a dataclass from its JSON. Fields that a later release adds are ignored."""
    return shape(**{name: fields[name] for name in json_names(shape)} | converted)


def _standing(row: dict[str, Any]) -> Any:
    old = row["old"] and _rebuilt(OldStanding, row["old"])
    return _rebuilt(Standing, row, old=old, version_id=0)


def _game_row(row: dict[str, Any]) -> Any:
    forfeit = Forfeit(**row["forfeit"]) if row["forfeit"] else None
    return _rebuilt(
        GameRow,
        row,
        **{name: tuple(row[name]) for name in ("bots", "versions", "points")},
        rules=Rules.from_dict(row["rules"]),
        forfeit=forfeit,
        verdict=Verdict(row["winner"], forfeit.seat if forfeit else None),
        forced_cards=row["forced_cards"],
    )
