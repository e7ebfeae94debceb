"""Runs the real `conquian` command."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

COMMAND = [sys.executable, "-P", "-m", "conquian_arena"]


def conquian(*arguments, cwd, status=0, env=None, input=None, as_typed=False):
    """Run it in `cwd`, and check its exit status (unless None) and that it shows no traceback.

    Games get one worker unless more are asked for, since starting them is most of a test's time.
    """
    plays = arguments[:1] in (("run",), ("match",), ("tournament",))
    if plays and not as_typed and {"--jobs", "--scheduler"}.isdisjoint(arguments):
        arguments += ("--jobs", 1)
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=input or "",
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )
    assert status in (None, done.returncode), f"{done.returncode}\n{done.stdout}\n{done.stderr}"
    assert "conquian_arena/" not in done.stderr, done.stderr
    return done


def as_json(*arguments, cwd, **options):
    return json.loads(conquian(*arguments, "--format", "json", cwd=cwd, **options).stdout)


def exported(*arguments, cwd):
    lines = conquian("export", *arguments, cwd=cwd).stdout.splitlines()
    return [json.loads(line) for line in lines]


def write_bot(path, body="", *, top=""):
    """A bot whose `choose` runs `body` and then, unless that returns, plays greedily."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"from conquian import Bot, Move\n{textwrap.dedent(top)}\n\n"
        "class Player(Bot):\n    def choose(self, view):\n"
        f"{textwrap.indent(textwrap.dedent(body), ' ' * 8)}\n"
        "        return max(view.moves, key=lambda move: len(move.meld))\n",
        encoding="utf-8",
    )
    return path
