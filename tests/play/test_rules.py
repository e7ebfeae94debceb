"""A site's rules page, and the rulebook behind it."""

import re
import shlex

import pytest

from conquian import Cards, Rules, position
from conquian_arena.api.options import GameOptions, settings_from
from conquian_arena.cli.author import play
from conquian_arena.play.rulebook import rulebook, rules_values
from websites import Parsed, build, get

CLASSIC, RUMMY = Rules.classic(), Rules.rummy()


def section(rules, topic):
    return next(section for section in rulebook(rules) if section.topic == topic)


@pytest.mark.parametrize(
    ("rules", "topic", "verdicts"),
    [
        (CLASSIC, "melds", [True, True, True, False, False, False]),
        (RUMMY, "melds", [True, True, True, False, True, False]),
        (CLASSIC, "table", [True, False]),
        (CLASSIC, "taking", [True, True, False]),
        (CLASSIC, "forcing", [True, False, None]),
        (RUMMY, "taking", [True, False]),
        (Rules.rummy(pickup="second"), "taking", [True, False]),
        (Rules.rummy(pickup="any"), "taking", [True, True]),
    ],
)
def test_the_engine_agrees_with_each_caption(rules, topic, verdicts):
    assert [example.allowed for example in section(rules, topic).examples] == verdicts


@pytest.mark.parametrize("scoring", ["deadwood", "cards", "single"])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_scoring_example_is_what_the_referee_would_score(players, scoring):
    from conquian._engine.rummy import RummyRound
    from conquian.cards import mask_of

    rules = Rules.rummy(players=players, scoring=scoring)
    [example] = section(rules, "scoring").examples
    hands = [list(map(mask_of, row.groups[0])) for row in example.rows]
    pack = [hand.pop() if hand else 0 for _ in range(rules.hand_size) for hand in hands]
    round = RummyRound(rules, 0, 1, (0,) * players).deal([*pack, 0])
    round.finish()
    assert example.caption.endswith(f" {round.outcome().points[0]}.")


def test_the_forced_player_must_break_the_pair():
    table, hand, card = (
        Cards(" ".join(card for group in row.groups for card in group))
        for row in section(CLASSIC, "forcing").examples[-1].rows
    )
    view = position(hand, str(card), table=table, phase="forced")
    assert Cards([move.discard for move in view.moves]) == hand


@pytest.mark.parametrize(
    "rules", [CLASSIC, RUMMY, Rules.rummy(players=4, scoring="cards", max_rounds=3, target=100)]
)
def test_the_command_on_the_page_plays_the_same_rules(rules):
    words = [w for w in shlex.split(rules_values(rules)["command"]) if w != "--web"]
    given = play.make_context("play", words[2:]).params
    assert settings_from({key: given[key] for key in GameOptions.__annotations__}).rules == rules


@pytest.mark.slow
def test_every_site_has_its_own_rules_and_replays_link_to_them(
    site, server, rummy_league, tmp_path
):
    status, live = get(server, "/rules.html")
    assert status == 200
    for html in (live, (site / "rules.html").read_text()):
        text = Parsed(html).text
        assert "eleven cards" in text and "Forcing" in text and "discard pile" not in text
    build(rummy_league(3, pickup="second"), tmp_path / "site")
    text = Parsed((tmp_path / "site/rules.html").read_text()).text
    assert "Forcing" not in text
    for words in ("3 players is dealt 9", "second card from the top", "1,000 points", "1 time in"):
        assert words in text
    for replay in (*site.glob("games/*"), *tmp_path.glob("site/games/*")):
        assert re.search(r'<main.*href="\.\./rules\.html"', replay.read_text(), re.S)


@pytest.mark.slow
def test_the_examples_are_cards_that_fit_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto((site / "rules.html").as_uri())
    examples = [example for section in rulebook(CLASSIC) for example in section.examples]
    cards = [card for e in examples for row in e.rows for group in row.groups for card in group]
    shown = page.locator(".cloth .card").evaluate_all(
        "cards => cards.map(card => [card.dataset.card, card.getBoundingClientRect().right])"
    )
    assert [card for card, _ in shown] == cards
    assert max(right for _, right in shown) <= 360
    assert "[" not in page.inner_text("main")
