"""A host goes on through the organiser's mistakes, and follows what happened last."""

import pytest

from conquian_arena import ArenaError
from hosted_leagues import Visitor, add_settings, bot, hosting, tokens
from real_cluster import until

NOTICE = "The last good settings are in use"


@pytest.mark.slow
def test_a_mistake_in_the_settings_turns_nobody_away(league, caplog):
    caplog.set_level("INFO", "conquian_arena")
    league.submit("greedy")
    settings = league.folder / "league.toml"
    good = 'deals = 3\nmove_time = 30\nmax_bytes = "5 kB"\n'
    settings.write_text(good)
    ann, organiser = tokens(league, "Ann", organiser=True)
    with hosting(league) as address:
        ann, organiser = Visitor(address).sign_in(ann), Visitor(address, organiser)
        add_settings(league, "daily_uplods = 3")
        assert ann.upload(b"#" * 6000).status_code == 413
        assert ann.enter(bot())["status"] == "accepted"
        ann.all_played(6)
        for path in ("index.html", "me.html", "enter.html", "play.html"):
            page = ann.get(path)
            assert page.status_code == 200 and "daily_uplods" not in page.text
        until(lambda: "daily_uplods" in organiser.get("organiser.html").text)
        assert caplog.text.count("goes on with the last good settings") == 1
        with pytest.raises(ArenaError, match="daily_uplods"):
            league.run()

        settings.write_text('rules = "rummy"')  # not those of the stored games
        assert ann.upload(b"#" * 6000).status_code == 413
        settings.unlink()
        assert ann.upload(b"#" * 6000).status_code == 413

        settings.write_text(good.replace("deals = 3", "deals = 4"))
        ann.all_played(8)
        until(lambda: NOTICE not in organiser.get("organiser.html").text)


@pytest.mark.slow
def test_a_later_choice_outlasts_an_upload_that_was_waiting(league, tmp_path):
    ann, organiser = tokens(league, "Ann", organiser=True)
    with hosting(league) as address:
        ann, organiser = Visitor(address, ann), Visitor(address, organiser)
        assert [ann.enter(bot(line))["version"] for line in ("1", "2")] == [1, 2]
        organiser.post("organiser/pause", data={"paused": "yes"})
        waiting = ann.upload(bot("3")).json()["id"]
        ann.post("me/version", data={"version": "1"})
        organiser.post("organiser/pause", data={"paused": "no"})
        verdict = ann.verdict(waiting)
        assert (verdict["status"], verdict["version"]) == ("accepted", 4)
        assert "Version 3 was handed in later" in verdict["notes"][-1]
        assert ann.get("api/me").json()["version"] == 3  # version 1 afresh
        assert ann.enter(bot("4"))["version"] == ann.get("api/me").json()["version"] == 5

        organiser.post("organiser/pause", data={"paused": "yes"})
        waiting = ann.upload(bot("6")).json()["id"]
        ann.post("me/version", data={"version": "2"})
        (tmp_path / "mended.py").write_bytes(bot("5"))
        league.submit(tmp_path / "mended.py", name="Ann")
        organiser.post("organiser/pause", data={"paused": "no"})
        assert ann.verdict(waiting)["version"] == 8
        assert ann.get("api/me").json()["version"] == 7


@pytest.mark.slow
def test_a_repaired_bot_plays_without_a_restart(league):
    league.submit("greedy", "random")
    [token] = tokens(league, "Ann")
    before = set(league.folder.glob("bots/*/*.py"))
    source = league.folder.parent / "mybot.py"
    source.write_bytes(bot())
    league.submit(source, name="Ann")
    [stored] = set(league.folder.glob("bots/*/*.py")) - before
    stored.chmod(0o600)
    stored.write_text("damaged")
    with hosting(league) as address:
        ann = Visitor(address, token)
        ann.all_played(6)
        assert ann.enter(bot())["version"] == 1
        ann.all_played(18)
