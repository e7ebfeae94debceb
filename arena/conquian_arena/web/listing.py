"""Lists of games, for the pages of bots and of pairings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, Self

from conquian import Move
from conquian_arena.coach.kept import FOLDER as REVIEWS
from conquian_arena.league.store import Selection, Store
from conquian_arena.league.store.games import result_for
from conquian_arena.records.bots import Entrant
from conquian_arena.records.games import FORFEIT_KINDS, Forfeit, Game
from conquian_arena.records.totals import Verdict

PAGE_SIZE = 24  # whole deals, with two, three or four seats
RESULTS: tuple[Literal["win", "draw", "loss"], ...] = ("win", "draw", "loss")
_FORFEITS_OF_A_KIND = 3


class Row(NamedTuple):
    """A game without its moves."""

    id: str
    deal: str
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    verdict: Verdict
    forfeit: Forfeit | None
    totals: tuple[int, ...]
    rounds: int
    moves: int
    forces: int
    reviewed: bool

    @classmethod
    def of(cls, game: Game, reviewed: Collection[str] = ()) -> Self:
        return cls(
            *(game.id, game.deal, game.bots, game.versions, game.verdict, game.forfeit),
            totals=tuple(map(sum, zip(*(round.points for round in game.rounds), strict=True))),
            rounds=len(game.rounds),
            moves=sum(len(round.moves) for round in game.rounds),
            forces=sum(move is Move.FORCE for round in game.rounds for move in round.moves),
            reviewed=game.id in reviewed,
        )

    def result(self, name: str) -> str:
        return result_for(self.bots.index(name), self.verdict)


@dataclass(frozen=True)
class Listing:
    rows: Sequence[Row]
    total: int  # of which `rows` are a page, or a static site's sample
    page: int = 1
    only: str = ""  # one of RESULTS, or "forfeit"

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // PAGE_SIZE))


def page_of(
    store: Store, selection: Selection, reviewed: Collection[str], *, page: int, only: str
) -> Listing:
    """One page of the selected games, or the nearest page that there is."""
    result = next((result for result in RESULTS if result == only), None)
    selection = replace(selection, result=result, forfeit="any" if only == "forfeit" else None)
    empty = Listing(
        (), store.games.count(selection), only=only if selection.forfeit else result or ""
    )
    page = min(max(page, 1), empty.pages)
    games = islice(store.games.select(selection, skip=(page - 1) * PAGE_SIZE), PAGE_SIZE)
    return replace(empty, rows=[Row.of(game, reviewed) for game in games], page=page)


def forfeits_of(store: Store, bot: Entrant) -> dict[str, Listing]:
    """The first few of each kind of forfeit that `bot` has made."""
    found = {}
    for kind in FORFEIT_KINDS:
        selection = Selection(bots={bot.id}, forfeit=kind)
        if total := store.games.count(selection):
            games = islice(store.games.select(selection), _FORFEITS_OF_A_KIND)
            found[kind] = Listing([Row.of(game) for game in games], total)
    return found


def reviewed_games(league_folder: Path) -> set[str]:
    return {path.stem for path in (league_folder / REVIEWS).glob("*.json")}
