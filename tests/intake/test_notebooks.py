"""A notebook's bot is the one that IPython makes, or the notebook is refused by its cell."""

import builtins
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from conquian_arena.errors import Refusal
from downloads import notebook, write_files
from projects import snapshot_of

START = "from conquian import Bot, play\nW = [-1]\nN = 1"
MATCH = "from conquian_arena import match\n"
BOT = """\
class Mine(Bot):
    TABLE = {}
    def weight(self):
        return W[0], N, dict(self.TABLE)
    def choose(self, view):
        score = 0
        for weight in W:
            score += weight
        return view.moves[0]
"""
LEARNING = [
    "Mine.TABLE['n'] = 1",
    "self.TABLE.setdefault('n', 1)",
    "row = W; row[0] += 1",
    "type(self).TABLE = {1: 2}",
    "global N; N += 1",
    "bump(W)",
]


def learner(line):
    return f"def bump(row): row[0] += 1\n{BOT}    def game_over(self, result):\n        {line}"


def script(tmp_path, *cells, name="w.py"):
    write_files(tmp_path, {"w.ipynb": notebook(*cells)})
    return (snapshot_of(tmp_path / "w.ipynb", tmp_path / "bots")[1] / name).read_text()


def weight_in(code):
    names = {}
    exec(code, names)
    return names["Mine"]().weight()


@pytest.fixture
def ipython(tmp_path, monkeypatch):
    """A real shell. It takes over `__main__` and some built-in names, which are put back."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    for name in ("display", "__IPYTHON__"):
        monkeypatch.setattr(builtins, name, None, raising=False)
    settings = Config(HistoryManager={"enabled": False})
    return InteractiveShell(config=settings, ipython_dir=str(tmp_path))


@pytest.mark.parametrize(
    ("bot", "cell"),
    [
        (BOT, "for seed in range(2):\n    play(Mine, Mine, seed=seed)\n    W[0] = 1"),
        (BOT, "Mine.TABLE.update(a=1)"),
        (BOT, "%time W = [1]"),
        (BOT, "N = %time 1 + 1"),
        (BOT, "%%time\nN += 1"),
        (BOT, "%%capture\nif N:\n    %time W[0] = 2"),
        (BOT, " W = [1]\n N = 2"),
        (BOT, ">>> N = 2"),
        (BOT, "bot = Mine()\ntable = bot.TABLE\ntable[1] = 2"),
        (BOT, "def tune(bot):\n    global N\n    N = 5\ntune(Mine)"),
        (BOT, "def tune():\n    play(Mine, Mine)\n    W.insert(0, 3)\nprint(tune())"),
        (BOT, "for N in (2, 3):\n    print(play(Mine, Mine))"),
        (BOT, "globals()['N'] = len([Mine, Mine])"),
        (
            learner("self.games = 7"),
            "agent = Mine()\nplay(agent, Mine, seed=1)\nN = agent.games",
        ),
        (
            learner("self.w[0] += 1") + "\n    def __init__(self, w=None): self.w = w or [0]",
            "play(Mine(W), Mine, seed=1)",
        ),
        *((learner(line), "play(Mine, Mine, seed=1)") for line in LEARNING),
    ],
    ids=lambda code: code.splitlines()[-1].strip(),
)
def test_what_changes_the_bot_is_kept(bot, cell, ipython, tmp_path):
    for code in (START, bot, cell):
        ipython.run_cell(code).raise_error()
    at_home = ipython.user_ns["Mine"]().weight()
    assert at_home != (-1, 1, {})
    assert weight_in(script(tmp_path, START, bot, cell)) == at_home


@pytest.mark.parametrize(
    "cell",
    [
        "for seed in range(N):\n    print(play(Mine, Mine, seed=seed), W)",
        MATCH + "import numpy as np\nscores = []\nfor n in range(9):\n"
        "    scores.append(match(Mine(), 'greedy').score)\nnp.mean(scores)",
        "import matplotlib.pyplot as plt\nplt.plot(W)\nplt.show()",
        "%timeit -n 10 play(Mine, Mine)",
        "if __name__ == '__main__':\n    play(Mine, Mine)",
        "pip install conquian-arena",
        "%matplotlib inline\n!ls\nMine??",
    ],
)
def test_what_cannot_change_the_bot_is_left_out(cell, tmp_path):
    code = script(tmp_path, START, BOT, cell)
    assert not any(word in code for word in ("play(", "match", "plt", "np", "pip", "ipython"))
    assert weight_in(code) == (-1, 1, {})


@pytest.mark.parametrize(
    ("bot", "cell", "reason"),
    [
        (BOT, MATCH + "best = match(Mine, 'greedy').score\nW[0] = best", "it uses match"),
        (learner("W[0] += 1"), MATCH + "match(Mine, 'greedy')", "it uses match"),
        (BOT, "N = int(input())", "it uses input"),
        (BOT, "W = !cat weights", "only IPython"),
        (BOT, "%timeit W.append(1)", "`W.append.1.` may change the bot, but only IPython"),
        (BOT, "%run train.py", "%run may change the bot"),
        (BOT, "%store -r W", "%store may change the bot"),
        (BOT, "if __name__ == '__main__':\n    N = 2", "not run as __main__"),
        (BOT, "W = [1", "syntax error"),
        (BOT, "Mine.depth = (", "syntax error"),
        ("%%writefile bot.py\n" + BOT, "!echo 'N = 2' >> bot.py", "may change bot.py"),
    ],
    ids=lambda code: code.splitlines()[-1].strip(),
)
def test_what_may_change_the_bot_and_cannot_run_is_refused(bot, cell, reason, tmp_path):
    with pytest.raises(Refusal, match=f"w.ipynb, cell 4.*{reason}"):
        script(tmp_path, START, bot, cell)


def test_a_file_is_written_and_appended_to(tmp_path):
    cells = [f"%%writefile 'bot.py'\n{START}\n{BOT}", "%%writefile -a bot.py\nN = 2"]
    cells.append("!conquian check bot.py")
    assert weight_in(script(tmp_path, *cells, name="bot.py")) == (-1, 2, {})


@pytest.mark.parametrize("cell", ["import patches", "W = open('patches.py').read()"])
def test_a_lone_notebook_is_refused_for_a_neighbour_that_it_uses(cell, tmp_path):
    (tmp_path / "patches.py").write_text("1")
    with pytest.raises(Refusal, match=r"patches\.py from beside it"):
        script(tmp_path, START, BOT, cell)
