"""A student's whole way, with only Python, pip and the package index."""

import json
import os
import re
import shutil
import subprocess
import venv
from urllib.parse import urljoin

import httpx
import pytest

from conquian_arena import League
from hosted_leagues import Visitor, hosting

BETTER = "return 20 * len(table) + len(view.rules.outs(hand, table) & view.unseen)"


@pytest.mark.slow
def test_from_an_invitation_to_a_better_bot_and_one_of_its_losses(tmp_path):
    league = League.create(tmp_path / "host" / "league", deals=150, move_time=20, seed=1)
    league.submit("greedy")
    laptop = tmp_path / "laptop"
    venv.create(laptop / "venv", with_pip=True)
    programs = laptop / "venv" / "bin"
    if bubblewrap := shutil.which("bwrap"):
        (programs / "bwrap").symlink_to(bubblewrap)
    unset = ("PYTHON", "CONQUIAN_", "CC")
    env = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    env["PATH"] = str(programs)  # so there is no compiler, git or make

    def run(line, cwd=laptop / "mybot"):
        done = subprocess.run(line.split(), cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    with hosting(league) as hosted_at:
        [invitation] = league.invite("Ann Lee", add=True).invitations
        page, _, env["CONQUIAN_TOKEN"] = invitation.link.partition("#")
        assert 'href="enter.html"' in httpx.get(page).text
        steps = httpx.get(urljoin(page, "enter.html")).text

        def step(start):
            return re.search(f"{start}[^\n<]*", steps)[0]

        run(step("python -m pip install") + " --no-compile", cwd=laptop)
        assert json.loads(run("conquian doctor --format json", cwd=laptop))["compiled"]
        run(step("conquian kit"), cwd=laptop)
        # The student's install hands out the very package that it came from.
        [package] = (laptop / "mybot").glob("*.tar.gz")
        assert package.read_bytes() == httpx.get(f"{hosted_at}kit/{package.name}").content
        assert "of 20 s allowed" in run(step("conquian check"))

        bot = laptop / "mybot" / "mybot.py"
        bot.write_text(bot.read_text().replace("return len(table)", BETTER))
        run("pytest")
        assert "Its rating is" in run(step("conquian submit"))
        Visitor(hosted_at).all_played(300)
        first, second = json.loads(run(step("conquian table") + " --format json"))["bots"]
        assert (first["version"], second["name"]) == (1, "greedy")
        assert first["low"] > second["mu"]

        loss = json.loads(run(step("conquian games") + " --format json"))["games"][0]
        shown = run(f"conquian debug {loss['id']} mybot.py --league {hosted_at}")
        assert f"{first['name']} in seat" in shown and loss["id"] in shown
