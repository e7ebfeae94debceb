import io
import json
import zipfile
from datetime import UTC, datetime

import pytest

from command import as_json, conquian
from conquian_arena import ArenaError, League, Refused, submit
from hosted_leagues import Visitor, add_settings, bot, hosting, tokens
from real_cluster import until

pytestmark = pytest.mark.slow


def test_a_host_needs_a_sandbox(league, tmp_path):
    done = conquian("host", "--port", 0, "--sandbox", "none", cwd=tmp_path, status=2)
    assert "takes no uploads without a sandbox" in done.stderr


def test_inviting_everyone_again_revokes_nothing(league, tmp_path):
    league.add_entrants("Ann Lee")
    [first] = as_json("entrants", "invite", cwd=tmp_path)["invitations"]
    assert first["link"] == f"http://127.0.0.1:8040/sign-in.html#{first['token']}"
    league.add_entrants("Bo Wu")
    add_settings(league, 'address = "https://example.org/a/long/path/that/needs/more/than/a/line"')
    printed = conquian("entrants", "invite", cwd=tmp_path).stdout.splitlines()
    assert printed[0] == "Bo Wu" and len(printed[1].partition("a/line/sign-in.html#")[2]) == 40
    assert (
        "Did you mean Ann Lee"
        in conquian("entrants", "invite", "Anne Lee", cwd=tmp_path, status=1).stderr
    )


def test_a_refusal_reads_as_on_the_command_line_and_the_old_version_plays_on(club, tmp_path):
    (tmp_path / "broken.py").write_text("class Player(Bot:\n")
    with pytest.raises(Refused) as at_home:
        League.create(tmp_path / "league").submit(tmp_path / "broken.py")
    env = {"CONQUIAN_TOKEN": club.bo}
    done = conquian("submit", "broken.py", "--to", club.address, cwd=tmp_path, env=env, status=1)
    assert at_home.value.result.entries[0].notes[0] in done.stdout
    assert Visitor(club.address, club.bo).get("api/me").json()["version"] == 1
    assert "broken.py, line 1" in Visitor(club.address, club.organiser).get("organiser.html").text

    with pytest.raises(ArenaError, match="not known here"):
        submit(tmp_path / "broken.py", to=club.address, token="old")
    with pytest.raises(ArenaError, match=r"no such page .*elsewhere"):
        submit(tmp_path / "broken.py", to=club.address + "elsewhere", token=club.bo)


def test_an_entrant_is_not_told_to_install_on_the_host(club):
    reason = Visitor(club.address, club.bo).enter(b"import absent\n" + bot())["reason"]
    assert "this league does not install absent" in reason and "pip" not in reason


def test_a_folder_is_sent_with_its_parameters_and_one_can_go_back(club, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "bot.toml").write_text('name = "greedy"')
    (project / "bot.py").write_bytes(bot() + b"    def __init__(self, w): assert w == 3\n")
    [entry] = submit(f"{project}:w=3", to=club.address, token=club.bo).entries
    assert (entry.status, entry.version, entry.name != "greedy") == ("accepted", 2, True)

    bo = Visitor(club.address).sign_in(club.bo)
    until(lambda: "Version 2 ranks" in bo.get("api/me").json()["summary"])
    assert bo.post("me/version", data={"version": "1"}).status_code == 303
    assert bo.post("me/version", data={"version": "9"}).status_code == 400
    assert bo.post("me/alias", data={"alias": "Greedy"}).status_code == 400
    bo.post("me/alias", data={"alias": "<Heron>"})
    bo.all_played(36)
    until(
        lambda: (
            ("<Heron>", 3)  # version 1 afresh, with none of its games
            in {(b["name"], b["version"]) for b in bo.get("api/table").json()["bots"]}
        )
    )
    assert "Habits" in bo.get("me/habits.html").text


def test_commands_work_while_it_is_hosted(club, tmp_path):
    assert len(club.league.grades(against="random", deals=2, jobs=1).entrants) == 2
    club.league.backup(tmp_path / "copy")
    assert not League(tmp_path / "copy").verify().problems
    with pytest.raises(ArenaError, match="Another `conquian host`"):
        club.league.host(port=0)


def test_an_upload_is_judged_by_when_it_arrived(league, tmp_path):
    ann, bo, organiser = tokens(league, "Ann", "Bo", organiser=True)
    with hosting(league) as address:
        ann, bo, organiser = (Visitor(address, token) for token in (ann, bo, organiser))
        organiser.post("organiser/pause", data={"paused": "yes"})
        in_time = ann.upload(bot()).json()["id"]
        add_settings(league, f'deadline = "{datetime.now(UTC).isoformat()}"')
        late = bo.upload(bot()).json()["id"]
        league.backup(tmp_path / "copy")
        assert ann.get(f"api/submissions/{in_time}").json()["status"] == "waiting"
        organiser.post("organiser/pause", data={"paused": "no"})
        assert ann.verdict(in_time)["status"] == "accepted"
        assert bo.verdict(late)["reason"].startswith("it is late")
    assert len(list((tmp_path / "copy/uploads").glob("*/sent/mybot.py"))) == 2


def test_a_notebook_and_a_zip_are_taken_and_a_bomb_is_not(league):
    add_settings(league, 'entrant_disk = "1 MB"')
    cell = {"cell_type": "code", "source": bot().decode(), "metadata": {}, "outputs": []}
    notebook = json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}).encode()

    def zipped(padding):
        with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("My bot/bot.py", bot("1"))
            archive.writestr("My bot/weights.bin", bytes(padding))
        return data.getvalue()

    with hosting(league) as address:
        ann = Visitor(address, *tokens(league, "Ann"))
        assert ann.enter(notebook, "Untitled (2).ipynb")["version"] == 1
        assert ann.enter(zipped(10), "C:\\Users\\Añá\\bot.ZIP")["version"] == 2
        assert "may take 1 MB" in ann.enter(zipped(2_000_000), "bot.zip")["reason"]
        assert "over the limit of 100 MB" in ann.enter(zipped(101_000_000), "bot.zip")["reason"]
        assert "it is not a .py file" in ann.enter(b"%PDF", "essay.pdf")["reason"]
