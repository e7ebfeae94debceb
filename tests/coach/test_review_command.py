"""`conquian review`, on real runs."""

import json
import shutil

import pytest

from command import as_json, conquian, exported, write_bot
from conquian_arena import coach

PASSES_WINS = """
    if Move.PASS in view.moves and any(move.meld and not move.discard for move in view.moves):
        return Move.PASS
    return max(view.moves, key=lambda move: worth(view, move))
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A folder with a one-off run in its own cache. The bot's name looks like an id."""
    folder = tmp_path_factory.mktemp("played")
    counter = "from conquian_bots.counter import worth"
    write_bot(folder / "ace.py", PASSES_WINS, top=counter)
    env = {"XDG_CACHE_HOME": str(folder / "cache")}
    conquian("match", "ace.py", "random", "--deals", 3, "--seed", 1, cwd=folder, env=env)
    [run] = (folder / "cache" / "conquian" / "runs").iterdir()
    return folder, env, run


def test_a_bots_habit_leads_to_a_game_that_shows_it(played):
    folder, env, run = played
    report = as_json("review", "ace.py", cwd=folder, env=env)
    assert (report["name"], report["games"]) == ("ace", 6)
    costliest = report["habits"][0]
    assert (costliest["kind"], costliest["habit"]) == ("take", "passes a winning card")
    example = costliest["example"]
    assert coach.saved(run, example["id"]).at(example["step"]).flagged

    shown = conquian("review", example["id"][:8].upper(), cwd=folder, env=env).stdout
    assert f"Move {example['step'] + 1}: ace passes a winning card" in shown
    assert f"{example['best']}  (100.0)" in shown
    assert "estimates" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_a_name_that_looks_like_an_id_is_a_bot_and_the_sample_is_stated(played):
    folder, env, _ = played
    shown = conquian("review", "ACE", "--games", 2, cwd=folder, env=env).stdout
    assert "Habits of ace · 2 of 6 games" in shown
    assert "estimates" in shown


def test_a_review_that_cannot_be_kept_is_still_shown(played, tmp_path):
    league = shutil.copytree(
        played[2], tmp_path / "league", ignore=shutil.ignore_patterns("reviews")
    )
    (league / "reviews").write_text("in the way")
    game = exported(cwd=tmp_path)[0]
    done = conquian("review", game["id"], cwd=tmp_path)
    assert "could not be kept" in done.stderr
    assert f"Review of {game['id']}" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "Name one game or one bot"),
        (["abc", "--bot", "ace"], 2, "Name one game or one bot"),
        (["abc", "--games", 3], 2, "--games is for a bot"),
        (["0123456789"], 1, "has the id '0123456789'"),
        (["--bot", "randon"], 1, "Did you mean random?"),
    ],
)
def test_bad_input(played, arguments, status, message):
    folder, env, run = played
    done = conquian("review", *arguments, "--league", run, cwd=folder, env=env, status=status)
    assert message in done.stderr


def test_rummy_is_declined(tmp_path):
    rules = ("--rules", "rummy", "--target", 1, "--deals", 1, "--out", "league")
    conquian("match", "greedy", "random", *rules, cwd=tmp_path)
    assert "covers classic only" in conquian("review", "greedy", cwd=tmp_path, status=1).stderr


def test_an_exported_game_gets_the_same_review(played, tmp_path):
    folder, env, run = played
    export = conquian("export", "--league", run, cwd=folder).stdout
    (tmp_path / "mine.jsonl").write_text(export)
    id = json.loads(export.splitlines()[0])["id"]
    from_file = as_json("review", id[:8], "--file", "mine.jsonl", cwd=tmp_path)
    assert from_file == as_json("review", id, cwd=folder, env=env)
