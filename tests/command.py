"""Runs the real `conquian` command."""

import json
import os
import subprocess
import sys
import textwrap
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from conquian_arena.cli.app import run_command

COMMAND = [sys.executable, "-P", "-m", "conquian_arena"]


def conquian(*arguments, cwd, status=0, env=None, input=None, as_typed=False, spawn=False):
    """Run it in `cwd`, and check its exit status (unless None) and that it shows no traceback.

    It runs in this process unless `spawn` is set or the command needs its own: one that is run
    `as_typed`, `debug` (which restarts and forks), or one whose `env` sets a PYTHON variable.
    Games get one worker unless more are asked for, since starting them is most of a test's time.
    """
    plays = arguments[:1] in (("run",), ("match",), ("tournament",))
    if plays and not as_typed and {"--jobs", "--scheduler"}.isdisjoint(arguments):
        arguments += ("--jobs", 1)
    env = env or {}
    sets_up_python = any(name.startswith("PYTHON") for name in env)
    needs_process = spawn or as_typed or sets_up_python or arguments[:1] == ("debug",)
    run = _in_new_process if needs_process else _in_this_process
    done = run([str(argument) for argument in arguments], cwd, env, input or "")
    assert status in (None, done.returncode), f"{done.returncode}\n{done.stdout}\n{done.stderr}"
    assert "conquian_arena/" not in done.stderr, done.stderr
    return done


def _in_new_process(arguments, cwd, env, input):
    return subprocess.run(
        [*COMMAND, *arguments],
        cwd=cwd,
        env=os.environ | env,
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )


def _in_this_process(arguments, cwd, env, input):
    with chdir(cwd), CliRunner().isolation(input, env) as (stdout, stderr, _):
        sys.stdout.reconfigure(errors="backslashreplace")  # as `main` does
        status = run_command(arguments)
        sys.stderr.flush()
        printed = stdout.getvalue().decode(), stderr.getvalue().decode()
    return subprocess.CompletedProcess(arguments, status, *printed)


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
