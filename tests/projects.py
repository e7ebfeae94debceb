"""A student's project, played by plain Python and in the arena."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from contextlib import ExitStack, closing
from typing import NamedTuple

import pytest

from blocks import CLASSIC, sandbox
from conquian._arena import generators_restored
from conquian_arena.bot_process.process import BotProcess
from conquian_arena.intake import take
from conquian_arena.records.bots import BotVersion, Limits
from conquian_arena.referee import dealing
from conquian_arena.referee.block import BlockReferee, Seating
from conquian_arena.referee.in_process import InProcessSeat
from conquian_bots.greedy import Greedy

BACK_ENDS = ("bubblewrap", "landlock")
LIMITS = Limits()

# Stands for {BOT} in a project's file. Every move then depends on what `pick` computed.
_BOT = """\
import conquian

class Mine(conquian.Bot):
    def choose(self, view):
        return view.moves[int(pick(view)) % len(view.moves)]
"""

_PLAIN_PYTHON = """
import importlib, json, sys
import conquian
from conquian_bots.greedy import Greedy

module, given, played = sys.argv[1:]
if module.endswith(".py"):
    sys.argv = [module]
    with open(module, "rb") as script:
        __file__ = module
        exec(compile(script.read(), module, "exec"))
else:
    sys.argv = [""]
    Mine = importlib.import_module(module).Mine
deals = json.loads(given)
games = [conquian.play(Mine, Greedy, packs=[pack], seeds=seeds) for pack, seeds in deals]
with open(played, "w") as file:
    json.dump([[str(e.move) for e in g.rounds[0].view(0).history if e.move] for g in games], file)
"""


class Project(NamedTuple):
    files: dict[str, str]
    module: str = "bot"  # what its author imports, or the .py file that they run
    path: str = "."  # their PYTHONPATH
    prepare: str = ""  # the arguments of a `python` that they ran before handing it in
    hand_in: str = "."  # the file or folder, or "zip" for a zip of the whole project

    def write(self, folder):
        """Make the project in `folder`, and return the path that is handed in."""
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            source = textwrap.dedent(text).lstrip("\n").replace("{BOT}", _BOT)
            (folder / name).write_text(source, encoding="utf-8")
        if self.prepare:
            self._python(folder, *shlex.split(self.prepare))
        if self.hand_in == "zip":
            return shutil.make_archive(str(folder), "zip", folder.parent, folder.name)
        return folder / self.hand_in

    def plain_moves(self, folder, games):
        """The moves of the same deals, played on the author's machine."""
        given = [([str(card) for card in g.rounds[0].pack], g.details.seeds) for g in games]
        played = folder.parent / "played.json"
        self._python(folder, "-c", _PLAIN_PYTHON, self.module, json.dumps(given), played)
        return json.loads(played.read_text())

    def _python(self, folder, *arguments):
        settings = {"PYTHONPATH": self.path, "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            [sys.executable, "-P", *arguments],
            cwd=folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert done.returncode == 0, done.stderr


def sampled(names, *quick):
    """Parameters, of which `make test` runs the `quick` ones and `make test-libraries` all."""
    assert set(quick) <= set(names)
    return [pytest.param(name, marks=[] if name in quick else pytest.mark.corpus) for name in names]


def snapshot_of(handed_in, snapshots):
    """Its program, and the folder that holds it."""
    program = take(str(handed_in), snapshots, max_bytes=10**8, max_files=99).program
    return program, snapshots / program.digest


def arena_games(program, folder, back_end, limits=LIMITS, deals=3):
    """Its games from seat 0, in the order in which they ended."""
    deals = dealing.deals(b"projects", [("", 0)] * 2, 0, range(deals))
    with ExitStack() as started, generators_restored():

        def open_seat(seat):
            if seat:
                return InProcessSeat("greedy", Greedy, limits.move_time)
            process = BotProcess(sandbox(back_end), program, folder, CLASSIC, limits)
            return started.enter_context(closing(process))

        referee = BlockReferee(
            CLASSIC, [Seating(deals, dealing.Ids(CLASSIC, ()), (0, 1))], open_seat
        )
        return [game for finished in referee.play() for _, game in finished]


def check_same_games(project, tmp_path, limits=LIMITS):
    """Plain Python and both sandboxes play the same moves. Returns the games of the last."""
    home = tmp_path / "project"
    program, folder = snapshot_of(project.write(home), tmp_path / "snapshots")
    bots, plain = [BotVersion(0, "", 1, program)] * 2, None
    for back_end in BACK_ENDS:
        packed = sorted(arena_games(program, folder, back_end, limits))
        games = [game.unpack(CLASSIC, bots, game.details(back_end, limits)) for game in packed]
        for game in games:
            assert not game.forfeit, f"{back_end}: {game.forfeit}\n{game.details.logs[0]}"
        plain = plain or project.plain_moves(home, games)
        assert [[str(move) for move in game.rounds[0].moves] for game in games] == plain, back_end
    return games
