"""`conquian serve`, over real HTTP."""

import json
from urllib.parse import urlsplit

import pytest

from command import conquian
from conquian_arena import match
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import Limits
from conquian_arena.records.runs import RunEnding
from conquian_arena.site.live import LiveSite
from staged_leagues import bot_of
from websites import Parsed, build, get, serving


def test_it_has_every_page_and_asset_of_the_static_site(server, site):
    assert urlsplit(server).hostname == "127.0.0.1"
    for file in site.rglob("[!.]*.*"):
        assert get(server, f"/{file.relative_to(site)}")[0] == 200, file


def test_its_pages_list_every_game(server, games):
    def listed(path):
        return Parsed(get(server, path)[1]).games

    between = [g for g in games if set(g.bots) == {"greedy", "forcer"} and 2 in g.versions]
    pages = [listed(f"/pairings/1-2.html?page={page}") for page in (1, 2, 3)]
    assert [id for page in pages for id in page] == [game.id for game in between]
    won = [game.id for game in between if game.winner == game.bots.index("greedy")]
    assert listed("/pairings/1-2.html?only=win") == won[:24]
    assert listed("/bots/4.html?only=forfeit") == [game.id for game in games if game.forfeit][:24]
    assert listed("/pairings/1-2.html?page=999") == pages[-1]
    for nonsense in ("page=0", "page=-1", "page=x", f"page={'9' * 5000}", "only=%22%3E"):
        assert listed(f"/pairings/1-2.html?{nonsense}") == pages[0]


def test_the_start_of_an_id_finds_its_game(server, games):
    status, text = get(server, f"/games/{games[0].id[:8]}.html")
    assert status == 200 and games[0].id in text


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/games/0123456789abcdef.html", "no such game"),
        ("/games/%3Cb%3E%00%ff.html", "no such game"),
        ("/games/a.html", "Several games"),
        ("/bots/99.html", "no such bot"),
        ("/pairings/1-99.html", "no such bot"),
        ("/pairings/1-1.html", "does not play itself"),
        *[
            (path, "no such page")
            for path in (
                *("/secret", "/league.db", "/league.toml", "/bots/", "/static/", "/static/.."),
                *("/../league/secret", "/static/../pages.py", "/static/..%2fpages.py"),
            )
        ],
    ],
)
def test_anything_else_is_a_proper_404(server, path, words):
    status, text = get(server, path)
    assert status == 404 and words in Parsed(text).text


def test_it_refuses_a_foreign_host_header(server):
    port = urlsplit(server).port
    for host in ("localhost", f"LOCALHOST:{port}", f"127.0.0.1:{port}", f"[::1]:{port}"):
        assert get(server, Host=host)[0] == 200
    for host in ("other.test", f"localhost.other.test:{port}", "127.0.0.1.other.test", ""):
        status, text = get(server, Host=host)
        assert status == 400 and "greedy" not in text


def test_it_takes_no_changes(server):
    assert {get(server, method=method)[0] for method in ("POST", "PUT", "DELETE")} == {405}


def test_a_taken_port_and_a_missing_league_are_explained(server, league, tmp_path):
    port = urlsplit(server).port
    taken = conquian("serve", "--league", league, "--port", port, cwd=tmp_path, status=1)
    assert f"Port {port} is taken" in taken.stderr
    no_recent_runs = {"XDG_CACHE_HOME": str(tmp_path / "cache")}  # or it would serve the newest
    missing = conquian("serve", cwd=tmp_path, status=1, env=no_recent_runs)
    assert "There is no league" in missing.stderr


def test_it_leaves_the_league_alone_and_outlives_trouble_with_it(copy):
    def files():
        return {file: file.read_bytes() for file in copy.rglob("*") if file.is_file()}

    before = files()
    with serving(copy) as address:
        assert json.loads(get(address, "/status.json")[1])["played"] == 180
        assert get(address, "/bots/1.html")[0] == 200
        (copy / "league.toml").write_text("deals = [")
        status, text = get(address)
        assert status == 503 and str(copy) not in text
        (copy / "league.toml").write_bytes(before[copy / "league.toml"])
        assert get(address)[0] == 200
    assert files() == before


def test_a_run_is_in_progress_while_games_arrive_and_more_are_due(copy):
    live = LiveSite(copy, "T")
    finished = live.status()
    with LeagueFolder(copy) as league, league.running():
        lineups = league.store.lineups
        lineup = lineups.all()[-1]
        lineups.plan({lineup.bots: 40})
        waiting = live.status()
        league.store.database.rows("UPDATE lineups SET games = games + 1 WHERE id = ?", lineup.id)
        running = live.status()
    seen = [(s["played"], s["planned"], s["running"]) for s in (finished, waiting, running)]
    assert seen == [(180, 180, False), (180, 200, False), (181, 200, True)]
    assert len({status["stamp"] for status in (finished, waiting, running)}) == 3


def test_a_decided_match_is_not_published_as_unfinished(tmp_path):
    folder = tmp_path / "league"
    test = {"sprt": True, "elo1": 200}
    played = match(bot_of(care=1), "random", **test, seed=1, out=folder).games

    def published():
        build(folder, tmp_path / "site")
        return Parsed((tmp_path / "site/index.html").read_text(encoding="utf-8")).text

    live = LiveSite(folder, "T")
    for text in (published(), Parsed(live.standings()).text):
        assert f"Decided. The match stopped after {played} games" in text
        assert "Unfinished" not in text
    assert live.status().items() >= {"played": played, "planned": played, "running": False}.items()

    with LeagueFolder(folder) as league:
        league.store.runs.end(league.store.runs.begin(Limits()), RunEnding.STOPPED)
    assert f"Unfinished. {played} of 10,000" in published()
    assert live.status()["planned"] == 10_000
