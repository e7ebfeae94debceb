"""Totals made without playing cards: from written results, or from bots of known skill."""

import math
from collections import Counter
from itertools import accumulate

import numpy as np

from conquian import Rules
from conquian_arena import League
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.ranking.fit import fit
from conquian_arena.ranking.score import expected_score
from conquian_arena.ranking.skill import BETA
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.records.tallies import DealTallies, GameTallies, numbered
from conquian_arena.records.totals import DealTally, GameTally, Totals, Verdict, seated
from conquian_arena.scheduling.seating import plan
from conquian_arena.store.verdicts import code_of

DRAW = Verdict(None)


def bot_version(id, name=None, version=1, **fields):
    return BotVersion(id, name or f"student-{id:02}", version, Program("0" * 64), **fields)


def counts(row):
    return row.wins, row.draws, row.losses, row.forfeits


def deal(results):
    """The verdicts of a two-seat deal, from the first bot's results such as "WD". F forfeits."""
    return tuple(
        {"W": Verdict(seat), "D": DRAW, "L": Verdict(1 - seat), "F": Verdict(1 - seat, seat)}[code]
        for seat, code in enumerate(results)
    )


def pairing(a, b, **deals):
    return [DealTally((a, b), deal(results), count) for results, count in deals.items()]


def _columns(kind, rows, seats):
    bots, endings, numbers = zip(*rows) if rows else ((), (), ())
    bots = np.array(bots, np.int64).reshape(-1, seats).T
    return kind(bots, *numbered(endings), np.array(numbers, np.int64))


def deal_tallies(deals):
    return _columns(DealTallies, deals, len(deals[0].lineup) if deals else 2)


def totals_of(deals, versions=None, *, unfinished=(), **fields):
    games = Counter()
    for lineup, verdicts, count in deals:
        for rotation, verdict in enumerate(verdicts):
            games[seated(lineup, rotation), verdict] += count
    tallies = [
        GameTally(seats, verdict, None if verdict.forfeiter is None else "timeout", count)
        for (seats, verdict), count in games.items()
    ]
    if versions is None:
        versions = [
            bot_version(id) for id in sorted({id for tally in deals for id in tally.lineup})
        ]
    players = len(deals[0].lineup) if deals else 2
    rules = Rules.classic() if players == 2 else Rules.rummy(players=players)
    fields = {"usage": {}, "sandboxes": {}, "predictable": False} | fields
    rows = [(t.seats, (t.verdict, t.forfeit_kind), t.games) for t in [*tallies, *unfinished]]
    games = _columns(GameTallies, rows, players)
    return Totals(rules, versions, games, deal_tallies(deals), **fields)


def store_tallies(folder, deals):
    """A league that holds these deals' tallies and no games. Bot n becomes version n + 1."""
    seats = len(deals[0].lineup)
    League.create(folder, **({} if seats == 2 else {"rules": "rummy", "players": seats}))
    lineups = {bots: id for id, bots in enumerate(dict.fromkeys(t.lineup for t in deals), start=1)}
    games = Counter()
    for bots, verdicts, count in deals:
        for rotation, verdict in enumerate(verdicts):
            kind = "" if verdict.forfeiter is None else "timeout"
            games[lineups[bots], rotation, code_of(verdict), kind] += count
    with LeagueFolder(folder) as league, league.store.database.transaction(write=True):
        for bot in range(max(map(max, lineups)) + 1):
            name = f"student-{bot:02}"
            league.store.bots.add(name, name, Program("0" * 64, "bot.py"), "")
        league.store.lineups.plan({tuple(bot + 1 for bot in bots): 0 for bots in lineups})
        league.store.database.each(
            "INSERT INTO game_tallies VALUES (?, ?, ?, ?, ?)",
            [(*key, count) for key, count in games.items()],
        )
        league.store.database.each(
            "INSERT INTO deal_tallies VALUES (?, ?, ?)",
            [(lineups[t.lineup], "".join(map(code_of, t.verdicts)), t.deals) for t in deals],
        )
    return League.open(folder)


def simulate(skills, deals, rng, *, seats=2, draw_margin=2.7, shared_luck=0.4):
    """Tallies for bots 0, 1, … that perform as TrueSkill supposes.

    `shared_luck` is the part of a seat's luck that lies in the cards, and so comes back in every
    rotation. With two seats, performances within `draw_margin` draw.
    """
    tallies = []
    rotations = [seated(tuple(range(seats)), rotation) for rotation in range(seats)]
    for lineup, count in plan(range(len(skills)), seats, deals, {}).items():
        cards = rng.normal(size=(count, 1, seats)) * math.sqrt(shared_luck)
        play = rng.normal(size=(count, seats, seats)) * math.sqrt(1 - shared_luck)
        shown = np.asarray(skills)[np.array(lineup)[rotations]] + BETA * (cards + play)
        winners = shown.argmax(axis=2)
        if seats == 2:
            winners[np.ptp(shown, axis=2) < draw_margin] = -1
        for row, number in Counter(map(tuple, winners.tolist())).items():
            verdicts = tuple(DRAW if winner < 0 else Verdict(winner) for winner in row)
            tallies.append(DealTally(lineup, verdicts, number))
    return tallies


def true_ratings(skills, seats, rng, *, deals):
    """What the ratings of these bots tend to.

    More seats stretch the scale, so there it is measured on this many deals.
    """
    if seats == 2:
        return 25 + skills - skills.mean()
    return fit(deal_tallies(simulate(skills, deals, rng, seats=seats)), range(len(skills))).mu


def run_sprt(test, elo_difference, rng, *, draw_share=0.35):
    """Feed `test` deals until it decides, from a first bot that is truly this much stronger."""
    win = expected_score(elo_difference) - draw_share / 2
    odds = {"W": win, "D": draw_share, "L": 1 - win - draw_share}
    outcomes = [deal(a + b) for a in odds for b in odds]
    weights = list(accumulate(odds[a] * odds[b] for a in odds for b in odds))
    while not test.add(rng.choices(outcomes, cum_weights=weights)[0]):
        pass
    return test
