"""The code in docs/learning-bots.md runs."""

import re
from pathlib import Path

import numpy as np

from coached_games import recorded
from conquian import play, rl
from conquian_arena.records.export import export_line
from conquian_bots.counter import Counter
from conquian_bots.greedy import Greedy

PAGE = (Path(__file__).parents[2] / "docs/learning-bots.md").read_text()
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.S)
[BOT] = [code for code in BLOCKS if "class Ppo" in code]
EXAMPLES = [code for code in BLOCKS if code != BOT and "import torch" not in code]


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    games = [recorded(Counter, Greedy, seed=seed) for seed in range(2)]
    Path("games.jsonl").write_text("\n".join(map(export_line, games)))
    exec("\n".join(EXAMPLES), {})
    assert re.search(r"\([1-9]\d*, 950\)", capsys.readouterr().out)


def test_the_guides_bot_plays_its_weights(tmp_path):
    biases = np.array([name == "pass" for name in rl.ACTIONS], float)
    np.savez(tmp_path / "policy.npz", weights=np.zeros((84, 950)), biases=biases)
    names = {"__file__": tmp_path / "bot.py"}
    exec(BOT, names)
    [end] = play(names["Ppo"], names["Ppo"], seed=0).rounds
    assert {str(event.move) for event in end.view(0).history if event.move} == {"pass"}
