"""Large leagues that take seconds to make. Playing all their games would measure the bots."""

import random
import sqlite3
import sys
from contextlib import closing
from functools import cache
from itertools import combinations
from pathlib import Path

from conquian import Rules
from conquian_arena.intake import take
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import BotVersion

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from staged_leagues import bot_of, play_deal, store_deals

LEVELS, PLAYED_DEALS = 5, 40  # really played, for each pair of levels of skill
RUNS = 10  # that the history holds
BOT = """\
from conquian import Bot

class Player(Bot):
    def choose(self, view):
        if self.rng.random() < {greed}:
            return max(view.moves, key=lambda move: len(move.meld))
        return self.rng.choice(view.moves)
"""


def write_bots(home: Path, count: int) -> list[Path]:
    """Quick bots of graded skill."""
    paths = [home / f"bot-{number:03}.py" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text(BOT.format(greed=number / count))
    return paths


@cache
def _played(first: int, second: int) -> list:
    bots = [bot_of(care=level / (LEVELS - 1)) for level in (first, second)]
    return [play_deal(Rules.classic(), bots, random.Random(deal)) for deal in range(PLAYED_DEALS)]


def stage_league(home: Path, bots: int, deals: int, planned: int | None = None) -> Path:
    """Make home/league, with bots that can play, and `deals` copied deals for each pairing."""
    rng, settings = random.Random(), Settings(Rules.classic(), planned or deals)
    with (
        LeagueFolder.create(home / "league", settings) as league,
        league.store.database.transaction(write=True),
    ):
        versions = [_enter(league, path) for path in write_bots(home, bots)]
        for a, b in combinations(range(bots), 2):
            copies = rng.choices(_played(a * LEVELS // bots, b * LEVELS // bots), k=deals)
            store_deals(league, [versions[a], versions[b]], copies, rng)
        for _ in range(RUNS):
            ranked = enumerate(rng.sample(versions, bots), start=1)
            league.store.history.note_places({bot.id: rank for rank, bot in ranked})
    return home / "league"


def _enter(league: LeagueFolder, path: Path) -> BotVersion:
    limits = {"max_bytes": Settings.max_bytes, "max_files": Settings.max_files}
    taken = take(str(path), league.snapshots, name=None, entry=None, **limits)
    return league.store.bots.add(taken.name, taken.name, taken.program, str(path))


def age_league(folder: Path, bots: int, versions: int) -> None:
    """Turn a league of one bot into a term's: each upload met the bots as they then were.

    It writes counts and no games, in SQL that suits the last release too.
    """
    rng = random.Random(1)
    with closing(sqlite3.connect(folder / "league.db")) as db, db:
        db.executemany(
            "INSERT INTO bots (key, name, current) VALUES (?1, ?1, 1)",
            [(f"copy-{number}",) for number in range(1, bots)],
        )
        uploads = [bot for bot in range(1, bots + 1) for _ in range(versions - 1)]
        rng.shuffle(uploads)
        current, numbers, pairs = {1: 1}, {1: 1}, []
        for bot in [*range(2, bots + 1), *uploads]:
            numbers[bot] = numbers.get(bot, 0) + 1
            current[bot] = db.execute(
                """INSERT INTO versions (bot, number, digest, entry, command, source, submitted)
                   SELECT ?, ?, digest, entry, command, source, submitted
                   FROM versions WHERE id = 1""",
                (bot, numbers[bot]),
            ).lastrowid
            pairs += [(current[other], current[bot]) for other in current if other != bot]
        db.execute("UPDATE bots SET current = ?", (versions,))
        db.executemany(
            "INSERT INTO lineups (bots, planned, reached, games) VALUES (?, 20, 20, 40)",
            [(f"{a} {b}",) for a, b in pairs],
        )
        # Each sweeps three deals, and they share the rest.
        for verdicts, deals in (("01", 3), ("10", 3), ("00", 4), ("11", 4), ("--", 6)):
            db.execute("INSERT INTO deal_tallies SELECT id, ?, ? FROM lineups", (verdicts, deals))
        for rotation in (0, 1):
            for verdict, games in (("0", 7), ("1", 7), ("-", 6)):
                query = "INSERT INTO game_tallies SELECT id, ?, ?, '', ? FROM lineups"
                db.execute(query, (rotation, verdict, games))
        db.execute("INSERT INTO sandbox_tallies VALUES ('bubblewrap', ?)", (40 * len(pairs),))
