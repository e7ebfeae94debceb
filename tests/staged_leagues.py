"""Leagues whose games are played in this process and put straight into the store, for speed."""

from itertools import count

from conquian import Bot, Move, play
from conquian._engine import bits
from conquian._native.packing import pack_round
from conquian.cards import CARD_OF
from conquian_arena.records import packing
from conquian_arena.records.blocks import Block
from conquian_arena.records.bots import Limits
from conquian_arena.records.packing import PackedGame
from conquian_arena.records.totals import Verdict, seated


def bot_of(care):
    """A bot that melds all it can, or forces, this share of the time. Otherwise it is random."""

    class Graded(Bot):
        def choose(self, view):
            if self.rng.random() >= care:
                return self.rng.choice(view.moves)
            return max(view.moves, key=lambda move: (len(move.meld), move is Move.FORCE))

    return Graded


def play_deal(rules, bots, rng):
    """One deal in each rotation, as (verdict, packed rounds)."""
    packs = [rng.sample(bits.CARDS, 40) for _ in range(rules.max_rounds)]
    games = []
    for rotation in range(len(bots)):
        cards = ([CARD_OF[bit] for bit in pack] for pack in packs)
        game = play(*seated(bots, rotation), rules=rules, packs=cards, seed=rng.random())
        rounds = [
            pack_round(pack, end._round) for pack, end in zip(packs, game.rounds, strict=False)
        ]
        games.append((Verdict(game.winner), b"".join(rounds)))
    return games


def store_deals(league, versions, deals, rng):
    """Store what `play_deal` gave, as the next deals of a lineup, under fresh ids."""
    store, seats = league.store, len(versions)
    lineup = tuple(version.id for version in versions)
    query = "SELECT id, reached FROM lineups WHERE bots = ?", " ".join(map(str, lineup))
    first = sum(reached for _, reached in store.database.rows(*query))
    store.lineups.plan({lineup: first + len(deals)})
    [(lineup_id, _)] = store.database.rows(*query)
    run = store.runs.begin(Limits())
    deal_ids = [rng.randbytes(8) for _ in deals]
    seeds, times = bytes(packing.SEED_SIZE * seats), packing.pack_times([[250] * 4] * seats)
    for rotation in range(seats):
        sitting = seated(tuple(versions), rotation)
        block = Block("", lineup_id, rotation, league.settings.rules, Limits(), sitting, (), ())
        games = [
            PackedGame(number, rng.randbytes(8), deal_id, verdict, None, rounds, seeds, times, {})
            for number, deal_id, (verdict, rounds) in zip(
                count(first), deal_ids, (deal[rotation] for deal in deals)
            )
        ]
        store.results.add(block, games, "bubblewrap", run)
