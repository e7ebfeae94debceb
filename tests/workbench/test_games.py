import csv
import io
import json
from collections import Counter

import pytest

from command import as_json, conquian, write_bot
from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.league.folder import League
from conquian_arena.workbench.listing import Query, in_file, in_league
from recorded_games import recorded, write_export


def result(game, bot):
    if game["winner"] is None:
        return "draw"
    return "win" if game["bots"][game["winner"]] == bot else "loss"


def forfeiter(game):
    return game["forfeit"] and game["bots"][game["forfeit"]["seat"]]


def test_from_a_one_off_run_to_its_games_and_a_replay(tmp_path):
    """One test, since the run costs far more than all that is asked of it."""
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    run = {"cwd": tmp_path, "env": env}
    assert "no recent run" in conquian("games", status=1, **run).stderr
    write_bot(tmp_path / "shaky.py", "print('thinking')\nassert view.stock_size != 12")
    conquian("tournament", "shaky.py", "greedy", "random", "--deals", 25, "--seed", 1, **run)
    (folder,) = (tmp_path / "cache/conquian/runs").iterdir()
    export = tmp_path / "games.jsonl"
    export.write_text(conquian("export", "--league", folder, **run).stdout)
    games = [json.loads(line) for line in export.read_text().splitlines()]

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
    } | {
        Query("shaky", result=wanted): [game for game in shaky if result(game, "shaky") == wanted]
        for wanted in ("win", "draw", "loss")
    }
    assert all(expected.values()) and 1 in losses.values()
    expected |= {Query("greedy", forfeit="any"): [], Query(forfeit="timeout"): []}
    with League(folder) as league:
        for query, wanted in expected.items():
            rows, total = in_league(league, query)
            assert [row.id for row in rows] == [game["id"] for game in wanted], query
            assert in_file(export, query) == (rows, total) and total == len(wanted)
            few = query._replace(limit=3)
            assert in_league(league, few) == in_file(export, few) == (rows[:3], total)
        with pytest.raises(ArenaError, match="Did you mean shaky"):
            in_league(league, Query("shakey"))

    conquian("match", "greedy", "random", "--deals", 1, **run)
    listed = conquian("games", "--bot", "./shaky.py", "--forfeit", "--limit", 1, **run)
    assert "newest one-off run with shaky" in listed.stderr and "the first 1 of" in listed.stderr
    assert "lost (exception)" in listed.stdout
    suggested = listed.stderr.partition("See one:  conquian ")[2].split()
    replay = conquian(*suggested, **run).stdout
    assert "| thinking" in replay and 'File "shaky.py", line' in replay
    assert (
        "no league at ./elsewhere"
        in conquian("games", "--league", "elsewhere", status=1, **run).stderr
    )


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


def test_formats_keep_names_as_text(tmp_path):
    names = ("=cmd()", "\x1b[2J[bold]", "a-very-long-name-" * 3, "木" * 20)
    game = recorded(Rules.rummy(players=4), forfeit_at=60)._replace(bots=names)
    write_export(tmp_path / "games", game, recorded(seed=1))
    table = conquian("games", "--file", "games", cwd=tmp_path).stdout
    assert "\x1b" not in table and max(map(len, table.splitlines())) <= 80
    assert game.id[:8] in table and ": exception" in table

    printed = conquian("games", "--file", "games", "--format", "csv", cwd=tmp_path).stdout
    first, second = csv.DictReader(io.StringIO(printed.lstrip("\ufeff")))
    assert (first["id"], first["bot_0"], first["forfeit_kind"]) == (game.id, "'=cmd()", "exception")
    assert (second["bot_1"], second["bot_3"]) == ("east", "")

    listing = as_json("games", "--file", "games", "--limit", 1, cwd=tmp_path)
    (row,) = listing["games"]
    assert (listing["total"], row["bots"], row["rounds"]) == (2, list(names), len(game.rounds))
    assert sum(row["points"]) == sum(sum(round.points) for round in game.rounds) > 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--result win", "Name it with --bot"),
        ("--kind slow", "one of illegal, exception, timeout"),
        ("--bot a --lost-both --forfeit", "whole deals"),
    ],
)
def test_wrong_usage(tmp_path, arguments, words):
    assert words in conquian("games", *arguments.split(), cwd=tmp_path, status=2).stderr
