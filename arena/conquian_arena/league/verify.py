"""Checks a league against itself: every game, every snapshot and every count."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.blocks import Deal
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.games import GameRecord
from conquian_arena.records.packing import unpack_seeds
from conquian_arena.records.runs import Progress, counter
from conquian_arena.records.totals import BotIds, Totals, Verdict, seated
from conquian_arena.referee import replay
from conquian_arena.referee.dealing import Ids, deal_names, deals, packs
from conquian_arena.store import Lineup
from conquian_arena.store.damage import damage


@dataclass(frozen=True)
class Verification:
    games: int  # how many were checked
    snapshots: int
    problems: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def verify(league: LeagueFolder, watch: Callable[[Progress], None]) -> Verification:
    if found := damage(league.store.database):
        return Verification(0, 0, [f"The database is damaged: {line}" for line in found])
    verifier = _Verifier(league, counter(league.store.games.count(), watch))
    problems = list(verifier.problems())
    return Verification(verifier.games, verifier.snapshots, problems)


class _Verifier:
    def __init__(self, league: LeagueFolder, watch: Callable[[int], None]) -> None:
        self._league = league
        self._watch = watch
        self.games = self.snapshots = 0
        self._endings: Counter[tuple[BotIds, Verdict, str | None]] = Counter()
        self._deals: Counter[tuple[BotIds, tuple[Verdict, ...]]] = Counter()
        self._sandboxes: Counter[str] = Counter()
        self._decisions: Counter[int] = Counter()

    def problems(self) -> Iterator[str]:
        store = self._league.store
        with store.database.transaction(write=False):
            totals = store.tallies.totals()
            bots = {version.id: version for version in totals.versions}
            yield from filter(None, map(self._snapshot, totals.versions))
            try:
                secret = self._league.secret
            except ArenaError as error:
                secret = None
                yield f"The cards could not be checked. {error}"
            for lineup in store.lineups.all():
                try:
                    yield from self._lineup(lineup, [bots[bot] for bot in lineup.bots], secret)
                except ArenaError as error:
                    yield str(error)
            yield from self._totals(totals)

    def _snapshot(self, bot: BotVersion) -> str | None:
        self.snapshots += 1
        try:
            self._league.check_snapshot(bot)
        except ArenaError as error:
            return str(error)
        return None

    def _lineup(
        self, lineup: Lineup, bots: list[BotVersion], secret: bytes | None
    ) -> Iterator[str]:
        store, players = self._league.store, len(bots)
        rules = store.facts.rules()
        ids = [Ids(rules, seated(tuple(bots), turn), lineup.deal_set) for turn in range(players)]
        dealt_to = deal_names(bots, lineup.deal_set)
        verdicts: defaultdict[int, list[Verdict]] = defaultdict(list)
        for deal, rotation, game in store.games.at(lineup, details=True):
            try:
                replay.check(game)
                if secret:
                    _check_cards(game, deals(secret, dealt_to, rotation, [deal])[0], ids[rotation])
            except replay.BadRecord as error:
                yield f"Game {game.id}: {error}"
            verdicts[deal].append(game.verdict)
            self._count(game, seated(lineup.bots, rotation))
        self._deals.update((lineup.bots, tuple(v)) for v in verdicts.values() if len(v) == players)
        found = sum(map(len, verdicts.values())), max(verdicts, default=-1) + 1
        if found != (lineup.games, lineup.reached):
            names = " v ".join(bot.name for bot in bots)
            yield f"The league counts {lineup.games} games of {names}, but {found[0]} are stored."

    def _count(self, game: GameRecord, seats: BotIds) -> None:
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


def _check_cards(game: GameRecord, deal: Deal, ids: Ids) -> None:
    for round, pack in zip(game.rounds, packs(deal.key), strict=False):
        if [card.index for card in round.pack] != pack:
            raise replay.BadRecord("its cards are not those that the league's secret deals.")
    if (game.id, game.deal) != (ids.game(deal.key).hex(), ids.deal(deal.key).hex()):
        raise replay.BadRecord("its id does not belong to these bots and this deal.")
    if game.details and list(game.details.seeds) != unpack_seeds(deal.seeds):
        raise replay.BadRecord("its bots' seeds are not those that the league's secret gives.")
