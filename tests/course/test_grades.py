"""Games against baselines and old versions, and what is said of luck. Bots play in this process."""

import math
from collections import Counter
from random import Random

from conquian_arena import League
from conquian_arena.course.pass_mark import luck
from conquian_arena.ranking.pairings import PairingResult
from conquian_arena.ranking.score import score
from staged_leagues import bot_of


def league_of(folder, bots, **options):
    league = League.create(folder / "league", seed="grades", **options)
    for name, care in bots.items():
        league.submit(bot_of(care), name=name)
    return league


def test_grades_play_only_against_the_baselines_and_those_games_count_later(tmp_path):
    league = league_of(tmp_path, {"a": 1, "low": 0, "mark": 0.3, "z": 0}, deals=40)
    grades = league.grades(against="mark, low")
    assert grades.run.games == 2 * 2 * 80
    beats = {row.name: [each.beats for each in row.against.values()] for row in grades.entrants}
    assert beats == {"a": [True, True], "z": [False, False]}
    [card] = [row for row in league.table(bot="z").opponents if row.opponent == "mark"]
    row = grades.to_dict()["entrants"][1]["against"]["mark"]
    assert (row["score"], row["score_low"]) == (card.score, card.score_low) and card.score < 0.5
    assert grades.rows()[1]["mark_score"] == card.score

    assert league.run(against=["low", "mark"]).games == 0
    assert league.run(against="mark", deals=41).games == 2 + 2 + 82 and league.deals == 40
    assert league.run().games == 80
    assert league.verify().problems == []


def test_the_stated_chance_of_failing_by_luck_is_the_simulated_one():
    rng = Random(0)

    def result(deals):
        points = rng.choices([0, 0.5, 1, 1.5, 2], [5, 15, 44, 27, 9], k=deals)  # a true 55%
        return PairingResult(None, deals, score(Counter((won, 2) for won in points)))

    said = luck([result(200) for _ in range(3)])
    for deals, stated in ((200, said.fails), (said.deals_needed, 0.05)):
        fails = sum(result(deals).score.low <= 0.5 for _ in range(1000)) / 1000
        assert math.isclose(fails, stated, abs_tol=0.06) and fails < stated + 0.02


def test_the_advice_for_unlinked_versions_links_them(tmp_path):
    league = league_of(tmp_path, {"a": 1, "b": 0}, deals=3)
    league.run()
    for name in "ab":
        league.submit(bot_of(0.5), name=name)
    league.run()
    assert "conquian run --all-versions" in repr(league.table(all_versions=True))
    assert "No games link" in repr(league.table(bot="a"))
    league.site(tmp_path / "site", sample=0)
    assert "Not comparable" in (tmp_path / "site" / "bots" / "1.html").read_text()
    assert league.run(all_versions=True).games == 2 * 6
    assert league.table(all_versions=True).groups == 1
    assert "No games link" not in repr(league.table(bot="a"))
    assert league.run(all_versions=True).games == league.run().games == 0
