"""Checks a league against itself: every game, every snapshot and every count."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from conquian.cards import CARD_OF
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import League
from conquian_arena.league.store import Table
from conquian_arena.records.bots import Entrant
from conquian_arena.records.games import Game
from conquian_arena.records.packing import unpack_seeds
from conquian_arena.records.totals import Lineup, Totals, Verdict, seated
from conquian_arena.records.work import Ticket
from conquian_arena.referee import replay
from conquian_arena.referee.dealing import Ids, packs, tickets


class Audit:
    """`problems()` does the work. The counts say how much has been checked."""

    def __init__(self, league: League, watch: Callable[[int], None] = lambda games: None) -> None:
        self._league = league
        self._watch = watch
        self.games = self.snapshots = 0
        self._endings: Counter[tuple[Lineup, Verdict, str | None]] = Counter()
        self._deals: Counter[tuple[Lineup, tuple[Verdict, ...]]] = Counter()
        self._sandboxes: Counter[str] = Counter()
        self._decisions: Counter[int] = Counter()

    def problems(self) -> Iterator[str]:
        store = self._league.store
        with store.database.transaction(write=False):
            if damage := store.database.damage():
                yield from (f"The database file is damaged: {line}" for line in damage)
                return
            totals = store.tallies.totals()
            entrants = {entrant.id: entrant for entrant in totals.entrants}
            yield from filter(None, map(self._snapshot, totals.entrants))
            try:
                secret = self._league.secret
            except ArenaError as error:
                secret = None
                yield f"The cards could not be checked. {error}"
            for table in store.tables.all():
                try:
                    yield from self._table(table, [entrants[bot] for bot in table.lineup], secret)
                except ArenaError as error:
                    yield str(error)
            yield from self._totals(totals)

    def _snapshot(self, entrant: Entrant) -> str | None:
        self.snapshots += 1
        try:
            self._league.check_snapshot(entrant)
        except ArenaError as error:
            return str(error)
        return None

    def _table(self, table: Table, lineup: list[Entrant], secret: bytes | None) -> Iterator[str]:
        store, players = self._league.store, len(lineup)
        rules = store.database.rules()
        ids = [Ids(rules, lineup[rotation:] + lineup[:rotation]) for rotation in range(players)]
        verdicts: defaultdict[int, list[Verdict]] = defaultdict(list)
        for deal, rotation, game in store.games.at(table, details=True):
            try:
                replay.check(game)
                if secret:
                    _check_cards(game, tickets(secret, lineup, rotation, [deal])[0], ids[rotation])
            except replay.BadRecord as error:
                yield f"Game {game.id}: {error}"
            verdicts[deal].append(game.verdict)
            self._count(game, seated(table.lineup, rotation))
        self._deals.update((table.lineup, tuple(v)) for v in verdicts.values() if len(v) == players)
        found = sum(map(len, verdicts.values())), max(verdicts, default=-1) + 1
        if found != (table.games, table.reached):
            names = " v ".join(entrant.name for entrant in lineup)
            yield f"The schedule counts {table.games} games of {names}, but {found[0]} are stored."

    def _count(self, game: Game, seats: Lineup) -> None:
        assert game.details is not None
        self._endings[seats, game.verdict, game.forfeit.kind if game.forfeit else None] += 1
        self._sandboxes[game.details.sandbox] += 1
        self._decisions.update(dict(zip(seats, map(len, game.details.times), strict=True)))
        self.games += 1
        self._watch(self.games)

    def _totals(self, totals: Totals) -> Iterator[str]:
        counts = {
            "results": Counter({tally[:3]: tally.games for tally in totals.games}) == self._endings,
            "deals": Counter({tally[:2]: tally.deals for tally in totals.deals}) == self._deals,
            "sandboxes": Counter(totals.sandboxes) == self._sandboxes,
            "decisions": all(u.decisions == self._decisions[b] for b, u in totals.usage.items()),
        }
        for what in (what for what, agrees in counts.items() if not agrees):
            yield f"The totals of {what}, from which the table is made, do not match the games."


def _check_cards(game: Game, ticket: Ticket, ids: Ids) -> None:
    for round, pack in zip(game.rounds, packs(ticket.key), strict=False):
        if round.pack != tuple(map(CARD_OF.__getitem__, pack)):
            raise replay.BadRecord("its cards are not those that the league's secret deals.")
    if (game.id, game.deal) != (ids.game(ticket.key).hex(), ids.deal(ticket.key).hex()):
        raise replay.BadRecord("its id does not belong to these bots and this deal.")
    if game.details and list(game.details.seeds) != unpack_seeds(ticket.seeds):
        raise replay.BadRecord("its bots' seeds are not those that the league's secret gives.")
