"""The guide, the SDK reference and the tree search, run as they are written."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import conquian as sdk
from command import conquian
from no_sandbox import answer_questions

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)


def edit(folder, code):
    heading, code = code.split("\n", 1)
    verb, name = re.fullmatch(r"# (Add to|Replace in|Save as) (\S+)", heading).groups()
    text = "" if verb == "Save as" else (folder / name).read_text()
    if verb == "Replace in":  # the file's last function
        text = text[: text.index(code.partition("(")[0])]
    (folder / name).write_text(f"{text}\n\n{code}")


def run(folder, line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "conquian":
        return conquian(*arguments, cwd=folder).stdout.replace("\r\n", "\n")
    if program == "cp":
        return str(shutil.copy(*(folder / name for name in arguments)))
    assert program == "pytest"
    command = [sys.executable, "-P", "-B", "-m", "pytest"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == line.endswith("# fails"), done.stdout
    return done.stdout


def test_the_guide_ends_with_a_bot_that_beats_greedy(tmp_path, monkeypatch):
    asked = answer_questions(monkeypatch, tmp_path / ".home", yes=True)
    outputs, game = [], ""
    for language, code in blocks("guide.md"):
        if language == "python":
            edit(tmp_path, code)
        elif language == "text":
            assert code in outputs[-1]
        else:
            for line in code.splitlines():
                outputs.append(run(tmp_path, line.replace(" ID", f" {game}")))
                if line.startswith("conquian games"):
                    game = re.search(r"\b[0-9a-f]{8,}\b", outputs[-1])[0]
    story = "\n".join(outputs)
    for claim in ("No faults.", "50.0%", "1 failed", "mybot is stronger than greedy"):
        assert claim in story
    assert "mybot passes the test" in outputs[-3]
    assert "It first chooses differently" in outputs[-2]
    own = [] if sys.platform == "linux" else ["mybot.py", "old.py", "searcher.py"]
    assert [Path(path).name for path in asked] == own


def test_the_tree_search_finds_good_moves_and_can_be_profiled(tmp_path):
    for language, code in blocks("stronger-bots.md"):
        if language == "python":
            edit(tmp_path, code)
    names = runpy.run_path(str(tmp_path / "tree.py"))
    view = sdk.position("5h 6h 2c 2d 4c 4d Jd Qd 5c Ks", offer="7h")
    bot, tree = names["Tree"](), defaultdict(lambda: defaultdict(names["Edge"]))
    for _ in range(3000):
        bot.search(tree, view.sample(bot.rng), view.seat)
    assert max(view.moves, key=lambda move: tree[view][move].points).meld == sdk.Cards("5h 6h 7h")
    revisited = [seen for seen, node in tree.items() if any(e.tries > 1 for e in node.values())]
    assert {seen.turn for seen in revisited if seen != view} == {0, 1}

    rummy = sdk.Rules.rummy(players=3, max_rounds=1)
    assert len(sdk.play(*[names["Tree"]] * 3, rules=rummy, seed=1, move_time=0.002).rounds) == 1

    command = [sys.executable, "timing.py"]
    assert "(playout)" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_the_code_in_the_reference_runs():
    names = {}
    for _, code in blocks("sdk.md"):
        exec(code, names)
    assert names["game"].winner in (0, 1)


def test_the_reference_names_everything_public():
    text = (DOCS / "sdk.md").read_text("utf-8")
    mentioned = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))
    public = set(sdk.__all__)
    for value in map(vars(sdk).get, sdk.__all__):
        if isinstance(value, type):
            names = [*vars(value), *getattr(value, "__annotations__", ())]
            public |= {name for name in names if not name.startswith("_")}
    assert public - mentioned == set()
