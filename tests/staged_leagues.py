"""Leagues whose games are played in this process and put straight into the store, for speed."""

from conquian import Bot, Move, play
from conquian.cards import CARD_OF
from conquian.engine import bits
from conquian_arena.records import packing
from conquian_arena.records.bots import Limits
from conquian_arena.records.totals import Verdict, seated
from conquian_arena.records.work import Block, Played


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
            packing.pack_round(pack, end.outcome.points, [step[1] for step in end._round.history])
            for pack, end in zip(packs, game.rounds, strict=False)
        ]
        games.append((Verdict(game.winner), b"".join(rounds)))
    return games


def store_deals(league, entrants, deals, rng):
    """Store what `play_deal` gave, as all the deals of a new table, under fresh ids."""
    store, seats = league.store, len(entrants)
    lineup = tuple(entrant.id for entrant in entrants)
    store.tables.plan({lineup: len(deals)})
    table = next(table for table in store.tables.all() if table.lineup == lineup)
    deal_ids = [rng.randbytes(8) for _ in deals]
    seeds, times = bytes(packing.SEED_SIZE * seats), packing.pack_times([[250] * 4] * seats)
    for rotation in range(seats):
        sitting = seated(tuple(entrants), rotation)
        block = Block("", table.id, rotation, league.settings.rules, Limits(), sitting, (), ())
        games = [
            Played(
                index, rng.randbytes(8), deal_ids[index], verdict, None, rounds, seeds, times, {}
            )
            for index, (verdict, rounds) in enumerate(deal[rotation] for deal in deals)
        ]
        store.results.add(block, games, "bubblewrap")
