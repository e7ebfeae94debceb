"""Each fault costs its own game, with the right verdict, and no other game."""

import os
import signal
import threading
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations

import pytest

import misbehaving
from blocks import block_of, play, reports_of, sandbox
from command import write_bot
from conquian import Rules
from conquian._arena import unpack_rounds
from conquian_arena.records.bots import Limits
from conquian_arena.records.packing import unpack_seeds, unpack_times
from conquian_arena.referee.dealing import deal_names
from conquian_arena.referee.dealing import deals as dealt
from conquian_arena.workers.process_cache import ProcessCache
from misbehaving import ACT_LINE, ACTS, WIRE_ACTS

DEALS, SHARE = 30, 0.06
LIMITS = Limits(move_time=0.25)
EVERY_ACT = ACTS | WIRE_ACTS


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    def games(name):
        folder = tmp_path_factory.mktemp("undisturbed")
        return play(folder, [misbehaving.write(folder, name, 0), "random"], DEALS)

    return {"sdk": games("behaves"), "wire": lambda: games("speaks-well")}


def check_blame(folder, name, back_end, expected):
    act = EVERY_ACT[name]
    bot = misbehaving.write(folder, name, SHARE)
    games = play(folder, [bot, "random"], DEALS, limits=LIMITS, back_end=back_end)
    assert len(games) == DEALS
    guilty = []
    for game, honest in zip(games, expected):
        acted = misbehaving.cursed(unpack_seeds(game.seeds)[0], SHARE)
        if acted and len(unpack_times(honest.times, 2)[0]) >= 2:
            guilty.append(game)
        if game in guilty and act.kind:
            assert game.forfeit, name
            assert (game.forfeit.seat, game.forfeit.kind, game.verdict.winner) == (0, act.kind, 1)
            assert act.says in game.forfeit.message
            assert len(game.forfeit.message) <= 400
            [(pack, moves, _)], [(same_pack, all_moves, _)] = (
                unpack_rounds(g.rounds, 2) for g in (game, honest)
            )
            assert (pack, moves) == (same_pack, all_moves[: len(moves)])
        else:
            assert (game.forfeit, game.rounds) == (None, honest.rounds)
    assert len(guilty) >= 2
    return guilty


PLACED = ("raises", "segfaults", "sleeps", "eats-memory", "reads-stdin")  # at the guilty line


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in PLACED else pytest.mark.slow) for name in ACTS]
)
def test_a_bot_that(name, tmp_path, undisturbed):
    guilty = check_blame(tmp_path, name, "auto", undisturbed["sdk"])
    if name in PLACED:
        assert guilty[0].place == f"bot.py, line {ACT_LINE}"
        assert f'File "bot.py", line {ACT_LINE}' in guilty[0].logs[0].trace
    if name.startswith("prints"):
        assert 8000 < sum(len(entry.text) for entry in guilty[0].logs[0].prints) < 40_000


@pytest.mark.slow
@pytest.mark.parametrize("back_end", ["landlock", "none"])
@pytest.mark.parametrize("name", ["segfaults", "spins", "eats-memory", "floods-threads"])
def test_other_back_ends_give_the_same_verdicts(name, back_end, tmp_path, undisturbed):
    check_blame(tmp_path, name, back_end, undisturbed["sdk"])


@pytest.fixture(scope="module")
def undisturbed_on_the_wire(undisturbed):
    return undisturbed["wire"]()


@pytest.mark.slow
@pytest.mark.parametrize("name", WIRE_ACTS)
def test_a_bot_speaking_grpc_that(name, tmp_path, undisturbed_on_the_wire):
    check_blame(tmp_path, name, "auto", undisturbed_on_the_wire)


@pytest.mark.slow
def test_two_crashing_bots_at_a_table_of_three(tmp_path):
    """Rebuilding must also replay the notices of earlier rounds."""
    source = """
        import os
        from conquian import Bot

        class Counting(Bot):
            rounds = 0

            def round_over(self, view):
                self.rounds += self.rng.randrange(1, 9)

            def choose(self, view):
                if self.rounds and self.rng.random() < {risk}:
                    os._exit(1)
                return view.moves[self.rounds % len(view.moves)]
    """
    rules, games = Rules.rummy(players=3, max_rounds=2, turnovers=0), {}
    for risk in (0, 0.05):
        bot = tmp_path / f"risk{risk}.py"
        bot.write_text(source.replace("\n        ", "\n").format(risk=risk))
        games[risk] = play(tmp_path, [bot, "random", bot], 14, rules=rules)
    forfeits = [game for game in games[0.05] if game.forfeit]
    assert {game.verdict for game in forfeits} == {(None, 0), (None, 2)}
    survivors = [(a.rounds, b.rounds) for a, b in zip(*games.values()) if not b.forfeit]
    assert survivors
    assert all(honest == risky for honest, risky in survivors)


def test_memory_that_only_many_games_together_exhaust_costs_none(tmp_path):
    bot = write_bot(tmp_path / "big.py", "self.table = getattr(self, 'table', bytes(200 << 20))")
    games = play(tmp_path, [bot, "random"], 20)
    assert [game.forfeit for game in games] == [None] * 20


@pytest.mark.slow
@pytest.mark.parametrize(
    "keep",
    [
        "[open(__file__) for _ in range(30)]",
        "[tempfile.NamedTemporaryFile() for _ in range(30)]",
        "ThreadPoolExecutor(9); list(self.kept.map(time.sleep, [0.001] * 9))",
    ],
    ids=["descriptors", "temporary-files", "threads"],
)
def test_what_only_many_games_together_use_up_costs_none(keep, tmp_path):
    top = f"""
        import os, tempfile, time
        from concurrent.futures import ThreadPoolExecutor
        PROCESS = os.urandom(8).hex()

        class Bot(Bot):
            def __init__(self):
                print(PROCESS)
                self.kept = {keep}
    """
    games = play(tmp_path, [write_bot(tmp_path / "keeps.py", top=top), "random"], 150)
    assert [game.forfeit for game in games] == [None] * 150
    assert len({game.logs[0].prints[0].text for game in games if game.logs}) > 1


def test_the_other_seat_hears_of_a_forfeit_and_a_losers_fault_in_game_over_counts(tmp_path):
    listener = write_bot(tmp_path / "listener.py")
    with listener.open("a") as file:
        file.write("    def game_over(self, result):\n        print(result)\n        1 / 0\n")
    [told] = play(tmp_path, [write_bot(tmp_path / "bad.py", "return 1"), listener], 1)
    assert (told.forfeit.seat, told.forfeit.kind) == (0, "illegal")
    assert "winner=1, totals=(0, 0), forfeiter=0" in told.logs[1].prints[0].text
    games = play(tmp_path, ["greedy", listener], 12)
    ends = {(game.verdict, game.forfeit and game.forfeit.kind) for game in games}
    assert ends == {((0, 1), "exception"), ((1, None), None)}


def test_prints_are_filed_under_their_own_game_and_move(tmp_path):
    body = "print(self._conquian_seed, sum(event.move is not None for event in view.history))"
    games = play(tmp_path, [write_bot(tmp_path / "chatty.py", body), "random"], 40)
    for game in games:
        prints = game.logs[0].prints if game.logs else ()
        assert len(prints) == len(unpack_times(game.times, 2)[0])
        seed = unpack_seeds(game.seeds)[0]
        assert [entry.text for entry in prints] == [f"{seed} {entry.move}\n" for entry in prints]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "why"),
    [
        ("import time; time.sleep(20)", "not ready within its 0.5 s for starting up. It was at"),
        ("import os; os._exit(4)", "exited with status 4"),
        ("input()", 'under `if __name__ == "__main__":`'),
    ],
)
def test_a_bot_that_cannot_start_gets_no_results(top, why, tmp_path):
    bot = write_bot(tmp_path / "stuck.py", top=top)
    block = block_of(tmp_path, [bot, "random"], 5, limits=Limits(start_time=0.5))
    [report] = reports_of(tmp_path, block)
    assert (report.games, report.ended, report.cannot_start[0]) == ([], True, 0)
    assert why in report.cannot_start[1]


def test_a_crash_at_the_start_keeps_both_ends_of_the_output(tmp_path):
    top = r"import os; os.write(2, b'the cause\n' + b'a frame\n' * 9999 + b'the end'); os._exit(2)"
    block = block_of(tmp_path, [write_bot(tmp_path / "loud.py", top=top), "random"], 1)
    [report] = reports_of(tmp_path, block)
    why = report.cannot_start[1]
    assert "the cause\n" in why and why.endswith("the end") and len(why) < 1500


def test_the_short_cuts_of_start_up_leave_a_bot_an_ordinary_python(tmp_path):
    top = """
        import gc, sys
        assert gc.isenabled() and "asyncio" not in sys.modules
        import asyncio, grpc
        assert type(asyncio) is type(sys) and asyncio.Queue and grpc.aio.server
        from grpc import aio
        assert aio is sys.modules["grpc.aio"] and "Channel" in dir(aio)
    """
    [game] = play(tmp_path, [write_bot(tmp_path / "plain.py", top=top), "random"], 1)
    assert game.forfeit is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "kind"),
    [("print('out of memory'); os._exit(1)", "crash"), ("raise MemoryError", "memory")],
)
def test_a_block_stops_once_a_suspension_is_due(act, kind, tmp_path):
    games = play(tmp_path, [write_bot(tmp_path / "dies.py", act, top="import os"), "random"], 100)
    assert [game.forfeit.kind for game in games if game.forfeit] == [kind] * 10


@pytest.mark.parametrize(("players", "strikes"), [(2, ()), (3, (0,))])
def test_a_forfeit_that_voids_the_game_of_others_is_a_strike(players, strikes, tmp_path):
    bots = [write_bot(tmp_path / "quits.py", "return None"), *["random"] * (players - 1)]
    played = play(tmp_path, bots, 3, rules=Rules.rummy(players=players))
    assert [game.strikes for game in played] == [strikes] * 3


def test_a_process_serves_many_blocks_but_never_sees_a_deal_twice(tmp_path):
    top = "import os; PROCESS = os.urandom(8).hex()"
    bot = write_bot(tmp_path / "named.py", "print(PROCESS)", top=top)
    first, second = (block_of(tmp_path, [bot, bot], deals) for deals in (range(3), range(3, 6)))
    with ProcessCache(sandbox(), tmp_path / "bots") as host:

        def processes(block):
            logs = [log for r in host.play(block) for g in r.games for log in g.logs.values()]
            return {entry.text for log in logs for entry in log.prints}

        original = processes(first)
        assert len(original) == 2
        assert processes(second) == original
        assert processes(second).isdisjoint(original)


def league_blocks(folder, bots, deals):
    """A block for each pair of `bots`."""
    whole = block_of(folder, bots, 1)
    return [
        replace(
            whole,
            lineup=number,
            bots=pair,
            strikes=whole.strikes[:2],
            deals=dealt(b"test", deal_names(pair), 0, deals),
        )
        for number, pair in enumerate(combinations(whole.bots, 2))
    ]


def games_by_block(reports):
    games = defaultdict(dict)
    for report in reports:
        games[report.block] |= {game.deal: game for game in report.games}
    return games


def test_blocks_with_the_same_cards_share_no_process(tmp_path):
    top = "import os; PROCESS = os.urandom(8).hex()"
    bot = write_bot(tmp_path / "named.py", "print(PROCESS, end='')", top=top)
    first, other, _ = league_blocks(tmp_path, [bot] * 3, range(3))
    renumbered = tuple(deal._replace(number=deal.number + 50) for deal in first.deals)
    with ProcessCache(sandbox(), tmp_path / "bots") as host:
        games = games_by_block(host.play(first, replace(other, deals=renumbered)))
    seen = Counter(
        (log.prints[0].text, game.deal_id)
        for block in games.values()
        for game in block.values()
        for log in game.logs.values()
    )
    assert set(seen.values()) == {1}
    assert len({process for process, _ in seen}) == 4  # the bot in both blocks needed two


@pytest.mark.parametrize(
    "fault", ["os._exit(3)", pytest.param("1 / 0", marks=pytest.mark.slow)], ids=["crash", "error"]
)
def test_blocks_played_together_give_the_games_and_blame_of_each_alone(fault, tmp_path):
    act = f"if view.stock_size > 15 and view.offer == Card('7h'): {fault}"
    faulty = write_bot(tmp_path / "faulty.py", act, top="import os; from conquian import Card")
    blocks = league_blocks(tmp_path, ["random", faulty, "greedy"], range(60))
    with ProcessCache(sandbox(), tmp_path / "bots") as host:
        together = games_by_block(host.play(*blocks))
        alone = [games_by_block(host.play(block))[0] for block in blocks]
    for index, games in enumerate(alone):
        assert len(games) == 60
        assert {n: game[:6] for n, game in together[index].items()} == {
            n: game[:6] for n, game in games.items()
        }
    forfeiters = [{game.verdict.forfeiter for game in games.values()} - {None} for games in alone]
    assert forfeiters == [{1}, set(), {0}]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "logged", "strikes"),
    [
        ("1 / 0", "ZeroDivisionError", ()),
        ("raise MemoryError", "MemoryError", (0,)),
        ("os._exit(3)", "exited with status 3", (0,)),
    ],
)
def test_no_fault_after_the_last_card_takes_a_win_from_a_table_of_three(
    act, logged, strikes, tmp_path
):
    rules = Rules.rummy(players=3, max_rounds=1)
    sore = write_bot(tmp_path / "sore.py", top="import os")
    honest = play(tmp_path, [sore, "greedy", "greedy"], 4, rules=rules)
    with sore.open("a") as file:
        file.write(f"    def game_over(self, result):\n        {act}\n")
    games = play(tmp_path, [sore, "greedy", "greedy"], 4, rules=rules)
    assert {game.verdict.winner for game in honest} >= {0, 1}
    for game, before in zip(games, honest, strict=True):
        assert (game.verdict, game.forfeit, game.strikes) == (before.verdict, None, strikes)
        assert logged in game.logs[0].prints[-1].text


def test_a_bot_cannot_keep_claiming_that_an_earlier_game_used_its_memory(tmp_path):
    body = "if SEEN.setdefault('first', self) is not self: raise MemoryError"
    games = play(tmp_path, [write_bot(tmp_path / "again.py", body, top="SEEN = {}"), "random"], 12)
    assert sum(game.forfeit is not None for game in games) >= 3


@pytest.mark.parametrize(("kills", "kind"), [(1, None), (2, "crash")])
def test_a_bot_killed_from_outside_gets_one_more_try(kills, kind, tmp_path):
    bot = write_bot(tmp_path / "slow.py", "time.sleep(0.3)", top="import time")
    block = block_of(tmp_path, [bot, "random"], 1)

    def kill(host):
        """Each of the slow bot's first processes, in the middle of a decision."""
        killed = []
        while len(killed) < kills:
            time.sleep(0.005)
            for key, (process, _) in host._kept.copy().items():
                if key.seated.seat == 0 and process.open_games and process not in killed:
                    os.kill(process._child.pid, signal.SIGKILL)
                    killed.append(process)

    with ProcessCache(sandbox(), tmp_path / "bots") as host:
        threading.Thread(target=kill, args=[host], daemon=True).start()
        [game] = [game for report in host.play(block) for game in report.games]
    assert (game.forfeit and game.forfeit.kind) == kind


def test_a_process_plays_from_one_seat_whatever_it_is_given_together(tmp_path):
    top = "import os; PROCESS = os.urandom(8).hex()"
    bot = write_bot(tmp_path / "named.py", "print(PROCESS, end='')", top=top)
    with ProcessCache(sandbox(), tmp_path / "bots") as host:
        reports = list(host.play(*league_blocks(tmp_path, [bot] * 3, range(3))))
    logs = [entry for report in reports for game in report.games for entry in game.logs.items()]
    seated = {(log.prints[0].text, seat) for seat, log in logs}
    assert len(seated) == len(dict(seated)) == 4
