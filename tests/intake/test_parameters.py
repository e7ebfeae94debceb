"""Parameters and classes, typed after a bot's path or written in its bot.toml."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from command import as_json, conquian
from conquian_arena import ArenaError, League, match
from conquian_arena.intake import take
from conquian_arena.intake.variants import Variant, read_variant, split_bots

pytestmark = pytest.mark.slow

BOTS = """
from conquian import Bot

class Tuned(Bot):
    def __init__(self, greed=1, fail_below=0, seen=()):
        self.greed, self.fail_below = greed, fail_below
        assert not seen
        if seen == []:
            seen.append("a game's own list")

    def choose(self, view):
        assert view.stock_size >= self.fail_below
        return max(view.moves, key=lambda move: self.greed * len(move.meld))

class Shy(Bot):
    def choose(self, view):
        return min(view.moves, key=lambda move: len(move.meld))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path


def taken(spec, folder):
    return take(spec, folder / "snapshots", max_bytes=10**6, max_files=9)


@pytest.mark.parametrize(
    ("typed", "bot_class", "parameters"),
    [
        ("w=0.3,depth=2", "", {"w": 0.3, "depth": 2}),
        ("Bold", "Bold", {}),
        ("Bold:w=-1e-3", "Bold", {"w": -0.001}),
        ("Bold, fast = true, x=None", "Bold", {"fast": True, "x": None}),
        (
            "mode=very-bold,file=a/b.npz,n='7'",
            "",
            {"mode": "very-bold", "file": "a/b.npz", "n": "7"},
        ),
        ("sizes=[1,(2,3)],say='a,b:c'", "", {"sizes": [1, [2, 3]], "say": "a,b:c"}),
    ],
)
def test_values_are_read_as_people_type_them(folder, typed, bot_class, parameters):
    assert read_variant(f"bots.py:{typed}") == ("bots.py", bot_class, parameters)


scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=8)


@given(st.dictionaries(st.sampled_from("abc"), scalars | st.lists(scalars, max_size=3), min_size=1))
def test_parameters_survive_being_typed(parameters):
    again = read_variant(str(Variant("greedy", "", parameters))).parameters
    assert json.dumps(again) == json.dumps(parameters)


def test_a_path_that_exists_comes_first(folder):
    (folder / "odd:w=1").mkdir()
    assert read_variant("odd:w=1") == ("odd:w=1", "", {})
    assert read_variant("odd:w=1:w=2") == ("odd:w=1", "", {"w": 2})
    assert read_variant("example:greedy:w=2") == ("example:greedy", "", {"w": 2})
    assert split_bots("greedy,bots.py:w=1,d=[2,3],counter") == [
        *("greedy", "bots.py:w=1,d=[2,3]", "counter")
    ]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("bots.py:Tuned,gred=1", "Tuned has no parameter gred. It takes greed, fail_below, seen."),
        ("bots.py:Shy,w=1", "It takes none. Give it `def __init__"),
        ("bots.py:Bold", "has no bot called Bold. It has Tuned, Shy."),
        ("bots.py", "Pick one, as in bots.py:Tuned"),
        ("bots.py:w=1,2", "'2' is not a parameter"),
        ("bots.py:w=1,w=2", "given twice"),
        ("bot.py:w=1", "no such file.*Did you mean bots.py"),
    ],
)
def test_a_wrong_name_is_refused_with_the_right_ones(folder, spec, words):
    with pytest.raises(ArenaError, match=words):
        match(spec, "greedy", deals=1)


def test_they_reach_the_bot_and_are_in_its_name(folder):
    same = match("bots.py:Tuned,greed=-1,seen=[]", "bots.py:Shy", deals=10, jobs=1)
    assert same.bots == ["bots:Tuned,greed=-1,seen=[]", "bots:Shy"]
    assert (same.score, same.forfeits) == (0.5, 0)
    assert League.open(same.folder).games(bot="bots.py:Shy").total == 20


def test_those_in_bot_toml_make_a_version_and_the_typed_ones_win(folder):
    (folder / "team").mkdir()
    (folder / "team" / "bots.py").write_text(BOTS)
    league = League.create("league")
    for greed, version in ((2, 1), (3, 2)):
        (folder / "team" / "bot.toml").write_text(f'class = "Tuned"\n[parameters]\ngreed = {greed}')
        [entry] = league.submit("team").entries
        assert (entry.name, entry.version) == ("team", version)
    assert [bot.parameters for bot in league.bots().bots] == [{"greed": 2}, {"greed": 3}]
    assert "team:Tuned,greed=3" in repr(league.bots())
    assert taken("team:greed=4,seen=[]", folder).program.parameters == {"greed": 4, "seen": []}
    for greed, version in ((5, 1), (6, 2), (5, 1)):
        [entry] = league.submit(f"bots.py:Tuned,greed={greed}", name="lone").entries
        assert (entry.status, entry.version) == ("accepted", version)


def test_a_command_takes_only_those_that_its_bot_toml_lists(folder):
    (folder / "prog").mkdir()
    (folder / "prog" / "bot.toml").write_text('command = ["node"]\n[parameters]\ndepth = 1')
    assert taken("prog:depth=2", folder).program.parameters == {"depth": 2}
    with pytest.raises(ArenaError, match=r"no parameter dept\. Its bot.toml has depth"):
        taken("prog:dept=2", folder)


def test_debug_uses_those_of_the_game(folder):
    result = match("bots.py:Tuned,fail_below=20", "greedy", deals=1, jobs=1, out="run")
    game = as_json("games", "--forfeit", "--league", result.folder, cwd=folder)["games"][0]["id"]
    export = conquian("export", "--details", "--league", "run", cwd=folder).stdout
    (folder / "games.jsonl").write_text(export)
    debug = "debug", game, "--file", "games.jsonl"
    shown = conquian(*debug, "bots.py", "--sandbox", "none", cwd=folder, status=1)
    assert "The fault came back" in shown.stdout and "fail_below=20" in shown.stderr
    assert "did not come back" in conquian(*debug, "bots.py:Tuned", cwd=folder).stdout
