"""Checks a league against itself: every game, every snapshot and every count."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from itertools import groupby
from typing import Any

from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.verify_games import Part, Recount, recount
from conquian_arena.records.runs import Progress, counter
from conquian_arena.records.totals import Totals
from conquian_arena.store import Store
from conquian_arena.store.damage import damage
from conquian_arena.workers.batches import map_on_cores

_PART = 100  # deals
_BATCH = 150_000  # bytes of rounds, which take a few hundredths of a second


@dataclass(frozen=True)
class Verification:
    games: int  # how many were checked
    snapshots: int
    problems: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def verify(
    league: LeagueFolder, watch: Callable[[Progress], None], jobs: int | None
) -> Verification:
    store, found = league.store, Recount()
    if damaged := damage(store.database):
        return Verification(0, 0, [f"The database is damaged: {line}" for line in damaged])
    with store.database.transaction(write=False):
        totals = store.tallies.totals()
        for bot in totals.versions:
            try:
                league.check_snapshot(bot)
            except ArenaError as error:
                found.problems.append(str(error))
        try:
            secret = league.secret
        except ArenaError as error:
            secret = None
            found.problems.append(f"The cards could not be checked. {error}")
        tell, miscounts = counter(totals.games.total(), watch), list[str]()
        check = partial(recount, totals.rules, secret)
        for batch in map_on_cores(check, _batches(store, totals, miscounts), jobs):
            found.add(batch)
            tell(found.sandboxes.total())
    problems = [*found.problems, *miscounts, *_wrong_totals(totals, found)]
    return Verification(found.sandboxes.total(), len(totals.versions), problems)


def _batches(store: Store, totals: Totals, miscounts: list[str]) -> Iterator[list[Part]]:
    """Yield every stored game. Each lineup whose own count is wrong adds to `miscounts`."""
    versions = {bot.id: bot for bot in totals.versions}
    batch, size = [], 0
    for lineup in store.lineups.all():
        bots, stored, reached = tuple(versions[bot] for bot in lineup.bots), 0, 0
        for _, rows in groupby(store.games.packed(lineup), lambda row: row[2].deal // _PART):
            games = list(rows)
            stored, reached = stored + len(games), games[-1][2].deal + 1
            batch.append(Part(bots, lineup.deal_set, games))
            size += sum(len(game.rounds) for _, _, game in games)
            if size >= _BATCH:
                yield batch
                batch, size = [], 0
        if (stored, reached) != (lineup.games, lineup.reached):
            names = " v ".join(bot.name for bot in bots)
            miscounts.append(
                f"The league counts {lineup.games} games of {names}, but {stored} are stored."
            )
    if batch:
        yield batch


def _wrong_totals(totals: Totals, found: Recount) -> Iterator[str]:
    endings, deals = Counter[Any](), Counter[Any]()
    for game in totals.games:
        endings[game[:3]] += game.games
    for deal in totals.deals:
        deals[deal[:2]] += deal.deals
    counts = {
        "results": endings == found.endings,
        "deals": deals == found.deals,
        "sandboxes": Counter(totals.sandboxes) == found.sandboxes,
        "decisions": all(u.decisions == found.decisions[b] for b, u in totals.usage.items()),
    }
    for what in (what for what, agrees in counts.items() if not agrees):
        yield f"The totals of {what}, from which the table is made, do not match the games."
