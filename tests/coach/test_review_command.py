"""`conquian review`, on real runs."""

import json
import re
import shutil

import pytest

from command import as_json, conquian, exported, write_bot
from conquian_arena import coach, review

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


@pytest.mark.slow
def test_rummy_is_reviewed_round_by_round_in_the_terminal_and_on_the_site(tmp_path):
    rules = ("--rules", "rummy", "--max-rounds", 2, "--target", 500)
    conquian(
        "match", "greedy", "random", *rules, "--deals", 1, "--seed", 1, "--out", "league",
        cwd=tmp_path,
    )  # fmt: skip
    example = as_json("review", "random", "--games", 1, cwd=tmp_path)["habits"][0]["example"]
    kept = coach.saved(tmp_path / "league", example["id"])
    assert kept.at(example["step"], example["round"]).flagged
    shown = conquian("review", example["id"], cwd=tmp_path).stdout
    assert f"Round {example['round'] + 1}, move {example['step'] + 1}: random" in shown
    assert "a win by 50 points or more" in " ".join(shown.split())

    flagged = [decision for decision in kept.decisions if decision.flagged]
    assert {decision.round for decision in flagged} == {0, 1}
    replay = conquian("replay", example["id"], cwd=tmp_path).stdout
    assert re.findall(r"(\d+) \? ", replay) == [str(decision.step + 1) for decision in flagged]
    conquian("site", "public", cwd=tmp_path)
    page = (tmp_path / "public" / "games" / f"{example['id']}.html").read_text()
    assert page.count("<polyline") == 4
    assert f'href="#round=2&amp;move={flagged[-1].step + 1}"' in page


def test_an_export_gives_a_bots_habits_as_its_league_does(played, tmp_path):
    folder, env, run = played
    export = conquian("export", "--league", run, "--bot", "ace", "--details", cwd=folder).stdout
    (tmp_path / "mine.jsonl").write_text(export * 2, encoding="utf-16")
    in_league = as_json("review", "ace", "--games", 2, cwd=folder, env=env)
    for naming in (["ace"], ["--bot", "ACE"], []):
        from_file = as_json("review", *naming, "--games", 2, "--file", "mine.jsonl", cwd=tmp_path)
        assert from_file == in_league
    assert review(file=tmp_path / "mine.jsonl", games=2).to_dict() == in_league
    done = conquian("review", "--file", "mine.jsonl", cwd=tmp_path)
    assert "Habits of ace · 6 of 6 games" in done.stdout
    assert "--file mine.jsonl" in done.stdout


@pytest.mark.parametrize(
    ("naming", "message"), [([], "one of its bots: ace, random"), (["randon"], "mean random?")]
)
def test_an_export_that_names_no_one_bot_says_which_it_has(played, tmp_path, naming, message):
    folder, _, run = played
    (tmp_path / "all.jsonl").write_text(conquian("export", "--league", run, cwd=folder).stdout)
    done = conquian("review", *naming, "--file", "all.jsonl", cwd=tmp_path, status=1)
    assert message in done.stderr


def test_an_exported_game_gets_the_same_review(played, tmp_path):
    folder, env, run = played
    export = conquian("export", "--league", run, cwd=folder).stdout
    (tmp_path / "mine.jsonl").write_text(export)
    id = json.loads(export.splitlines()[0])["id"]
    from_file = as_json("review", id[:8], "--file", "mine.jsonl", cwd=tmp_path)
    assert from_file == as_json("review", id, cwd=folder, env=env)
