"""Referees stored games again, and counts them. It reads no league, so any process can run it."""

import struct
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from conquian import Rules
from conquian._arena.stored import result_if_sound
from conquian_arena.records.blocks import Deal
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.games import GameRecord
from conquian_arena.records.packing import PackedGame, unpack_times
from conquian_arena.records.totals import BotIds, Verdict, seated
from conquian_arena.referee import replay
from conquian_arena.referee.dealing import Ids, deal_names, deals, packs


class Part(NamedTuple):
    """All the stored games of some deals of one lineup."""

    bots: tuple[BotVersion, ...]
    deal_set: int
    games: list[tuple[int, str, PackedGame]]  # each with its rotation and its sandbox


@dataclass
class Recount:
    """What is wrong with some games, and the totals that they add up to."""

    problems: list[str] = field(default_factory=list)
    endings: Counter[tuple[BotIds, Verdict, str | None]] = field(default_factory=Counter)
    deals: Counter[tuple[BotIds, tuple[Verdict, ...]]] = field(default_factory=Counter)
    sandboxes: Counter[str] = field(default_factory=Counter)
    decisions: Counter[int] = field(default_factory=Counter)  # by version

    def add(self, other: "Recount") -> None:
        self.problems += other.problems
        self.endings.update(other.endings)
        self.deals.update(other.deals)
        self.sandboxes.update(other.sandboxes)
        self.decisions.update(other.decisions)


def recount(rules: Rules, secret: bytes | None, parts: list[Part]) -> Recount:
    """Check and count these games. With no `secret`, their cards are not checked."""
    found = Recount()
    for part in parts:
        _recount_part(rules, secret, part, found)
    return found


def _recount_part(rules: Rules, secret: bytes | None, part: Part, found: Recount) -> None:
    lineup = tuple(bot.id for bot in part.bots)
    if any(bot.erased for bot in part.bots):  # the cards followed from a name that is gone
        secret = None
    names = deal_names(part.bots, part.deal_set)
    verdicts: defaultdict[int, list[Verdict]] = defaultdict(list)
    found.sandboxes.update(sandbox for _, sandbox, _ in part.games)
    for rotation in range(len(lineup)):
        games = [game for turn, _, game in part.games if turn == rotation]
        bots, seats = seated(part.bots, rotation), seated(lineup, rotation)
        ids = Ids(rules, bots, part.deal_set)
        numbers = [game.deal for game in games]
        dealt = deals(secret, names, rotation, numbers) if secret else [None] * len(games)
        for game, deal in zip(games, dealt, strict=True):
            verdicts[game.deal].append(game.verdict)
            found.endings[seats, game.verdict, game.forfeit.kind if game.forfeit else None] += 1
            try:
                for bot, times in zip(seats, unpack_times(game.times, len(seats)), strict=True):
                    found.decisions[bot] += len(times)
                _check(rules, game, bots, deal, ids)
            except replay.BadRecord as error:
                found.problems.append(f"Game {game.id.hex()}: {error}")
            except (ValueError, TypeError, LookupError, struct.error):
                found.problems.append(
                    f"The record of game {game.id.hex()} is damaged. "
                    "Restore the league from a copy."
                )
    found.deals.update((lineup, tuple(v)) for v in verdicts.values() if len(v) == len(lineup))


def _check(
    rules: Rules, game: PackedGame, bots: tuple[BotVersion, ...], deal: Deal | None, ids: Ids
) -> None:
    result = result_if_sound(rules, packs(deal.key), game.rounds) if deal else None
    if result is None or game.verdict != Verdict(result.winner):
        # The slow way judges forfeits too, and says what is wrong.
        record = game.unpack(rules, bots)
        replay.check(record)
        if deal:
            _check_cards(record, deal)
    if deal and (game.id, game.deal_id) != (ids.game(deal.key), ids.deal(deal.key)):
        raise replay.BadRecord("its id does not belong to these bots and this deal.")
    if deal and game.seeds != deal.seeds:
        raise replay.BadRecord("its bots' seeds are not those that the league's secret gives.")


def _check_cards(game: GameRecord, deal: Deal) -> None:
    for round, pack in zip(game.rounds, packs(deal.key), strict=False):
        if [card.index for card in round.pack] != pack:
            raise replay.BadRecord("its cards are not those that the league's secret deals.")
