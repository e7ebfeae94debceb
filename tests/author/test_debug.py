import json

import pytest

from command import as_json, conquian, exported, write_bot
from conquian import Rules
from conquian_arena.author.debug.own_bot import check_path, own_seat
from conquian_arena.errors import UsageError
from conquian_arena.records.games import Details, Forfeit, GameRecord

pytestmark = pytest.mark.slow

TOP = "import os, random, time"
# Every source of chance that a bot may use, and a failure that spells them out.
DICEY = """\
    dice = self.rng.random(), random.random(), list({str(card) for card in view.hand})
    if view.stock_size < 12:
        raise ValueError(dice)
    return self.rng.choice(view.moves)"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debug")
    write_bot(folder / "dicey.py", DICEY, top=TOP)
    options = ("--deals", 4, "--seed", "debug", "--jobs", 1, "--out", "league")
    conquian("match", "dicey.py", "random", *options, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def lost(folder):
    """The longest game that the bot forfeited, as its organiser would export it."""
    games = exported("--bot", "dicey", "--details", cwd=folder)
    game = max(
        (g for g in games if g["forfeit"]), key=lambda g: len(g["times"][g["forfeit"]["seat"]])
    )
    (folder / "mine.jsonl").write_text(json.dumps(game) + "\n")
    return game


def debug(folder, lost, bot, *options, hash_seed="0", **more):
    env = {"PYTHONHASHSEED": hash_seed}  # any but 0 costs a restart
    return conquian("debug", lost["id"][:8], bot, *options, cwd=folder, env=env, **more)


HERE = ("--sandbox", "none")


@pytest.mark.parametrize("source", [(), ("--file", "mine.jsonl", "--league", "nowhere", *HERE)])
def test_the_very_fault_comes_back(folder, lost, source):
    done = debug(folder, lost, "dicey.py", *source, status=1, hash_seed="7")
    assert ("unsandboxed" if source else "in the sandbox") in done.stderr
    assert "The fault came back" in done.stdout and "differently" not in done.stdout
    assert lost["forfeit"]["message"] in done.stdout
    assert 'File "dicey.py", line 8, in choose' in done.stdout


def test_an_edited_bot_is_told_where_it_first_differs(folder, lost):
    write_bot(folder / "mended" / "bot.py", "return util.other(self, view)", top="import util")
    (folder / "mended" / "util.py").write_text(
        "def other(bot, view):\n"
        "    bot.rng.random()\n"
        "    return view.moves[view.moves.index(bot.rng.choice(view.moves)) - 1]\n"
    )
    shown = debug(folder, lost, "mended").stdout
    first = next(line for line in shown.splitlines() if line.startswith("Move "))
    number = int(first.split()[1].rstrip(":"))
    assert f"It first chooses differently at move {number}:" in shown
    assert f"Then:      {lost['rounds'][0]['moves'][number - 1]}\n" in shown
    assert "The fault did not come back" in shown
    assert not (folder / "mended" / "__pycache__").exists()


def test_the_debugger_stops_at_a_breakpoint_and_at_the_exception(folder, lost):
    body = "    if not hasattr(self, 'held'):\n        self.held = breakpoint()\n" + DICEY
    write_bot(folder / "held.py", body, top=TOP)
    # The first command outlasts the move time, which must not count.
    commands = "p time.sleep(0.3), 'first'\nc\np view.stock_size < 12, len(dice)\nq\n"
    options = ("--pdb", "--move-time", "0.2")
    shown = debug(folder, lost, "held.py", *options, status=1, input=commands).stdout
    assert "(None, 'first')" in shown and "(True, 3)" in shown
    assert f"{folder / 'held.py'}(10)choose()" in shown


@pytest.mark.parametrize(
    ("act", "kind", "message"),
    [
        ("time.sleep(20)", "timeout", "more than its 0.1 s"),
        ("[0 for _ in range(10**8) if time.time() < 0]", "timeout", "more than its 0.1 s"),
        ("bytes(2 << 30)", "memory", "MemoryError"),
        ("os._exit(0)", "crash", "ended its process"),
        ("os.kill(os.getpid(), 9)", "crash", "Killed"),
        ("return None", "illegal", "Is a `return` missing?"),
    ],
)
def test_every_kind_of_fault_comes_back(folder, lost, tmp_path, act, kind, message):
    game = lost | {"forfeit": lost["forfeit"] | {"kind": kind}}
    if kind == "timeout":
        game["limits"] = lost["limits"] | {"move_time": 0.1}
    (tmp_path / "game.jsonl").write_text(json.dumps(game))
    write_bot(tmp_path / "dicey.py", f"if view.stock_size < 12: {act}", top=TOP)
    shown = debug(tmp_path, lost, "dicey.py", "--file", "game.jsonl", *HERE, status=1).stdout
    assert "The fault came back" in shown and f"({kind})" in shown and message in shown
    assert 'File "dicey.py", line 6' in shown or message == "Killed"


@pytest.mark.parametrize(
    ("act", "words"), [("time.sleep(20)", "(timeout)"), ("return Move.FORCE", "(illegal)")]
)
def test_a_strangers_bot_is_contained_unless_a_debugger_is_asked_for(folder, lost, act, words):
    mark = folder / f"mark{words}"
    body = f"try: open({str(mark)!r}, 'w')\nexcept OSError: print('\\x1b[2Jrefused')\n{act}"
    write_bot(folder / "nosy" / "dicey.py", body, top=TOP)
    options = ("nosy/dicey.py", "--move-time", 0.1)
    shown = debug(folder, lost, *options, status=1).stdout
    assert words in shown and "refused" in shown and "\x1b" not in shown and not mark.exists()
    debug(folder, lost, *options, "--pdb", status=1, input="q\n")
    assert mark.exists()


def test_an_organiser_is_not_invited_to_debug_an_entry(folder):
    said = conquian("run", "--deals", 8, cwd=folder).stderr
    assert "dicey forfeited" in said and "conquian debug" not in said


def test_a_game_is_debugged_under_its_own_move_time(tmp_path):
    write_bot(tmp_path / "slow.py", "time.sleep(1.1); {}['key']", top=TOP)
    write_bot(tmp_path / "entered" / "slow.py", "{}['key']", top=TOP)  # the same, but quick
    conquian("match", "entered/slow.py", "random", "--deals", 1, "--move-time", 5, cwd=tmp_path)
    [game, *_] = as_json("games", "--forfeit", cwd=tmp_path)["games"]
    shown = debug(tmp_path, game, "slow.py", status=1).stdout
    assert "The fault came back" in shown and "timeout" not in shown


def test_only_a_path_of_ones_own_is_run(folder, monkeypatch):
    monkeypatch.chdir(folder)
    for name in ("greedy", "example:greedy", "dicey", ""):
        with pytest.raises(UsageError, match="never a name"):
            check_path(name)
    for snapshot in (*folder.glob("league/bots/*"), *folder.glob("league/bots/*/*.py")):
        with pytest.raises(UsageError, match="a league's copy"):
            check_path(str(snapshot))
    said = conquian("debug", "0", "dicey", "--pdb", cwd=folder, status=2).stderr
    assert "Did you mean dicey.py" in said


@pytest.mark.parametrize(
    ("bots", "seeds", "forfeiter", "seat"),
    [
        (("rival", "Mine"), (1, 2), 0, 1),
        (("mine", "mine-2"), (1, 2), 1, 1),
        (("mine", "mine-2"), (1, 2), None, 0),
        (("a", "b"), (None, 2), 0, 1),
        (("a", "b"), (1, 2), 1, 1),
        (("a", "b"), (1, 2), None, None),
    ],
)
def test_the_seat_follows_from_the_seed_the_name_or_the_forfeit(bots, seeds, forfeiter, seat):
    forfeit = None if forfeiter is None else Forfeit(forfeiter, "crash", "")
    details = Details("none", ((), ()), seeds, (None, None))
    game = GameRecord("ab", "cd", Rules.classic(), bots, (1, 1), (), None, forfeit, details)
    if seat is None:
        with pytest.raises(UsageError, match="--seat 0 for a, --seat 1 for b"):
            own_seat(game, "mine", None)
    else:
        assert own_seat(game, "mine", None) == seat
    assert own_seat(game, "mine", "0") == 0
    assert own_seat(game, "mine", bots[1].upper()) == 1
