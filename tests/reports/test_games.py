import csv
import io
import json
from collections import Counter, defaultdict

import pytest

from command import conquian, write_bot
from conquian import Rules
from conquian_arena import League, match, tournament
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.reports.listing import GameList, Query, in_file, in_league
from conquian_arena.terminal.results import show_games
from recorded_games import recorded, write_export
from staged_leagues import bot_of


def result(game, bot):
    if game["winner"] is None:
        return "draw"
    return "win" if game["bots"][game["winner"]] == bot else "loss"


def forfeiter(game):
    return game["forfeit"] and game["bots"][game["forfeit"]["seat"]]


@pytest.fixture(scope="module")
def one_off(tmp_path_factory):
    """A folder with a cache of its own, in which a tournament with shaky.py precedes a match."""
    home = tmp_path_factory.mktemp("one-off")
    write_bot(home / "shaky.py", "print('thinking')\nassert view.stock_size != 12")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        folder = tournament([home / "shaky.py", "greedy", "random"], deals=25, seed=1).folder
        match(bot_of(care=1), "random", deals=1)
    return home, folder


def test_a_league_and_its_export_answer_each_query_alike(one_off, tmp_path):
    _, folder = one_off
    games = list(League.open(folder).export())
    export = tmp_path / "games.jsonl"
    export.write_text("".join(json.dumps(game) + "\n" for game in games))
    endings = defaultdict(set)
    for game in games:
        endings[game["deal"]].add((game["winner"], game["forfeit"] and game["forfeit"]["seat"]))

    shaky = [game for game in games if "shaky" in game["bots"]]
    losses = Counter(game["deal"] for game in shaky if result(game, "shaky") == "loss")
    expected = {
        Query(): games,
        Query("SHAKY"): shaky,
        Query(opponent="shaky"): shaky,
        Query("shaky", "random"): [game for game in shaky if "random" in game["bots"]],
        Query(result="draw"): [game for game in games if game["winner"] is None],
        Query(forfeit="any"): [game for game in games if game["forfeit"]],
        Query("shaky", forfeit="exception"): [g for g in games if forfeiter(g) == "shaky"],
        Query("shaky", lost_both=True): [game for game in shaky if losses[game["deal"]] == 2],
        Query(differed=True): [game for game in games if len(endings[game["deal"]]) > 1],
    } | {
        Query("shaky", result=wanted): [game for game in shaky if result(game, "shaky") == wanted]
        for wanted in ("win", "draw", "loss")
    }
    assert all(expected.values()) and 1 in losses.values()
    expected |= {Query("greedy", forfeit="any"): [], Query(forfeit="timeout"): []}
    with LeagueFolder(folder) as league:
        for query, wanted in expected.items():
            rows = in_league(league, query)
            assert [row.id for row in rows] == [game["id"] for game in wanted], query
            assert in_file(export, query) == rows and rows.total == len(wanted)
            few = query._replace(limit=3)
            first = GameList(rows.total, rows[:3], few)
            assert in_league(league, few) == in_file(export, few) == first
        with pytest.raises(ArenaError, match="Did you mean shaky"):
            in_league(league, Query("shakey"))


def test_from_a_one_off_run_to_its_games_and_a_replay(one_off):
    home, _ = one_off
    run = {"cwd": home, "env": {"XDG_CACHE_HOME": str(home / "cache")}}
    listed = conquian("games", "--bot", "./shaky.py", "--forfeit", "--limit", 1, **run)
    assert "newest one-off run with ./shaky.py" in listed.stderr
    assert "the first 1 of" in listed.stderr
    assert "lost (exception)" in listed.stdout
    suggested = listed.stderr.partition("See one:  conquian ")[2].split()
    replay = conquian(*suggested, **run).stdout
    assert "| thinking" in replay and 'File "shaky.py", line' in replay


def test_a_missing_league_is_explained(tmp_path):
    run = {"cwd": tmp_path, "env": {"XDG_CACHE_HOME": str(tmp_path)}, "status": 1}
    assert "no recent run" in conquian("games", **run).stderr
    assert "no league at ./elsewhere" in conquian("games", "--league", "elsewhere", **run).stderr


def test_a_deal_is_lost_only_if_it_is_lost_from_all_three_seats(tmp_path):
    game = recorded(Rules.rummy(players=3, max_rounds=1))
    assert game.winner is not None
    names = game.bots
    rotations = [game._replace(id=f"a{r}", bots=names[r:] + names[:r]) for r in range(3)]
    # The same moves in each rotation give each bot one win.
    path = write_export(tmp_path / "games", *rotations)
    assert in_file(path, Query("north", lost_both=True)).total == 0
    write_export(path, *(game._replace(id=f"a{r}") for r in range(3)))
    assert in_file(path, Query(names[game.winner - 1], lost_both=True)).total == 3


def test_formats_keep_names_as_text(tmp_path, capsys, monkeypatch):
    def shown(format, limit=None):
        show_games(in_file(tmp_path / "games", Query(limit=limit)), format, "")
        return capsys.readouterr().out

    monkeypatch.setenv("COLUMNS", "80")
    names = ("=cmd()", "\x1b[2J[bold]", "a-very-long-name-" * 3, "木" * 20)
    game = recorded(Rules.rummy(players=4), forfeit_at=60)._replace(bots=names)
    write_export(tmp_path / "games", game, recorded(seed=1))
    table = shown("table")
    assert "\x1b" not in table and max(map(len, table.splitlines())) <= 80
    assert game.id[:8] in table and ": exception" in table

    printed = shown("csv")
    first, second = csv.DictReader(io.StringIO(printed.lstrip("\ufeff")))
    assert (first["id"], first["bot_0"], first["forfeit_kind"]) == (game.id, "'=cmd()", "exception")
    assert (second["bot_1"], second["bot_3"]) == ("east", "")

    listing = json.loads(shown("json", limit=1))
    (row,) = listing["games"]
    assert (listing["total"], row["bots"], row["rounds"]) == (2, list(names), len(game.rounds))
    assert sum(row["points"]) == sum(sum(round.points) for round in game.rounds) > 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--result win", "Name it with --bot"),
        ("--kind slow", "one of illegal, exception, timeout"),
        ("--bot a --lost-both --forfeit", "whole deals"),
        ("--differed --forfeit", "--differed lists whole deals"),
    ],
)
def test_wrong_usage(tmp_path, arguments, words):
    assert words in conquian("games", *arguments.split(), cwd=tmp_path, status=2).stderr
